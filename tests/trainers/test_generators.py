"""Anchor generators, as they are exported and as people paste them."""

import json

import numpy as np
import pytest
import yaml

import anchorviz as av
from anchorviz.analysis.check import Limits, check
from anchorviz.analysis.settings.resolver import resolve
from tests.datasets import cloud, labels_of
from tests.model_files import run_over_base

GRID = [name for name, detector in av.DETECTORS.items() if detector.architecture]
LABELS = labels_of(cloud(90, (20, 45), 0.5))


def model_of(text, detector=None, **options):
    return resolve(dict(detector=detector, current=av.parse_current(text), **options)).model


@pytest.fixture(scope="module", params=GRID)
def result(request):
    return av.analyze(LABELS, request.param, input_size=512, max_size=900, ratio_count=4)


@pytest.mark.parametrize("export", ["csv", "json", "c", "yaml", "torchvision", "detectron2", "mmdetection"])
def test_every_export_reads_back(result, export):
    config = av.parse_current(av.export(result, export))
    assert resolve({"detector": result.model.name, "current": config}).model.layout == result.learned.layout


@pytest.mark.parametrize("export", ["csv", "json", "yaml", None])
def test_an_export_passes_the_check_on_its_own_set(result, export):
    config = av.parse_current(av.export(result, export or result.model.trainer.name))
    checked = check(LABELS, resolve({"current": config}), Limits())
    assert checked.passes()
    assert checked.assessment.fit == result.fit


def test_yaml_and_json_give_sizes_and_ratios(result):
    for content in (yaml.safe_load(av.export(result, "yaml")), json.loads(av.export(result, "json"))):
        assert content["sizes"] == result.sizes.tolist()
        assert content["aspect_ratios"] == result.aspect_ratios.tolist()


def test_detectron2_gets_the_anchors_and_the_input_size(result):
    content = yaml.safe_load(av.export(result, "detectron2"))
    assert content["MODEL"]["ANCHOR_GENERATOR"] == {
        "SIZES": result.sizes.tolist(),
        "ASPECT_RATIOS": [result.aspect_ratios.tolist()],
        "OFFSET": 0.0,
    }
    sizes = content["INPUT"]
    assert (sizes["MIN_SIZE_TEST"], sizes["MAX_SIZE_TEST"], sizes["MAX_SIZE_TRAIN"]) == (512, 900, 900)
    assert sizes["MIN_SIZE_TRAIN"].rstrip(",)").endswith("512")


def test_mmdetection_gets_scales_of_its_strides_and_the_input_size(result):
    base = {"train_pipeline": [{"type": "Resize", "scale": (1333, 800), "keep_ratio": True}]}
    names = run_over_base(av.export(result, "mmdetection"), base)
    generator = names["model"]["rpn_head" if "rcnn" in result.model.name else "bbox_head"]["anchor_generator"]
    assert np.outer(generator["strides"], generator["scales"]) == pytest.approx(result.sizes)
    assert generator["ratios"] == result.aspect_ratios.tolist()
    assert generator["_delete_"]
    assert base["train_pipeline"][0]["scale"] == (900, 512)


def test_the_two_kinds_of_anchors_do_not_mix(result):
    yolo = av.analyze(LABELS)
    for source, export in [(yolo, "torchvision"), (yolo, "detectron2"), (result, "darknet"), (result, "keras")]:
        with pytest.raises(av.InputError, match="cannot hold the anchors"):
            av.export(source, export)
    with pytest.raises(av.InputError, match="takes sizes and aspect ratios"):
        model_of(av.export(yolo, "yaml"), result.model.name)
    with pytest.raises(av.InputError, match="Choose a RetinaNet or a Faster R-CNN"):
        model_of(av.export(result, "csv"), "yolov5")


@pytest.mark.parametrize(
    ("detector", "text"),
    [
        (
            "torchvision-retinanet",
            "steps = [2 ** (i / 3) for i in range(3)]\n"
            "s = tuple(tuple(int(b * f) for f in steps) for b in (32, 64, 128, 256, 512))\n"
            "r = ((0.5, 1.0, 2.0),) * len(s)\n"
            "model.anchor_generator = AnchorGenerator(s, r)",
        ),
        ("torchvision-faster-rcnn", "AnchorGenerator(sizes=(32, 64, 128, 256, 512), aspect_ratios=(0.5, 1, 2))"),
        (
            "torchvision-faster-rcnn",
            "sizes = ((32,), (64,),  # fine\r\n    (128,), (256,), (512,))\r\n"
            "net = FasterRCNN(body, 3, rpn_anchor_generator=AnchorGenerator(\r\n    sizes=sizes,\r\n), min_size=800)",
        ),
        (
            "detectron2-retinanet",
            "MODEL:\n  ANCHOR_GENERATOR:\n    SIZES: !!python/object/apply:eval "
            '["[[32 * 2**m * 2**(i / 3) for i in range(3)] for m in range(5)]"]',
        ),
        ("detectron2-faster-rcnn", "SIZES:\n- - 32\n- - 64\n- - 128\n- - 256\n- - 512\nASPECT_RATIOS: [[0.5, 1, 2]]"),
        ("detectron2-faster-rcnn", "cfg.MODEL.ANCHOR_GENERATOR.ASPECT_RATIOS = [[0.5, 1.0, 2.0]]"),
        (
            "detectron2-faster-rcnn",
            "L(DefaultAnchorGenerator)(sizes=[[32], [64], [128], [256], [512]], aspect_ratios=[0.5, 1, 2], offset=0.0)",
        ),
        (
            "mmdetection-retinanet",
            "anchor_generator=dict(type='AnchorGenerator', octave_base_scale=4, scales_per_octave=3,\n"
            "    ratios=[0.5, 1.0, 2.0], strides=[8, 16, 32, 64, 128]),",
        ),
        ("mmdetection-faster-rcnn", "model = dict(rpn_head=dict(anchor_generator=dict(scales=[8])))"),
        ("mmdetection-faster-rcnn", "AnchorGenerator(strides=[4, 8, 16, 32, 64], ratios=[0.5, 1, 2], scales=[8])"),
        ("mmdetection-faster-rcnn", "dict(type='AnchorGenerator', ratios=[0.5, 1, 2], scales=[8])"),
        ("mmdetection-faster-rcnn", "scales=[2], ratios=[.5, 1, 2], base_sizes=[16, 32, 64, 128, 256]"),
    ],
)
def test_the_coco_default_reads_as_itself_however_it_is_written(detector, text):
    assert model_of(text, detector).anchors == av.DETECTORS[detector].anchors


