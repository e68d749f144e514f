import shutil

import pytest

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files.sources import from_uploads
from tests.datasets import ROWS, SAMPLES, coco, picture, read, write, zipped

BOX = "0 0.5 0.5 0.5 0.5\n"


def splits(files):
    return dict(read(files).images[["image", "split"]].values.tolist())


@pytest.mark.parametrize("kind", ["folder", "zip", "tar", "gztar"])
def test_folders_and_archives_give_image_sizes(kind, tmp_path):
    files = {f"{split}/labels/a.txt": BOX for split in ("train", "val")}
    files |= {"train/images/a.jpg": picture(80, 40), "val/images/a.JPG": picture(80, 40, orientation=6)}
    folder = write(tmp_path / "set", files)
    path = folder if kind == "folder" else shutil.make_archive(tmp_path / "set", kind, folder)
    assert av.input_sizes(av.read_labels(path)).tolist() == [[320, 160], [160, 320]]


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP"])
def test_orientation_in_other_image_formats(format):
    labels = read({"a.txt": BOX, "a.png": picture(80, 40, format, orientation=8)})
    assert labels.images[["width", "height"]].values.tolist() == [[40, 80]]


@pytest.mark.parametrize("folders", [("train", "val"), ("day", "night")])
def test_a_namesake_in_another_folder_lends_no_size(folders):
    labels = read({f"{name}/labels/a.txt": BOX for name in folders} | {f"{folders[0]}/images/a.jpg": picture(8, 4)})
    assert labels.images["size_from"].tolist() == ["image files", "unknown"]


def test_a_stated_size_that_differs_from_the_image_is_noted():
    labels = read(
        {"annotations/train.json": coco(ROWS[:1]), "train/a.jpg": picture(400, 800), "val/a.jpg": picture(9, 9)}
    )
    assert labels.images[["width", "height"]].values.tolist() == [[800, 400]]
    assert "another size" in labels.notes[0]


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    write(tmp_path, {"set/labels/a.txt": BOX, "elsewhere/a.jpg": picture(8, 4)})
    (tmp_path / "set/images").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/labels/loop").symlink_to(tmp_path / "set")
    assert av.input_sizes(av.read_labels(tmp_path / "set")).tolist() == [[320, 160]]


def test_several_archives_are_folders():
    labels = read_source(from_uploads([(name, zipped({"a.txt": BOX})) for name in ("train.zip", "val.zip")]))
    assert labels.splits == ["train", "val"]


def test_splits_from_image_sets():
    lists = {"train": "a", "val": "b", "trainval": "a\nb\nc", "train_val": "a 1\nb -1"}
    files = {f"v/ImageSets/Main/{name}.txt": text for name, text in lists.items()}
    files |= {f"v/Annotations/{name}.xml": SAMPLES["voc"]["a.xml"] for name in "abcd"}
    found = splits(files | {"v/ImageSets/Segmentation/train.txt": "b\nd"})
    assert list(found.values()) == ["train", "val", "trainval", ""]


def test_splits_from_the_dataset_yaml():
    files = {f"labels/{name}/{name}1.txt": BOX for name in ("day", "dusk", "night", "fog")}
    files |= {"d.yaml": "train: [/data/x/images/day, ../images/dusk]\nval: images/night\ntest: held.txt"}
    found = splits(files | {"held.txt": "./images/fog/fog1.jpg"})
    assert list(found.values()) == ["train", "train", "val", "test"]


def test_splits_from_names():
    assert set(splits({"train_1.txt": BOX, "val_1.txt": BOX}).values()) == {"train", "val"}
    assert set(splits({"train/1.txt": BOX, "car/2.txt": BOX, "bus/3.txt": BOX}).values()) == {""}
    assert set(splits({"train_1.txt": BOX, "car_1.txt": BOX}).values()) == {""}


def test_progress_rises_while_the_boxes_are_read():
    shares = []
    read({"a.txt": BOX * 400_000}, progress=lambda share, step: shares.append(share))
    assert shares == sorted(shares)
    assert len(set(shares)) > 4
