"""YOLO text: a class number, then `cx cy w h`, a polygon or oriented box, or a box and keypoints; all 0 to 1."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from anchorviz.errors import InputError
from anchorviz.labels.dataset.collector import JOINED_ROWS, NOT_A_NUMBER, UNKNOWN_CLASS, WRONG_FIELD_COUNT, Collector
from anchorviz.labels.dataset.geometry import from_centre, from_corners
from anchorviz.labels.dataset.sidecars import Sidecars, class_numbers
from anchorviz.labels.files import paths
from anchorviz.labels.parsing.fields import Fields, split_rows
from anchorviz.labels.parsing.rows import Row, TextFile
from anchorviz.types import Bools, Floats

PLAIN_BOX = re.compile(rb"\d+( 0\.\d+){4}\n")
"""A plain box row. Most files start with one, and this test is ten times as fast as `recognise`."""

BOX_COLUMNS = "label cx cy w h ..."

_ONLY_BOXES = re.compile(rb"(?:\d++(?: [\d.]++){4}\n){1,1000}+")
_ORIENTED_FIELDS = 9
_NEARLY_ALL = 0.8
_TOLERANCE = 0.01
_CORNER_TOLERANCE = 0.5  # the corner of a rotated box can lie well outside the image
_SAMPLE_ROWS, _MANY_ROWS, _SOME_ROWS = 300, 20, 3
_SKEW = 0.25
_HUGE = 1e12


def recognise(row: Row) -> bool:
    values = row.floats()
    if len(values) < 5 or len(values) == 6 or values[0] < 0 or not values[0].is_integer():
        return False
    if len(values) == 5:
        return max(map(abs, values[1:])) <= 1 + _TOLERANCE
    is_polygon = len(values) % 2 == 1 and max(abs(value - 0.5) for value in values[1:]) <= 0.5 + _CORNER_TOLERANCE
    return is_polygon or (_has_visibilities(values) and max(map(abs, values[1:5])) <= 1 + _TOLERANCE)


def read(files: Sequence[TextFile], sidecars: Sidecars, into: Collector) -> None:
    by_folder = defaultdict(list)
    for file in files:
        by_folder[paths.folder(file.name)].append(file)
    by_keypoints: dict[int | None, list[TextFile]] = defaultdict(list)
    seen = _infer_keypoint_values(_long_rows(files))
    for folder, group in by_folder.items():
        by_keypoints[sidecars.keypoint_values.get(folder) or seen] += group
    for keypoint_values, group in by_keypoints.items():
        for fields in split_rows(group):
            _add(fields, keypoint_values, sidecars, into)


def check_unambiguous(files: Sequence[TextFile], sidecars: Sidecars) -> None:
    """Raise a question if the rows could be either polygons or boxes with keypoints, and no YAML says which."""
    long_rows = _long_rows(files)
    if not long_rows or _infer_keypoint_values(long_rows) or sidecars.keypoint_values.get(paths.folder(files[0].name)):
        return
    length = Counter(map(len, long_rows)).most_common(1)[0][0]
    values = np.array([row for row in long_rows if len(row) == length])
    if length % 2 == 0 or len(values) < _NEARLY_ALL * len(long_rows):
        return
    centre, size = values[:, 1:3], values[:, 3:5]
    second_corner_near = (np.abs(size - centre) <= size / 2 + _TOLERANCE).all(axis=1)
    is_four_corners = length == _ORIENTED_FIELDS
    may_be_small_polygons = second_corner_near.mean() >= 0.5 and len(values) < _SOME_ROWS
    like_keypoints = any(_points_in_box(values, step) for step in (2, 3)) and not may_be_small_polygons
    like_keypoints &= not (is_four_corners and _are_parallelograms(values))
    like_tracks = length == 7 and (values[:, 6] >= 1).all() and not (values[:, 6] % 1).any()
    # If many rows have the same number of corners, they are either oriented boxes (four corners) or not polygons.
    too_regular = len(values) >= _MANY_ROWS and not (is_four_corners and _are_convex(values))
    if _in_image(values[:, 1:5]).mean() >= _NEARLY_ALL and (like_keypoints or like_tracks or too_regular):
        raise InputError(
            "These rows look like a box followed by keypoints or other values, but could be polygons, and no "
            "dataset YAML gives kpt_shape.",
            hint=f'Give columns="{BOX_COLUMNS}" for a box, or format="yolo" for polygons.',
            argument="columns",
            options=[BOX_COLUMNS, "yolo"],
            preview=files[0].preview(),
        )


def _are_parallelograms(values: Floats) -> bool:
    """Whether nearly all rows are parallelograms, as oriented boxes are even after normalising."""
    corners = values[:, 1:].reshape(-1, 4, 2)
    skew = np.abs(corners[:, 0] + corners[:, 2] - corners[:, 1] - corners[:, 3])
    return bool((skew <= _SKEW * np.ptp(corners, axis=1)).all(axis=1).mean() >= _NEARLY_ALL)


def _are_convex(values: Floats) -> bool:
    """Whether nearly all rows of four corners are convex: the outline turns the same way at each corner."""
    corners = values[:, 1:].reshape(-1, 4, 2)
    sides = np.roll(corners, -1, axis=1) - corners
    following = np.roll(sides, -1, axis=1)
    turns = sides[..., 0] * following[..., 1] - sides[..., 1] * following[..., 0]
    return bool(((turns >= 0).all(axis=1) | (turns <= 0).all(axis=1)).mean() >= _NEARLY_ALL)


def _in_image(boxes: Floats) -> Bools:
    """Whether each box lies inside the image. The last axis holds cx, cy, w and h."""
    centre, size = boxes[..., :2], boxes[..., 2:]
    return ((np.abs(centre - 0.5) + size / 2 <= 0.5 + _TOLERANCE) & (size > 0)).all(axis=-1)


def _points_in_box(values: Floats, step: int) -> bool:
    """Whether the rows' keypoints, of `step` values each, lie in their box or are missing."""
    if (values.shape[1] - 5) % step:
        return False
    centre, reach = values[:, None, 1:3], values[:, None, 3:5] / 2 + _TOLERANCE
    points = values[:, 5:].reshape(len(values), -1, step)[..., :2]
    return bool(((np.abs(points - centre) <= reach) | (points <= 0)).all(axis=(1, 2)).mean() >= _NEARLY_ALL)


