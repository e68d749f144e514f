"""How well anchors fit boxes. Boxes and anchors are compared by size alone, centred on each other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from anchorviz.errors import InputError
from anchorviz.types import Bools, Floats, Ints

RATIO_LIMIT = 4.0
"""The default `anchor_t` of YOLOv5 and v7: an anchor matches a box if neither side differs by this factor or more."""

TINY_SIDE = 3
"""Input pixels. YOLOv5 warns of boxes with a shorter side."""

_BLOCK = 8192  # boxes at a time: memory does not grow with boxes times anchors, and the work stays in the CPU's cache


@dataclass(frozen=True)
class Fit:
    mean_iou: float
    """Mean over the boxes of the IoU with their best anchor."""
    share_above_half: float
    """Share of boxes whose best IoU is above 0.5."""
    best_possible_recall: float
    """Share of boxes that some anchor matches."""
    anchors_per_box: float
    """Mean number of anchors that match a box."""


@dataclass(frozen=True, eq=False)
class Matching:
    """Each box against one set of anchors."""

    best: Ints
    """Index of the anchor with the highest IoU."""
    iou: Floats
    matches: Ints
    """How many anchors match it."""

    @property
    def fit(self) -> Fit:
        shares = (self.iou, self.iou > 0.5, self.matches > 0, self.matches)
        return Fit(*(float(values.mean()) for values in shares))


def as_sizes(values: ArrayLike, name: str) -> Floats:
    try:
        sizes = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an (N, 2) array of widths and heights.") from error
    if sizes.ndim != 2 or sizes.shape[1] != 2 or not len(sizes):
        raise InputError(f"{name} must be an (N, 2) array of widths and heights, with at least one row.")
    if not (sizes.min() > 0 and sizes.max() < np.inf):
        raise InputError(f"Every width and height in {name} must be a finite number above zero.")
    return sizes


def blocks(sizes: Floats) -> Iterator[tuple[slice, Floats]]:
    for start in range(0, len(sizes), _BLOCK):
        yield slice(start, start + _BLOCK), np.asfortranarray(sizes[start : start + _BLOCK])


def iou(anchors: Floats, sizes: Floats) -> Floats:
    """(K, N) IoU of each anchor with each box."""
    aw, ah, w, h = anchors[:, :1], anchors[:, 1:], sizes[:, 0], sizes[:, 1]
    shared = np.minimum(aw, w)
    shared *= np.minimum(ah, h)
    union = aw * ah + w * h
    union -= shared
    return np.divide(shared, union, out=shared)


def ratio(anchors: Floats, sizes: Floats) -> Floats:
    """(K, N) greatest factor by which a side of the box and the anchor differ."""
    aw, ah, w, h = anchors[:, :1], anchors[:, 1:], sizes[:, 0], sizes[:, 1]
    return np.maximum(np.maximum(w / aw, aw / w), np.maximum(h / ah, ah / h))


def ratio_matches(anchors: Floats, sizes: Floats, limit: float) -> Bools:
    """(K, N) whether `ratio` is under the limit."""
    aw, ah, w, h = anchors[:, :1], anchors[:, 1:], sizes[:, 0], sizes[:, 1]
    return (w < aw * limit) & (w > aw / limit) & (h < ah * limit) & (h > ah / limit)


def best_iou(sizes: Floats, anchors: Floats) -> Floats:
    return np.concatenate([iou(anchors, block).max(axis=0) for _, block in blocks(sizes)])


def count_matches(sizes: Floats, anchors: Floats, limit: float = RATIO_LIMIT) -> Ints:
    return np.concatenate(
        [ratio_matches(anchors, block, limit).sum(axis=0, dtype=np.int16) for _, block in blocks(sizes)]
    )


def nearest(sizes: Floats, anchors: Floats) -> Ints:
    return np.concatenate([iou(anchors, block).argmax(axis=0).astype(np.int16) for _, block in blocks(sizes)])


def match(sizes: Floats, anchors: Floats, limit: float = RATIO_LIMIT) -> Matching:
    """By size alone, where a match is an anchor within `limit` times on both sides."""
    return Matching(nearest(sizes, anchors), best_iou(sizes, anchors), count_matches(sizes, anchors, limit))


def evaluate(sizes: ArrayLike, anchors: ArrayLike) -> Fit:
    """The fit of (K, 2) anchors to (N, 2) boxes, both in input pixels."""
    return match(as_sizes(sizes, "sizes"), as_sizes(anchors, "anchors")).fit


def is_tiny(sizes: Floats) -> Bools:
    return np.minimum(*sizes.T) < TINY_SIDE


def box_sides(sizes: Floats) -> Floats:
    """(N,) the square root of each area."""
    return np.sqrt(sizes[:, 0] * sizes[:, 1])


def by_area(anchors: Floats) -> Floats:
    return anchors[np.lexsort((anchors[:, 0], anchors.prod(axis=1)))]
