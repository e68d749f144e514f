"""Anchors that are in no trainer's syntax: plain pairs, and our own CSV."""

import csv
import re

from anchorviz.errors import InputError
from anchorviz.trainers.config import ModelConfig, from_nested, from_rows
from anchorviz.trainers.syntax import NUMBER, numbers, without_comments

_MOST_CELLS = 20


def read(text: str) -> ModelConfig:
    text = without_comments(text)
    if re.match(r'"?feature_map\b', text):
        return _from_csv(text)
    text = re.sub(r"^\s*-\s", "", text, flags=re.MULTILINE)
    if re.sub(rf"{NUMBER}|[\s,;/x×()\[\]]", "", text) or not text:
        raise InputError(
            "No anchors were found here. Paste them as an export gives them, or as pairs: 10,13, 16,30, ..."
        )
    if ";" in text and re.search(r"\d,\d+\s*;", text):
        raise InputError("With both semicolons and commas, a comma may be a decimal mark. Write 10.5,13, 16,30, ...")
    if re.match(r"\[\s*\[\s*\[", text) and max(numbers(text), default=0) < _MOST_CELLS:
        raise InputError("These look like a model's anchors in grid cells. Multiply each map's by its stride.")
    return from_nested(text if re.match(r"\[\s*\[", text) else f"[{text}]", None)


def _from_csv(text: str) -> ModelConfig:
    by_stride: dict[int, list[float]] = {}
    delimiter = next((mark for mark in ";\t" if mark in text), ",")
    try:
        for row in csv.DictReader(text.splitlines(), delimiter=delimiter):
            sides = [float(row[side].replace(",", ".")) for side in ("width", "height")]
            by_stride.setdefault(int(row["stride"]), []).extend(sides)
    except (AttributeError, KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError("A CSV of anchors needs a number under stride, width and height in every row.") from error
    return from_rows(list(by_stride.values()) or [[]], list(by_stride))
