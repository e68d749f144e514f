"""In a pasted list every number is accounted for, or the text is refused with the line."""

import pytest

import anchorviz as av
from anchorviz.analysis.settings.resolver import resolve
from tests.checkpoints import checkpoint_bytes
from tests.model_files import DARKNET, NINE

SIX = ((10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119))
PADDLE = (
    "YOLOv3Head:\n  anchors: &sizes [[10, 13], [16, 30], [33, 23], [30, 61]]\n  anchor_masks: [[0], [1, 2, 3]]\n"
    "optimizer: !Momentum {momentum: 0.9}\n"
    "TrainReader:\n  batch_transforms:\n  - BatchRandomResize: {target_size: [160, 320, 480], keep_ratio: false}\n"
    "  - PadBox: {num_max_boxes: 90}\n"
    "  - Gt2YoloTarget: {anchors: *sizes, anchor_masks: [[0], [1, 2, 3]], downsample_ratios: [32, 16]}\n"
    "EvalReader:\n  sample_transforms:\n  - Resize: {target_size: [320, 320]}\n"
)


def model_of(text, **options):
    return resolve({"current": av.parse_current(text), **options}).model


@pytest.mark.parametrize(
    "text",
    [
        "anchors = 10,13, 16,30,  # 2 small\n  33,23, 30,61,  // 2 more\n\n  62,45, 59,119  # 80 classes",
        "10,13 16,30 33,23 30,61 62,45 59,119",
        "10,13, 16,30, 33,23; 30,61, 62,45, 59,119",
        "10,13 16,30 33,23 / 30,61 62,45 59,119",
        "width,height\r\n10,13\r\n16,30\r\n33,23\r\n30,61\r\n62,45\r\n59,119\r\n",
        "```yaml\nanchors:\n- [10,13, 16,30, 33,23]\n- [30,61, 62,45, 59,119]\n```",
        "10\uff0c13\uff0c 16,30,\xa033,23, 30,61, 62,45, 59,119",
        "10;13\n16;30\n33;23\n30;61\n62;45\n59;119",
        "10\t13\n16\t30\n33\t23\n30\t61\n62\t45\n59\t119",
        "10×13, 16×30, 33×23, 30×61, 62×45, 59×119.",
        "[[ 10.  13.]\n [ 16.  30.]\n [ 33.  23.]\n [ 30.  61.]\n [ 62.  45.]\n [ 59. 119.]]",
        "ANCHORS = np.array([(10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119)], dtype=np.float32)",
        "anchors = [(5, 5)]\nanchors = [(10, 13), (16, 30), (33, 23)] + [(30, 61), (62, 45), (59, 119)]",
        '{"anchors": [10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119]}',
        "[yolo]\nanchors = 10,13, 16,30, # small\n 33,23, 30,61, # medium\n 62,45, 59,119",
    ],
)
def test_a_list_is_read_in_full(text):
    assert av.parse_current(text).anchors == SIX


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10,13, 16,30,\n33,23 and 30,61", 'Line 2 has "and"'),
        ("anchors = 10,13, 16,30 classes=80 num=2", 'Line 1 has "classes=80"'),
        ("mask = 0,1 anchors = 10,13, 16,30\nanchors = 10,13, 16,30", "In line 1, mask="),
        ("10,13, 16,30, ..., 59,119", "Line 1 has"),
        ("10,13, 1O,30", "Line 1 has"),
        ("10.5.13, 16,30", "Line 1 has"),
        ("1 10 13\n2 16 30", "line 1 has a number without a partner"),
        ("10 13\n16\n33 23\n30", "line 2 has a number without a partner"),
        ("10,\n16,\n33,23", "line 1 has a number without a partner"),
        ("10,13\n#N/A,30\n33,23", 'Line 2 has "#N/A'),
        (" \n", "empty"),
        ("nan,13\n16,30\n33,23", 'Line 1 has "nan'),
        ("[yolo]\nanchors = 10,13, 16,30\nnum=1", "num=1 but lists 2"),
        ("[yolo]\nAnchors = 10,13", "no anchors= line"),
        ("[[10, 13, 16], [30, 33, 23]]", "pairs"),
        ("[[10, 13],\n [16, 30]", "line 2 with a bracket still open"),
        ("[10, 13], [16, 30]]", 'Line 1 has "]"'),
        ("10,5 13,25\n16,1 30,4", "decimal mark"),
        ("10,5;13,25;16,1;30,4", "decimal mark"),
        ("10,5 13,2 16,1 30,4", "decimal mark"),
        ("10,5\t13\n16\t30,4", "decimal mark"),
        ("10,5x13,25 16,1x30,4", "decimal mark"),
        ("10,13, 900,1,024,5", "decimal mark"),
        ("anchors = np.array([[10, 13], [16, 30]]) / 416", "line 1 "),
        ("anchors: 3\nanchor_t: 4.0\nlr0: 0.01", "hyp file"),
    ],
)
def test_a_list_that_is_not_clear_is_refused(text, cause):
    with pytest.raises(av.InputError, match=cause):
        av.parse_current(text)


