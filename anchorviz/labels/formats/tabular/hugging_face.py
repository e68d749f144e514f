"""Hugging Face's `metadata.jsonl` and Parquet files: `objects.bbox` holds each image's boxes.

The library does not define the four numbers. Its guides use COCO's x, y, width, height, but many sets have corners.
"""

import re
from collections.abc import Sequence

from anchorviz.labels.dataset.collector import Collector
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.formats.tabular import box_cells, column_table
from anchorviz.labels.formats.tabular.column_question import box_cell_answers, question, rejected_share
from anchorviz.labels.formats.tabular.column_table import parse_columns
from anchorviz.labels.parsing.rows import TextFile

_BOX_IN_PIXELS = re.compile(r'\[\[(?:[^\]]{0,200},)?[ "]*(?:\d\d|[2-9])')
_SOME_REJECTED = 0.1


def recognise(file: TextFile) -> bool:
    return b"objects.bbox" in _header(file)


def has_scores(file: TextFile) -> bool:
    return b"objects.score" in _header(file)


def check_unambiguous(files: Sequence[TextFile], sidecars: Sidecars) -> None:
    """Raise a question about the box format, unless the boxes are in pixels and cannot be corners."""
    largest = max(files, key=lambda file: file.line_count)
    answers = box_cell_answers(largest)
    if answers and any(map(_BOX_IN_PIXELS.search, box_cells.without_empty_rows(largest).lines())):
        shares = {word: rejected_share([largest], parse_columns(answers[word])) for word in ("xywh", "xyxy")}
        if shares["xyxy"] > shares["xywh"] + _SOME_REJECTED:
            return
    raise question([largest], f"{largest.name} does not say what the four numbers of a box are")


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for file in files:
        if answers := box_cell_answers(file):
            column_table.read([file], parse_columns(answers["xywh"]), sidecars, into)
        else:
            into.problem(file.name, 0, "objects.bbox holds no boxes of four numbers")


def _header(file: TextFile) -> bytes:
    return file.start().partition(b"\n")[0]
