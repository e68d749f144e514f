"""What is handed over takes effect in training and in deployment."""

import io
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

import anchorviz as av
from anchorviz.core.layout import Layout
from anchorviz.report.exports import EXPORTS
from anchorviz.report.trainer_export import export_context, export_format, export_notes, patch_changes
from tests.datasets import NASTY, cloud, labels_of, read
from tests.model_files import DARKNET, model_yaml, run_over_base
from tests.trainers.test_python_configs import RCNN

LABELS = labels_of(cloud(60, spread=0.6), [0, 1] * 30)
YOLO_EXPORTS = ["csv", "json", "c", "yaml", "darknet", "mmdetection", "mmyolo", "paddle", "keras"]


def learn(config=None, **options):
    return av.analyze(LABELS, current=config and av.parse_current(config), **options)


def test_the_json_object():
    result = learn(detector="yolov3", k=7, input_size=(608, 320), size_range=(1, np.inf))
    content = json.loads(av.export(result, "json", dataset="drones"))
    rows = [[content["anchors"][i] for i in mask] for mask in content["masks"]]
    assert rows == [row.tolist() for row in result.learned.layout.rows]
    assert (content["strides"], content["input_size"], content["format_version"]) == ([8, 16, 32], [608, 320], 2)
    assert (content["settings"]["k"], content["settings"]["size_range"], content["dataset"]) == (7, [1, None], "drones")
    assert (content["figures"]["learned"]["mean_iou"], content["verdict"]) == (result.fit.mean_iou, result.verdict)


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_the_c_arrays_compile_to_the_same_anchors(tmp_path):
    result = learn(detector="yolov3", k=7)
    (tmp_path / "anchors.h").write_text(av.export(result, "c", dataset="ends in \\"))
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "anchors.h"\nint main(void) { int n = 0;\n'
        "for (int i = 0; i < ANCHOR_MAPS; i++) for (int j = 0; j < anchor_counts[i]; j++, n++)\n"
        'printf("%d %g %g ", anchor_strides[i], anchors[n][0], anchors[n][1]);\nreturn 0; }\n'
    )
    subprocess.run(["cc", "-Wall", "-Werror", "main.c", "-o", "main"], cwd=tmp_path, check=True)
    layout = result.learned.layout
    right = [
        n for stride, row in zip(layout.strides, layout.rows, strict=True) for pair in row for n in (stride, *pair)
    ]
    assert list(map(float, subprocess.check_output(tmp_path / "main").split())) == right


@pytest.mark.parametrize("name", YOLO_EXPORTS)
def test_no_export_assumes_area_order_or_consecutive_masks(name):
    result = learn(detector="paddle")
    pairs = [(90, 90), (9, 30), (200, 100), (10, 10), (40, 5), (50, 50), (30, 8), (99, 99), (70, 70)]
    layout = Layout.of(pairs, ((1, 3, 4), (5, 6, 8), (2, 0, 7)), (8, 16, 32))
    result = replace(result, learned=result.model.rule.assess(result.boxes, result.boxes, layout))
    again = learn(av.export(result, name), detector="paddle").current.layout
    assert [sorted(row.tolist()) for row in again.rows] == [sorted(row.tolist()) for row in layout.rows]


@pytest.mark.parametrize("name", [name for name in YOLO_EXPORTS if name != "keras"])
def test_an_export_states_its_settings_and_no_name_can_break_out(name):
    names = [*NASTY, "base_sizes\nanchors=1,2 # P2/4", "coding=utf-7"]
    labels = labels_of(cloud(80, spread=0.6), np.arange(80) % len(names), names)
    result = av.analyze(labels, "paddle", input_size=320, seed=5, classes=labels.classes)
    text = av.export(result, name, dataset="a\n[net] */")
    config = av.parse_current(text)
    stated = dict(config.header)
    assert sorted(config.anchors) == sorted(result.learned.layout.pairs)
    assert [stated[key] for key in ("detector", "input_size", "seed", "dataset")] == [
        "paddle",
        "320",
        "5",
        "a\n[net] */",
    ]
    assert name == "csv" or "input pixels" in text
    assert name == "json" or "coding=" not in text


def test_every_export_is_named_in_the_docs(pytestconfig):
    docs = "".join(page.read_text("utf-8") for page in (pytestconfig.rootpath / "docs").glob("*.md"))
    assert [name for name in EXPORTS if f"`{name}`" not in docs and f'`"{name}"`' not in docs] == []


