import json
import re

import pytest

import anchorviz as av
from tests.datasets import (
    NASTY,
    ROWS,
    SAMPLES,
    VOC_FILE,
    coco,
    pixels,
    read,
    studio_region,
    voc_object,
)

RIGHT = sorted([w, h] for *_, w, h in ROWS)
TABLES = [name for name, files in SAMPLES.items() if next(iter(files)).endswith(("txt", "csv"))]
SPACED = ["yolo", "yolo polygons", "yolo pose", "kitti", "dota"]
CSVS = [name for name in SAMPLES if name.startswith("csv")]


def changed(name, change):
    return {file: change(text) for file, text in SAMPLES[name].items()}


def reasons(labels):
    return list(zip(labels.problems["line"], labels.problems["reason"], strict=True))


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_boxes(name):
    labels = read(SAMPLES[name])
    assert (labels.format, pixels(labels), len(labels.problems)) == (name.split()[0], RIGHT, 0)


AS_SAVED = {
    "BOM": (SAMPLES, lambda text: text.encode("utf-8-sig")),
    "UTF-16": (SAMPLES, lambda text: text.encode("utf-16")),
    "GBK": (SAMPLES, lambda text: text.replace("car", "汽车").encode("gbk")),
    "cp1252": (SAMPLES, lambda text: text.replace("car", "véhicule").encode("cp1252")),
    "CRLF": (SAMPLES, lambda text: text.replace("\n", "\r\n")),
    "CR": (SAMPLES, lambda text: text.replace("\n", "\r")),
    "blank rows": (SAMPLES, lambda text: "\n" + text.replace("\n", "\n \n\n")),
    "no last line end": (SAMPLES, str.rstrip),
    "title": (TABLES, lambda text: "Labels of March, version 2\n\n" + text),
    "tabs": ([*SPACED, "keras"], lambda text: text.replace(" ", "\t")),
    "repeated spaces": ([*SPACED, "keras"], lambda text: " " + text.replace(" ", "   ")),
    "decimal commas": (SPACED, lambda text: text.replace(".", ",")),
    "commas for spaces": (SPACED, lambda text: text.replace(" ", ",")),
    "tabs for commas": ([*CSVS, "visdrone", "mot"], lambda text: text.replace(",", "\t")),
    "spaces after commas": ([*CSVS, "visdrone", "mot", "keras"], lambda text: text.replace(",", ", ")),
    "quoted": ([*CSVS, "visdrone", "mot"], lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text)),
    "semicolons": (
        [*CSVS, *SPACED, "visdrone", "mot"],
        lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", re.sub("[ ,]", ";", text)),
    ),
    "upper case": ([*CSVS, "voc"], str.upper),
    "header in words": (["via-csv"], lambda text: text.replace("region_shape_attributes", " Region Shape Attributes")),
    "numbers as text": (
        ["hugging-face", "sagemaker"],
        lambda text: re.sub(r"(?<=[ \[])\d+(?=[,\]}])", r'"\g<0>.0"', text),
    ),
    "scientific": (
        [name for name in TABLES if name not in ("wider-face", "via-csv")],
        lambda text: re.sub(r"(?<![\w.])\d[\d.]*(?=[ ,])", lambda n: f"{float(n[0]):.9e}", text),
    ),
    "0.0 as a class": (["yolo"], lambda text: re.sub(r"(?m)^\d", r"\g<0>.0", text)),
    "header": (["yolo"], lambda text: "class x_center y_center width height\n" + text),
}


@pytest.mark.parametrize(("form", "name"), [(form, name) for form, (names, _) in AS_SAVED.items() for name in names])
def test_files_as_people_save_them(form, name):
    files = changed(name, AS_SAVED[form][1])
    assert pixels(read({file.upper(): content for file, content in files.items()})) == RIGHT


@pytest.mark.parametrize(("names", "encoding"), [(["汽车", "行人"], "gbk"), (["piéton", "Fußgänger"], "cp1252")])
def test_class_names_keep_their_letters(names, encoding):
    labels = read(SAMPLES["yolo"] | {"classes.txt": "\r\n".join(names).encode(encoding)})
    assert set(labels.classes) == set(names)


