"""Gradient ascent on mean IoU, for many sets of anchors at once: one (runs, K, 2) array."""

from typing import NamedTuple

import numpy as np

from anchorviz.core.kmeans.histogram import Points
from anchorviz.types import Floats, Ints

_INDEX_BITS = 0b111111  # the lowest bits of a float, where `assign` stores the anchor index
MAX_K = _INDEX_BITS + 1
_CELLS = 1 << 17  # runs x K x points at a time, to stay in the CPU's cache
# Rprop's step factors for when the gradient keeps its sign and when it flips, and the longest step in log size.
_GROW, _SHRINK, _LONGEST_STEP = 1.25, 0.5, 0.3


class Stage(NamedTuple):
    """The parameters of one gradient ascent: the number of histogram points, of rounds, and the first step size."""

    points: int
    rounds: int
    step: float


def overlap(anchors: Floats, points: Points) -> Floats:
    """(..., K, points) the intersection divided by the sum of both areas. It sorts like IoU and is cheaper."""
    aw, ah = anchors[..., :1], anchors[..., 1:]
    shared = np.minimum(aw, points.w)
    other = np.minimum(ah, points.h)
    shared *= other
    shared /= np.add(aw * ah, points.area, out=other)
    return shared


def to_iou(overlaps: Floats) -> Floats:
    return overlaps / (1 - overlaps)


def assign(anchors: Floats, points: Points) -> tuple[Ints, Floats]:
    """Each point's best anchor and its IoU, as two (runs, points) arrays."""
    runs, k, _ = anchors.shape
    best = np.empty((runs, len(points)), np.int32)
    index, size = np.arange(k, dtype=np.int32)[:, None], max(1, _CELLS // (k * len(points)))
    for start in range(0, runs, size):
        # Positive floats sort like their bit patterns. With the index in the lowest bits, max also gives argmax.
        bits = overlap(anchors[start : start + size], points).view(np.int32)
        bits &= ~_INDEX_BITS
        bits |= index
        bits.max(axis=1, out=best[start : start + size])
    return best & _INDEX_BITS, to_iou((best & ~_INDEX_BITS).view(np.float32))


def climb(
    anchors: Floats, points: Points, rounds: int, step: float, bounds: tuple[Floats, Floats] | None = None
) -> tuple[Floats, Floats]:
    """The best anchors that each run finds, and their mean IoU.

    IoU has a kink wherever an anchor's side equals a box's, so each side moves by the sign of its gradient alone, in
    log space, with a step of its own that grows while the sign holds and shrinks when it flips (Rprop). The first
    step is `step` times the run's mean IoU distance, so it suits narrow and wide sets alike.
    """
    anchors = anchors.astype(np.float32)
    runs, k, _ = anchors.shape
    best, best_score = anchors.copy(), np.full(runs, -1.0)
    steps, last = np.full(anchors.shape, step, np.float32), np.zeros(anchors.shape, np.float32)
    offsets = np.arange(runs)[:, None] * k
    for remaining in range(rounds, -1, -1):
        owner, iou = assign(anchors, points)
        weighted = iou * points.weight
        score = weighted.sum(axis=1, dtype=float)
        better = score > best_score
        best[better], best_score[better] = anchors[better], score[better]
        if not remaining:
            break
        if remaining == rounds:
            steps *= np.maximum(1 - score, 0).astype(np.float32)[:, None, None]
        slot = (owner + offsets).ravel()
        aw, ah = (anchors[..., axis].ravel()[slot].reshape(runs, -1) for axis in (0, 1))
        # d IoU / d log side = IoU (1 + IoU) ([side < box's] - area / (area + box's area))
        weighted *= 1 + iou
        area = aw * ah
        area /= area + points.area
        pulls = [weighted * ((side < boxes) - area) for side, boxes in ((aw, points.w), (ah, points.h))]
        gradient = np.stack([np.bincount(slot, pull.ravel(), runs * k) for pull in pulls], axis=1)
        sign = np.sign(gradient).astype(np.float32).reshape(anchors.shape)
        agreement = sign * last
        steps[agreement > 0] *= _GROW
        steps[agreement < 0] *= _SHRINK
        anchors *= np.exp(sign * np.minimum(steps, _LONGEST_STEP, out=steps))
        if bounds is not None:
            np.clip(anchors, *bounds, out=anchors)
        last = sign
    return best, best_score
