import inspect
import math
from pathlib import Path

import numpy as np
import pytest

import anchorviz as av
from anchorviz.analysis.settings.links import read_query, write_query
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.analysis.settings.table import SETTINGS, Settings
from anchorviz.report import tables


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("size_range", 20),
        ("size_range", (50, 20)),
        ("size_range", (math.nan, 20)),
        ("guard", "false"),
        ("guard", None),
        ("img_size", 640),
        ("tile", 10**400),
        pytest.param("seed", 10**5000, id="seed-huge"),
        ("input_size", "640"),
        ("input_size", 640.5),
        ("input_size", (640, 640, 3)),
        ("image_size", (0, 480)),
        ("k", 9.5),
        ("k", True),
        ("k", 65),
        ("seed", -1),
        ("detector", 5),
        ("method", ["refined"]),
        ("classes", [None]),
        ("strides", "8,16,32"),
        ("strides", []),
        ("current", "model.yaml"),
        ("progress", True),
    ],
)
def test_a_bad_option_is_refused_by_name(name, value, example):
    with pytest.raises(av.InputError, match=name):
        av.analyze(example, **{name: value})


@pytest.mark.parametrize(("name", "meant"), [("img_size", "input_size"), ("imagesize", "image_size")])
def test_a_misspelt_option_gets_a_suggestion(name, meant, example):
    with pytest.raises(av.InputError, match=f"Did you mean {meant}"):
        av.analyze(example, **{name: 640})


def test_values_come_to_one_form():
    loose = Settings(detector="YOLOv4-Tiny", k=np.int64(6), input_size=np.array([320.0, 320]), classes=[2, "1"], tile=9)
    assert loose == Settings(detector="yolov4-tiny", k=6, input_size=(320, 320), classes=("1", "2"), tile=(9, 9))


def test_every_setting_is_in_the_signature_and_the_docs():
    assert set(inspect.signature(av.analyze).parameters) == {"labels", "progress", *SETTINGS}
    docs = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
    assert [name for name in SETTINGS if f"`{name}`" not in docs] == []


def test_the_report_lists_every_setting_that_has_an_effect(example):
    result = av.analyze(example, "yolov3", masks="even", size_range=(4, math.inf), tile=320)
    rows = dict(tables.settings(result).text_rows())
    assert rows["Anchors to feature maps"] == "evenly"
    assert (rows["Box size"], rows["Tile size"], rows["Strides"]) == ("4 and up", "320×320", "8, 16, 32")
    assert "Guard rare boxes" not in rows


def test_a_link_holds_the_settings_but_nothing_from_an_upload():
    public = {"detector": "yolov3", "input_size": (608, 320), "size_range": (2.5, math.inf), "strides": (4, 8, 16)}
    public |= {"seed": 3, "k": 12, "tile": (512, 512)}
    names = {"classes": ("a,b", "c")}
    private = {"image_size": (99, 99), "current": av.parse_current("10,13, 16,30, 33,23")}
    chosen = resolve(public | names | private)
    assert read_query(write_query(chosen, None)).options == public
    assert "a,b" not in str(write_query(chosen, None))
    assert read_query(write_query(chosen, "everyday")).options == public | names
