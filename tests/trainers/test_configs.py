import re

import numpy as np
import pytest
import yaml

import anchorviz as av
from anchorviz.core.rules.best_iou import COLLISIONS
from tests.datasets import cloud, labels_of
from tests.model_files import DARKNET, FOUR_ROWS, THREE_ROWS, model_yaml

P6 = model_yaml(FOUR_ROWS, (2, 3, 4, 5))
AS_SAVED = [
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.rstrip().encode("gbk"),
]


def patched(example, content, **options):
    result = av.analyze(example, current=av.parse_current(content), **options)
    return result, av.patch_config(result)


@pytest.mark.parametrize("save", AS_SAVED)
@pytest.mark.parametrize(
    ("name", "k", "masks", "filters"),
    [
        ("yolov3", 7, ["5,6", "3,4", "0,1,2"], [14, 14, 21]),
        ("yolov4", 12, ["0,1,2,3", "4,5,6,7", "8,9,10,11"], [28, 28, 28]),
        ("yolov3-tiny", 6, ["3,4,5", "0,1,2"], [21, 21]),
        ("yolov4-tiny", 6, ["3,4,5", "0,1,2"], [21, 21]),
    ],
)
def test_a_darknet_cfg_is_patched_and_otherwise_unchanged(name, k, masks, filters, save, example):
    result, after = patched(example, save(DARKNET[name]), k=k)
    model = result.model
    assert (model.name, model.strides, model.input_size) == (name, av.DETECTORS[name].strides, (512, 320))
    assert model.resize.name == ("letterbox" if name == "yolov4" else "stretch")
    anchors = ", ".join(f"{w:.0f},{h:.0f}" for w, h in result.anchors)
    right = re.sub(r"(?m)^anchors = .*", f"anchors = {anchors}", DARKNET[name])
    right = re.sub(r"num=\d+", f"num={k}", right)
    new_masks, new_filters = iter(masks), iter(filters)
    right = re.sub(r"(?m)^mask = .*", lambda _: f"mask = {next(new_masks)}", right)
    assert after == save(re.sub("filters=21", lambda _: f"filters={next(new_filters)}", right))


def test_an_anchor_in_no_mask_loses_its_boxes():
    example = labels_of(cloud(60, (11, 12), 0.2))
    broken, mended = (
        av.analyze(example, current=av.parse_current(DARKNET[name])).current.measures[COLLISIONS]
        for name in ("yolov4-tiny", "yolov3-tiny")
    )
    assert broken > mended + 0.3


@pytest.mark.parametrize("save", AS_SAVED)
def test_a_p6_yaml_is_patched_number_by_number(save, example):
    result, after = patched(example, save(P6))
    assert (result.model.name, result.model.strides) == ("yolov5-p6", (8, 16, 32, 64))
    sides = iter(result.anchors.ravel())
    assert after == save(P6.replace(FOUR_ROWS, re.sub(r"\d+", lambda _: f"{next(sides):g}", FOUR_ROWS)))


@pytest.mark.parametrize("anchors", [THREE_ROWS, "3  # a count", "\n" + yaml.dump(yaml.safe_load(THREE_ROWS)).rstrip()])
def test_a_yaml_takes_another_count_of_anchors(anchors, example):
    before = model_yaml(anchors)
    result, after = patched(example, before, k=6)
    assert yaml.safe_load(after) == yaml.safe_load(before) | {"anchors": result.anchors.reshape(3, 4).tolist()}
    assert re.findall("#.*", after.decode()) == re.findall("#.*", before)


def test_a_count_sets_k_and_compares_with_stock(example):
    result = av.analyze(example, current=av.parse_current(model_yaml("4", (1, 2, 3, 4))))
    assert (len(result.anchors), result.model.strides, result.uses_stock) == (16, (4, 8, 16, 32), True)


def test_rows_follow_the_order_of_the_detection_inputs(example):
    result, after = patched(example, model_yaml(inputs=(4, 3, 2)))
    assert np.array_equal(np.reshape(yaml.safe_load(after)["anchors"][::-1], (9, 2)), result.anchors)