@pytest.mark.parametrize("name", ["csv retinanet", "mot", "keras"])
def test_a_title_is_no_image(name):
    assert len(read(changed(name, lambda text: "Labels ,,,,,\n" + text)).images) == 2


def test_odd_class_names_stay_as_they_are():
    assert read({"a.json": coco([("a", i, 0, 0, 9, 9) for i in range(6)], NASTY)}).classes == sorted(NASTY)


@pytest.mark.parametrize(
    "sidecar",
    [
        {"any name.yml": "names: [no, '010']"},
        {"data.yaml": "names:\n  0: no\n  1: 010"},
        {"obj.names": "no\n010\n"},
        {"_darknet.labels": "no\n010"},
        {"notes.json": {"categories": [{"id": 0, "name": "no"}, {"id": 1, "name": "010"}]}},
    ],
)
def test_class_names_from_sidecar_files(sidecar):
    assert read(SAMPLES["yolo"] | sidecar).boxes["label"].tolist() == ["no", "010", "010", "no"]


def test_sidecar_files_that_disagree_are_not_guessed_between():
    labels = read(SAMPLES["yolo"] | {"a.yaml": "names: [x, y]", "b.yaml": "names: [y, x]"})
    assert labels.classes == ["0", "1"]
    assert "disagree" in labels.notes[0]


def test_bad_yolo_rows_are_listed_and_the_rest_loads():
    rows = ["0 .5 .5 0 .1", "0 .5 .5 .1 -.1", "0 .5 x .1 .1", "", "0 .5 .5 .1", "0 .5 .5 .1 .1", "0 .5 .5 .1 .1"]
    rows += ["0 .5 .5 nan .1", "0 50 50 10 10", "0.5 .5 .5 .1 .1", "0 .5 .5 .1 .1 .9", "1 .5 .5 .1 .1"]
    labels = read({f"{i}.txt": "" for i in range(5)} | {"a.txt": "\n".join(rows), "b.txt": "0 .5 .5\n"}, format="yolo")
    assert labels.boxes["line"].tolist() == [6, 12]
    assert len(labels.images) == 7
    assert reasons(labels) == [
        (1, "zero or negative width or height"),
        (2, "zero or negative width or height"),
        (3, "not a number"),
        (5, "wrong number of fields"),
        (7, "duplicate of another box"),
        (8, "not a number"),
        (9, "value outside 0 to 1"),
        (10, "class is not a whole number from 0 up"),
        (11, "wrong number of fields"),
        (1, "wrong number of fields"),
    ]


def test_lines_are_counted_across_batches():
    labels = read({"all.txt": "0 0.5 0.5 0.25 0.25\n" * 250_000 + "0 0.5 0.5 0 0\n"})
    assert (len(labels.boxes), labels.problems["line"].tolist()) == (250_000, [250_001])


def test_a_few_long_yolo_files_keep_their_duplicates():
    twice = {"all.txt": "0 .5 .5 .1 .1\n" * 2}
    assert (len(read(twice).boxes), read(twice).per_image) == (2, False)
    named = read(twice | {"image_sizes.csv": "filename,width,height\nall.jpg,10,10"})
    assert (len(named.boxes), named.per_image) == (1, True)


def test_keypoints_without_visibility_need_the_yaml_or_an_answer():
    files = {"a.txt": "0 .7 .7 .1 .2 .7 .7 .72 .75\n0 .6 .8 .05 .1 .6 .8 0 0\n"}
    with pytest.raises(av.InputError, match="keypoints"):
        read(files)
    boxes = [[40, 40], [80, 80]]
    assert pixels(read(files | {"data.yaml": "kpt_shape: [2, 2]"})) == boxes
    assert pixels(read(files, columns="label cx cy w h ...")) == boxes
    assert pixels(read(files, format="yolo")) == [[480, 320], [496, 220]]


