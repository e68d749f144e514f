"""Learning anchors: the checked entry points over both methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from anchorviz.core.kmeans import classic
from anchorviz.core.kmeans.climb import MAX_K
from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.core.kmeans.refined import Search
from anchorviz.core.layout import Layout
from anchorviz.core.measures import as_sizes, best_iou, by_area
from anchorviz.core.rules.rule import MEAN_IOU, Assessment, Measure
from anchorviz.errors import InputError
from anchorviz.text import count_text
from anchorviz.types import Floats, Progress, no_progress

METHODS = ("refined", "classic")
WORTHWHILE_GAIN = 0.012
"""Mean IoU that an added anchor must bring for the larger K to be suggested."""

_SMALL_SET = 3000  # distinct sizes, up to which work on every one of them costs next to nothing


@dataclass(frozen=True)
class ElbowTerms:
    """What a curve counts and measures."""

    setting: str
    """The setting that the count is a value of. The other fields are titles in a chart."""
    axis: str
    distance: str
    line: str
    gain: str
    suggestion: str


@dataclass(frozen=True, eq=False)
class Elbow:
    """Mean IoU for K = 1, 2, ... It ends early where the boxes have fewer distinct sizes."""

    terms: ClassVar[ElbowTerms] = ElbowTerms(
        setting="k",
        axis="K (number of anchors)",
        distance="Mean IoU distance (1 − mean IoU)",
        line="K-means",
        gain="Gain over K − 1",
        suggestion="Suggested K",
    )

    mean_iou: Floats
    suggested: int | None = None
    """Where the curve is a detector's: the K to use, of those that its trainer takes."""
    measure: Measure = MEAN_IOU
    """What `distance` is one minus."""

    @property
    def k(self) -> list[int]:
        return list(range(1, len(self.mean_iou) + 1))

    @property
    def distance(self) -> Floats:
        return 1 - self.mean_iou

    @property
    def gain(self) -> Floats:
        """Mean IoU gained over K - 1; NaN at K = 1."""
        return np.diff(self.mean_iou, prepend=np.nan)

    def count_of(self, layout: Layout) -> int:
        """Where a layout stands along the curve."""
        return len(layout)

    def distance_of(self, which: Assessment) -> float:
        return 1 - which.measures[self.measure]

    def count_text(self, count: int) -> str:
        return f"K = {count}"

    def advice(self, maps: int) -> str:
        """`suggested`, and the rule behind it."""
        return (
            f"Suggested K: {self.suggested}. The rule: go up in steps of {maps}, one anchor for each feature map, and "
            f"stop when the next step gains under {100 * WORTHWHILE_GAIN:g} points of mean IoU for each added anchor."
        )

    def suggest(self, maps: int = 3) -> int | None:
        """The first multiple of `maps` from which the next multiple is not worthwhile. None if the curve has none."""
        if not isinstance(maps, Integral) or maps < 1:
            raise InputError(f"maps must be a whole number from 1 up; got {maps!r}.")
        return suggest_k(self.k[maps - 1 :: maps], self.distance[maps - 1 :: maps].tolist())


def suggest_k(ks: Sequence[int], distances: Sequence[float]) -> int | None:
    for i in range(len(ks) - 1):
        if (distances[i] - distances[i + 1]) / (ks[i + 1] - ks[i]) < WORTHWHILE_GAIN:
            return ks[i]
    return ks[-1] if ks else None


def learn_anchors(
    sizes: ArrayLike, k: int = 9, method: str = "refined", seed: int = 0, *, input_size: float | None = None
) -> Floats:
    """(K, 2) distinct anchors for (N, 2) boxes, sorted by area and not rounded.

    `input_size` only sets the classic method's stopping distance. Without it, the longest box side stands in.
    """
    boxes = as_sizes(sizes, "sizes")
    _check_options(k, method, seed)
    histogram = SizeHistogram(boxes)
    if len(histogram.distinct) < k:
        raise too_few_sizes(len(histogram.distinct), k, len(histogram.distinct))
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
        score = _score(histogram, anchors)
        if search and smaller is not None and score < scores[-1]:
            anchors = _filled(histogram, smaller, k)  # binning hid a difference too small to matter
            score = _score(histogram, anchors)
        scores.append(score)
    return Elbow(np.array(scores))


def too_few_sizes(distinct: int, k: int, largest: int | None) -> InputError:
    advice = f"The largest K that works is {largest}." if largest else "That is too few for this detector at any K."
    return InputError(f"These boxes have only {count_text(distinct, 'distinct size')}, too few for K = {k}. {advice}")


def _check_options(k: object, method: str, seed: object) -> None:
    if not isinstance(k, Integral) or not 1 <= int(k) <= MAX_K:
        raise InputError(f"K must be a whole number from 1 to {MAX_K}; got {k!r}.")
    if method not in METHODS:
        raise InputError(f'method must be "refined" or "classic"; got {method!r}.')
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number from 0 up; got {seed!r}.")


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
        if is_small:  # here the classic method can get lucky, and trying it costs next to nothing
            anchors = max([anchors, *classic.rounds(histogram, k, seed, 0)], key=lambda found: _score(histogram, found))
    anchors = _filled(histogram, anchors, k)
    return by_area(_snapped(anchors, boxes) if is_small else anchors)


def _score(histogram: SizeHistogram, anchors: Floats) -> float:
    return float(
        np.average(best_iou(histogram.distinct.astype(float), anchors / histogram.scale), weights=histogram.counts)
    )


def _filled(histogram: SizeHistogram, anchors: Floats, k: int) -> Floats:
    """Exactly K distinct anchors: any that are missing go to the boxes that fit worst."""
    anchors = np.unique(anchors, axis=0)
    while len(anchors) < k:
        sizes = histogram.distinct.astype(float) * histogram.scale
        anchors = np.vstack([anchors, sizes[((1 - best_iou(sizes, anchors)) * histogram.counts).argmax()]])
    return anchors


def _snapped(anchors: Floats, boxes: Floats) -> Floats:
    """Sides that are a box's side but for single precision, made exactly that."""
    snapped = anchors.copy()
    for axis in (0, 1):
        sides = np.unique(boxes[:, axis])
        near = sides[np.abs(sides[:, None] - anchors[:, axis]).argmin(axis=0)]
        snapped[:, axis] = np.where(np.abs(near - anchors[:, axis]) <= 1e-7 * near, near, anchors[:, axis])
    return snapped if len(np.unique(snapped, axis=0)) == len(anchors) else anchors
