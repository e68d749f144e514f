"""Rotated, round, grouped and dragged shapes, in each format that can hold them. Worked out by hand."""

import base64
import json
import math
import zlib

import pytest

from tests.datasets import VOC_FILE, coco, corners, picture, read

QUARTER = math.pi / 2
TRIANGLE = [[100, 60], [300, 50], [200, 150]]
FLAT = [100, 60, 300, 50, 200, 150]


def voc(shape):
    return {"a.xml": VOC_FILE.format(f"<object><name>a</name>{shape}</object>")}


def cvat(shapes):
    return {"a.xml": f'<annotations><image name="a">{shapes}</image></annotations>'}


def coco_with(**annotation):
    return {"a.json": coco([("a", 0)]) | {"annotations": [{"image_id": "a", **annotation}]}}


def studio(**value):
    region = {"original_width": 800, "original_height": 400, "value": value}
    return {"a.json": [{"data": {"image": "a"}, "annotations": [{"result": [region]}]}]}


def via(**shape):
    return {"a.json": {"_via_img_metadata": {"a": {"filename": "a", "regions": {"0": {"shape_attributes": shape}}}}}}


def supervisely(*objects):
    return {"a.json": {"size": {"width": 800, "height": 400}, "objects": [{"classTitle": "a"} | o for o in objects]}}


def ndjson(**annotations):
    return {"a.ndjson": {"type": "image", "file": "a.jpg", "annotations": annotations}}


def mask(width, height):
    return base64.b64encode(zlib.compress(picture(width, height, "PNG"))).decode()


# Each is the box from 100, 50 to 300, 150.
SHAPES = {
    "rotated coco": coco_with(bbox=[150, 0, 100, 200], segmentation=[], attributes={"rotation": 90.0}),
    "rotated coco mask": coco_with(bbox=[100, 50, 200, 100], segmentation={"counts": [1]}, attributes={"rotation": 30}),
    "rotated voc by cvat": voc(
        "<bndbox><xmin>150</xmin><ymin>0</ymin><xmax>250</xmax><ymax>200</ymax></bndbox>"
        "<attributes><attribute><name>rotation</name><value>270.0</value></attribute></attributes>"
    ),
    "rotated rolabelimg": voc(
        f"<robndbox><cx>200</cx><cy>100</cy><w>100</w><h>200</h><angle>{QUARTER}</angle></robndbox>"
    ),
    "rotated cvat": cvat('<box xtl="150" ytl="0" xbr="250" ybr="200" rotation="90"/>'),
    "rotated label-studio": studio(x=37.5, y=12.5, width=12.5, height=50, rotation=90),
    "rotated supervisely": supervisely(
        {"geometryType": "oriented_bbox", "points": [[150, 0], [249, 199]], "angle": QUARTER}
    ),
    "ellipse cvat": cvat('<ellipse cx="200" cy="100" rx="50" ry="100" rotation="90"/>'),
    "ellipse label-studio": studio(x=25, y=25, radiusX=6.25, radiusY=25, rotation=90),
    "ellipse via": via(name="ellipse", cx=200, cy=100, rx=50, ry=100, theta=QUARTER),
    "polygon coco": coco_with(segmentation=[FLAT]),
    "polygon coco in parts": coco_with(bbox=[], segmentation=[FLAT[:4], FLAT[4:]]),
    "polygon coco with a box of zeros": coco_with(bbox=[0, 0, 0, 0], segmentation=[FLAT]),
    "polygon voc": voc("<polygon><x1>100</x1><y1>60</y1><x2>300</x2><y2>50</y2><x3>200</x3><y3>150</y3></polygon>"),
    "polygon voc points": voc(
        "<polygon>" + "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in TRIANGLE) + "</polygon>"
    ),
    "polygon via": via(name="polygon", all_points_x=FLAT[::2], all_points_y=FLAT[1::2]),
    "polygon label-studio": studio(points=[[12.5, 20], [37.5, 12.5], [20, 37.5]]),
    "polygon ndjson": ndjson(segments=[[0, 0.125, 0.2, 0.375, 0.125, 0.2, 0.375]]),
    "pose ndjson": ndjson(pose=[[0, 0.25, 0.25, 0.25, 0.25, 0.9, 0.9, 2]]),
    "mask supervisely": supervisely(
        {"geometryType": "bitmap", "bitmap": {"origin": [100, 50], "data": mask(200, 100)}}
    ),
    "group labelme": {
        "a.json": {"shapes": [{"label": "a", "group_id": 0, "points": part} for part in (TRIANGLE[:2], TRIANGLE[1:])]}
    },
    "group cvat": cvat('<polygon group_id="3" points="100,60;120,50"/><polygon group_id="3" points="300,60;200,150"/>'),
    "group supervisely": supervisely(
        {"instance": "k", "points": {"exterior": [[100, 50], [110, 60]]}},
        {"instance": "k", "points": {"exterior": [[280, 140], [299, 149]]}},
    ),
    "dragged label-studio": studio(x=37.5, y=37.5, width=-25, height=-25),
    "dragged cvat": cvat('<box xtl="100" ytl="150" xbr="300" ybr="50"/>'),
    "dragged via": via(name="rect", x=100, y=150, width=200, height=-100),
    "dragged bdd100k": {"a.json": [{"name": "a", "labels": [{"box2d": {"x1": 300, "y1": 150, "x2": 100, "y2": 50}}]}]},
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_gives_its_upright_box(name):
    labels = read(SHAPES[name])
    assert (corners(labels), len(labels.problems)) == ([[100, 50, 300, 150]], 0)


def test_at_an_angle_an_ellipse_has_a_tighter_box_than_a_rectangle():
    angle = math.degrees(math.atan2(3, 4))  # its cosine is 0.8 and its sine 0.6
    circle = f'<ellipse cx="200" cy="200" rx="50" ry="50" rotation="{angle}"/>'
    box = f'<box xtl="150" ytl="175" xbr="250" ybr="225" rotation="{angle}"/>'
    assert corners(read(cvat(circle + box))) == [[150, 150, 250, 250], [145, 150, 255, 250]]


def test_only_shapes_of_one_label_and_group_are_merged():
    keys = [("a", 1), ("b", 1), ("a", 2), ("a", None), ("a", None), ("a", 1), ("__ignore__", None)]
    shapes = [
        {"label": label, "group_id": group, "points": [[i, 0], [i + 1, 5]]} for i, (label, group) in enumerate(keys)
    ]
    boxes = read({"a.json": {"shapes": shapes}}).boxes
    assert boxes[["line", "width"]].values.tolist() == [[1, 6], [2, 1], [3, 1], [4, 1], [5, 1], [7, 1]]
    assert boxes["ignored"].tolist() == [False] * 5 + [True]


def test_coco_attributes_of_other_tools_do_no_harm():
    content = json.dumps(coco_with(bbox=[100, 50, 200, 100], attributes=["red"])["a.json"])
    assert corners(read({"a.json": content})) == [[100, 50, 300, 150]]