@pytest.mark.parametrize("text", [model_yaml(FOUR_ROWS, (1, 2, 3, 4), module="MyBlock"), "anchors:" + FOUR_ROWS])
def test_strides_are_asked_for_where_the_config_does_not_settle_them(text, example):
    with pytest.raises(av.InputError, match="strides=") as asked:
        patched(example, text)
    assert asked.value.argument == "strides"
    assert patched(example, text, strides=(4, 8, 16, 32))[0].model.strides == (4, 8, 16, 32)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (DARKNET["yolov3"].replace("num=9", "#"), {}, "no num= line"),
        (DARKNET["yolov3"].replace("classes=2", "", 1), {}, "no classes= line"),
        (DARKNET["yolov3"].replace("11,12", "9,9", 1), {}, "different anchors"),
        (DARKNET["yolov3"].replace("6,7,8", "7,8,9"), {}, "mask"),
        (DARKNET["yolov3-tiny"].replace("[yolo]", "[dropout]\n[yolo]"), {"strides": (16, 32)}, "follows no"),
        (DARKNET["yolov3"].encode("utf-16"), {}, "UTF-16"),
        (DARKNET["yolov3"], {"strides": (4, 8, 16)}, "other strides"),
        (DARKNET["yolov3"], {"detector": "yolov5"}, "config is for"),
        (model_yaml("&a" + THREE_ROWS), {}, "alias"),
        (model_yaml() + "anchors: 3\n", {}, "twice"),
        (model_yaml(FOUR_ROWS), {}, "3 feature maps, but .* for 4"),
        (model_yaml().replace("\nanchors:", "\nscales:"), {}, "anchor-free"),
        ("nc: 2\nanchors: [[1, 2", {}, "not valid YAML"),
        ("10,13, 16,30, 33,23", {}, "no config to patch"),
        ("10,13, 16", {}, "pairs"),
        ("0.1,0.2, 0.3,0.4, 0.5,0.6", {}, "normalised"),
        ("10,-13, 16,30, 33,23", {}, "above zero"),
        ("[[[1.25, 1.6], [2, 3.75]], [[1.9, 3.8], [3.9, 2.8]]]", {}, "grid cells"),
        (model_yaml().replace("[nc, anchors]", "[nc, 3]"), {}, "does not use"),
        ("version 2 of 4", {}, "not a list of anchors"),
    ],
)
def test_what_cannot_be_read_or_patched_gets_a_message(content, options, message, example):
    with pytest.raises(av.InputError, match=message):
        patched(example, content, **options)


@pytest.mark.parametrize(
    "text",
    [
        "10,13, 16,30, 33,23",
        "33 23\n10 13\n16 30",
        "10x13 16x30 33x23",
        "[[10, 13], [16, 30], [33, 23]]",
        "anchors = 10,13,  16,30,  33,23",
        "anchors = [10,13, 16,30, 33,23]",
        "anchors: [[10, 13], [16, 30], [33, 23]]",
        "  anchors:\n    - [10,13]\n    - [16,30]\n    - [33,23]",
        "anchors = [[(10, 13)], [(16, 30)], [(33, 23)]]",
    ],
)
def test_anchors_as_people_paste_them(text):
    assert av.parse_current(text).anchors == ((10, 13), (16, 30), (33, 23))


def test_a_list_of_pairs_says_nothing_of_feature_maps(example):
    current = av.parse_current(f"anchors: {[list(anchor) for anchor in av.DETECTORS['yolov7'].anchors]}")
    assert av.analyze(example, current=current).current.masks == ((0, 1, 2), (3, 4, 5), (6, 7, 8))


def test_read_config(tmp_path):
    (tmp_path / "model.yaml").write_text(P6, "utf-8")
    assert av.read_config(tmp_path / "model.yaml").strides == (8, 16, 32, 64)
    with pytest.raises(av.InputError, match="cannot be read"):
        av.read_config(tmp_path / "nothing")


@pytest.mark.parametrize(("name", "strides"), [("yolov3", ["32", "16", "8"]), ("yolov4", ["8", "16", "32"])])
@pytest.mark.parametrize("detector", ["yolov3", "yolov4"])
def test_the_darknet_export_follows_the_order_of_the_given_cfg(name, strides, detector, example):
    result = av.analyze(example, detector, current=av.parse_current(DARKNET[name]))
    assert re.findall(r"# stride (\d+)", av.export(result, "darknet")) == strides
