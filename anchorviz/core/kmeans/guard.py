"""Keeps rare classes and the largest boxes learnable under the ratio rule, at the least cost in mean IoU.

An anchor matches a box inside a rectangle in (log w, log h). So the search moves one anchor to where it covers what is
missing, then lets all anchors climb again, each inside the rectangle that keeps the boxes it is needed for.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anchorviz.core.kmeans.climb import Stage, climb
from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.core.kmeans.refined import COARSE, FINE, MEDIUM, Search
from anchorviz.core.measures import best_iou, blocks, by_area, count_matches, ratio
from anchorviz.core.rules.groups import Group, uncovered
from anchorviz.types import Bools, Floats, Ints

_GRID = 96  # sizes along each axis at which a moved anchor is tried
_ROUNDS = 16
_EXPLORE = (Stage(COARSE, _ROUNDS, step=0.3), Stage(COARSE, _ROUNDS, step=0.3), Stage(MEDIUM, _ROUNDS, step=0.15))
_FINISH = (Stage(FINE, _ROUNDS, step=0.05), Stage(FINE, _ROUNDS, step=0.02))
_FINALISTS = 3


@dataclass(frozen=True, eq=False)
class _State:
    anchors: Floats
    covered: int
    shortfall: float
    score: float


def protect(
    sizes: Floats, groups: Sequence[Group], anchors: Floats, decimals: int, seed: int, fit_to: Floats, limit: float
) -> Floats:
    """Anchors rounded to `decimals` that cover as many groups as can be, with the best mean IoU on `fit_to`."""
    watched = uncovered(groups, count_matches(sizes, anchors, limit) > 0)
    if not watched:
        return anchors
    histogram = SizeHistogram(fit_to)
    smaller = None
    if len(anchors) > 1:
        smaller = Search(histogram, seed, len(anchors)).best(len(anchors) - 1).astype(float) * histogram.scale
    # Most groups are never at risk, so the search only minds those that it has seen fail.
    while True:
        found = _Guard(sizes, watched, histogram, decimals, limit).search(anchors, smaller)
        newly = [group for group in uncovered(groups, count_matches(sizes, found, limit) > 0) if group not in watched]
        if not newly:
            return by_area(found)
        watched += newly


class _Guard:
    def __init__(
        self, sizes: Floats, groups: Sequence[Group], histogram: SizeHistogram, decimals: int, limit: float
    ) -> None:
        self._limit = limit
        # The groups' boxes, one group after another.
        self._boxes = np.concatenate([sizes[group.rows] for group in groups])
        self._edges = np.cumsum([0, *(len(group.rows) for group in groups)])
        self._group = np.arange(len(groups)).repeat(np.diff(self._edges))
        self._needed = np.array([group.needed for group in groups])
        self._histogram = histogram
        self._steps = 10**decimals
        self._axes = self._round(np.geomspace(self._boxes.min(axis=0), self._boxes.max(axis=0), _GRID)).T

    def search(self, anchors: Floats, smaller: Floats | None) -> Floats:
        seen = [self._state(anchors)]
        frontier = seen[:]
        for depth in range(2 * len(anchors)):
            options: list[_State] = []
            for state in frontier:
                starts = [self._moved(state.anchors, i) for i in range(len(anchors))]
                if depth == 0 and smaller is not None:
                    starts.append(self._moved(self._round(np.vstack([smaller, smaller[-1]])), len(smaller)))
                reached = map(self._state, [*starts, *self._relaxed(np.array(starts), _EXPLORE)])
                options += (new for new in reached if (new.covered, -new.shortfall) > (state.covered, -state.shortfall))
            seen += options
            # Follow the step that gets furthest and the one that costs least.
            most = max(option.covered for option in seen)
            score_to_beat = max(s.score for s in seen if s.covered == most) if most == len(self._needed) else 0
            options = [option for option in options if option.shortfall and option.score > score_to_beat]
            if not options:
                break
            furthest = max(options, key=lambda s: (s.covered, -s.shortfall, s.score))
            cheapest = max(options, key=lambda s: (s.covered > frontier[-1].covered, s.score))
            frontier = [furthest] if cheapest is furthest else [furthest, cheapest]
        finalists = sorted(seen, key=lambda state: (state.covered, state.score))[-_FINALISTS:]
        seen += map(self._state, self._relaxed(np.array([state.anchors for state in finalists]), _FINISH))
        distinct = [state for state in seen if len(np.unique(state.anchors, axis=0)) == len(anchors)]
        return max(distinct, key=lambda state: (state.covered, state.score)).anchors

    def _round(self, anchors: Floats) -> Floats:
        return np.maximum((anchors * self._steps).round(), 1) / self._steps

    def _missing(self, matched: Bools) -> Floats:
        """How many more matches each group needs."""
        return self._needed - np.bincount(self._group, matched)

    def _state(self, anchors: Floats) -> _State:
        lacking = np.maximum(self._missing(count_matches(self._boxes, anchors, self._limit) > 0), 0) / self._needed
        points = self._histogram.points(FINE)
        score = (best_iou(points.sizes, anchors / self._histogram.scale) * points.weight).sum()
        return _State(anchors, int((lacking == 0).sum()), float(lacking.sum()), float(score))

    def _moved(self, anchors: Floats, moving: int) -> Floats:
        """One anchor put where it completes the most groups, or else gets them furthest; as near as that allows."""
        axes = [np.unique(np.append(axis, side)) for axis, side in zip(self._axes, anchors[moving], strict=True)]
        shape = (len(axes[0]), len(axes[1]))
        complete, partial = np.zeros(shape), np.zeros(shape)
        others = np.delete(anchors, moving, axis=0)
        matched = count_matches(self._boxes, others, self._limit) > 0
        missing = self._missing(matched)
        for group in np.flatnonzero(missing > 0):
            own = slice(*self._edges[group : group + 2])
            counts = _match_counts(self._boxes[own][~matched[own]], axes, self._limit)
            complete += counts >= missing[group]
            partial += np.minimum(counts, missing[group]) / self._needed[group]
        distance = np.abs(np.log(axes[0] / anchors[moving, 0]))[:, None] + np.abs(np.log(axes[1] / anchors[moving, 1]))
        row, column = np.unravel_index(np.lexsort((distance.ravel(), -partial.ravel(), -complete.ravel()))[0], shape)
        return np.insert(others, moving, (axes[0][row], axes[1][column]), axis=0)

    def _relaxed(self, runs: Floats, stages: Sequence[Stage]) -> Floats:
        """Bounds are drawn again between climbs, since an anchor may have taken over boxes from another."""
        scale = self._histogram.scale
        for points, rounds, step in stages:
            low, high = np.array([self._bounds(anchors) for anchors in runs]).swapaxes(0, 1)
            climbed, _ = climb(runs / scale, self._histogram.points(points), rounds, step, (low / scale, high / scale))
            runs = np.clip(self._round(climbed.astype(float) * scale), low, high)
        return runs

    def _bounds(self, anchors: Floats) -> tuple[Floats, Floats]:
        """How far each anchor may go while every group keeps the matches that it needs, or all that it has."""
        largest, smallest = np.zeros(anchors.shape), np.full(anchors.shape, 1e9)
        owner, closeness = np.empty(len(self._boxes), np.intp), np.empty(len(self._boxes))
        for rows, block in blocks(self._boxes):
            ratios = ratio(anchors, block)
            owner[rows], closeness[rows] = ratios.argmin(axis=0), ratios.min(axis=0)
        closest_first = np.lexsort((closeness, self._group))
        rank = np.arange(len(self._boxes)) - self._edges[self._group]
        kept = closest_first[(rank < self._needed[self._group]) & (closeness[closest_first] < self._limit)]
        np.maximum.at(largest, owner[kept], self._boxes[kept])
        np.minimum.at(smallest, owner[kept], self._boxes[kept])
        low = (np.floor(largest / self._limit * self._steps + 1e-6) + 1) / self._steps
        high = (np.ceil(smallest * self._limit * self._steps - 1e-6) - 1) / self._steps
        return np.minimum(low, anchors), np.maximum(high, anchors)


def _match_counts(boxes: Floats, axes: Sequence[Floats], limit: float) -> Ints:
    """For an anchor at each point of a grid, how many of the boxes it matches."""
    edges = [
        (np.searchsorted(axis, sides / limit, "right"), np.searchsorted(axis, sides * limit, "left"))
        for axis, sides in zip(axes, boxes.T, strict=True)
    ]
    corners = np.zeros((len(axes[0]) + 1, len(axes[1]) + 1), np.int64)
    for i, j in np.ndindex(2, 2):
        np.add.at(corners, (edges[0][i], edges[1][j]), 1 if i == j else -1)
    return corners.cumsum(axis=0).cumsum(axis=1)[:-1, :-1]
