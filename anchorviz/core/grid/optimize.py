"""Optimises sizes and aspect ratios: a coarse search on a lattice of values, then hill climbing from the best.

A candidate is a pair: the finest map's sizes, and the ratios. The sizes of the other maps scale with their strides.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anchorviz.core.grid.placement import AnchorPlacement, GridBoxes
from anchorviz.types import Floats, Ints

# These limits keep every side above one pixel. torchvision would round a shorter side to zero.
SMALLEST_SIZE, LARGEST_RATIO = 6, 32
_SIZE_DECIMALS, _RATIO_DECIMALS = 1, 2
_SIZES_PER_OCTAVE, _RATIOS_PER_OCTAVE = 6, 3
_STARTS, _FINALISTS = 16, 3
_STEPS = (0.1, 0.05, 0.025, 0.012)  # hill-climbing steps, in the logarithm of a size or ratio
_MAX_SWEEPS = 4
_RATIO_STEP, _FILL_OPTIONS = 1.5, 200

Candidate = tuple[Floats, Floats]
Objective = Callable[[Floats], Floats]
"""A score for each box, from its best IoU. It must never fall as the IoU rises."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Weighted boxes, and the grid that their anchors lie on."""

    boxes: GridBoxes
    weights: Floats
    strides: tuple[int, ...]
    placement: AnchorPlacement
    largest_size: float
    """The upper limit for a size on the finest map."""

    def best_iou(self, sizes: Floats, ratios: Floats) -> Floats:
        """(sizes, ratios, N) each box's best IoU on any feature map."""
        best = np.zeros((len(sizes), len(ratios), len(self.boxes)), np.float32)
        for i, stride in enumerate(self.strides):
            sides = self.placement.sides(sizes[:, None] * (stride / self.strides[0]), ratios)
            np.maximum(best, self.boxes.iou(i, *sides), out=best)
        return best

    def score(self, objective: Objective, candidate: Candidate) -> float:
        return float(_weighted_sum(objective(self.best_iou(*candidate).max(axis=(0, 1))), self.weights))


class Lattice:
    """A table of each box's score for a coarse set of sizes and ratios. It is computed once for many searches."""

    def __init__(self, sample: Sample, objective: Objective) -> None:
        self.sizes = _log_spaced(SMALLEST_SIZE, sample.largest_size, _SIZES_PER_OCTAVE, _SIZE_DECIMALS)
        self.ratios = _log_spaced(1 / LARGEST_RATIO, LARGEST_RATIO, _RATIOS_PER_OCTAVE, _RATIO_DECIMALS)
        self._table = np.concatenate([objective(sample.best_iou(size, self.ratios)) for size in self.sizes[:, None]])
        self._weights = sample.weights.astype(np.float32)

    def best(self, size_count: int, ratio_count: int, seed: int) -> list[Candidate]:
        """The best few candidates from many random starts.

        Sizes that differ by a factor of 2 fit almost equally well, so several candidates are kept.
        """
        rng = np.random.default_rng(seed)
        starts = (
            (rng.choice(len(self.sizes), size_count, False), rng.choice(len(self.ratios), ratio_count, False))
            for _ in range(_STARTS)
        )
        by_sizes: dict[frozenset[int], Candidate] = {}
        for _, sizes, ratios in sorted(
            (self._coordinate_ascent(*start) for start in starts), key=lambda found: -found[0]
        ):
            by_sizes.setdefault(frozenset(sizes.tolist()), (self.sizes[sizes], self.ratios[ratios]))
        return list(by_sizes.values())[:_FINALISTS]

    def _coordinate_ascent(self, sizes: Ints, ratios: Ints) -> tuple[float, Ints, Ints]:
        """Choose the ratios for the sizes and the sizes for the ratios, in turn, until nothing is gained."""
        score = -1.0
        while True:
            self._exchange(self._table[sizes].max(axis=0), ratios)
            before, score = score, self._exchange(self._table[:, ratios].max(axis=1), sizes)
            if score <= before:
                return score, sizes, ratios

    def _exchange(self, options: Floats, chosen: Ints) -> float:
        """Replace each chosen row of `options`, in place, by the one that adds most to the others."""
        for i in range(len(chosen)):
            others = np.delete(chosen, i)
            scores = _weighted_sum(np.maximum(options, options[others].max(axis=0, initial=0)), self._weights)
            scores[others] = -1
            chosen[i] = scores.argmax()
        return float(scores.max())


