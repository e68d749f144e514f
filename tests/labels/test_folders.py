"""Links and unreadable folders on disk, and a dataset YAML given as the path."""

import os

import pytest

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files import limits
from anchorviz.labels.files.sources import from_uploads
from tests.datasets import ROWS, coco, picture, read, write

BOX = "0 0.5 0.5 0.5 0.5\n"


def test_a_label_file_that_is_a_broken_link_is_a_problem(tmp_path):
    write(tmp_path, {"labels/a.txt": BOX})
    (tmp_path / "labels/b.txt").symlink_to("gone.txt")
    (tmp_path / "labels/val").symlink_to("val")
    labels = av.read_labels(tmp_path)
    assert labels.problems.values.tolist() == [["labels/b.txt", 0, "broken link"]]
    assert "labels/val" in labels.notes[0]


def test_a_link_to_a_parent_folder_is_not_followed(tmp_path):
    write(tmp_path, {"mine/a.txt": BOX, "other/b.txt": BOX})
    (tmp_path / "mine/up").symlink_to(tmp_path)
    labels = av.read_labels(tmp_path / "mine")
    assert (len(labels.boxes), labels.skipped.values.tolist()) == (1, [["up", "link to a parent folder"]])


def test_folders_that_link_to_each_other_are_read_once(tmp_path):
    write(tmp_path, {f"{name}/{name}.txt": BOX for name in "abcdefg"})
    for name, other in ((name, other) for name in "abcdefg" for other in "abcdefg" if name != other):
        (tmp_path / name / f"to_{other}").symlink_to(tmp_path / other)
    labels = av.read_labels(tmp_path)
    assert (len(labels.boxes), len(labels.skipped)) == (7, 42)


def test_two_splits_may_link_to_one_folder_of_images(tmp_path):
    write(tmp_path, {"set/train/labels/a.txt": BOX, "set/val/labels/b.txt": BOX})
    write(tmp_path, {"all/a.jpg": picture(8, 4), "all/b.jpg": picture(6, 4)})
    for split in ("train", "val"):
        (tmp_path / "set" / split / "images").symlink_to(tmp_path / "all")
    assert av.read_labels(tmp_path / "set").images["width"].tolist() == [8, 6]


def test_a_folder_that_cannot_be_opened_can_be_excluded(tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # root may open any folder, whatever its mode
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    write(tmp_path, {"a.txt": BOX, "locked/b.txt": BOX})
    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(av.InputError, match="The folder locked cannot be opened"):
        av.read_labels(tmp_path)
    assert len(av.read_labels(tmp_path, exclude="locked").boxes) == 1


@pytest.mark.parametrize("key", ["images", "annotations"])
def test_the_limit_on_one_coco_record(key, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_VALUES", 1000)
    document = coco(ROWS * 200)
    assert len(read({"a.json": document}).boxes) == 4
    document[key][1]["segmentation"] = [[1] * 1040]
    with pytest.raises(av.InputError, match="1,000 values in one record"):
        read({"a.json": document})


def dataset(pattern):
    """One labelled image in each of train, val and old, where `pattern` has places for the kind and the split."""
    files = {}
    for split in ("train", "val", "old"):
        files[f"{pattern.format(kind='labels', split=split)}/{split}1.txt"] = BOX
        files[f"{pattern.format(kind='images', split=split)}/{split}1.jpg"] = picture(8, 4)
    return files


@pytest.mark.parametrize(
    ("file", "text", "pattern"),
    [
        ("set/data.yaml", "train: images/train\nval: images/val\ntest:", "set/{kind}/{split}"),
        ("set/data.yaml", "train: ../train/images\nval: ../val/images", "set/{split}/{kind}"),
        ("set/data.yaml", "train: train\nvalidation: [val]", "set/{split}/{kind}"),
        ("set/data.yaml", "path: /content/set\ntrain: images\\train\nval: images/val", "set/{kind}/{split}"),
        ("v5/data/my.yaml", "path: ../sets/my\ntrain: images/train\nval: images/val", "sets/my/{kind}/{split}"),
        ("cfg/my.yml", "path: ROOT/set\ntrain: images/train\nval: images/val", "set/{kind}/{split}"),
        ("cfg/my.yaml", "train: ROOT/train_disk/images\nval: ROOT/val_disk/images", "{split}_disk/{kind}"),
        ("cfg/my.yaml", "train: ../set/train\nval: ../set/val", "set/{split}"),
        ("set/data.yaml", "train: few.txt\nval: lists/more.txt", "set/{kind}/{split}"),
    ],
)
def test_a_dataset_yaml_is_a_dataset(file, text, pattern, tmp_path):
    lists = {"set/few.txt": "./images/train/train1.jpg", "set/lists/more.txt": f"{tmp_path}/set/images/val/val1.jpg"}
    write(tmp_path, dataset(pattern) | lists | {file: text.replace("ROOT", str(tmp_path)) + "\nnames: [no]"})
    labels = av.read_labels(tmp_path / file)
    assert sorted(labels.images[["split", "width"]].values.tolist()) == [["train", 8], ["val", 8]]
    assert (labels.classes, labels.notes, labels.dataset_yaml) == (["no"], (), tmp_path / file)


def test_a_yaml_whose_training_path_is_missing(tmp_path):
    write(tmp_path, dataset("{kind}/{split}") | {"coco.yaml": "path: ../datasets/coco\ntrain: images/train"})
    with pytest.raises(av.InputError, match=r"coco\.yaml names images/train, but .*coco.images.train does not exist"):
        av.read_labels(tmp_path / "coco.yaml")


def test_another_missing_split_gets_a_note(tmp_path):
    write(tmp_path, {"train/labels/a.txt": BOX, "data.yaml": "train: ../train/images\ntest: ../test/images"})
    assert "not found): 1 path, such as test/images" in av.read_labels(tmp_path / "data.yaml").notes[0]


def test_an_uploaded_yaml_reads_nothing_from_disk(tmp_path):
    write(tmp_path, {"labels/a.txt": BOX})
    with pytest.raises(av.InputError, match=r"no label files with data\.yaml"):
        read_source(from_uploads([("data.yaml", f"train: {tmp_path}/labels".encode())]))


def test_a_folder_knows_its_yaml_and_an_archive_does_not(tmp_path):
    files = {"labels/train/a.txt": BOX, "data.yaml": "train: images/train", "other.yaml": "train: images/gone"}
    assert av.read_labels(write(tmp_path, files)).dataset_yaml == tmp_path / "data.yaml"
    assert read(files).dataset_yaml is None


def test_a_broken_yaml_is_refused_with_its_line(tmp_path):
    write(tmp_path, {"data.yaml": "train: images\nnames:\n\t0: car"})
    with pytest.raises(av.InputError, match=r"data\.yaml is not valid YAML \(line 3\)"):
        av.read_labels(tmp_path / "data.yaml")


def test_a_class_with_an_empty_name_keeps_its_number():
    assert read({"a.txt": BOX, "data.yaml": "names:\n  0:\n  1: van"}).classes == ["0"]
