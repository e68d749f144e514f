"""Anchors as people paste them, and text that is no config at all."""

import contextlib
import random

import numpy as np
import pytest

import anchorviz as av
from anchorviz.analysis.settings.resolver import resolve
from tests.model_files import DARKNET, NINE, model_yaml
from tests.test_version_2 import FOLDER as VERSION_2
from tests.trainers.test_lists import PADDLE
from tests.trainers.test_python_configs import RCNN

STOCK = av.DETECTORS["yolov5"].layout
FLAT = "10,13,  16,30,  33,23,  30,61,  62,45,  59,119,  116,90,  156,198,  373,326"
WRAPPED = FLAT.replace("62,45,  ", "62,45,\n    ").replace("156,", "156\r\n,")
CELLS = [(row / stride) for row, stride in zip(STOCK.rows, STOCK.strides, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        f"anchors = {WRAPPED}",
        f"mask = 0,1,2\nanchors = {WRAPPED}\nclasses=80\nnum=9",
        f"anchors =\n{WRAPPED}",
        f"[yolo]\nmask = 6,7,8\nanchors = {WRAPPED}\nclasses=80\nnum=9",
        f"[convolutional]\nfilters=255\n\n[yolo]\nmask = 0,1,2\nanchors = {FLAT}\nnum=9",
        f"anchors: [{FLAT}]",
        "anchors: [" + FLAT.replace("62,45,  ", "62,45,\n  ") + "]",
        f"tensor({np.array(STOCK.rows).tolist()}, device='cuda:0')",
        FLAT,
    ],
)
def test_the_coco_default_is_read_as_itself(text):
    config = av.parse_current(text)
    assert config.anchors == STOCK.pairs
    assert config.masks in (None, STOCK.masks)


def test_a_wrapped_list_in_a_whole_cfg_is_read_and_patched(example):
    config = av.parse_current(DARKNET["yolov3"].replace(NINE, NINE.replace("64,48,  ", "64,48,\n")))
    result = av.analyze(example, current=config)
    assert len(config.anchors) == 9
    assert av.parse_current(av.patch_config(result)).anchors == result.learned.layout.pairs


def test_a_list_that_is_cut_short_is_refused():
    with pytest.raises(av.InputError, match="num=9 but lists 3"):
        av.parse_current("[yolo]\nanchors = 10,13, 16,30, 33,23\nnum=9")


@pytest.mark.parametrize("decimals", [1, 5])
@pytest.mark.parametrize(
    "spell",
    [
        lambda rows: str([row.tolist() for row in rows]),
        lambda rows: str([row.ravel().tolist() for row in rows]),
        lambda rows: "anchors:" + "".join(f"\n  - {row.ravel().tolist()}" for row in rows),
        lambda rows: ",".join(map(str, np.ravel(rows).tolist())),
        lambda rows: f"tensor({np.array(rows).tolist()})",
    ],
)
def test_grid_cells_are_not_taken_for_pixels(spell, decimals):
    text = spell([row.round(decimals) for row in CELLS])
    with pytest.raises(av.InputError, match="grid cells"):
        av.parse_current(text)
    assert len(av.parse_current(f"{text}\n# pixels").anchors) == 9


def test_small_anchors_in_pixels_are_read():
    assert av.parse_current("anchors:\n- [2.1,2.5, 3,4.2]\n- [4.4,5, 6,7.5]\n- [8,9, 12.5,14]").maps == 3


@pytest.mark.parametrize(
    "text",
    [
        DARKNET["yolov3"].replace("6,7,8", "1e999"),
        "mask=1e999\nmask=0\nanchors=10,13",
        "base_sizes=[[(10, 13)]], strides=[1e999]",
        "anchors: [[10, 13]]\nanchor_masks: [[1e999]]",
        "anchors: [[10, 13]]\nanchor_masks: [[0]]\ndownsample_ratios: [1e999]",
        model_yaml("9" * 5000),
        "1" * 200_000 + "a",
        f"anchors:\n- [{'1' * 200_000}a, 2]",
        "\n" * 500_000 + "a",
        "[yolo]\nanchors=10,13\n" * 9,
        "anchors: [[10, 13]]\nnames: [" + "1, " * 40_000 + "]",
        '{"format_version": 3}',
        "<!doctype html><p>",
        None,
    ],
    ids=lambda text: repr(text)[-20:],
)
def test_absurd_text_is_refused(text):
    with pytest.raises(av.InputError):
        av.parse_current(text)


@pytest.mark.parametrize("path", ["~nobodyx/a", "a\0b", None])
def test_a_path_that_cannot_be_read(path):
    with pytest.raises(av.InputError, match="cannot be read"):
        av.read_config(path)


JUNK = [
    "1e999",
    "-1",
    "0",
    "nan",
    "inf",
    "0.5",
    "[",
    "]",
    "[]",
    "{",
    '"',
    ",",
    "=",
    ":",
    "\n",
    "#",
    "\0",
    "é",
    "9" * 30,
    "",
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(JUNK) + text[start + rng.choice([0, 1, 1, 3, 40]) :]
    return text


def test_no_damage_to_a_config_raises_anything_but_input_error(example):
    results = [av.analyze(example, name) for name in ("yolov5", "paddle")]
    samples = [model_yaml(), model_yaml("3"), *DARKNET.values(), FLAT]
    samples += [av.export(results[0], name) for name in ("csv", "json", "c", "yaml", "mmdetection", "mmyolo")]
    samples += [av.export(results[1], name) for name in ("paddle", "darknet")]
    samples += [path.read_text() for path in sorted(VERSION_2.glob("*")) if path.suffix in (".txt", ".yaml")]
    samples += [RCNN, PADDLE]
    rng, read = random.Random(0), 0
    for sample in samples:
        for _ in range(60):
            with contextlib.suppress(av.InputError):
                resolve({"current": av.parse_current(mutated(sample, rng))})
                read += 1
    assert 0 < read < 60 * len(samples)