def climb(sample: Sample, objective: Objective, start: Candidate) -> Candidate:
    """Hill climbing: change one size or ratio at a time, in shrinking steps. Only rounded values are tried."""
    values = [start[0].copy(), start[1].copy()]
    limits = ((SMALLEST_SIZE, sample.largest_size, _SIZE_DECIMALS), (1 / LARGEST_RATIO, LARGEST_RATIO, _RATIO_DECIMALS))
    ious = sample.best_iou(*values)
    score = _weighted_sum(objective(ious.max(axis=(0, 1))), sample.weights)
    for step in _STEPS:
        for _ in range(_MAX_SWEEPS):
            before = score
            for axis, (low, high, decimals) in enumerate(limits):
                by_value = np.moveaxis(ious, axis, 0)
                for i, value in enumerate(values[axis]):
                    move = max(value * step * (axis + 1), 10.0**-decimals)  # a ratio acts through its square root
                    options = np.setdiff1d(
                        np.clip([value - move, value + move], low, high).round(decimals), values[axis]
                    )
                    if not len(options):
                        continue
                    pair = (options, values[1]) if axis == 0 else (values[0], options)
                    tried = np.moveaxis(sample.best_iou(*pair), axis, 0)
                    others = np.delete(by_value, i, axis=0).max(axis=(0, 1), initial=0)
                    scores = _weighted_sum(objective(np.maximum(tried.max(axis=1), others)), sample.weights)
                    if scores.max() > score:
                        best = scores.argmax()
                        score, values[axis][i], by_value[i] = scores[best], options[best], tried[best]
            if score == before:
                break
    return np.sort(values[0]), np.sort(values[1])


def replace_unused(sample: Sample, objective: Objective, found: Candidate, min_gain: float) -> Candidate:
    """Replace the sizes and ratios that no box needs with values near the used ones.

    If the boxes are very similar, they need fewer anchors than the model has. The search leaves the unused ones at
    arbitrary values, such as a ratio of 0.03 or duplicates. Near the used ones, they help with augmented boxes and new
    images.
    """
    ious, useful = sample.best_iou(*found), [list(range(len(values))) for values in found]

    def score(sizes: list[int], ratios: list[int]) -> float:
        return float(
            _weighted_sum(objective(ious[np.ix_(sizes, ratios)].max(axis=(0, 1))), sample.weights)
            / sample.weights.sum()
        )

    least = score(*useful) - min_gain
    for axis in (1, 0):
        for index in list(useful[axis]):
            fewer = [[i for i in kept if (kind, i) != (axis, index)] for kind, kept in enumerate(useful)]
            if fewer[axis] and score(*fewer) >= least:
                useful = fewer
    sizes, ratios = (values[kept] for values, kept in zip(found, useful, strict=True))
    size_step = 2 ** (1 / len(found[0]))  # the next map has the sizes an octave up
    return (
        _fill_to_count(sizes, len(found[0]), size_step, (SMALLEST_SIZE, sample.largest_size), _SIZE_DECIMALS),
        _fill_to_count(ratios, len(found[1]), _RATIO_STEP, (1 / LARGEST_RATIO, LARGEST_RATIO), _RATIO_DECIMALS),
    )


def _fill_to_count(values: Floats, count: int, step: float, limits: tuple[float, float], decimals: int) -> Floats:
    """`values`, extended to `count` items with the nearest values that differ from all others by a factor of `step`."""
    middle = np.exp(np.log(values).mean())
    while len(values) < count:
        options = np.geomspace(*limits, _FILL_OPTIONS).round(decimals)
        gaps = np.abs(np.log(options[:, None] / values)).min(axis=1)
        apart = options[gaps >= min(np.log(step), gaps.max())]
        values = np.append(values, apart[np.abs(np.log(apart / middle)).argmin()])
    return np.sort(values)


def _log_spaced(low: float, high: float, per_octave: int, decimals: int) -> Floats:
    return np.unique(np.geomspace(low, high, round(np.log2(high / low) * per_octave) + 1).round(decimals))


def _weighted_sum(scores: Floats, weights: Floats) -> Floats:
    """The weighted sum over boxes. A matrix product is avoided because its rounding depends on the thread count."""
    return np.asarray(np.einsum("...n,n->...", scores, weights))
