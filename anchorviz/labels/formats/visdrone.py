"""VisDrone: `x,y,w,h,score,class,truncation,occlusion` in pixels. A score of 0 means ignore."""

from collections.abc import Sequence

import numpy as np

from anchorviz.labels.dataset.collector import NOT_A_NUMBER, WRONG_FIELD_COUNT, Collector
from anchorviz.labels.dataset.sidecars import Sidecars, class_numbers
from anchorviz.labels.parsing.fields import split_rows
from anchorviz.labels.parsing.rows import Row, TextFile

_CLASSES = (
    "ignored region", "pedestrian", "people", "bicycle", "car", "van", "truck", "tricycle", "awning-tricycle", "bus",
    "motor", "others",
)  # fmt: skip


def recognise(row: Row) -> bool:
    values = row.floats()
    return len(values) == 8 and values[4] in (0, 1) and values[5] in range(12) and {*values[6:]} <= {0, 1, 2}


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for fields in split_rows(files):
        classes, bad_class = class_numbers(fields, 5)
        numbers, codes = np.unique(classes, return_inverse=True)
        into.add_rows(
            fields,
            image=into.file_images(fields),
            label=into.labels_of(codes, [_CLASSES[n] if n < len(_CLASSES) else str(n) for n in numbers]),
            box=[fields.number(column) for column in range(4)],
            ignored=fields.number(4) == 0,
            faults=[(fields.count != 8, WRONG_FIELD_COUNT), (bad_class | np.isnan(fields.number(4)), NOT_A_NUMBER)],
        )
