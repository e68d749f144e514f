"""WIDER FACE: an image's path, its number of faces, and for each `x y w h` in pixels and six attributes."""

import re
from collections.abc import Sequence

import numpy as np

from anchorviz.labels.dataset.collector import WRONG_FIELD_COUNT, Collector
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.files import paths
from anchorviz.labels.parsing.fields import split_rows
from anchorviz.labels.parsing.rows import TextFile
from anchorviz.types import Ints

_IMAGE = rf"\.(?:{'|'.join(sorted(paths.IMAGE_SUFFIXES))})"
_OPENING = re.compile(rf"{_IMAGE}\s*\n\s*\d+\s*\n\s*(?:[-+\d.]+[ \t]+){{4}}(?:\S+[ \t]+){{5}}\S".encode(), re.I)
_PATH_LINE = re.compile(rf"^.*{_IMAGE}[ \t]*$".encode(), re.I | re.M)
_COUNT_LINE = re.compile(rb"\n[ \t]*\d++[ \t]*\n")
_OPENING_BYTES = 2000
_FIELDS, _INVALID = 10, 7


def recognise(file: TextFile) -> bool:
    has_count = _COUNT_LINE.search(file.data, 0, _OPENING_BYTES)  # a quick test first: every text file is checked
    return bool(has_count and _OPENING.search(file.data, 0, _OPENING_BYTES))


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    for file in files:
        file.separator = " "
        path_lines, images = _images(file, into)
        for fields in split_rows([file]):
            above = np.searchsorted(path_lines, fields.line, "right") - 1
            box = [fields.number(column) for column in range(4)]
            is_count = (fields.count == 1) & ~np.isnan(box[0])
            is_filler = (fields.count == _FIELDS) & ~np.any(box, axis=0)  # follows a count of 0
            codes, names = fields.text(_FIELDS)  # CVAT adds the class
            is_name = np.isnan(fields.number(_FIELDS))
            into.add_rows(
                fields,
                image=images[above],
                label=into.labels_of(codes, [name or "face" for name in names]),
                box=box,
                ignored=fields.number(_INVALID) == 1,
                faults=[
                    ((path_lines[above] == fields.line) | is_count | is_filler, None),
                    (
                        (above < 0) | (fields.count < _FIELDS) | (fields.count > _FIELDS + 1) | ~is_name,
                        WRONG_FIELD_COUNT,
                    ),
                ],
            )


def _images(file: TextFile, into: Collector) -> tuple[Ints, Ints]:
    """The lines that name an image, and those images."""
    lines, images = [], []
    line, position = 1, 0
    for match in _PATH_LINE.finditer(file.data):
        line += file.data.count(b"\n", position, match.start())
        position = match.start()
        lines.append(line)
        images.append(into.image_named(file.name, match[0].decode().strip()))
    return np.array(lines), np.array(images)
