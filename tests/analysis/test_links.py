"""Links of every version open as they did, and say what they could not use."""

import math
from urllib.parse import parse_qs

import pytest

import anchorviz as av
from anchorviz.analysis.settings.links import read_query, write_query
from anchorviz.analysis.settings.resolver import resolve
from tests.model_files import DARKNET


def opened(link):
    return read_query(parse_qs(link))


@pytest.mark.parametrize(
    ("link", "options"),
    [
        ("width=1280", {"input_size": (1280, 1280)}),
        ("detector=yolov4&height=320", {"detector": "yolov4", "input_size": (608, 320)}),
        ("detector=yolov3&width=608", {"detector": "yolov3", "input_size": (608, 416)}),
        ("smallest=8", {"size_range": (8, math.inf)}),
        ("largest=90&flagged=true&tile=512", {"size_range": (0, 90), "include_ignored": True, "tile": (512, 512)}),
        ("strides=4%2C+8+16%2C&k=12&guard=false", {"strides": (4, 8, 16), "k": 12, "guard": False}),
        ("method=classic&seed=7&resize=stretch", {"method": "classic", "seed": 7, "resize": "stretch"}),
        ("example=everyday&class=car&class=animal", {"classes": ("animal", "car")}),
        ("example=everyday&detector=yolov3", {"detector": "yolov3", "masks": "even"}),
        ("example=everyday&detector=yolov3&v=2", {"detector": "yolov3"}),
        (
            "example=everyday&detector=mmdetection-retinanet&v=2",
            {"detector": "mmdetection-retinanet", "ratio_count": 3},
        ),
        ("example=everyday&detector=mmdetection-retinanet&v=3", {"detector": "mmdetection-retinanet"}),
        ("input_size=608x320&detector=yolov4&v=2", {"detector": "yolov4", "input_size": (608, 320)}),
    ],
)
def test_old_links(link, options):
    assert (opened(link).options, opened(link).notes) == (options, ())


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("k=-4", "Anchors (K) must be"),
        ("detector=%3Cb%3E&width=640x", "Input size must be"),
        ("guard=maybe&v=2", "Guard rare boxes must be"),
        ("example=moon&v=2", "does not exist, moon"),
        ("path=/&image_size=640&v=2", "cannot set path and image_size"),
    ],
)
def test_what_is_not_used_is_named(link, words):
    assert (opened(link).example, opened(link).options) == (None, {})
    assert words in " ".join(opened(link).notes)


@pytest.mark.parametrize("version", ["", "&v=2"])
def test_masks_by_size_open_split_evenly(version):
    link = opened(f"example=everyday&detector=yolov3&masks=size{version}")
    assert link.options["masks"] == "even"
    assert "split evenly" in link.notes[0]


def test_a_link_keeps_what_a_config_brought_and_says_that_its_anchors_stay_behind():
    settings = resolve({"current": av.parse_current(DARKNET["yolov4-tiny"])})
    link = read_query(write_query(settings, "everyday"))
    again = resolve(link.options)
    assert (again.detector, again.input_size, again.k) == ("yolov4-tiny", (512, 320), 6)
    assert again.in_effect == {name: value for name, value in settings.in_effect.items() if name != "current"}
    assert "own anchors" in link.notes[0]


def test_names_from_an_upload_stay_out_of_a_link():
    settings = resolve({"classes": "secret", "image_size": 640, "k": 6})
    assert write_query(settings, None).keys() == {"k", "v"}
