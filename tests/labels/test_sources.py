import gzip
import io
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import anchorviz as av
from anchorviz.labels import limits, read_source
from anchorviz.labels.sources import from_uploads
from tests.datasets import ROWS, SAMPLES, coco, picture, pixels, read, write, zipped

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


def test_images_win_over_the_size_that_labels_state():
    labels = read(
        {"annotations/train.json": coco(ROWS[:1]), "train/a.jpg": picture(400, 800), "val/a.jpg": picture(9, 9)}
    )
    assert labels.images[["width", "height"]].values.tolist() == [[400, 800]]
    assert "differ" in labels.notes[0]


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
    assert set(splits({"train/1.txt": BOX, "car/2.txt": BOX}).values()) == {""}
    assert set(splits({"train_1.txt": BOX, "car_1.txt": BOX}).values()) == {""}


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


def streamed(name, block, count):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open(name, "w") as file:
        for _ in range(count):
            file.write(block)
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
    "entities.xml": (LAUGHS.encode, "entities"),
    "deep.json": (lambda: b"[" * 200_000 + b"]" * 200_000, "too deep"),
}
UNDER_A_CAP = """
import resource, sys
import anchorviz as av
held = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmData")) << 10
resource.setrlimit(resource.RLIMIT_DATA, (held + (1 << 30),) * 2)
try:
    av.read_labels(sys.argv[1])
except av.InputError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize("name", REFUSED)
def test_refused_under_a_cap_on_memory(name, tmp_path):
    make, message = REFUSED[name]
    (tmp_path / name).write_bytes(make())
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, tmp_path / name], capture_output=True, text=True)
    assert message in done.stdout, done.stderr


def test_upload_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 10)
    with pytest.raises(av.InputError, match="larger than"):
        read(SAMPLES["yolo"])


def test_a_missing_path(tmp_path):
    with pytest.raises(av.InputError, match="no file or folder"):
        av.read_labels(tmp_path / "nothing")


@pytest.mark.parametrize("name", SAMPLES)
@given(st.data())
def test_a_damaged_file_gives_valid_boxes_or_a_message(name, data):
    file, text = next(iter(SAMPLES[name].items()))
    start = data.draw(st.integers(0, len(text)))
    insert = data.draw(st.sampled_from(["", "\n", '"', ",", ";", "-", "1e999", "null", "[]", "{}", "\0", "é", " 7 "]))
    try:
        labels = read({file: text[:start] + insert + text[start + data.draw(st.integers(0, 12)) :]})
        sizes = pixels(labels)
    except av.InputError as error:
        assert str(error)
    else:
        assert all(0 < w <= 800 and 0 < h <= 400 for w, h in sizes)


def test_progress_rises_while_the_boxes_are_read():
    shares = []
    read({"a.txt": BOX * 400_000}, progress=lambda share, step: shares.append(share))
    assert shares == sorted(shares)
    assert len(set(shares)) > 4
