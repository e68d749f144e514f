"""Each export is read back as its trainer would read it."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import yaml

import anchorviz as av
from anchorviz.report.figures import clusters, data
from anchorviz.report.spreadsheet import text_csv
from tests.datasets import NASTY, cloud, labels_of, read


def from_yaml(text, strides):
    return {
        s: np.reshape(row, (-1, 2)).tolist() for s, row in zip(strides, yaml.safe_load(text)["anchors"], strict=True)
    }


def from_darknet(text, strides):
    found = []
    for section in text.split("[convolutional]")[1:]:
        values = dict(line.split("=") for line in section.splitlines() if "=" in line and line[0] != "#")
        anchors = np.reshape(list(map(int, values["anchors"].split(","))), (int(values["num"]), 2))
        mask = list(map(int, values["mask"].split(",")))
        assert int(values["filters"]) == (3 + 5) * len(mask)
        found.append(anchors[mask].tolist())
    return dict(zip(strides, found, strict=True))


def from_python(text, strides):
    names = {}
    exec(text, names)
    head = names["model"]["bbox_head"]
    generator = head.get("anchor_generator") or head["prior_generator"]
    assert generator["strides"] == list(strides) == head.get("head_module", head)["featmap_strides"]
    if "head_module" in head:
        assert head["head_module"]["num_base_priors"] == len(generator["base_sizes"][0])
    return {s: list(map(list, row)) for s, row in zip(strides, generator["base_sizes"], strict=True)}


def from_paddle(text, strides):
    content = yaml.safe_load(text)
    head, target = content["YOLOv3Head"], content["TrainReader"]["batch_transforms"][-1]["Gt2YoloTarget"]
    assert target == head | {"downsample_ratios": list(strides)}
    assert all(type(side) is int for anchor in head["anchors"] for side in anchor)
    return {s: [head["anchors"][i] for i in mask] for s, mask in zip(strides, head["anchor_masks"], strict=True)}


def from_keras(text, strides):
    rows = np.reshape([float(cell) for cell in text.splitlines()[0].split(",")], (-1, 3, 2))
    return dict(zip(strides, rows.tolist(), strict=True))


@pytest.mark.parametrize(
    ("detector", "options", "parse", "strides"),
    [
        ("yolov5", {}, from_yaml, (8, 16, 32)),
        ("yolov5-p6", {}, from_yaml, (8, 16, 32, 64)),
        ("yolov7", {"k": 6}, from_yaml, (8, 16, 32)),
        ("yolov3", {"k": 7}, from_darknet, (32, 16, 8)),
        ("yolov4", {"k": 8, "input_size": (608, 320)}, from_darknet, (8, 16, 32)),
        ("yolov4-tiny", {"resize": "letterbox"}, from_darknet, (32, 16)),
        ("mmdetection", {"k": 12}, from_python, (32, 16, 8)),
        ("mmyolo", {"k": 3}, from_python, (8, 16, 32)),
        ("paddle", {}, from_paddle, (32, 16, 8)),
        ("keras", {}, from_keras, (8, 16, 32)),
        ("keras", {"k": 6}, from_keras, (16, 32)),
    ],
)
def test_exports_parse_back_to_the_same_anchors_on_the_same_strides(detector, options, parse, strides, example):
    result = av.analyze(example, detector, **options)
    text = av.export(result, result.model.trainer.name)
    right = {stride: row.tolist() for stride, row in zip(result.model.strides, result.learned.layout.rows, strict=True)}
    assert parse(text, strides) == right
    for pasted in (text, *(av.export(result, name) for name in ("csv", "json", "c"))):
        again = av.analyze(example, detector, current=av.parse_current(pasted), **options)
        assert dict(zip(again.model.strides, (row.tolist() for row in again.current.layout.rows), strict=True)) == right
        assert again.current_fit == result.fit
        assert again.stock_fit == result.stock_fit


def test_csv_and_the_yaml_comment(example):
    result = av.analyze(example, "yolov3", input_size=(608, 320))
    table = pd.read_csv(io.StringIO(av.export(result, "csv")))
    assert table["stride"].tolist() == [8, 8, 8, 16, 16, 16, 32, 32, 32]
    assert table[["width_normalised", "height_normalised"]].values == pytest.approx(
        result.anchors / (608, 320), abs=1e-6
    )
    assert table["share_of_boxes"].sum() == pytest.approx(1, abs=1e-5)
    assert table["share_of_boxes"] @ table["mean_iou"] == pytest.approx(result.fit.mean_iou, abs=1e-3)
    assert av.export(result, "yaml").startswith("# Anchors in input pixels, for input size 608x320, resize: stretch\n")


@pytest.mark.parametrize(
    ("options", "name", "message"),
    [
        *(({"detector": "yolov3", "k": 7}, name, "3 / 2 / 2") for name in ("yaml", "mmdetection", "mmyolo")),
        ({"detector": "yolov3", "k": 7}, "keras", "takes 9"),
        ({"k": 6}, "keras", "takes 9"),
        ({}, "paddle", "whole pixels"),
        ({}, "onnx", "must be one of"),
    ],
)
def test_what_a_trainer_cannot_take_is_refused(options, name, message, example):
    with pytest.raises(av.InputError, match=message):
        av.export(av.analyze(example, **options), name)


def test_formulas_stay_text_in_a_spreadsheet():
    names = ["=1+1", "+1", "-1", "@a", " =1", "two\nlines", "行人"]
    rows = list(csv.reader(io.StringIO(text_csv(pd.DataFrame({"file": names, "line": -1})).decode("utf-8-sig"))))
    assert rows[1:] == [[name, "-1"] for name in ("'=1+1", "'+1", "'-1", "'@a", "' =1", "two\nlines", "行人")]


def test_users_text_stays_text_in_charts_configs_and_the_report():
    result = av.analyze(labels_of(cloud(120), np.arange(120) % 6, NASTY), classes=NASTY)
    hovers = {text for trace in clusters.figure(result).data for text in trace.hovertext or ()}
    assert any(text.startswith("&lt;b&gt;x&lt;/b&gt;<br>photo_") for text in hovers)
    assert "&lt;b&gt;x&lt;/b&gt;" in data.classes(result.labels.boxes["label"]).layout.yaxis.ticktext
    assert list(yaml.safe_load(av.export(result, "yaml"))) == ["anchors"]
    report = av.export(result, "html")
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert not any(text in report for text in ("<b>x</b>", "<i>y</i>", "photo_", "set.json"))


def test_darknet_counts_classes_that_have_no_boxes():
    rows = "".join(f"{2 * (i % 2)} .5 .5 {w / 640} {h / 640}\n" for i, (w, h) in enumerate(cloud(50, spread=0.5)))
    result = av.analyze(read({"a.txt": rows, "obj.names": "a\nb\nc\nd"}), "yolov3")
    assert {"classes=4", "filters=27"} <= set(av.export(result, "darknet").split())


def test_the_report_takes_an_image_size_of_one_number():
    rows = "".join(f"0 .5 .5 {w / 640} {h / 640}\n" for w, h in cloud(50, spread=0.5))
    assert "<td>500×500</td>" in av.export(av.analyze(read({"a.txt": rows}), image_size=500), "html")


def test_the_csv_is_read_back_after_a_spreadsheet_has_changed_its_form():
    result = av.analyze(labels_of(cloud(60, spread=0.6)), "yolov7", input_size=320)
    table = pd.read_csv(io.StringIO(av.export(result, "csv"))).astype({"stride": float}).iloc[:, ::-1]
    config = av.parse_current("My anchors\n" + table.rename(columns=str.title).to_csv(sep=";", decimal=",") + ";;;\n")
    assert (config.anchors, config.detector) == (result.learned.layout.pairs, "yolov7")
