"""Every question has a right answer, no answer on offer rejects the labels, and what is not read is named."""

import pytest

import anchorviz as av
from anchorviz.labels import BadRowsError
from anchorviz.labels.formats import TITLES
from tests.datasets import ROWS, SAMPLES, VOC_FILE, coco, read, voc_object

WAY_OUT = "CSV with the columns filename,width,height,class,xmin,ymin,xmax,ymax"
DETECTED = "image,xmin,ymin,xmax,ymax,label,confidence\n" + "".join(f"t{i}.jpg,5,5,200,300,0,0.4\n" for i in range(9))
SIZES_ONLY = "100 50 20 10 3\n300 200 40 30 1\n400 100 50 60 2\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": SIZES_ONLY},
        {"a.txt": "car 100 50 300 150\nvan 10 10 30 40\n"},
        {"a.txt": "3 0.9 100 50 200 100\n"},
        {"a.csv": DETECTED},
        {"a.csv": "file,width,height,class,l,t,r,b\na.jpg,800,400,car,300,200,40,30"},
        {"a.csv": "file,x,y,w,h\na.jpg,200,100,200,100\n"},
        {"a.csv": "file,width,height,class\na.jpg,640,480,cat\nb.jpg,800,600,dog"},
        {"a.csv": 'image_id,bbox\na,"[300, 200, 40, 30]"', "log.csv": "1,2,3\n4,5,6", "scores.csv": DETECTED},
        SAMPLES["yolo"] | SAMPLES["voc"] | {"empty.json": coco([])},
        {"a.json": [{"name": "a", "labels": [{"box2d": {"x1": 1, "y1": 1, "x2": 9, "y2": 9}, "score": 0.7}]}]},
    ],
)
def test_every_answer_on_offer_reads_the_labels(files):
    with pytest.raises(av.InputError) as asked:
        read(files)
    assert asked.value.options
    for option in asked.value.options:
        labels = read(files, **{"format" if option in TITLES else "columns": option})
        assert (labels.boxes.empty, len(labels.problems)) == (False, 0)


@pytest.mark.parametrize(
    "files",
    [
        {"results.json": [{"image_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}]},
        {"faces.txt": "img_1\n1\n67.3 44.5 -1.4 105.2 87.2 1\nimg_2\n1\n41.9 27.0 1.4 184.0 129.3 1\n"},
        {"quads.csv": "file,x1,y1,x2,y2,x3,y3,x4,y4\na.jpg,1,1,9,1,9,9,1,9"},
        {"tool.json": {"assets": [{"regions": [{"boundingBox": {"left": 1}}]}]}},
        {"set.xml": "<dataset><images><image><box top='1' left='1'/></image></images></dataset>"},
        {"train.tfrecord": b"\x01\x02"},
        {"labels.docx": b"PK"},
    ],
)
def test_what_no_answer_could_read_is_named_with_the_way_out(files):
    with pytest.raises(av.InputError, match=WAY_OUT) as refused:
        read(files)
    assert (refused.value.argument, next(iter(files)) in refused.value.problem) == (None, True)


def test_labels_in_an_unknown_format_beside_known_ones_are_named():
    labels = read(SAMPLES["voc"] | {"more.json": {"items": [{"bbox": [1, 2, 3, 4]}]}, "package.json": {"name": "x"}})
    assert len(labels.notes) == 1
    assert "more.json" in labels.notes[0] and WAY_OUT in labels.notes[0]


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "0 .5 .5 .1 .1\n" + "0 100 50 300 150\n" * 5},
        {"a.csv": "xmin,ymin,xmax,ymax\n1,1,20,20\n" + "300,200,40,30\n" * 5},
        {"a.json": coco([("a", 0, 1, 1, 9, 9), *(("a", 0, 900 + i, 1, 9, 9) for i in range(5))])},
    ],
)
def test_a_reading_that_rejects_most_rows_is_no_reading(files):
    with pytest.raises(BadRowsError, match=r"most rows cannot be used \(1 can\).*a\.\w+, line \d") as refused:
        read(files)
    rest = read(files, format=refused.value.rest_format)
    assert (len(rest.boxes), len(refused.value.problems)) == (1, 5)
    assert rest.problems.equals(refused.value.problems)


@pytest.mark.parametrize("name", ["", "<name/>", "<name> </name>"])
def test_a_voc_object_without_a_name_is_a_problem(name):
    objects = voc_object("car", 1, 1, 9, 9) + voc_object("x", 5, 5, 9, 9).replace("<name>x</name>", name)
    labels = read({"a.xml": VOC_FILE.format(objects)})
    assert (labels.classes, labels.problems.values.tolist()) == (["car"], [["a.xml", 4, "object has no name"]])


def test_a_set_without_one_usable_row_still_lists_its_problems():
    with pytest.raises(BadRowsError) as refused:
        read({"a.json": coco([("a", 0, 1, 1, 0, 9)])})
    assert (refused.value.rest_format, refused.value.problems["line"].tolist()) == (None, [1])


def test_columns_that_reject_most_rows_are_asked_for_again():
    with pytest.raises(av.InputError, match="zero or negative") as asked:
        read({"a.txt": SIZES_ONLY + "1 1 9 9 0"}, columns="xmin ymin xmax ymax label")
    assert "xmin ymin w h label" in asked.value.options
    rest = read(
        {"a.txt": SIZES_ONLY + "1 1 9 9 0"}, columns="xmin ymin xmax ymax label", format=asked.value.rest_format
    )
    assert (len(rest.boxes), len(asked.value.problems)) == (1, 3)


def test_a_format_without_boxes_is_not_offered():
    labels = read(SAMPLES["yolo"] | {"c.xml": VOC_FILE.format("")})
    assert (labels.format, "Pascal VOC files are not used" in labels.notes[0]) == ("yolo", True)


@pytest.mark.parametrize("name", ["csv tensorflow", "voc", "yolo"])
def test_detector_output_in_a_csv_is_skipped(name):
    labels = read(SAMPLES[name] | {"out/found.csv": DETECTED})
    assert (len(labels.boxes), labels.skipped.values.tolist()) == (len(ROWS), [["out/found.csv", "detector output"]])


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("createml", '"label"', '"confidence": 0.4, "label"'), ("hugging-face", '"bbox"', '"score": [0.4], "bbox"')],
)
def test_detector_output_in_records_is_skipped(name, old, new):
    scored = {f"out/{file}": text.replace(old, new) for file, text in SAMPLES[name].items()}
    labels = read(SAMPLES[name] | scored)
    assert (len(labels.boxes), labels.skipped["reason"].tolist()) == (len(ROWS), ["detector output"])
