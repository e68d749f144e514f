"""The refined method: a search for the anchors with the highest mean IoU. `docs/method.md` describes it."""

import numpy as np

from anchorviz.core.climb import assign, climb, overlap, to_iou
from anchorviz.core.points import Summary
from anchorviz.types import Floats, Ints

# Points at each stage. Many runs explore on few points, and few runs finish on many.
COARSE, MEDIUM, FINE = 700, 2500, 10_000
_PLACES = 192
_STARTS = 32
_SWAP_ROUNDS, _SWAPS, _PARENTS = 3, 32, 4
_SHORTLIST, _FINALISTS = 8, 3


class Search:
    """Finds anchors, in the summary's units, for one set of boxes."""

    def __init__(self, summary: Summary, seed: int, k_max: int) -> None:
        self._summary = summary
        self._rng = np.random.default_rng(seed)
        self._coarse = summary.points(max(COARSE, 40 * k_max))
        self._places = summary.points(max(_PLACES, 10 * k_max)).sizes
        """Where an anchor may be moved to."""
        self._place_ious = to_iou(overlap(self._places, self._coarse))
        apart = _apart(np.log(self._places), np.log(self._places))
        self._neighbours = apart <= np.sort(apart, axis=1)[:, len(apart) // 16, None]

    def best(self, k: int, smaller: Floats | None = None) -> Floats:
        """(K, 2) anchors. Given the best K - 1, it starts from those too and needs half the runs."""
        effort = 1 if smaller is None else 2
        starts = self._seed(_STARTS // effort, k)
        if smaller is not None:
            starts = np.concatenate([self._grown(smaller, _PARENTS), starts])
        pool, scores = climb(starts, self._coarse, 14, 0.35)
        for _ in range(_SWAP_ROUNDS if k > 1 else 0):
            parents = _different(pool, scores, _PARENTS)
            moved = np.concatenate([self._swapped(parent, _SWAPS // effort // len(parents)) for parent in parents])
            more, more_scores = climb(moved, self._coarse, 12, 0.28)
            pool, scores = np.concatenate([pool, more]), np.concatenate([scores, more_scores])
        pool, scores = climb(_different(pool, scores, _SHORTLIST // effort), self._summary.points(MEDIUM), 20, 0.1)
        finalists = pool[np.argsort(-scores, kind="stable")[: _FINALISTS // effort]]
        pool, scores = climb(finalists, self._summary.points(FINE), 20, 0.05)
        return pool[scores.argmax()]

    def _seed(self, runs: int, k: int) -> Floats:
        """k-means++ on 1 - IoU."""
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

    def _grown(self, anchors: Floats, count: int) -> Floats:
        """(count, K + 1, 2): these anchors and one more, at each of the places where it gains most."""
        places, _ = self._spread_out(
            self._gains(assign(anchors[None].astype(np.float32), self._coarse)[1])[:, None], count
        )
        return np.concatenate([np.broadcast_to(anchors, (count, *anchors.shape)), self._places[places, None]], axis=1)

    def _swapped(self, anchors: Floats, count: int) -> Floats:
        """(count, K, 2): these anchors with a little-needed one moved to a badly covered place."""
        own = to_iou(overlap(anchors, self._coarse))
        second, first = np.partition(own, -2, axis=0)[-2:]
        loss = np.bincount(own.argmax(axis=0), (first - second) * self._coarse.weight, len(anchors))
        noise = self._rng.lognormal(0, 0.3, (len(self._places), len(anchors)))
        places, which = self._spread_out(self._gains(first)[:, None] / (loss + 1e-9) * noise, count)
        moved = np.repeat(anchors[None], count, axis=0)
        moved[np.arange(count), which] = self._places[places]
        return moved

    def _spread_out(self, merit: Floats, count: int) -> tuple[Ints, Ints]:
        """Rows and columns of the greatest merits, passing over places next to one already taken in that column."""
        chosen = []
        for _ in range(count):
            place, column = divmod(int(merit.argmax()), merit.shape[1])
            chosen.append((place, column))
            merit[self._neighbours[place], column] = -1
        rows, columns = np.array(chosen).T
        return rows, columns


def _apart(a: Floats, b: Floats) -> Floats:
    """(..., len(a), len(b)) city-block distances between log sizes."""
    return np.abs(a[..., None, 0] - b[:, 0]) + np.abs(a[..., None, 1] - b[:, 1])


def _different(pool: Floats, scores: Floats, count: int) -> Floats:
    """The best runs, leaving out those that found the same optimum as a better one."""
    logs, scores, chosen = np.log(pool), scores.copy(), list[int]()
    while len(chosen) < count and scores.max() >= 0:
        chosen.append(int(scores.argmax()))
        best = logs[chosen[-1]]
        own = _apart(best, best)
        spacing = np.median(np.where(own > 0, own, 1).min(axis=1))
        scores[_apart(logs, best).min(axis=1).max(axis=1) <= 0.3 * spacing] = -1
    return pool[chosen]