def test_the_report_is_read_back():
    result = learn(input_size=320)
    config = av.parse_current(av.export(result, "html"))
    assert (config.anchors, dict(config.header)["input_size"]) == (result.learned.layout.pairs, "320")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("yaml", {"detector": "yolov7-tiny", "input_size": 1280, "tile": 320}),
        ("darknet", {"detector": "yolov4", "input_size": (608, 320), "resize": "letterbox"}),
        ("json", {"detector": "paddle"}),
        ("csv", {"detector": "mmdetection-retinanet", "input_size": 640, "max_size": 700}),
    ],
)
def test_an_export_that_is_given_back_brings_its_setup(name, options):
    first = learn(**options)
    again = learn(av.export(first, name))
    assert (again.model.name, again.current_fit) == (first.model.name, first.fit)
    assert not any("learned for" in caution for caution in again.cautions)


def test_an_option_outranks_the_header_and_the_difference_is_pointed_out():
    result = learn(av.export(learn(input_size=1280, tile=320), "yaml"), input_size=640, tile=None)
    assert [caution for caution in result.cautions if "learned for" in caution] == [
        "Check the input size: the current anchors were learned for 1280×1280, but here it is 640×640.",
        "Check the tile size: the current anchors were learned for 320×320, but here it is not set.",
    ]


def test_a_patch_renews_the_header():
    result = learn(av.export(learn(input_size=1280), "yaml"), input_size=320)
    assert dict(av.parse_current(av.patch_config(result)).header)["input_size"] == "320"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_patch_writes_the_input_size_and_resize(line_end):
    cfg = DARKNET["yolov3"].replace("height=320", "height=320\nmosaic=1").replace("\n", line_end)
    result = learn(cfg, input_size=(608, 416), resize="letterbox")
    net = av.patch_config(result).decode().partition("[convolutional]")[0]
    assert net.split(line_end)[1:7] == ["[net]", "letter_box=1", "#width=32", "width=608", "height=416", "mosaic=0"]
    size, resize, mosaic = patch_changes(result)
    assert ("512×320 to 608×416" in size, "stretch to letterbox" in resize, "mosaic off" in mosaic) == (True,) * 3
    assert mosaic in export_notes(result, "patched")
    assert patch_changes(learn(cfg)) == []
    assert b"mosaic=1" in av.patch_config(learn(cfg))


def test_letterbox_never_comes_with_mosaic():
    assert {"letter_box=1", "mosaic=0"} <= set(
        av.export(learn(detector="yolov4", resize="letterbox"), "darknet").split()
    )
    assert b"mosaic=1" not in av.patch_config(learn(DARKNET["yolov4"].replace("width=512", "width=512\nmosaic=1")))


def test_gaussian_yolo_has_nine_values_a_box():
    result = learn(DARKNET["yolov3"].replace("[yolo]", "[Gaussian_yolo]").replace("classes=2", "classes=10"), k=12)
    for text in (av.export(result, "darknet"), av.patch_config(result).decode()):
        assert (text.count("filters=76"), text.count("[Gaussian_yolo]")) == (3, 3)
    assert "classes=10, but the labels have 2" in " ".join(export_notes(result))


def test_the_notes_say_once_to_retrain_and_warn_where_masks_change():
    same, more, mended = (
        " ".join(export_notes(result))
        for result in (learn(DARKNET["yolov3"]), learn(model_yaml(), k=12), learn(DARKNET["yolov4-tiny"]))
    )
    assert (same.count("trained again"), same.count("TensorRT"), "masks change" in same) == (1, 1, False)
    assert "from 3 / 3 / 3 anchors on the feature maps to 4 / 4 / 4" in more
    assert "from 1,2,3 / 3,4,5 to 0,1,2 / 3,4,5" in mended


def test_paddle_sets_the_input_size_in_every_reader_of_a_file_of_its_own():
    content = yaml.safe_load(av.export(learn(detector="paddle", input_size=(640, 320)), "paddle"))
    assert content["_BASE_"] == ["your_config.yml"]
    assert content["TrainReader"]["batch_transforms"][0]["BatchRandomResize"]["target_size"] == [[320, 640]]
    assert content["TestReader"]["inputs_def"]["image_shape"] == [3, 320, 640]
    for reader in ("EvalReader", "TestReader"):
        assert content[reader]["sample_transforms"][1]["Resize"]["target_size"] == [320, 640]


def loader(*steps):
    return {"dataset": {"type": "Set", "pipeline": list(steps)}}


