"""What is particular to each format of records."""

import json

import pytest

import anchorviz as av
from tests.datasets import SAMPLES, json_lines, read, sagemaker_record

BOX2D = {"x1": 10, "y1": 10, "x2": 30, "y2": 50}


def table(labels, *columns):
    return labels.boxes[list(columns)].values.tolist()


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("wider-face", [3, 4, 7, 8]),
        ("bdd100k", [1, 1, 2, 2]),
        ("crowdhuman", [1, 1, 2, 2]),
        ("via", [1, 1, 2, 2]),
        ("via-csv", [2, 3, 4, 5]),
        ("supervisely", [1, 2, 1, 2]),
        ("sagemaker", [1, 1, 2, 2]),
        ("edge-impulse", [1, 1, 2, 2]),
        ("hugging-face", [1, 1, 2, 2]),
        ("ultralytics-ndjson", [2, 2, 3, 3]),
    ],
)
def test_boxes_can_be_traced_to_their_image_and_record(name, lines):
    labels = read(SAMPLES[name])
    assert table(labels, "line") == [[line] for line in lines]
    assert labels.boxes["image"].cat.codes.tolist() == [0, 0, 1, 1]
    one_class = {"wider-face": ["face"], "crowdhuman": ["person"]}
    assert labels.classes == one_class.get(name, ["car", "van"])


def test_one_broken_json_line_does_not_sink_the_file():
    first, second = SAMPLES["crowdhuman"]["set.odgt"].splitlines()
    labels = read({"a.odgt": f"{first}\n\n{second[:40]}\n7\n{second}"})
    assert (table(labels, "line"), labels.problems["line"].tolist()) == ([[1], [1], [5], [5]], [3, 4])


def test_json_lines_in_a_json_file():
    assert len(read({"a.json": SAMPLES["sagemaker"]["output.manifest"]}).boxes) == 4


def test_wider_face_flags_invalid_faces_and_keeps_empty_images():
    text = "x/0.jpg\n0\n0 0 0 0 0 0 0 0 0 0 \nx/my 1.jpg\n3\n1 1 9 9 0 0 0 1 0 0\n1 1 8 8 0 0 0 0 1 0\n1 1 8\n"
    labels = read({"wider_face_val_bbx_gt.txt": text})
    assert table(labels, "image", "ignored", "split") == [["x/my 1.jpg", True, "val"], ["x/my 1.jpg", False, "val"]]
    assert (len(labels.images), labels.problems["line"].tolist()) == (2, [8])


def test_crowdhuman_flags_masks():
    boxes = [{"tag": "mask"}, {"tag": "person", "extra": {"ignore": 1}}, {"tag": "person", "head_attr": {"ignore": 1}}]
    record = {"ID": "a", "gtboxes": [box | {"fbox": [i, 0, 9, 9]} for i, box in enumerate(boxes)]}
    assert read({"a.odgt": record}).boxes["ignored"].tolist() == [True, True, False]


def test_bdd100k_in_its_other_layouts():
    items = [{"box2d": BOX2D, "attributes": {"crowd": True}}, {"category": "lane", "poly2d": []}]
    project = {"frames": [{"name": "1.jpg", "videoName": "v", "labels": items}, {"name": "2.jpg", "labels": None}]}
    labels = read({"a.json": project | {"config": {"imageSize": {"width": 1280, "height": 720}}}})
    assert table(labels, "image", "ignored") == [["v/1.jpg", True]]
    assert (labels.images["width"].tolist(), len(labels.problems)) == ([1280, 1280], 1)
    one_image = {"name": "a", "frames": [{"timestamp": 1, "objects": [{"category": "car", "box2d": BOX2D}]}]}
    assert table(read({"a.json": one_image}), "image", "width") == [["a", 20]]


def test_bdd100k_detections_are_no_labels():
    scored = {"det.json": [{"name": "a", "labels": [{"box2d": BOX2D, "score": 0.7}]}]}
    assert read(SAMPLES["bdd100k"] | scored).skipped.values.tolist() == [["det.json", "detector output"]]
    with pytest.raises(av.InputError, match="detector output"):
        read(scored)


def test_a_sagemaker_adjustment_replaces_the_first_job():
    def boxes(width):
        return [{"class_id": 1, "left": 0, "top": 0, "width": width, "height": 9}]

    record = sagemaker_record("a.jpg", boxes(10))
    record["fix"] = sagemaker_record("a.jpg", boxes(20))["job"]
    record["fix-metadata"] = record["job-metadata"] | {"adjustment-status": "adjusted"}
    files = {"manifests/output/output.manifest": record, "input.manifest": {"source-ref": "a.jpg"}}
    files["manifests/intermediate/1/output.manifest"] = sagemaker_record("a.jpg", boxes(10))
    assert table(read(files), "label", "width") == [["van", 20]]


def test_ndjson_gives_splits_and_the_number_of_classes():
    image = {"type": "image", "file": "1.jpg", "annotations": {"boxes": [[0, 0.5, 0.5, 0.1, 0.1]]}}
    lines = [
        {"type": "dataset", "class_names": dict(enumerate("abc"))},
        image | {"split": "train"},
        image | {"split": "val"},
    ]
    labels = read({"a.ndjson": json_lines(lines)})
    assert (table(labels, "label", "split"), labels.numbered_classes) == ([["a", "train"], ["a", "val"]], 3)


def test_via_check_boxes_and_points():
    content = json.loads(SAMPLES["via"]["set.json"])
    first, second = content["a.jpg9"]["regions"]
    first["region_attributes"] = {"animal": {"cat": True, "dog": False}}
    second["shape_attributes"] = {"name": "point", "cx": 1, "cy": 1}
    labels = read({"a.json": content})
    assert (labels.classes, labels.problems["line"].tolist()) == (["car", "cat", "van"], [1])
