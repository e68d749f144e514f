"""Links of format version 1 open as they did."""

import math
from urllib.parse import parse_qs

import pytest

from anchorviz.analysis.settings.links import read_query


@pytest.mark.parametrize(
    ("link", "chosen"),
    [
        ("width=1280", {"input_size": (1280, 1280)}),
        ("detector=yolov4&height=320", {"detector": "yolov4", "input_size": (608, 320)}),
        ("detector=yolov3&width=608", {"detector": "yolov3", "input_size": (608, 416)}),
        ("smallest=8", {"size_range": (8, math.inf)}),
        ("largest=90&flagged=true&tile=512", {"size_range": (0, 90), "include_ignored": True, "tile": (512, 512)}),
        ("strides=4%2C+8+16%2C&k=12&guard=false", {"strides": (4, 8, 16), "k": 12, "guard": False}),
        ("method=classic&seed=7&resize=stretch", {"method": "classic", "seed": 7, "resize": "stretch"}),
        ("k=-4&detector=%3Cb%3E&width=1e9&guard=maybe", {}),
    ],
)
def test_settings(link, chosen):
    assert read_query(parse_qs(link)) == chosen


def test_the_classes_of_an_example():
    assert read_query(parse_qs("example=everyday&class=car&class=animal"))["classes"] == ("animal", "car")
