"""The public functions `learn_anchors` and `elbow`, which run the refined or the classic method."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from anchorviz.core.elbow import Elbow
from anchorviz.core.kmeans import classic
from anchorviz.core.kmeans.climb import MAX_K
from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.core.kmeans.refined import Search
from anchorviz.core.measures import as_sizes, best_iou, by_area
from anchorviz.errors import InputError
from anchorviz.text import count_text
from anchorviz.types import Floats, Progress, no_progress

METHODS = ("refined", "classic")

_SMALL_SET = 3000  # up to this many distinct sizes, it is cheap to work on all of them


def learn_anchors(
    sizes: ArrayLike, k: int = 9, method: str = "refined", seed: int = 0, *, input_size: float | None = None
) -> Floats:
    """(K, 2) distinct anchors for (N, 2) boxes, sorted by area and not rounded.

    `input_size` only sets the classic method's stopping distance. Without it, the longest box side is used.
    """
    boxes = as_sizes(sizes, "sizes")
    _check_options(k, method, seed)
    histogram = SizeHistogram(boxes)
    if len(histogram.distinct) < k:
        raise InputError(
            f"These boxes have only {count_text(len(histogram.distinct), 'distinct size')}, too few for K = {k}. "
            f"The largest K that works is {len(histogram.distinct)}."
        )
    search = Search(histogram, seed, k) if method == "refined" else None
    return _learn(boxes, histogram, search, k, seed, input_size, None)


def elbow(
    sizes: ArrayLike,
    k_max: int = 15,
    method: str = "refined",
    seed: int = 0,
    *,
    input_size: float | None = None,
    progress: Progress = no_progress,
) -> Elbow:
    """The mean IoU that `method` reaches for each K. The refined search starts each K from the one before."""
    boxes = as_sizes(sizes, "sizes")
    _check_options(k_max, method, seed)
    histogram = SizeHistogram(boxes)
    search = Search(histogram, seed, k_max) if method == "refined" else None
    anchors, scores = None, list[float]()
    for k in range(1, min(k_max, len(histogram.distinct)) + 1):
        progress((k - 1) / k_max, f"Trying K = {k}")
        smaller, anchors = anchors, _learn(boxes, histogram, search, k, seed, input_size, anchors)
        score = _mean_iou(histogram, anchors)
        if search and smaller is not None and score < scores[-1]:
            # The score fell only because of binning, so extend the previous anchors.
            anchors = _fill_to_k(histogram, smaller, k)
            score = _mean_iou(histogram, anchors)
        scores.append(score)
    return Elbow(np.array(scores))


def _check_options(k: object, method: str, seed: object) -> None:
    if not isinstance(k, Integral) or not 1 <= int(k) <= MAX_K:
        raise InputError(f"K must be a whole number from 1 to {MAX_K}, not {k!r}.")
    if method not in METHODS:
        raise InputError(f'method must be "refined" or "classic", not {method!r}.')
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}.")


def _learn(
    boxes: Floats,
    histogram: SizeHistogram,
    search: Search | None,
    k: int,
    seed: int,
    input_size: float | None,
    smaller: Floats | None,
) -> Floats:
    is_small = len(histogram.distinct) <= _SMALL_SET
    if search is None or k == len(histogram.distinct):
        *_, anchors = classic.rounds(histogram, k, seed, input_size or histogram.scale)
    else:
        anchors = search.best(k, None if smaller is None else smaller / histogram.scale).astype(float) * histogram.scale
        if is_small:  # on a small set the classic method is cheap, and sometimes better
            anchors = max(
                [anchors, *classic.rounds(histogram, k, seed, 0)], key=lambda found: _mean_iou(histogram, found)
            )
    anchors = _fill_to_k(histogram, anchors, k)
    return by_area(_snap_to_box_sides(anchors, boxes) if is_small else anchors)


def _mean_iou(histogram: SizeHistogram, anchors: Floats) -> float:
    return float(
        np.average(best_iou(histogram.distinct.astype(float), anchors / histogram.scale), weights=histogram.counts)
    )


def _fill_to_k(histogram: SizeHistogram, anchors: Floats, k: int) -> Floats:
    """Exactly K distinct anchors. Missing ones are placed on the boxes that fit worst."""
    anchors = np.unique(anchors, axis=0)
    while len(anchors) < k:
        sizes = histogram.distinct.astype(float) * histogram.scale
        anchors = np.vstack([anchors, sizes[((1 - best_iou(sizes, anchors)) * histogram.counts).argmax()]])
    return anchors


def _snap_to_box_sides(anchors: Floats, boxes: Floats) -> Floats:
    """Undo float32 rounding: an anchor side that almost equals a box side becomes exactly that side."""
    snapped = anchors.copy()
    for axis in (0, 1):
        sides = np.unique(boxes[:, axis])
        near = sides[np.abs(sides[:, None] - anchors[:, axis]).argmin(axis=0)]
        snapped[:, axis] = np.where(np.abs(near - anchors[:, axis]) <= 1e-7 * near, near, anchors[:, axis])
    return snapped if len(np.unique(snapped, axis=0)) == len(anchors) else anchors
