"""A table's cells and lines are found, however it is quoted, cut into batches or stored."""

import csv
import datetime
import io
import random
import subprocess
import sys

import pandas as pd
import pytest

import anchorviz as av
from anchorviz.labels.parsing import batches, table_files
from anchorviz.labels.parsing.fields import csv_rows
from anchorviz.labels.parsing.rows import TextFile
from tests.datasets import SAMPLES, corners, json_lines, read
from tests.labels.test_tables import RECORDS, parquet, workbook

HEADER = "file,class,xmin,ymin,xmax,ymax,note\n"


@pytest.fixture(params=[1, 40, 1 << 20], ids=lambda size: f"batches of {size} bytes")
def any_batch_size(request, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_BYTES", request.param)


def problems(labels):
    return labels.problems[["line", "reason"]].values.tolist()


def test_bad_rows_are_listed_by_their_line(any_batch_size):
    text = (
        f"Labels of March\n\n{HEADER}"
        'a,car,0,0,9,9,"two\n\nlines, and a comma"\n'
        "\n"
        "a,car,0,0\n"
        ",,,,,,\n"
        "# checked\n"
        'a, "van, red", 0, 0, 8, 8\n'
        'a,car,0,0,7,7,"x\ny",more\n'
        'a,5" nail,0,0,6,6,\n'
        "a,car,0,0,n/a,5,\n"
    )
    labels = read({"a.csv": text.replace("\n", "\r\n")})
    assert labels.boxes[["line", "label"]].values.tolist() == [[4, "car"], [11, "van, red"], [14, '5" nail']]
    assert problems(labels) == [[8, "wrong number of fields"], [12, "wrong number of fields"], [15, "not a number"]]


def test_random_rows_are_read_as_the_csv_module_reads_them(any_batch_size):
    rng, cells = random.Random(0), ["a", "12", "", "é", ' "q"', '"x\ny"', '"x\n\n\ny\n"', '"a,b"', '5" n', '"a""b"']
    text = "".join(",".join(rng.choices(cells, k=rng.choice([3, 3, 3, 0, 1, 5]))) + "\n" for _ in range(100))
    reader, expected, line = csv.reader(io.StringIO(text), skipinitialspace=True), [], 1
    for row in reader:
        if any(row):
            expected.append((line, [cell.strip() for cell in row]))
        line = reader.line_num + 1
    assert list(csv_rows(TextFile("a.csv", text.encode(), ","))) == expected


@pytest.mark.parametrize("below", ['b,"van",0,0,8,8,\n', "b,van,0,0,8,8,\n" * 3])
def test_an_open_quote_hides_no_rows(below, any_batch_size):
    with pytest.raises(av.InputError, match=r"a\.csv, line 3: a quote is never closed"):
        read({"a.csv": f'{HEADER}a,car,0,0,9,9,\na,"car,0,0,7,7,\n{below}'})


def test_a_file_cut_off_in_a_quote_loses_only_that_row():
    labels = read({"a.csv": f'{HEADER}a,car,0,0,9,9,\na,"ca', "b.csv": f"{HEADER}b,car,0,0,8,8,"})
    assert (len(labels.boxes), labels.problems["line"].tolist()) == (2, [3])


def test_a_cell_may_be_longer_than_the_csv_module_allows():
    boxes = ";".join(f"{i} 0 {i + 9} 9" for i in range(12_000))
    labels = read({"a.csv": f'file,boxes\na,0 0 9 9\nb,"{boxes}"'}, columns="image xyxy")
    assert len(labels.boxes) == 12_001


def test_the_readers_leave_the_csv_module_as_it_is():
    code = "import csv; old = csv.field_size_limit(); import anchorviz.labels; print(csv.field_size_limit() == old)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "True\n"


def test_a_row_of_too_many_cells():
    with pytest.raises(av.InputError, match="more than 20,000 cells"):
        read({"a.csv": f"{HEADER}a,car,0,0,9,9,\n" + "1," * 30_000})


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("xmax", ["1280", "1.280", "1 280", "1\N{NARROW NO-BREAK SPACE}280,0", "1'280"])
def test_thousands_beside_decimal_commas(separator, xmax):
    text = f"xmin|ymin|xmax|ymax\n0,5|0|{xmax}|9".replace("|", separator)
    assert read({"a.csv": text}).boxes["width"].tolist() == [1279.5]


def test_an_ambiguous_number_matters_only_in_a_column_that_is_used():
    assert corners(read({"a.csv": f'{HEADER}a,car,0,0,9,9,"1,234"'})) == [[0, 0, 9, 9]]
    with pytest.raises(av.InputError, match="line 3: in 1,234 the ',' may mark"):
        read({"a.csv": f'{HEADER}a,car,0,0,9,9,\na,car,0,0,"1,234",9,'})


def test_a_spreadsheet_error_is_no_comment():
    labels = read({"a.txt": "# boxes\n1,1,9,9,1,4,0,0\n#N/A,1,9,9,1,4,0,0\n#DIV/0!,1,9,9,1,4,0,0\n2,2,9,9,1,4,0,0"})
    assert problems(labels) == [[3, "not a number"], [4, "not a number"]]


def test_names_with_spaces_between_tabs():
    labels = read({"a.tsv": "a 1.jpg\ttraffic light\t0\t0\t9\t9"}, columns="image label xmin ymin xmax ymax")
    assert labels.boxes[["image", "label"]].values.tolist() == [["a 1.jpg", "traffic light"]]


def test_a_merged_cell_names_the_rows_below_it_in_its_own_file(any_batch_size):
    first = f"{HEADER}a,car,0,0,9,9,\n,car,0,0,8,8,\n,car,0,0,7,7,\nb,car,0,0,6,6,\n"
    assert read({"a.csv": first}).boxes["image"].tolist() == ["a", "a", "a", "b"]
    labels = read({"a.csv": first, "b.csv": f"{HEADER},car,0,0,5,5,\nc,car,0,0,5,5,"})
    assert "b" not in labels.boxes["image"].tolist()[4:]


def test_a_record_without_an_image_name_is_a_problem():
    labels = read({"a.json": [RECORDS[0], RECORDS[1] | {"filename": None}, *RECORDS[2:]]})
    assert problems(labels) == [[2, "image name is missing"]]


def test_an_empty_image_column_counts_as_none():
    labels = read({"a.csv": f"{HEADER},car,0,0,9,9,\n,car,0,0,9,9,"})
    assert (len(labels.boxes), labels.per_image) == (2, False)


def test_a_key_that_only_late_records_have(monkeypatch):
    monkeypatch.setattr(table_files, "_BATCH_ROWS", 1)
    labels = read({"a.jsonl": json_lines([*RECORDS[:3], RECORDS[3] | {"iscrowd": True}])})
    assert labels.boxes[["line", "ignored"]].values.tolist() == [[1, False], [2, False], [3, False], [4, True]]


def test_parquet_columns_of_any_type():
    frame = pd.DataFrame(RECORDS).astype({"class": "category", "xmin": "float32", "ymin": "Int16"})
    frame = frame.assign(iscrowd=[False, True] * 2, day=datetime.date(2024, 3, 1), nothing=None, raw=b"\xff")
    frame.loc[2, "ymin"] = None
    labels = read({"a.parquet": frame.to_parquet()})
    assert labels.boxes["ignored"].tolist() == [False, True, True]
    assert (labels.classes, problems(labels)) == (["c0", "c1"], [[3, "not a number"]])


@pytest.mark.parametrize("name", ["visdrone", "via-csv", "csv retinanet"])
def test_a_text_format_saved_as_a_workbook(name):
    file, text = next(iter(SAMPLES[name].items()))
    rows = [[*row, ""] for row in csv.reader(io.StringIO(text))]
    columns = ["line", "label", "x", "y", "width", "height"]
    assert read({"a.xlsx": workbook(boxes=rows)}).boxes[columns].equals(read({file: text}).boxes[columns])


def test_image_sizes_in_parquet():
    sizes = parquet([{"filename": f"{name}.jpg", "width": 640, "height": 480} for name in "ab"])
    assert read(SAMPLES["yolo"] | {"image_sizes.parquet": sizes}).images["width"].tolist() == [640, 640]


def test_a_total_in_a_first_column_that_is_not_the_image():
    labels = read({"a.csv": "class,file,xmin,ymin,xmax,ymax\nmean,a,0,0,9,9\ncar,a,0,0,8,8\nTotal,,0,0,17,17"})
    assert (labels.classes, problems(labels)) == (["car", "mean"], [[4, "a spreadsheet's total, not a box"]])
