"""Input that is damaged or past a limit gets an InputError, in bounded memory."""

import gzip
import io
import random
import re
import struct
import sys
import tarfile
import zipfile

import numpy as np
import pytest

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files import limits
from anchorviz.labels.files.sources import from_uploads
from tests.datasets import SAMPLES, as_bytes, packed, picture, read, zipped
from tests.labels.capped import refusal_under_a_cap
from tests.labels.test_geometry import SHAPES
from tests.labels.test_tables import CONTAINERS

BOX = "0 0.5 0.5 0.5 0.5\n"


def tar_of(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def encrypted():
    data = bytearray(zipped(SAMPLES["yolo"]))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return data


def declares_five_gib():
    member = tarfile.TarInfo("a.txt")
    member.size = 5 << 30
    return gzip.compress(member.tobuf() + bytes(1 << 20))


def many_files():
    """The directory of a zip of 1.2 million empty files, written directly, since zipfile takes long over it."""
    count = 1_200_000
    directory = (struct.pack("<4s24xH16x", b"PK\x01\x02", 5) + b"a.txt") * count
    end = struct.pack("<4sQ12xQQQQ", b"PK\x06\x06", 44, count, count, len(directory), 0)
    locator = struct.pack("<4sIQI", b"PK\x06\x07", 0, len(directory), 1)
    return directory + end + locator + b"PK\x05\x06" + bytes(4) + b"\xff" * 12 + bytes(2)


def streamed(name, block, count, start=b"", end=b""):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open(name, "w") as file:
        for part in (start, *[block] * count, end):
            file.write(part)
    return data.getvalue()


LAUGHS = '<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;&x;">]><annotation>&y;</annotation>'
REFUSED = {
    "encrypted.zip": (encrypted, "encrypted"),
    "cut.zip": (lambda: zipped(SAMPLES["voc"])[:-40], "truncated"),
    "cut.tar": (lambda: tar_of(SAMPLES["yolo"])[:1100], "truncated"),
    "cut.tar.gz": (lambda: gzip.compress(tar_of(SAMPLES["voc"]))[:-30], "truncated"),
    "nested.zip": (lambda: zipped({"a.txt": BOX, "more.zip": zipped({})}), "Nested archives"),
    "large.tar.gz": (declares_five_gib, "4 GiB"),
    "files.zip": (many_files, "1,000,000 files"),
    "boxes.zip": (lambda: streamed("a.txt", BOX.encode() * 1_000_000, 21), "20,000,000 boxes"),
    "zeros.zip": (lambda: streamed("a.json", bytes(1 << 24), 80), "NUL"),
    "elements.zip": (
        lambda: streamed("a.xml", b"<a/>" * 260_000, 30, b"<annotation>", b"</annotation>"),
        "XML elements",
    ),
    "line.zip": (lambda: streamed("a.txt", b" 0.5" * (1 << 18), 200, b"0"), "line of more than 8 MiB"),
    "line.csv.gz": (lambda: gzip.compress(b"xmin,ymin,xmax,ymax\n" + b"1," * (20 << 20), 1), "line of more than"),
    "objects.zip": (lambda: streamed("a.json", b"{}," * 1_000_000, 70, b"[", b"{}]"), "JSON objects"),
    "numbers.zip": (lambda: streamed("a.json", b"0," * 1_000_000, 100, b"[", b"0]"), "No label files"),
    "record.zip": (lambda: streamed("a.json", b"[]," * 1_000_000, 30, b'{"shapes": [', b"0]}"), "values in one record"),
    "list.zip": (lambda: streamed("a.json", b",0" * 1_000_000, 50, b'[{"data": 1, "annotations": 1}', b"]"), "values"),
    "strings.xlsx": (lambda: streamed("xl/sharedStrings.xml", b"<si/>" * 1_000_000, 8), "XML elements"),
    "entities.xml": (LAUGHS.encode, "entities"),
    "deep.json": (lambda: b"[" * 200_000 + b"]" * 200_000, "too deep"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize("name", REFUSED)
def test_refused_under_a_cap_on_memory(name, tmp_path):
    make, message = REFUSED[name]
    (tmp_path / name).write_bytes(make())
    assert message in refusal_under_a_cap(tmp_path / name)


def test_the_limit_on_records_that_cannot_be_used(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BAD_RECORDS", 10)
    with pytest.raises(av.InputError, match="More than 10 records"):
        read({"a.odgt": SAMPLES["crowdhuman"]["set.odgt"] + "1\n" * 11})


def test_upload_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 10)
    with pytest.raises(av.InputError, match="larger than"):
        read(SAMPLES["yolo"])


@pytest.mark.parametrize("path", ["no/such/folder", "~nobodyx/a", "a\0b", "x" * 5000], ids=lambda path: repr(path[:9]))
def test_a_missing_path(path):
    with pytest.raises(av.InputError, match="no file or folder"):
        av.read_labels(path)


@pytest.mark.parametrize("argument", ["path", "format", "columns", "exclude"])
def test_an_argument_of_the_wrong_type_is_named(argument, tmp_path):
    with pytest.raises(av.InputError, match=f"{argument} must be"):
        av.read_labels(**{"path": tmp_path, argument: 7})


def read_or_refuse(name, data, **answers):
    """Valid boxes or a message, and never another exception."""
    try:
        labels = read_source(from_uploads([(name, bytes(data))]), **answers)
    except av.InputError as error:
        assert error.problem
    else:
        values = labels.boxes[["width", "height"]].to_numpy()
        assert len(values) and np.isfinite(values).all() and (values > 0).all()


def test_every_damage_to_a_zips_end_record():
    data = zipped(SAMPLES["yolo"])
    for position in range(len(data) - 22, len(data)):
        for value in (0, 0x7F, 0xFF):
            read_or_refuse("a.zip", data[:position] + bytes([value]) + data[position + 1 :])


TOKENS = [
    "",
    "\n",
    '"',
    ",",
    ";",
    "-",
    "1e999",
    "1e308",
    "-1",
    "0",
    "9" * 30,
    "null",
    "true",
    "[]",
    "{}",
    "[[]]",
    '""',
    "\0",
    "é",
    " 7 ",
]
VALUE = re.compile(rb'[\d.]+|"[^"]*"|\[[^][]*\]|\{[^{}]*\}')
ROUNDS = 20


def mutated(data, rng):
    """With one value replaced, which mostly keeps the syntax valid, or with a run of bytes replaced."""
    values = list(VALUE.finditer(data))
    if values and rng.random() < 0.6:
        start, stop = rng.choice(values).span()
    else:
        start = rng.randrange(len(data))
        stop = start + rng.randrange(12)
    return (
        data[:start]
        + rng.choice([rng.choice(TOKENS).encode(), rng.choice(TOKENS).encode(), rng.randbytes(2)])
        + data[stop:]
    )


SIDECARS = {
    "data.yaml": "path: .\ntrain: [train.txt]\nval: images/val\nkpt_shape: [2, 3]\nnames: {0: car, 1: van}",
    "image_sizes.csv": "filename,width,height\na.jpg,800,400\n",
    "train.txt": "./a.jpg\n",
    "b.jpg": picture(8, 4, orientation=6),
}
FILES = {name: next(iter(files.items())) for name, files in (SAMPLES | SHAPES).items()}
FILES |= {name: (name, data) for name, (data, _) in CONTAINERS.items()}
FILES |= {
    "zip": ("a.zip", zipped(SAMPLES["voc"])),
    "tar": ("a.tar", tar_of(SAMPLES["yolo"])[:2048] + bytes(1024)),
    "pack": packed(SAMPLES["yolo"] | {"a.jpg": picture(8, 4)}),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", FILES)
def test_a_mutated_file_gives_valid_boxes_or_a_message(name):
    file, content = FILES[name]
    rng = random.Random(name)
    for _ in range(ROUNDS):
        read_or_refuse(file, mutated(as_bytes(content), rng))


@pytest.mark.parametrize("name", SIDECARS)
def test_a_mutated_sidecar_gives_valid_boxes_or_a_message(name):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        read_or_refuse(
            "a.zip", zipped(SAMPLES["yolo pose"] | SIDECARS | {name: mutated(as_bytes(SIDECARS[name]), rng)})
        )


def test_a_mutated_cell_of_boxes_gives_valid_boxes_or_a_message():
    rng, text = (
        random.Random(0),
        b'file,boxes,labels\na,"[[1, 2, 30, 40], [5, 6, 70, 80]]","[0, 1]"\nb,1 2 3 4;5 6 7 8,x',
    )
    for _ in range(ROUNDS):
        data = mutated(text, rng)
        read_or_refuse("a.csv", data)
        read_or_refuse("a.csv", data, columns="image xyxy label")
