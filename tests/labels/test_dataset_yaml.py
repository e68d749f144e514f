"""The dataset YAML has the last word, also when it is added beside an upload."""

from itertools import chain

import pytest

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files.sources import from_path, from_uploads
from tests.datasets import SAMPLES, as_bytes, packed, read, write, zipped

BOX = "0 0.5 0.5 0.25 0.25\n"
UNKNOWN = "class number is not in the dataset YAML"


def labels_in(*folders):
    return {f"{folder}/1.txt": f"0 0.5 0.5 0.1 0.{i}" for i, folder in enumerate(folders, 1)}


def splits(labels):
    return labels.images["split"].tolist()


@pytest.mark.parametrize(
    "yaml",
    [
        "train: images/train\nval: images/val",
        "path: ../datasets/mine\ntrain: images/train\nvalidation: images/val",
        "train: /content/mine/images/train/\nval: C:\\mine\\images\\val",
        "train: list.txt\nval: images/val",
    ],
)
def test_nothing_but_the_yamls_training_images_is_training_data(yaml):
    files = labels_in("labels/train", "labels/train_old", "labels/val", "labels/val_old", "labels/test")
    labels = read(
        files | {"data.yaml": yaml, "list.txt": "/content/images/train/1.jpg", "train.txt": "images/train_old/1.jpg"}
    )
    assert splits(labels) == ["train", "", "val", "", "test"]
    assert "data.yaml leaves 2 images out" in labels.notes[0]


@pytest.mark.parametrize("sample", ["voc", "coco", "csv tensorflow"])
def test_the_yaml_decides_in_other_formats_too(sample):
    files = {f"{folder}/{name}": text for folder in ("train", "train_old") for name, text in SAMPLES[sample].items()}
    assert splits(read(files | {"data.yaml": "train: ../train/images"})) == ["train", "train", "", ""]


def test_a_list_that_holds_a_subset():
    files = {f"labels/train/{i}.txt": BOX for i in range(3)} | {
        "data.yaml": "train: few.txt",
        "few.txt": "./images/train/1.jpg",
    }
    assert splits(read(files)) == ["", "train", ""]


def test_a_bare_images_folder_holds_its_subfolders_only():
    files = labels_in("set/labels", "set/labels/day", "set/train_old/labels")
    assert splits(read(files | {"set/data.yaml": "train: images"})) == ["train", "train", ""]


def test_a_yaml_whose_paths_lead_nowhere_overrules_nothing():
    labels = read(labels_in("train", "val") | {"data.yaml": "train: images/train2017\nnames: [car]"})
    assert (splits(labels), labels.classes) == (["train", "val"], ["car"])


@pytest.mark.parametrize(
    "other",
    [
        {"coco128.yaml": "path: ../datasets/coco128\ntrain: images/train2017\nnames: [person]"},
        {"big.yaml": "path: ../datasets/big\ntrain: images/train\nnames: [person]"},
        {"labels/near.yaml": "train: images/train2017\nnames: [person]"},
    ],
)
def test_of_two_yamls_the_one_whose_paths_exist_counts(other):
    labels = read(labels_in("labels/train") | other | {"data.yaml": "train: images/train\nnames: [crate]"})
    assert (labels.classes, labels.notes) == (["crate"], ())


def test_two_yamls_that_name_different_training_images_are_asked_about():
    files = labels_in("labels/a", "labels/b") | {f"{name}.yaml": f"train: images/{name}" for name in "ab"}
    with pytest.raises(av.InputError, match="different training images") as asked:
        read(files)
    assert asked.value.options == ("a.yaml", "b.yaml")
    assert splits(read(files, exclude="a.yaml")) == ["", "train"]


@pytest.mark.parametrize("yaml", ["names: [car]", "names: {0: car, 2: bus}", "nc: 1\ntrain: images"])
@pytest.mark.parametrize("sample", ["yolo", "yolo polygons", "keras"])
def test_a_class_number_beyond_the_names_is_a_problem(sample, yaml):
    labels = read(SAMPLES[sample] | {"data.yaml": yaml})
    assert (len(labels.boxes), labels.problems["reason"].tolist()) == (2, [UNKNOWN] * 2)


def test_such_a_class_does_not_count_towards_the_models_classes():
    assert read({"a.txt": BOX + "15 .5 .5 .1 .1", "data.yaml": "names: [a, b]"}).numbered_classes == 2


def test_a_short_classes_file_rejects_nothing():
    assert read(SAMPLES["yolo"] | {"classes.txt": "car"}).classes == ["1", "car"]


SET = labels_in("set/labels/day", "set/labels/night", "set/labels/train_old")
UPLOADS = {"zip": lambda files: ("set.zip", zipped(files)), "picked folder": packed}
LOOSE = {"plain": lambda name, text: (name, as_bytes(text)), "packed": lambda name, text: packed({name: text})}


@pytest.mark.parametrize("own_yaml", [{}, {"set/data.yaml": "train: images/night\nnames: [old]"}])
@pytest.mark.parametrize("loose", LOOSE)
@pytest.mark.parametrize("upload", UPLOADS)
def test_sidecars_added_beside_an_upload_are_applied(upload, loose, own_yaml):
    earlier = [UPLOADS[upload](SET | own_yaml), LOOSE[loose]("data.yaml", "names: [wrong]")]
    added = [
        LOOSE[loose]("data.yaml", "train: images/day\nval: images/night\nnames: [crate]"),
        LOOSE[loose]("image_sizes.csv", "filename,width,height\nday/1.jpg,8,4\nnight/1.jpg,6,4\ntrain_old/1.jpg,2,4"),
    ]
    labels = read_source(from_uploads([*earlier, *added]))
    assert (splits(labels), labels.classes, labels.images["width"].tolist()) == (
        ["train", "val", ""],
        ["crate"],
        [8, 6, 2],
    )
    assert labels.boxes["file"].tolist() == list(SET)


@pytest.mark.parametrize("sidecar", [("names.yaml", b"names: [crate]"), ("classes.txt", b"crate")])
def test_added_names_need_no_paths(sidecar):
    assert read_source(from_uploads([("set.zip", zipped(SET)), sidecar])).classes == ["crate"]


def test_a_yaml_added_to_a_folder_on_disk_overrules_its_own(tmp_path):
    write(tmp_path, SET | {"set/data.yaml": "train: images/night\nnames: [old]"})
    added = from_uploads([packed({"new.yaml": "train: images/day\nnames: [crate]"})])
    labels = read_source(chain(from_path(tmp_path), added))
    assert (splits(labels), labels.classes) == (["train", "", ""], ["crate"])


def test_of_two_added_yamls_the_one_whose_paths_exist_counts():
    added = [("a.yaml", b"train: images/day\nnames: [crate]"), ("b.yaml", b"train: images/gone\nnames: [old]")]
    assert read_source(from_uploads([("set.zip", zipped(SET)), *added])).classes == ["crate"]
