"""Split names, known or not, and class numbers."""

import pytest

import anchorviz as av
from tests.datasets import read

BOX = "0 0.5 0.5 0.25 0.25\n"


def with_splits(*names):
    rows = "".join(f"{name},{i}.jpg,1,1,9,{i + 9}\n" for i, name in enumerate(names))
    return read({"a.csv": f"split,filename,xmin,ymin,xmax,ymax\n{rows}"})


@pytest.mark.parametrize("name", ["VALIDATE", "Validation", "valid", "dev", "evaluation"])
def test_other_words_for_val(name):
    labels = with_splits("TRAIN", name)
    assert (labels.splits, labels.notes) == (["train", "val"], ())


@pytest.mark.parametrize(("first", "outcome"), [("train", "from the training split"), ("learn", "from all splits")])
def test_an_unknown_split_keeps_its_name_and_gets_a_note(first, outcome):
    labels = with_splits(first, "holdout")
    assert labels.boxes["split"].tolist() == [first, "holdout"]
    assert "holdout" in labels.notes[0] and outcome in labels.notes[0] and "holdout" not in labels.public_notes[0]


@pytest.mark.parametrize("others", [["holdout"], ["spare"], ["val", "spare", "later"]])
def test_an_unknown_folder_beside_train_is_not_training_data(others):
    labels = read({f"{name}/labels/{i}.txt": BOX for i, name in enumerate(["train", *others])})
    assert labels.boxes["file"][labels.boxes["split"] == "train"].tolist() == ["train/labels/0.txt"]
    assert "learned from the training split" in labels.notes[0]


def test_a_train_folder_beside_a_class_is_a_class():
    labels = read({"train/1.txt": "1 .5 .5 .1 .1", "bus/2.txt": BOX, "classes.txt": "bus\ntrain"})
    assert (labels.splits, "read as a class" in labels.notes[0]) == ([""], True)


@pytest.mark.parametrize(
    ("files", "columns", "count"),
    [
        ({"a.txt": BOX + "5 .5 .5 .1 .1"}, None, 6),
        ({"a.txt": BOX + "5 .5 .5 .1 .1\n900 .5 .5 0 0"}, None, 6),
        ({"a.txt": BOX + "5 .5 .5 .1 .1", "classes.txt": "\n".join("abcdefgh")}, None, 8),
        ({"a.txt": "1 1 9 9 0\n2 2 9 9 5"}, "xmin ymin xmax ymax label", 6),
        ({"a.csv": "file,class,xmin,ymin,xmax,ymax\na.jpg,0,1,1,9,9\na.jpg,5,2,2,9,9"}, None, 6),
    ],
)
def test_class_numbers_with_gaps_count_up_to_the_highest(files, columns, count):
    labels = read(files, columns=columns)
    assert labels.class_count() == labels.class_count(labels.classes[:1]) == count


def test_named_classes_are_counted():
    labels = read({"a.csv": "file,class,xmin,ymin,xmax,ymax\na.jpg,car,1,1,9,9\na.jpg,5,2,2,9,9"})
    assert (labels.class_count(), labels.class_count(["car"])) == (2, 1)


@pytest.mark.parametrize("points", ["0.42 0.4 0.55 0.6", "0.45 0.45", "0.4 0.4 0.6 0.4 0.5 0.6"])
def test_a_box_with_keypoints_and_no_flags_is_asked_about(points):
    with pytest.raises(av.InputError, match="could be polygons"):
        read({f"{i}.txt": f"0 0.5 0.5 0.4 0.5 {points}" for i in range(6)})


def test_oriented_boxes_near_the_centre_are_not_asked_about():
    assert len(read({f"{i}.txt": "0 .5 .45 .55 .5 .5 .55 .45 .5" for i in range(30)}).boxes) == 30