def test_a_whole_detectron2_config_sets_the_model():
    model = model_of(
        "MODEL:\n  META_ARCHITECTURE: GeneralizedRCNN\n"
        "  ANCHOR_GENERATOR: {SIZES: [[16, 32]], OFFSET: 0.5}\n"
        "  RETINANET: {IOU_THRESHOLDS: [0.4, 0.5]}\n"
        "  RPN: {IN_FEATURES: [p2, p3], IOU_THRESHOLDS: [0.2, 0.6]}\n"
        "INPUT:\n  MIN_SIZE_TRAIN: (300, 600)\n  MAX_SIZE_TRAIN: 1000\n"
    )
    assert (model.name, model.strides, model.layout.sizes) == ("detectron2-faster-rcnn", (4, 8), ((16, 32),) * 2)
    assert (model.input_size, model.resize.max_size, model.augmentation.scale_range) == ((600, 600), 1000, (0.5, 1))
    assert (model.rule.foreground, model.layout.placement.offset) == (0.6, 0.5)


def test_a_whole_mmdetection_config_sets_the_model():
    model = model_of(
        "model = dict(rpn_head=dict(anchor_generator=dict(scales=[4, 6], ratios=[1], strides=[4, 8, 16])),\n"
        "  train_cfg=dict(rpn=dict(assigner=dict(type='MaxIoUAssigner', pos_iou_thr=0.6)),\n"
        "                 rcnn=dict(assigner=dict(type='MaxIoUAssigner', pos_iou_thr=0.5))))\n"
        "train_pipeline = [dict(type='RandomResize', scale=[(1000, 300), (1000, 600)], keep_ratio=True)]\n"
        "tta_pipeline = [dict(type='Resize', scale=(2000, 1200), keep_ratio=True)]\n"
    )
    assert (model.name, model.layout.sizes) == ("mmdetection-faster-rcnn", ((16, 24), (32, 48), (64, 96)))
    assert (model.input_size, model.resize.max_size, model.rule.foreground) == ((600, 600), 1000, 0.6)


def test_one_row_of_torchvision_sizes_is_one_map_whose_stride_is_asked():
    text = "AnchorGenerator(sizes=((32, 64, 128, 256, 512),), aspect_ratios=((0.5, 1.0, 2.0),))"
    with pytest.raises(av.InputError) as question:
        model_of(text, "torchvision-faster-rcnn")
    assert question.value.argument == "strides"
    result = av.analyze(LABELS, "torchvision-faster-rcnn", current=av.parse_current(text), strides=[32])
    assert result.sizes.shape == (1, 5)
    assert result.fit.best_possible_recall >= result.current_fit.best_possible_recall


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("DefaultBoxGenerator([[2], [2, 3]])", "SSD is not supported"),
        ("anchor_generator=dict(type='SSDAnchorGenerator', ratios=[[2], [2, 3]])", "SSD is not supported"),
        ("num_scales: 3\naspect_ratios: [1.0, 2.0, 0.5]\nanchor_scale: 4.0", "EfficientDet is not supported"),
        ("anchor_generator=dict(ratios=[1.0]), assigner=dict(type='ATSSAssigner')", "ATSSAssigner"),
        ("bbox_head=dict(type='PAAHead', anchor_generator=dict(ratios=[1.0]))", "PAAHead is not supported"),
        ("AnchorGenerator(config.sizes, config.ratios)", "Line 1 .* only running the code"),
        ("AnchorGenerator([32] * 10**9)", "Line 1 .* only running the code"),
        ("AnchorGenerator((32, 64), (1, -1))", "above zero"),
        ("AnchorGenerator(((32,), (64,), (9, 99), (256,), (512,)))", "as many sizes and ratios"),
        ("AnchorGenerator((32, 64, 128, 256, 512))\nRetinaNet(fixed_size=(300, 300))", "stretches"),
        (
            "FasterRCNN(rpn_anchor_generator=AnchorGenerator((32, 64, 128, 256, 512)))",
            "This config is for Faster R-CNN",
        ),
        ("SIZES: [[32], [64]", "not valid YAML"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(av.InputError, match=message):
        model_of(text, "torchvision-retinanet")
