"""Tables with boxes in a cell, and tables that come as Parquet, xlsx, JSON records or gzipped."""

import gzip
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files import paths
from anchorviz.labels.files.sources import from_uploads
from tests.datasets import ROWS, SAMPLES, H, W, corners, json_lines, packed, picture, pixels, read, write

RIGHT = sorted([w, h] for *_, w, h in ROWS)
HEADER = ["filename", "width", "height", "class", "xmin", "ymin", "xmax", "ymax"]
CELLS = [[f"{name}.jpg", W, H, f"c{c}", x, y, x + w, y + h] for name, c, x, y, w, h in ROWS]


def parquet(records):
    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), data)
    return data.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in CELLS]
CONTAINERS = {
    "a.parquet": (parquet(RECORDS), [1, 2, 3, 4]),
    "a.xlsx": (workbook(boxes=[["Labels of March"], [], HEADER, *CELLS]), [4, 5, 6, 7]),
    "a.jsonl": (json_lines(RECORDS).replace("\n", "\n\n", 1).encode(), [1, 3, 4, 5]),
    "a.csv.gz": (gzip.compress(SAMPLES["csv tensorflow"]["set.csv"].encode()), [2, 3, 4, 5]),
}


@pytest.mark.parametrize("route", ["file", "folder", "zip", "upload", "picked folder"])
@pytest.mark.parametrize("name", CONTAINERS)
def test_a_table_in_any_container_by_any_route(name, route, tmp_path):
    data, lines = CONTAINERS[name]
    write(tmp_path, {name: data})
    labels = {
        "file": lambda: av.read_labels(tmp_path / name),
        "folder": lambda: av.read_labels(tmp_path),
        "zip": lambda: read({name: data}),
        "upload": lambda: read_source(from_uploads([(name, data)])),
        "picked folder": lambda: read_source(from_uploads([packed({f"set/{name}": data})])),
    }[route]()
    assert (labels.format, pixels(labels), labels.boxes["line"].tolist()) == ("csv", RIGHT, lines)
    assert labels.images["width"].tolist() == [W, W]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gzipped_and_picked_in_the_browser(name):
    assert all(paths.suffix(file) in paths.TEXT_SUFFIXES for file in SAMPLES[name])
    files = {f"set/{file}.gz": gzip.compress(text.encode()) for file, text in SAMPLES[name].items()}
    assert pixels(read_source(from_uploads([packed(files)]))) == RIGHT


def test_a_gzipped_log_in_a_zip_is_skipped():
    labels = read(SAMPLES["voc"] | {"run.log.gz": gzip.compress(b"epoch 1"), "dump.xz": b"x"})
    assert (labels.skipped["file"].tolist(), labels.notes) == (["run.log.gz", "dump.xz"], ())


def test_sheets_name_their_splits():
    labels = read({"a.xlsx": workbook(train=[HEADER, *CELLS[:2]], notes=[["Checked"]], val=[HEADER, *CELLS[2:]])})
    assert labels.boxes["split"].tolist() == ["train", "train", "val", "val"]
    assert labels.skipped["file"].tolist() == ["a.xlsx: notes"]


def test_hugging_face_parquet_measures_its_embedded_images():
    records = [
        {"image": {"bytes": picture(W, H), "path": None}, "objects": {"bbox": boxes, "category": [3, 4][: len(boxes)]}}
        for boxes in ([], [[300.0, 50, 200, 100], [9, 9, 8, 8]])
    ]
    labels = read({"data/train-00000-of-00001.parquet": parquet(records)})
    assert (labels.format, labels.classes, labels.splits) == ("hugging-face", ["3", "4"], ["train"])
    assert av.input_sizes(labels, (W, H)).tolist() == [[200, 100], [8, 8]]
    assert (len(labels.images), labels.boxes["line"].tolist()) == (2, [2, 2])


def test_hugging_face_boxes_that_may_be_corners_are_asked_about():
    files = {"metadata.jsonl": {"file_name": "a.jpg", "objects": [{"bbox": [100, 50, 300, 150], "category": "car"}]}}
    with pytest.raises(av.InputError, match="four numbers") as asked:
        read(files)
    assert "image xyxy label" in asked.value.options
    labels = read(files, columns="image xyxy label")
    assert (corners(labels), labels.classes) == ([[100, 50, 300, 150]], ["car"])


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (
            'image_id,width,height,bbox,source\na,800,400,"[100.0, 50, 200, 100]",x\n'
            'a,800,400,"[9, 9, 8, 8]",x\nb,800,400,,x',
            "image image_width image_height xywh skip",
        ),
        ("image_name,BoxesString,domain\nb,no_box,0\na,100 50 300 150;9 9 17 17,0", "image xyxy skip"),
        (
            'file,w,h,coords\nb,800,400,[]\na,800,400,"[(100, 50, 300, 150), (9, 9, 17, 17)]"',
            "image image_width image_height xyxy",
        ),
        ("file\tboxes\na\t[[200 100 200 100] [13 13 8 8]]\nb\t", "image cxcywh"),
        (
            "image_id,annotations\nb,[]\n"
            "a,\"[{'width': 200, 'height': 100, 'x': 100, 'y': 50}, {'x': 9, 'y': 9, 'width': 8, 'height': 8}]\"",
            "image xywh",
        ),
        ("sep=,\nMarch,,\nfile,bbox,class\na,100 50 300 150;9 9 17 17,x\nb,,", "image xyxy label"),
        ("a.jpg,100 50 300 150 9 9 17 17\nb.jpg,", "image xyxy"),
    ],
)
def test_boxes_in_a_cell(text, answer):
    with pytest.raises(av.InputError) as asked:
        read({"train.csv": text})
    assert answer in asked.value.options
    labels = read({"train.csv": text}, columns=answer)
    assert corners(labels) == [[100, 50, 300, 150], [9, 9, 17, 17]]
    assert (len(labels.images), len(labels.problems)) == (2, 0)


def test_boxes_in_a_cell_far_below_the_header():
    text = "frame,width,height,annotations\n" + "".join(f"{i},800,400,[]\n" for i in range(9000))
    files = {"train.csv": text + 'x,800,400,"[[300, 50, 200, 100]]"'}
    with pytest.raises(av.InputError) as asked:
        read(files)
    assert [option.split()[-1] for option in asked.value.options] == ["xywh", "cxcywh"]
    labels = read(files, columns="image width height xywh")
    assert (corners(labels), len(labels.images)) == ([[300, 50, 500, 150]], 9001)


def test_a_cell_of_labels_goes_with_a_cell_of_boxes():
    text = "file,boxes,labels\na,0 0 9 9;0 0 8 8,cat;dog\nb,0 0 9 9;0 0 8 8,traffic light\nc,0 0 9 9;1 2 3,['x']"
    labels = read({"a.csv": text}, columns="image xyxy label")
    assert labels.boxes["label"].tolist()[:4] == ["cat", "dog", "traffic light", "traffic light"]
    assert labels.problems.values.tolist() == [["a.csv", 4, "not a number"]]


def test_an_angle_column_is_asked_about_unless_it_is_all_zeros():
    text = "file,cx,cy,w,h,angle\na,200,100,100,200,{}"
    assert corners(read({"a.csv": text.format(0)})) == [[150, 0, 250, 200]]
    with pytest.raises(av.InputError, match="degrees or radians") as asked:
        read({"a.csv": text.format(90)})
    assert corners(read({"a.csv": text.format(90)}, columns=asked.value.options[0])) == [[100, 50, 300, 150]]
