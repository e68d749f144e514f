"""YOLO text: a class number, then `cx cy w h`, a polygon or oriented box, or a box and keypoints; all 0 to 1."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from anchorviz.errors import InputError
from anchorviz.labels import paths
from anchorviz.labels.collector import NOT_A_NUMBER, WRONG_FIELD_COUNT, Collector
from anchorviz.labels.fields import Fields, split_rows
from anchorviz.labels.geometry import from_centre, from_corners
from anchorviz.labels.rows import Row, TextFile
from anchorviz.labels.sidecars import Sidecars, class_numbers
from anchorviz.types import Floats

PLAIN_BOX = re.compile(rb"\d+( 0\.\d+){4}\n")
"""Most files open with such a row, which tells their format at a tenth of the cost of `recognise`."""

_SLACK = 0.01
_CORNER_SLACK = 0.5  # the corner of a rotated box can lie well outside the image
_SAMPLE_ROWS, _MANY_ROWS = 300, 20


def recognise(row: Row) -> bool:
    values = row.floats()
    if len(values) < 5 or len(values) == 6 or values[0] < 0 or not values[0].is_integer():
        return False
    if len(values) == 5:
        return max(map(abs, values[1:])) <= 1 + _SLACK
    is_polygon = len(values) % 2 == 1 and max(abs(value - 0.5) for value in values[1:]) <= 0.5 + _CORNER_SLACK
    return is_polygon or (_has_visibilities(values) and max(map(abs, values[1:5])) <= 1 + _SLACK)


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    by_folder = defaultdict(list)
    for file in files:
        by_folder[paths.folder(file.name)].append(file)
    by_keypoints: dict[int | None, list[TextFile]] = defaultdict(list)
    seen = _keypoint_values_seen(_long_rows(files))
    for folder, group in by_folder.items():
        by_keypoints[sidecars.keypoint_values.get(folder) or seen] += group
    for keypoint_values, group in by_keypoints.items():
        for fields in split_rows(group):
            _add(fields, keypoint_values, sidecars, into)


def check_unambiguous(files: Sequence[TextFile], sidecars: Sidecars) -> None:
    """With no YAML, keypoints without a visibility have a polygon's field count. Ask if the rows look like them."""
    rows = _long_rows(files)
    if not rows or len({len(row) for row in rows}) > 1 or len(rows[0]) % 2 == 0 or _keypoint_values_seen(rows):
        return
    if sidecars.keypoint_values.get(paths.folder(files[0].name)):
        return
    values = np.array(rows)
    centre, size, points = values[:, 1:3], values[:, 3:5], values[:, 5:].reshape(len(rows), -1, 2)
    reach = size / 2 + _SLACK
    in_image = (np.abs(centre - 0.5) + size / 2 <= 0.5 + _SLACK).all(axis=1)
    in_box = ((np.abs(points - centre[:, None]) <= reach[:, None]) | (points <= 0)).all(axis=(1, 2))
    second_corner_near = (np.abs(size - centre) <= reach).all(axis=1)
    like_keypoints = in_box.mean() >= 0.9 and second_corner_near.mean() < 0.5
    like_tracks = values.shape[1] == 7 and (values[:, 6] >= 1).all() and not (values[:, 6] % 1).any()
    # Many polygons all with one number of corners are oriented boxes, with four, or no polygons at all.
    too_regular = len(rows) >= _MANY_ROWS and values.shape[1] != 9
    if in_image.mean() >= 0.9 and (like_keypoints or like_tracks or too_regular):
        raise InputError(
            "These rows look like a box followed by keypoints or other values, but could be polygons, and no "
            "dataset YAML gives kpt_shape.",
            hint='Give columns="label cx cy w h ..." for a box, or format="yolo" for polygons.',
            argument="columns",
            options=["label cx cy w h ...", "yolo"],
            preview=files[0].preview(),
        )


def _has_visibilities(values: list[float]) -> bool:
    return len(values) > 5 and (len(values) - 5) % 3 == 0 and all(value in (0, 1, 2) for value in values[7::3])


def _long_rows(files: Sequence[TextFile]) -> list[list[float]]:
    """A sample of the rows that hold more than a box, from files spread over the set."""
    spread = sorted(files, key=lambda file: file.name)[:: len(files) // _SAMPLE_ROWS + 1]
    rows = (row.floats() for file in spread for row in islice(file.first_rows(), _SAMPLE_ROWS // len(spread)))
    return [row for row in rows if len(row) > 6]


def _keypoint_values_seen(rows: list[list[float]]) -> int | None:
    lengths = [len(row) for row in rows if _has_visibilities(row)]
    usual = max(set(lengths), key=lengths.count, default=0)
    return usual - 5 if 2 * lengths.count(usual) > len(rows) else None


def _add(fields: Fields, keypoint_values: int | None, sidecars: Sidecars, into: Collector) -> None:
    values = np.array([fields.number(column) for column in (1, 2, 3, 4)])
    box = from_centre(*values)
    is_box = (fields.count == 5) | (fields.count == 5 + (keypoint_values or 0))
    is_polygon = (fields.count >= 7) & (fields.count % 2 == 1) & (keypoint_values is None)
    out_of_range = (values.max(axis=0) > 1 + _SLACK) | (values[:2].min(axis=0) < -_SLACK)
    if is_polygon.any():
        corners = _corners(fields)
        box = tuple(np.where(is_polygon, from_corners(*corners), box))
        out_of_range = np.where(is_polygon, (np.abs(corners - 0.5) > 0.5 + _CORNER_SLACK).any(axis=0), out_of_range)
    classes, bad_class = class_numbers(fields, 0)
    into.add_rows(
        fields,
        image=into.file_images(fields),
        label=sidecars.numbered_labels(into, fields, classes),
        box=box,
        normalised=True,
        faults=[
            (~is_box & ~is_polygon, WRONG_FIELD_COUNT),
            (np.isnan(fields.number(0)), NOT_A_NUMBER),
            (bad_class, "class is not a whole number from 0 up"),
            (out_of_range, "value outside 0 to 1"),
        ],
    )


def _corners(fields: Fields) -> Floats:
    """(4, rows): the least x and y and the greatest x and y of each row, read as a class and x y pairs."""
    column = np.arange(len(fields.numbers)) - np.repeat(fields.start, fields.count)
    axes = (column % 2 == 1, (column % 2 == 0) & (column > 0))
    return np.array(
        [
            pick.reduceat(np.where(axis, fields.numbers, filler), fields.start)
            for pick, filler in ((np.minimum, 1e9), (np.maximum, -1e9))
            for axis in axes
        ]
    )
