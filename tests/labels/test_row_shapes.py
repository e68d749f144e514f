"""A row is judged by the rest of its set, and never taken for another shape."""

import pytest

import anchorviz as av
from tests.datasets import ROWS, SAMPLES, pixels, read

BOXES = {f"{i}.txt": "0 0.5 0.5 0.25 0.25\n" for i in range(6)}
POLYGONS = {f"p{i}.txt": "0 0.1 0.1 0.9 0.1 0.9 0.9\n" for i in range(6)}
JOINED = "rows joined by a missing line end"


def problems(labels):
    return labels.problems.values.tolist()


@pytest.mark.parametrize(
    ("others", "row"),
    [
        (BOXES, "0 0.5 0.5 0.1 0.11 0.3 0.3 0.05 0.05"),
        (BOXES, "0 0.5 0.5 0.1 0.10 0.3 0.3 0.2 0.212 0.7 0.7 0.1 0.1"),
        (BOXES | POLYGONS, "0 0.500 0.500 0.100 0.1001 0.300 0.300 0.050 0.050"),
        (
            {f"{i}.txt": "0 .1 .1 .9 .1 .9 .9 .1 .9" for i in range(6)},
            "0 .1 .1 .2 .1 .2 .2 .1 .20 .7 .7 .8 .7 .8 .8 .7 .8",
        ),
    ],
)
def test_joined_yolo_rows_are_no_polygon(others, row):
    labels = read(others | {"x.txt": row})
    assert (len(labels.boxes), problems(labels)) == (len(others), [["x.txt", 1, JOINED]])


def test_polygons_among_boxes_stay_polygons():
    labels = read(BOXES | POLYGONS | {"x.txt": "0 0.3 0.3 0.5 0.3 0.5 0.5 0.3 0.5"})
    assert (pixels(labels)[0], problems(labels)) == ([160, 80], [])


@pytest.mark.parametrize(
    "name", ["yolo pose", "kitti", "dota", "visdrone", "mot", "keras", "csv tensorflow", "wider-face", "crowdhuman"]
)
def test_joined_rows_in_other_formats_give_no_wrong_box(name):
    file, text = list(SAMPLES[name].items())[-1]
    head, _, last = text.rstrip("\n").rpartition("\n")
    more = {f"more{n}" if name != "mot" else f"more/{n}": content for n, content in SAMPLES[name].items()}
    labels = read(more | {file: f"{head}{last}\n"}, format=name.split()[0], exclude=[])
    assert {tuple(size) for size in pixels(labels)} == {(w, h) for *_, w, h in ROWS}
    assert set(labels.problems["file"]) == {file}


@pytest.mark.parametrize("keypoints", [2, 4])
def test_keypoints_with_confidences_are_asked_about(keypoints):
    row = "0 0.5 0.5 0.1 0.1" + " 0.48 0.52 0.9" * keypoints
    files = {f"{i}.txt": row for i in range(6)} | {"x.txt": row + " 0.5 0.5"}
    with pytest.raises(av.InputError, match="keypoints") as asked:
        read(files)
    assert pixels(read(files, columns=asked.value.options[0])) == [[80, 40]] * 7


@pytest.mark.parametrize("name", ["kitti", "dota"])
def test_class_names_of_several_words(name):
    labels = read({file: text.replace("car", "red traffic light") for file, text in SAMPLES[name].items()})
    assert (labels.classes, pixels(labels)) == (["red traffic light", "van"], pixels(read(SAMPLES[name])))


def test_a_kitti_name_that_ends_in_a_number_shifts_nothing():
    labels = read(SAMPLES["kitti"] | {"x.txt": "lane 2 0 0 0 10 20 50 60 1 1 3 2 1 9 0"})
    assert (len(labels.boxes), problems(labels)) == (4, [["x.txt", 1, "wrong number of fields"]])


def test_one_row_does_not_make_a_file_mot():
    with pytest.raises(av.InputError, match="no known format"):
        read({"a.txt": "1 1 30 30 9 9 1 5 5 5\n" + "1 2 30 30 9 9 7 5 5 5\n" * 5})