def test_mmdetection_sets_the_input_size_in_its_base():
    base = {
        "train_dataloader": loader({"type": "RandomResize", "scale": [(320, 320), (608, 608)], "keep_ratio": True}),
        "val_dataloader": loader({"type": "Load"}, {"type": "Resize", "scale": (608, 608), "keep_ratio": True}),
    }
    run_over_base(av.export(learn(detector="mmdetection", input_size=1216, resize="stretch"), "mmdetection"), base)
    assert base == {
        "train_dataloader": loader({"type": "RandomResize", "scale": [(640, 640), (1216, 1216)], "keep_ratio": False}),
        "val_dataloader": loader({"type": "Load"}, {"type": "Resize", "scale": (1216, 1216), "keep_ratio": False}),
    }


def test_mmyolo_sets_the_input_size_and_the_objectness_weight_in_its_base():
    def base(side):
        mosaic = [
            {"type": "Mosaic", "img_scale": (side, side)},
            {"type": "YOLOv5RandomAffine", "border": (-side // 2,) * 2},
        ]
        return {
            "train_dataloader": loader(
                {"type": "RandomChoice", "transforms": [mosaic]}, {"type": "YOLOv5RandomAffine"}
            ),
            "val_dataloader": loader({"type": "mmyolo.LetterResize", "scale": (side, side)}),
            "model": {"bbox_head": {"loss_obj": {"loss_weight": 0.7 * (side / 640) ** 2}}},
            "tta_pipeline": [{"type": "LetterResize", "scale": (320, 320)}],
        }

    changed = base(640)
    run_over_base(av.export(learn(detector="mmyolo", input_size=1280), "mmyolo"), changed)
    assert changed == base(1280)


def test_json_gives_a_short_side_as_one_number():
    content = json.loads(av.export(learn(detector="detectron2-faster-rcnn"), "json"))
    assert (content["input_size"], content["max_size"], content["settings"]["input_size"]) == (800, 1333, 800)


def test_the_csv_marks_anchors_that_were_not_learned():
    result = learn()
    layout = replace(result.learned.layout, kept=(7,), spare=(8,))
    table = pd.read_csv(io.StringIO(av.export(replace(result, learned=replace(result.learned, layout=layout)), "csv")))
    assert table["origin"].tolist() == ["learned"] * 7 + ["kept", "spare"]


@pytest.mark.parametrize("name", ["csv", "json", "c", "yaml", "mmyolo", "mmdetection", "html"])
def test_anchors_under_one_pixel_are_read_back(name):
    result = learn()
    layout = Layout.even([(i / 10, i / 10) for i in range(1, 10)], (8, 16, 32))
    result = replace(result, learned=result.model.rule.assess(result.boxes, result.boxes, layout))
    assert av.parse_current(av.export(result, name)).anchors == layout.pairs


@pytest.mark.parametrize("name", ["yaml", "patched"])
def test_the_notes_for_yolov5_say_what_makes_the_anchors_take_effect(name):
    whole, tiled = (" ".join(export_notes(learn(model_yaml(), **more), name)) for more in ({}, {"tile": 320}))
    assert whole.index("--cfg") < whole.index("Delete any anchors: line") < whole.index("--noautoanchor")
    assert ("train with --img 640" in whole, "Slice" in whole) == (True, False)
    assert ("train on the tiles with --img 640" in tiled, "tiles of 320×320. Slice" in tiled) == (True, True)


@pytest.mark.parametrize("name", ["darknet", "patched"])
def test_the_notes_for_darknet_warn_of_full_weights(name):
    notes = " ".join(export_notes(learn(DARKNET["yolov3"], k=12), name))
    assert (".conv.NN" in notes, "no longer load" in notes) == (True, False)


def test_darknet_counts_class_numbers_that_a_filter_leaves_out():
    rows = "".join(f"{4 * (i % 2)} .5 .5 {w / 640} {h / 640}\n" for i, (w, h) in enumerate(cloud(50, spread=0.5)))
    result = av.analyze(read({"a.txt": rows}), "yolov3", classes=["4"])
    assert {"classes=5", "filters=30"} <= set(av.export(result, "darknet").split())


def test_an_openmmlab_export_inherits_from_the_users_config_and_keeps_its_pipelines():
    result = learn(RCNN)
    text = export_format(result).write(replace(export_context(result), base_file="it's.py"))
    names = {}
    exec(text, names)
    assert (names["_base_"], list(names["model"]), "set_input_size" in text) == ("it's.py", ["rpn_head"], False)
    assert "size=(1000, 500)" in av.export(learn(RCNN, input_size=500), "mmdetection")
