"""The refined method: a search for the anchors with the highest mean IoU. `docs/method.md` describes it."""

import numpy as np

from anchorviz.core.kmeans.climb import Stage, assign, climb, overlap, to_iou
from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.types import Floats, Ints

# The number of histogram points in each stage. Many runs start on few points, and a few finish on many.
COARSE, MEDIUM, FINE = 700, 2500, 10_000
# Later stages start closer to an optimum, so their first step is shorter.
_FROM_SEEDS = Stage(COARSE, rounds=14, step=0.35)
_FROM_SWAPS = Stage(COARSE, rounds=12, step=0.28)
_TUNE = Stage(MEDIUM, rounds=20, step=0.1)
_POLISH = Stage(FINE, rounds=20, step=0.05)

_STARTS = 32  # runs seeded by k-means++
_SWAP_ROUNDS, _SWAPS, _PARENTS = 3, 32, 4  # swap rounds, swaps per round, and the best runs that they are applied to
_SHORTLIST, _FINALISTS = 8, 3  # runs that are tuned, and runs that are polished
_PLACES = 192  # sizes that an anchor may be moved to
_POINTS_PER_ANCHOR, _PLACES_PER_ANCHOR = 40, 10  # a large K needs more than COARSE and _PLACES
_NEIGHBOUR_SHARE = 1 / 16  # after a place is tried, this share of nearest places is skipped: same optimum
_SWAP_NOISE = 0.3  # the standard deviation of log-normal noise on a swap's score, so that rounds differ
_SAME_OPTIMUM = 0.3  # two runs are equal if all anchors are within this share of the median anchor spacing


class Search:
    """Finds anchors, in the histogram's units, for one set of boxes."""

    def __init__(self, histogram: SizeHistogram, seed: int, k_max: int) -> None:
        self._histogram = histogram
        self._rng = np.random.default_rng(seed)
        self._coarse = histogram.points(max(COARSE, _POINTS_PER_ANCHOR * k_max))
        self._places = histogram.points(max(_PLACES, _PLACES_PER_ANCHOR * k_max)).sizes
        """Where an anchor may be moved to."""
        self._place_ious = to_iou(overlap(self._places, self._coarse))
        apart = _l1_distances(np.log(self._places), np.log(self._places))
        self._neighbours = apart <= np.sort(apart, axis=1)[:, int(len(apart) * _NEIGHBOUR_SHARE), None]

    def best(self, k: int, smaller: Floats | None = None) -> Floats:
        """The best (K, 2) anchors. `smaller` is the best result for K - 1: it adds starts and halves the runs."""
        saving = 1 if smaller is None else 2
        starts = self._seed(_STARTS // saving, k)
        if smaller is not None:
            starts = np.concatenate([self._add_anchor(smaller, _PARENTS), starts])
        pool, scores = self._climb(starts, _FROM_SEEDS)
        for _ in range(_SWAP_ROUNDS if k > 1 else 0):
            parents = _best_distinct_runs(pool, scores, _PARENTS)
            moved = np.concatenate([self._swap_anchor(parent, _SWAPS // saving // len(parents)) for parent in parents])
            more, more_scores = self._climb(moved, _FROM_SWAPS)
            pool, scores = np.concatenate([pool, more]), np.concatenate([scores, more_scores])
        pool, scores = self._climb(_best_distinct_runs(pool, scores, _SHORTLIST // saving), _TUNE)
        finalists = pool[np.argsort(-scores, kind="stable")[: _FINALISTS // saving]]
        pool, scores = self._climb(finalists, _POLISH)
        return pool[scores.argmax()]

    def _climb(self, runs: Floats, stage: Stage) -> tuple[Floats, Floats]:
        points = self._coarse if stage.points == COARSE else self._histogram.points(stage.points)
        return climb(runs, points, stage.rounds, stage.step)

    def _seed(self, runs: int, k: int) -> Floats:
        """(runs, K, 2) starting anchors, from k-means++ with the distance 1 - IoU."""
        points = self._coarse
        anchors, distance = np.empty((runs, k, 2), np.float32), np.ones((runs, len(points)), np.float32)
        for i in range(k):
            chance = np.cumsum(distance * points.weight, axis=1)
            picks = (chance < self._rng.random((runs, 1)) * chance[:, -1:]).sum(axis=1)
            anchors[:, i] = points.sizes[picks]
            np.minimum(distance, np.maximum(1 - to_iou(overlap(anchors[:, i], points)), 0), out=distance)
        return anchors

    def _gains(self, fit: Floats) -> Floats:
        """What one more anchor at each place adds to the mean IoU, given each point's IoU so far."""
        return (np.maximum(self._place_ious - fit, 0) * self._coarse.weight).sum(axis=1)

    def _add_anchor(self, anchors: Floats, count: int) -> Floats:
        """(count, K + 1, 2): these anchors and one more, at each of the places where it gains most."""
        places, _ = self._top_spaced(
            self._gains(assign(anchors[None].astype(np.float32), self._coarse)[1])[:, None], count
        )
        return np.concatenate([np.broadcast_to(anchors, (count, *anchors.shape)), self._places[places, None]], axis=1)

    def _swap_anchor(self, anchors: Floats, count: int) -> Floats:
        """(count, K, 2) copies of the anchors, each with one little-used anchor moved to a poorly covered size."""
        own = to_iou(overlap(anchors, self._coarse))
        second, first = np.partition(own, -2, axis=0)[-2:]
        loss = np.bincount(own.argmax(axis=0), (first - second) * self._coarse.weight, len(anchors))
        noise = self._rng.lognormal(0, _SWAP_NOISE, (len(self._places), len(anchors)))
        places, which = self._top_spaced(self._gains(first)[:, None] / (loss + 1e-9) * noise, count)
        moved = np.repeat(anchors[None], count, axis=0)
        moved[np.arange(count), which] = self._places[places]
        return moved

    def _top_spaced(self, merit: Floats, count: int) -> tuple[Ints, Ints]:
        """The rows and columns of the highest values, skipping places near one already chosen in the same column."""
        chosen = []
        for _ in range(count):
            place, column = divmod(int(merit.argmax()), merit.shape[1])
            chosen.append((place, column))
            merit[self._neighbours[place], column] = -1
        rows, columns = np.array(chosen).T
        return rows, columns


def _l1_distances(a: Floats, b: Floats) -> Floats:
    """(..., len(a), len(b)) city-block distances between log sizes."""
    return np.abs(a[..., None, 0] - b[:, 0]) + np.abs(a[..., None, 1] - b[:, 1])


def _best_distinct_runs(pool: Floats, scores: Floats, count: int) -> Floats:
    """The best runs, leaving out those that found the same optimum as a better one."""
    logs, scores, chosen = np.log(pool), scores.copy(), list[int]()
    while len(chosen) < count and scores.max() >= 0:
        chosen.append(int(scores.argmax()))
        best = logs[chosen[-1]]
        own = _l1_distances(best, best)
        spacing = np.median(np.where(own > 0, own, 1).min(axis=1))
        scores[_l1_distances(logs, best).min(axis=1).max(axis=1) <= _SAME_OPTIMUM * spacing] = -1
    return pool[chosen]