def test_voc_traps():
    part = "<part><name>hand</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></part>"
    objects = voc_object("a", -10, 350, 30.5, 100, part + "<difficult/>")
    objects += voc_object("b", 0, 0, 5, 5, "<difficult>1</difficult>") + voc_object("c", 900, 0, 5, 5)
    labels = read({"a.xml": VOC_FILE.format(objects), "b.xml": b"\0" * 99, "c.xml": "<annotation><obj"})
    assert pixels(labels) == [[20.5, 50]]
    assert labels.boxes["ignored"].tolist() == [False, True]
    assert [line for line, _ in reasons(labels)] == [5, 0, 0]


def test_one_bad_coco_record_does_not_sink_the_file():
    content = coco(ROWS)
    good = content["annotations"][0]
    content["annotations"] += [7, good | {"bbox": [1, 2, "x", 4]}, good | {"bbox": [1, 2, float("nan"), 4]}]
    content["annotations"] += [
        good | {"image_id": "zz"},
        {"image_id": "a"},
        good | {"bbox": [1, 1, 5, 5], "iscrowd": 1},
    ]
    labels = read({"set.json": content})
    assert pixels(labels) == RIGHT
    assert labels.problems["line"].tolist() == [5, 6, 7, 8, 9]
    assert labels.boxes["ignored"].sum() == 1


def test_coco_files_that_repeat_each_other_count_once():
    files = {"train.json": coco(ROWS[:2]), "val.json": coco(ROWS[2:]), "all.json": coco(ROWS)}
    labels = read(files | {"captions.json": coco([]) | {"annotations": [{"caption": "a"}]}})
    assert labels.boxes["split"].tolist() == ["train", "train", "val", "val"]
    assert set(labels.problems["file"]) == {"all.json"}


def test_coco_ids_and_names_restart_in_each_split():
    files = {"train.json": coco(ROWS, size=(800, 400)), "val.json": coco(ROWS, ["x", "y"], (1600, 800))}
    labels = read(files, exclude=[])
    assert (len(labels.boxes), len(labels.images), len(labels.classes)) == (8, 4, 4)


def test_label_studio_rotates_boxes_and_leaves_out_cancelled_work():
    annotations = [
        {"result": [studio_region(0, 400, 100, 200, 50, rotation=90)]},
        {"result": [studio_region(0, 0, 0, 9, 9)], "was_cancelled": True},
    ]
    labels = read({"a.json": [{"data": {"image": "a.jpg"}, "annotations": annotations}]})
    assert pixels(labels) == [[50, 200]]
    assert labels.boxes["x"][0] == pytest.approx(350)


def test_cvat_video_and_rotated_boxes():
    box = '<box frame="{}" outside="{}" xtl="100" ytl="100" xbr="140" ybr="120" rotation="{}"/>'
    size = "<meta><task><original_size><width>800</width><height>400</height></original_size></task></meta>"
    track = box.format(0, 0, 0) + box.format(1, 0, 90) + box.format(2, 1, 0)
    labels = read({"a.xml": f'<annotations>{size}<track label="car">{track}</track></annotations>'})
    assert av.input_sizes(labels, (800, 400)).tolist() == [[40, 20], [20, 40]]


def test_labelme_circles_and_points():
    shapes = [{"shape_type": "circle", "points": [[50, 50], [53, 54]]}, {"shape_type": "point", "points": [[1, 1]]}, 5]
    labels = read({"a.json": {"shapes": shapes}})
    assert (pixels(labels), labels.problems["line"].tolist()) == ([[10, 10]], [2, 3])


def test_mot_takes_its_size_from_seqinfo_and_leaves_detections_out():
    files = {
        "s/gt/gt.txt": "1,1,-10,0,30,40,1,1,1\n1,2,0,0,9,9,0,7,1\n",
        "s/det/det.txt": "1,-1,5,5,30,40,0.9,-1,-1,-1",
    }
    labels = read(files | {"s/seqinfo.ini": "[Sequence]\nimWidth=800\nimHeight=400\n"})
    assert av.input_sizes(labels, (800, 400)).tolist() == [[20, 40]]
    assert labels.skipped.values.tolist() == [["s/det/det.txt", "detector output"]]


def test_width_and_height_beside_corners_may_be_the_boxs_own():
    labels = read({"a.csv": "file,xmin,ymin,xmax,ymax,width,height\na.jpg,10,10,50,90,40,80\na.jpg,0,0,9,9,9,9\n"})
    assert pixels(labels) == [[9, 9], [40, 80]]


