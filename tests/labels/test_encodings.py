"""Class names keep their letters, however the file was saved."""

import pytest

from tests.datasets import SAMPLES, VOC_FILE, read, voc_object

NAMES = {
    "cp1252": ["Größe", "coração", "piéton", "señal", "château"],
    "gbk": ["汽车", "安全帽", "人", "單車"],
    "utf-8": ["Größe", "汽车", "авто"],
    "utf-8-sig": ["Größe"],
    "utf-16": ["Größe", "汽车"],
}


@pytest.mark.parametrize(("encoding", "name"), [(key, name) for key, names in NAMES.items() for name in names])
@pytest.mark.parametrize("sample", ["voc", "coco", "csv tensorflow", "kitti", "labelme"])
def test_names_in_the_promised_encodings(sample, encoding, name):
    files = {file: text.replace("car", name).encode(encoding) for file, text in SAMPLES[sample].items()}
    assert set(read(files).classes) == {name, "van"}


@pytest.mark.parametrize(
    ("declared", "saved", "name"),
    [
        ("windows-1251", "cp1251", "авто"),
        ("GB2312", "gbk", "汽车"),
        ("UTF-16", "utf-16", "汽车"),
        ("utf-8", "gbk", "安全帽"),
        ("GBK", "utf-8", "安全帽"),
        ("ANSI", "cp1252", "Größe"),
    ],
)
def test_xml_that_declares_its_encoding_rightly_or_not(declared, saved, name):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n' + VOC_FILE.format(voc_object(name, 0, 0, 9, 9))
    assert read({"a.xml": text.encode(saved)}).classes == [name]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("gbk", "自行车"),
        ("gbk", "裂纹"),
        ("cp1252", "Öl"),
        ("shift_jis", "自動車"),
        ("euc-kr", "자동차"),
        ("iso8859-2", "żółw"),
    ],
)
@pytest.mark.parametrize("sample", ["voc", "coco", "csv tensorflow", "kitti"])
def test_a_name_that_may_be_garbled_costs_no_box(sample, encoding, name):
    files = {file: text.replace("car", name).encode(encoding) for file, text in SAMPLES[sample].items()}
    columns = ["x", "y", "width", "height"]
    assert read(files).boxes[columns].equals(read(SAMPLES[sample]).boxes[columns])


def test_a_name_far_down_a_long_file():
    text = "class,xmin,ymin,xmax,ymax\n" + "car,0,0,9,9\n" * 100_000 + "Größe,0,0,9,9\n"
    assert read({"a.csv": text.encode("cp1252")}).classes == ["Größe", "car"]
