"""Class names keep their letters, however the file was saved. Where the detector fails, the boxes are still right."""

import pytest

from tests.datasets import SAMPLES, VOC_FILE, read, voc_object

NAMES = {
    "cp1252": ["Größe", "Fußgänger", "coração", "piéton", "señal", "Öl", "château", "båt"],
    "gbk": ["汽车", "安全帽", "人", "裂纹", "自行车", "單車"],
    "utf-8": ["Größe", "汽车", "авто", "ação", "şişe", "€5"],
    "utf-8-sig": ["Größe"],
    "utf-16": ["Größe", "汽车"],
}
FORMATS = ["voc", "coco", "csv tensorflow", "kitti", "labelme"]
GARBLED = {
    ("voc", "cp1252"): ["Öl", "château", "båt"],
    ("coco", "cp1252"): ["Größe", "Fußgänger", "piéton", "señal", "Öl", "château", "båt"],
    ("coco", "gbk"): ["單車"],
    ("csv tensorflow", "gbk"): ["單車"],
    ("kitti", "cp1252"): ["Größe", "château"],
    ("labelme", "gbk"): ["汽车", "安全帽", "人", "裂纹", "單車"],
}
too_few_letters = pytest.mark.xfail(reason="too few letters for chardet to tell the encoding")


def saved_as(sample, encoding, name):
    return {file: text.replace("car", name).encode(encoding) for file, text in SAMPLES[sample].items()}


@pytest.mark.parametrize(
    ("sample", "encoding", "name"),
    [
        pytest.param(sample, key, name, marks=[too_few_letters] if name in GARBLED.get((sample, key), ()) else [])
        for sample in FORMATS
        for key, names in NAMES.items()
        for name in names
    ],
)
def test_names(sample, encoding, name):
    assert set(read(saved_as(sample, encoding, name)).classes) == {name, "van"}


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("gbk", "單車"), ("gbk", "安全帽"), ("cp1252", "château"), ("shift_jis", "自動車"), ("euc-kr", "자동차")],
)
@pytest.mark.parametrize("sample", FORMATS)
def test_a_garbled_name_costs_no_box(sample, encoding, name):
    columns = ["x", "y", "width", "height"]
    assert read(saved_as(sample, encoding, name)).boxes[columns].equals(read(SAMPLES[sample]).boxes[columns])


@pytest.mark.parametrize(
    ("declared", "saved", "name"),
    [
        ("windows-1251", "cp1251", "авто"),
        ("GB2312", "gbk", "汽车"),
        ("UTF-16", "utf-16", "汽车"),
        ("GBK", "utf-8", "安全帽"),
        ("ANSI", "cp1252", "Größe"),
        pytest.param("utf-8", "gbk", "安全帽", marks=too_few_letters),
    ],
)
def test_xml_that_declares_its_encoding_rightly_or_not(declared, saved, name):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n' + VOC_FILE.format(voc_object(name, 0, 0, 9, 9))
    assert read({"a.xml": text.encode(saved)}).classes == [name]


def test_a_name_far_down_a_long_file():
    text = "class,xmin,ymin,xmax,ymax\n" + "car,0,0,9,9\n" * 100_000 + "Größe,0,0,9,9\n"
    assert read({"a.csv": text.encode("cp1252")}).classes == ["Größe", "car"]