def test_csv_totals_and_empty_images_are_no_boxes():
    labels = read(changed("csv retinanet", lambda text: "c.jpg,,,,,\n" + text + "Total,10,10,300,300,\n"))
    assert (pixels(labels), len(labels.images), len(labels.problems)) == (RIGHT, 3, 1)


def test_thousands_separators():
    header = "xmin;ymin;xmax;ymax\n"
    assert read({"a.csv": header + "0;0;1.234;10,5\n"}).boxes["width"][0] == 1234
    for ambiguous in ("1.234", "1,234"):
        with pytest.raises(av.InputError, match=r"line 2.*thousands"):
            read({"a.csv": header + f"0;0;{ambiguous};10\n"})


def test_files_that_are_not_labels_are_skipped_and_counted():
    others = {
        "README.txt": "0 0.5 0.5 0.1 0.1\n",
        "about.txt": "Rows look like this:\n0 0.5 0.5 0.1 0.1\nThe first is the class.\nThen the box.\nThat is all.\n",
        "__MACOSX/._a.txt": "0 0.5 0.5 0.1 0.1\n",
        "calib/a.txt": "P0: 7.0 0.0 6.0 0.0 0.0 7.0 1.8 0.0 0.0 0.0 1.0 0.0\n",
        "runs/labels/a.txt": "0 0.5 0.5 0.1 0.1 0.93\n",
        "package.json": "{}",
        "model.pt": b"\x80\x02",
    }
    labels = read(SAMPLES["yolo"] | others)
    assert (pixels(labels), set(labels.skipped["file"]), len(labels.problems)) == (RIGHT, set(others), 0)


@pytest.mark.parametrize(
    ("files", "message", "answer"),
    [
        ({"a.txt": "100 50 300 150 3\n"}, "columns=", {"columns": "xmin ymin xmax ymax label"}),
        ({"a.txt": "3 0.9 100 50 200 100\n"}, "detector output", {"columns": "label score xmin ymin w h"}),
        ({"a.csv": "file,x,y,w,h\na.jpg,200,100,200,100\n"}, "how the boxes are given", {"columns": "image cx cy w h"}),
        ({"a.csv": "filename,width,height\na.jpg,200,100\n"}, "columns=", {"columns": "image w h"}),
        ({"a.csv": "links;oben;rechts;unten\n100;50;300;150\n"}, "columns=", {"columns": "xmin ymin xmax ymax"}),
        ({"a.json": coco(ROWS[:1]), "a.txt": "0 .5 .5 .1 .1"}, 'format="coco" or format="yolo"', {"format": "coco"}),
        (
            {"a.json": json.dumps(coco(ROWS[:1])).replace('"bbox"', '"score": 0.5, "bbox"')},
            "detector",
            {"format": "coco"},
        ),
    ],
)
def test_what_cannot_be_known_is_asked(files, message, answer):
    with pytest.raises(av.InputError, match=message) as asked:
        read(files)
    assert asked.value.argument in answer
    assert asked.value.preview
    labels = read(files, **answer)
    assert (pixels(labels), len(labels.problems)) == ([[200, 100]], 0)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "No label files"),
        ({"a.txt": "", "b.docx": "x"}, "No label files.*empty file"),
        ({"a.txt": "0 .5 .5 0 0"}, "zero or negative.*a.txt, line 1"),
        ({"a.xml": VOC_FILE.format("")}, "no boxes"),
        ({"a.json": '{"images": ['}, "not valid JSON"),
        ({"a.txt": "version https://git-lfs.github.com/spec/v1\nsize 9\n"}, "git lfs pull"),
    ],
)
def test_no_usable_box_names_the_cause(files, message):
    with pytest.raises(av.InputError, match=message):
        read(files)


@pytest.mark.parametrize("columns", ["x y w h", "xmin ymin xmax", "w h w", "w h colour", ""])
def test_columns_must_give_one_box(columns):
    with pytest.raises(av.InputError, match="columns"):
        read({"a.txt": "1 2 3 4 5"}, columns=columns)
