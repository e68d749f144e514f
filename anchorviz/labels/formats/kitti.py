"""KITTI: a class name and 14 numbers, of which the fourth to seventh are the box's corners in pixels."""

import re
from collections.abc import Sequence

import numpy as np

from anchorviz.labels.dataset.collector import WRONG_FIELD_COUNT, Collector
from anchorviz.labels.dataset.geometry import from_corners
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.parsing.fields import split_rows
from anchorviz.labels.parsing.rows import Row, TextFile

_VALUES = 14
_MAX_NAME_WORDS = 4

_PLAIN_ROW = re.compile(rb"[A-Za-z_]+(?: -?\d+(?:\.\d+)?){14}\n")


def recognise_file(file: TextFile) -> bool:
    """Whether the file starts with a plain KITTI row. Most do, and this test is much faster than `recognise`."""
    return _PLAIN_ROW.match(file.data) is not None


def recognise(row: Row) -> bool:
    values = values_after_name(row)
    # Some labelling tools fill in the score of KITTI's result files, with 0 or 1.
    return len(values) == _VALUES or (len(values) == _VALUES + 1 and values[_VALUES] in (0, 1))


def values_after_name(row: Row) -> list[float]:
    words = next((i for i, value in enumerate(row.numbers) if value is not None), 0)
    return row.floats(words) if 0 < words <= _MAX_NAME_WORDS and not row.cells[words - 1].endswith(":") else []


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for fields in split_rows(files):
        codes, names, first = fields.name(0)
        values = fields.count - first
        # In a dataset without scores, an extra number is part of a name such as `lane 2`, and shifts the columns.
        has_scores = np.count_nonzero(values == _VALUES + 1) > np.count_nonzero(values == _VALUES)
        is_valid = (values == _VALUES) | ((values == _VALUES + 1) & has_scores)
        into.add_rows(
            fields,
            image=into.file_images(fields),
            label=into.labels_of(codes, names),
            box=from_corners(*(fields.number(first + offset) for offset in range(3, 7))),
            ignored=fields.starts_with("dontcare"),
            faults=[(~is_valid, WRONG_FIELD_COUNT)],
        )
