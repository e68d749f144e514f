"""Two datasets, or one given twice, get a question, and each answer reads one of them whole."""

import gzip

import pytest

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files.sources import from_uploads
from tests.datasets import ROWS, SAMPLES, coco, packed, zipped
from tests.labels.test_tables import CELLS, HEADER, workbook


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def yolo(size, *folders):
    return {f"{folder}/{size}{i}.txt": f"0 0.5 0.5 0.{size} 0.1" for i, folder in enumerate(folders)}


def renamed(sample):
    return {
        f"x{name}": text.replace("car", "fire").replace("van", "smoke").replace(".jpg", "x.jpg")
        for name, text in SAMPLES[sample].items()
    }


def boxes_by_answer(uploads):
    """As the page answers: `Read only X` excludes the other options."""
    with pytest.raises(av.InputError) as asked:
        read_source(from_uploads(uploads))
    options = asked.value.options
    assert asked.value.argument == "exclude"
    found = {
        option: len(read_source(from_uploads(uploads), exclude=[o for o in options if o != option]).boxes)
        for option in options
    }
    assert len(read_source(from_uploads(uploads), exclude=[]).boxes) == sum(found.values())
    return found


YAML = {"data.yaml": "train: train/images\nnames: [thing]"}
SPLITS = ("train/labels", "val/labels")


@pytest.mark.parametrize(
    ("files", "answers"),
    [
        (under("a", yolo(1, SPLITS[0]) | YAML) | under("b", yolo(2, *SPLITS) | YAML), {"a": 1, "b": 2}),
        (under("x/a", yolo(1, *SPLITS)) | under("x/b", yolo(2, *SPLITS)), {"a": 2, "b": 2}),
        (
            under("a", yolo(1, "obj") | {"obj.names": "fire"}) | under("b", yolo(2, "obj") | {"obj.names": "mask"}),
            {"a": 1, "b": 1},
        ),
        (under("a/Annotations", SAMPLES["voc"]) | under("b/Annotations", renamed("voc")), {"a": 4, "b": 4}),
        (under("a", SAMPLES["coco"]) | under("b", renamed("coco")), {"a": 4, "b": 4}),
        (yolo(1, *SPLITS) | under("old", yolo(2, *SPLITS, *SPLITS)), {".": 2, "old": 4}),
        (under("a", yolo(1, SPLITS[0])) | under("b", yolo(2, SPLITS[0])), {"a": 1, "b": 1}),
        (SAMPLES["coco"] | renamed("coco"), {"set.json": 4, "xset.json": 4}),
        (dict.fromkeys(["a.json", "a (1).json"], SAMPLES["label-studio"]["set.json"]), {"a.json": 4, "a (1).json": 4}),
        (under("a", yolo(1, SPLITS[0]) | YAML) | under("b", yolo(2, *SPLITS)), {"a": 1, "b": 2}),
        (YAML | under("a", yolo(1, SPLITS[0])) | under("b", yolo(2, *SPLITS)), {"a": 1, "b": 2}),
        (
            SAMPLES["coco"] | {"x.json.gz": gzip.compress(renamed("coco")["xset.json"].encode())},
            {"set.json": 4, "x.json": 4},
        ),
        (
            {"a.xlsx": workbook(one=[HEADER, CELLS[0]], two=[HEADER, *CELLS[1:3]])},
            {"a.xlsx: one": 1, "a.xlsx: two": 2},
        ),
        (under("data", yolo(1, *SPLITS)) | under("old/data", yolo(2, *SPLITS)), {"data/": 2, "old": 2}),
    ],
)
def test_two_datasets_in_one_folder(files, answers):
    assert boxes_by_answer([("all.zip", zipped(files))]) == answers


@pytest.mark.parametrize("name", SAMPLES)
def test_a_folder_and_its_zip(name):
    files = under("set", SAMPLES[name])
    assert boxes_by_answer([packed(files), ("set.zip", zipped(files))]) == {"set/": 4, "set.zip": 4}


def test_a_copy_whose_name_holds_a_split():
    files = under("cars_train", SAMPLES["voc"]) | under("cars_train copy", SAMPLES["voc"])
    assert boxes_by_answer([("all.zip", zipped(files))]) == {"cars_train": 4, "cars_train copy": 4}


def test_the_same_upload_twice_counts_once():
    assert len(read_source(from_uploads([("a.zip", zipped(SAMPLES["voc"]))] * 2)).boxes) == 4


@pytest.mark.parametrize(
    "files",
    [
        under("train", SAMPLES["voc"]) | under("val", SAMPLES["voc"]),
        under("day/Annotations", SAMPLES["voc"]) | {"night/Annotations/c.xml": SAMPLES["voc"]["a.xml"]},
        under("car", SAMPLES["voc"]) | under("fire", renamed("voc")),
        yolo(1, "batch1/labels", "batch2/labels") | {"classes.txt": "car"},
        {"a/set.json": coco(ROWS[:2]), "b/set.json": coco(ROWS[2:])},
    ],
)
def test_the_parts_of_one_dataset_are_read_together(files):
    assert read_source(from_uploads([("all.zip", zipped(files))])).file_count == sum(
        not name.startswith("classes") for name in files
    )


@pytest.mark.parametrize(
    "sidecars",
    [
        {"data.yaml": "train: [a/train/images, b/train/images]"},
        {"train.txt": "a/images/10.jpg\nb/images/20.jpg", "val.txt": "a/images/11.jpg\nb/images/21.jpg"},
    ],
)
def test_folders_that_one_yaml_or_list_joins_are_one_dataset(sidecars):
    folder = "train/labels" if "data.yaml" in sidecars else "labels"
    files = under("a", yolo(1, folder, folder)) | under("b", yolo(2, folder, folder))
    assert len(read_source(from_uploads([("all.zip", zipped(files | sidecars))])).boxes) == 4


def test_a_backup_below_the_yaml_is_left_out_without_a_question():
    files = {"data.yaml": "train: train/images\nval: val/images"} | yolo(1, *SPLITS) | under("old", yolo(2, *SPLITS))
    assert read_source(from_uploads([("all.zip", zipped(files))])).boxes["split"].tolist() == ["train", "val", "", ""]


def test_an_exclude_that_matches_nothing_is_no_answer():
    files = under("a", SAMPLES["voc"]) | under("b", SAMPLES["voc"])
    with pytest.raises(av.InputError, match="count twice"):
        read_source(from_uploads([("all.zip", zipped(files))]), exclude="c")


def test_an_edge_impulse_export_lists_each_image_three_times():
    info = SAMPLES["edge-impulse"]["info.labels"]
    files = {"info.labels": info.replace('"path": "', '"path": "training/'), "training/info.labels": info}
    files["training/bounding_boxes.labels"] = {"version": 1, "boundingBoxes": {"a.jpg": [], "b.jpg": []}}
    labels = read_source(from_uploads([("all.zip", zipped(files))]))
    assert (len(labels.boxes), len(labels.images), len(labels.problems), labels.splits) == (4, 2, 0, ["train"])