def _has_visibilities(values: list[float]) -> bool:
    return len(values) > 5 and (len(values) - 5) % 3 == 0 and all(value in (0, 1, 2) for value in values[7::3])


def _long_rows(files: Sequence[TextFile]) -> list[list[float]]:
    """A sample of the rows that hold more than a box, from files spread over the set."""
    spread = sorted(files, key=lambda file: file.name)[:: len(files) // _SAMPLE_ROWS + 1]
    others = (file for file in spread if not _ONLY_BOXES.fullmatch(file.data))
    rows = (row.floats() for file in others for row in islice(file.first_rows(), _SAMPLE_ROWS // len(spread)))
    return [row for row in rows if len(row) > 6 and all(abs(value) < _HUGE for value in row)]


def _infer_keypoint_values(rows: list[list[float]]) -> int | None:
    lengths = [len(row) for row in rows if _has_visibilities(row)]
    usual = max(set(lengths), key=lengths.count, default=0)
    return usual - 5 if 2 * lengths.count(usual) > len(rows) else None


def _add(fields: Fields, keypoint_values: int | None, sidecars: Sidecars, into: Collector) -> None:
    values = np.array([fields.number(column) for column in (1, 2, 3, 4)])
    box = from_centre(*values)
    is_box = (fields.count == 5) | (fields.count == 5 + (keypoint_values or 0))
    is_polygon = (fields.count >= 7) & (fields.count % 2 == 1) & (keypoint_values is None)
    out_of_range = (values.max(axis=0) > 1 + _TOLERANCE) | (values[:2].min(axis=0) < -_TOLERANCE)
    joined = np.zeros_like(is_polygon)
    if is_polygon.any():
        joined = _joined_boxes(fields, is_polygon) | _joined_oriented_boxes(fields)
        corners = _corners(fields)
        box = tuple(np.where(is_polygon, from_corners(*corners), box))
        out_of_range = np.where(is_polygon, (np.abs(corners - 0.5) > 0.5 + _CORNER_TOLERANCE).any(axis=0), out_of_range)
    classes, bad_class = class_numbers(fields, 0)
    into.add_rows(
        fields,
        image=into.file_images(fields),
        label=sidecars.numbered_labels(into, fields, classes),
        box=box,
        normalised=True,
        faults=[
            (~is_box & ~is_polygon, WRONG_FIELD_COUNT),
            (joined, JOINED_ROWS),
            (np.isnan(fields.number(0)), NOT_A_NUMBER),
            (bad_class, "class is not a whole number from 0 up"),
            (sidecars.unknown_classes(fields, classes), UNKNOWN_CLASS),
            (out_of_range, "value outside 0 to 1"),
        ],
    )


def _joined_boxes(fields: Fields, is_polygon: Bools) -> Bools:
    """Which rows are several boxes joined by `cat`, so that each class number became the last digit of a height.

    Such a row can be cut into valid boxes. Some polygons can too, so there must be more evidence: nearly all long rows
    can be cut, or the row has fixed-width numbers with longer heights.
    """
    cuts, padded = np.zeros_like(is_polygon), np.zeros_like(is_polygon)
    lengths = pc.binary_length(fields.cells).to_numpy()
    for count in np.unique(fields.count[is_polygon & (fields.count % 4 == 1)]).tolist():
        rows = np.flatnonzero(fields.count == count)
        cells = (fields.start[rows, None] + np.arange(1, count)).reshape(len(rows), -1, 4)
        cuts[rows] = _in_image(fields.numbers[cells]).all(axis=1)
        sizes = lengths[cells]
        others = np.maximum(sizes[:, :, :3].max(axis=(1, 2)), sizes[:, -1, 3])
        fixed_width = sizes[:, :, :3].min(axis=(1, 2)) == others
        padded[rows] = fixed_width & (sizes[:, :-1, 3].min(axis=1) > others)
    in_set_of_boxes = (fields.count == 5).any() and cuts.sum() >= _NEARLY_ALL * is_polygon.sum()
    return cuts if in_set_of_boxes else cuts & padded


def _joined_oriented_boxes(fields: Fields) -> Bools:
    """Which rows are joined oriented boxes. Nearly all rows must have four corners, and the others a multiple."""
    longer = fields.count > _ORIENTED_FIELDS
    in_fours = (fields.count[longer] - 1) % (_ORIENTED_FIELDS - 1) == 0
    return longer & (in_fours.all() and (fields.count == _ORIENTED_FIELDS).mean() >= _NEARLY_ALL)


def _corners(fields: Fields) -> Floats:
    """(4, rows) the xmin, ymin, xmax and ymax of each row, read as a class followed by x y pairs."""
    column = np.arange(len(fields.numbers)) - np.repeat(fields.start, fields.count)
    axes = (column % 2 == 1, (column % 2 == 0) & (column > 0))
    return np.array(
        [
            pick.reduceat(np.where(axis, fields.numbers, filler), fields.start)
            for pick, filler in ((np.minimum, 1e9), (np.maximum, -1e9))
            for axis in axes
        ]
    )
