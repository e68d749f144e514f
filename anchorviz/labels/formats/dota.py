"""DOTA: four corners in pixels, a class name and, mostly, a `difficult` flag, under two optional header lines."""

from collections.abc import Sequence

import numpy as np

from anchorviz.labels.dataset.collector import WRONG_FIELD_COUNT, Collector
from anchorviz.labels.dataset.geometry import from_corners
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.parsing.fields import split_rows
from anchorviz.labels.parsing.rows import Row, TextFile

_HEADERS = ("imagesource:", "gsd:")
_MAX_NAME_WORDS = 4


def recognise(row: Row) -> bool:
    if row.text.lower().startswith(_HEADERS):
        return True
    name = row.numbers[8:-1] or row.numbers[8:]  # without the flag
    is_name = 0 < len(name) <= _MAX_NAME_WORDS and all(value is None for value in name) and row.cells[8][:1].isalpha()
    return is_name and bool(row.floats(0, 8))


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for file in files:
        file.separator = next((row.separator for row in file.first_rows() if row.is_numeric), " ")
    for fields in split_rows(files):
        xs, ys = (np.array([fields.number(column) for column in range(axis, 8, 2)]) for axis in (0, 1))
        codes, names, flag = fields.name(8)
        into.add_rows(
            fields,
            image=into.file_images(fields),
            label=into.labels_of(codes, names),
            box=from_corners(xs.min(axis=0), ys.min(axis=0), xs.max(axis=0), ys.max(axis=0)),
            ignored=fields.number(flag) > 0,
            faults=[
                (fields.starts_with(*_HEADERS), None),
                ((fields.count < 9) | (fields.count > flag + 1), WRONG_FIELD_COUNT),
            ],
        )