def test_a_bare_list_names_a_trainer_only_by_its_file_name():
    text = "0.3,0.4, 0.5,0.5, 0.6,0.6, 0.7,0.7, 0.8,0.8, 0.9,1\n"
    assert av.parse_current(text, "yolo_anchors.txt").detector == "keras-tiny"
    assert av.parse_current(f"{text}# pixels", "anchors.txt").detector is None


def test_darknet_lines_bring_darknet():
    assert model_of(f"mask = 0,1,2\nanchors = {NINE}\nclasses=2").name == "yolov3"
    assert model_of(f"[yolo]\nmask = 0,1,2\nanchors = {NINE}").name == "yolov3"


def test_new_coords_limits_the_size_that_an_anchor_can_predict():
    cfg = DARKNET["yolov4"]
    assert model_of(cfg).rule.max_side_ratio is None
    rule = model_of(cfg.replace("iou_thresh", "new_coords=1\niou_thresh")).rule
    assert (rule.iou_thresh, rule.max_side_ratio) == (0.213, 4)


def test_the_anchors_that_a_cfg_ships_with_are_the_coco_default():
    yolov3_anchors = "10,13, 16,30, 33,23, 30,61, 62,45, 59,119, 116,90, 156,198, 373,326"
    assert model_of(DARKNET["yolov4"].replace(NINE, yolov3_anchors)).has_default_anchors  # as yolov7-tiny.cfg does
    assert not model_of(DARKNET["yolov4"]).has_default_anchors
    assert not model_of(yolov3_anchors, detector="yolov4").has_default_anchors


def test_a_paddle_config_is_read_by_its_keys(example):
    model = model_of(PADDLE)
    assert (model.name, model.input_size, model.augmentation.scale_range) == ("paddle", (320, 320), (0.5, 1.5))
    assert (model.strides, model.layout.masks, model.max_boxes) == ((16, 32), ((1, 2, 3), (0,)), 90)
    again = model_of(av.export(av.analyze(example, current=av.parse_current(PADDLE)), "paddle"))
    assert (again.augmentation, again.max_boxes) == (model.augmentation, 90)
    only_test_reader = PADDLE.partition("TrainReader")[0] + "TestReader: {inputs_def: {image_shape: [3, 320, 640]}}"
    assert model_of(only_test_reader, strides=(16, 32)).input_size == (640, 320)
    with pytest.raises(av.InputError, match="different anchors"):
        model_of(PADDLE.replace("*sizes", "[[9, 9], [16, 30], [33, 23], [30, 61]]"))


def test_yaml_that_multiplies_itself_is_refused():
    merged = "a0: &a0 {x: 1}\n" + "".join(f"a{i + 1}: &a{i + 1} {{<<: [{f'*a{i}, ' * 9}]}}\n" for i in range(12))
    listed = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
    for text in (f"{merged}anchors: 3", f"{listed}anchors: *a12", f"{listed}sizes: *a12\naspect_ratios: [1]"):
        with pytest.raises(av.InputError):
            av.parse_current(text)


def test_of_two_lines_with_one_key_darknet_takes_the_first():
    assert model_of(DARKNET["yolov3"].replace("classes=2", "classes=2\nmax=90\nmax=30")).max_boxes == 90


def test_a_checkpoint_brings_its_anchors_strides_and_input_size():
    model = model_of(checkpoint_bytes([SIX[:3], SIX[3:]], (16, 32), opt={"imgsz": 960}))
    assert (model.name, model.anchors, model.strides, model.input_size) == ("yolov5", SIX, (16, 32), (960, 960))
