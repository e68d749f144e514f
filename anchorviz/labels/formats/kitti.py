"""KITTI: a class name and 14 numbers, of which the fourth to seventh are the box's corners in pixels."""

from collections.abc import Sequence

from anchorviz.labels.collector import WRONG_FIELD_COUNT, Collector
from anchorviz.labels.fields import split_rows
from anchorviz.labels.geometry import from_corners
from anchorviz.labels.rows import Row, TextFile
from anchorviz.labels.sidecars import Sidecars


def recognise(row: Row) -> bool:
    values = row.floats(1)
    # Some labelling tools fill in the score of KITTI's result files, with 0 or 1.
    return (len(values) == 14 or (len(values) == 15 and values[14] in (0, 1))) and (
        row.numbers[0] is None and not row.cells[0].endswith(":")
    )


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for fields in split_rows(files):
        into.add_rows(
            fields,
            image=into.file_images(fields),
            label=into.labels_of(*fields.text(0)),
            box=from_corners(*(fields.number(column) for column in range(4, 8))),
            ignored=fields.starts_with("dontcare"),
            faults=[((fields.count < 15) | (fields.count > 16), WRONG_FIELD_COUNT)],
        )
