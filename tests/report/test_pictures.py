"""The picture of three typical objects, and the images behind it."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import anchorviz as av
from anchorviz.analysis.details.objects import typical_objects
from anchorviz.labels.example_images import example_image
from anchorviz.labels.examples import EXAMPLES
from anchorviz.labels.files.sources import from_uploads
from anchorviz.report.pictures import images, objects
from tests.datasets import cloud, labels_of, picture
from tests.report import small_set

WITH_IMAGE = {"secret.png": picture(640, 640, "PNG")}


def rectangles(html, kind):
    """(tiles, 4) x, y, width and height."""
    pattern = rf'<rect class="{kind}" x="(\S+)" y="(\S+)" width="(\S+)" height="(\S+)"'
    return np.array(re.findall(pattern, html), float)


def drawn_ious(html, kind):
    boxes, anchors = rectangles(html, "object"), rectangles(html, kind)
    ends = np.minimum(boxes[:, :2] + boxes[:, 2:], anchors[:, :2] + anchors[:, 2:])
    shared = (ends - np.maximum(boxes[:, :2], anchors[:, :2])).prod(axis=1)
    return shared / (boxes[:, 2:].prod(axis=1) + anchors[:, 2:].prod(axis=1) - shared)


def test_it_shows_a_small_a_medium_and_a_large_object_to_scale():
    html = objects.html(small_set.result(), {})
    assert re.findall(r"<span>(\w+)</span><b>(\d+)%→<em>(\d+)%", html) == [
        ("bolt", "25", "100"),
        ("nut", "64", "100"),
        ("plate", "60", "100"),
    ]
    assert drawn_ious(html, "current") == pytest.approx([0.25, 0.64, 0.6], abs=0.01)
    assert drawn_ious(html, "learned") == pytest.approx([1, 1, 1], abs=0.01)


def test_where_only_the_bad_fits_gain_those_are_shown_and_named():
    sizes = np.vstack([cloud(1600, (100, 100), 0.4), cloud(200, (30, 300), 0.3), cloud(200, (300, 30), 0.3)])
    result = av.analyze(labels_of(sizes), "torchvision-retinanet")
    assert all(each.current.iou < 0.5 <= each.learned.iou for each in typical_objects(result))
    assert "fit badly before" in objects.html(result, {})
    assert "fit badly before" not in objects.html(small_set.result(), {})


def test_anchors_on_a_grid_are_drawn_as_far_off_as_they_are(example):
    result = av.analyze(example, "torchvision-retinanet")
    html, shown = objects.html(result, {}), typical_objects(result)
    assert drawn_ious(html, "current") == pytest.approx([each.current.iou for each in shown], abs=0.01)
    assert drawn_ious(html, "learned") == pytest.approx([each.learned.iou for each in shown], abs=0.01)


@pytest.mark.parametrize(
    "options", [{}, {"input_size": 320}, {"tile": 320}, {"detector": "yolov3", "input_size": (640, 320)}]
)
def test_the_image_lies_under_its_box(options):
    result = small_set.result(files=WITH_IMAGE, **options)
    html = objects.html(result, {"secret.png": None})
    places = np.array(re.findall(r"translate\((\S+) (\S+)\) scale\((\S+) (\S+)\)", html), float)
    labelled = result.labels.boxes[["x", "y", "width", "height"]].to_numpy()
    assert len(places) == 3
    for (x, y, *scale), drawn in zip(places, rectangles(html, "object"), strict=True):
        in_image = (drawn - (x, y, 0, 0)) / np.tile(scale, 2)
        assert np.abs(labelled - in_image).max(axis=1).min() < 0.5


def test_only_the_images_asked_for_are_named():
    result = small_set.result(files=WITH_IMAGE)
    assert objects.files(result) == {"secret.png"}
    assert "secret" not in objects.html(result, images.example_urls(result.labels, objects.files(result)))


def test_a_class_name_stays_text():
    name = '"><script>'
    html = objects.html(small_set.result([(name, w, h) for _, w, h in small_set.BOXES]), {})
    assert "<script>" not in html
    assert "<span>&quot;&gt;&lt;script&gt;</span>" in html


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_image_has_a_drawing_in_each_box(name):
    labels = av.example(name)
    for image in labels.images["image"][:5]:
        svg = ElementTree.fromstring(example_image(labels, image))
        drawn = [[float(n) for n in re.findall(r"[\d.]+", g.get("transform"))] for g in svg.findall("{*}g")]
        boxes = labels.boxes[labels.boxes["image"] == image][["x", "y", "width", "height"]]
        assert np.allclose(sorted(drawn), sorted((boxes.to_numpy() / (1, 1, 100, 100)).tolist()))
        assert svg.find("{*}text").text == "Synthetic image"


def test_an_example_s_picture_has_its_images(example):
    result = av.analyze(example)
    html = objects.html(result, images.image_urls(example, iter(()), objects.files(result)))
    assert html.count('href="data:image/svg+xml') == html.count(">synthetic<") == 3


@pytest.mark.parametrize(
    ("kind", "dtype", "top"), [("PNG", np.uint16, 65535), ("PNG", np.uint16, 4095), ("TIFF", np.float32, 1)]
)
def test_a_deep_image_keeps_its_shades(kind, dtype, top):
    pixels = np.repeat([0.25 * top, 0.5 * top, 0.75 * top], 16).astype(dtype)[None].repeat(16, axis=0)
    Image.fromarray(pixels).save(data := io.BytesIO(), kind)
    url = images.image_urls(small_set.labels(), from_uploads([("a.png", data.getvalue())]), ["a.png"])["a.png"]
    shown = np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
    assert shown[8, 8::16, 0] == pytest.approx([0, 128, 255], abs=3)


def test_a_damaged_or_missing_image_has_no_url():
    urls = images.image_urls(small_set.labels(), from_uploads([("a.png", b"no image")]), ["a.png", "b.png"])
    assert urls == {"a.png": None, "b.png": None}
