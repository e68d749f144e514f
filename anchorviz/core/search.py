"""From boxes to a layout. A detector is given one search, as it is given one rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.boxes import Boxes
from anchorviz.core.kmeans.climb import MAX_K
from anchorviz.core.kmeans.clustering import Elbow, elbow, learn_anchors, suggest_k, too_few_sizes
from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.core.kmeans.rounding import round_anchors
from anchorviz.core.kmeans.size_ranges import MAX_CELLS, learn_by_range
from anchorviz.core.layout import Layout, consecutive_masks
from anchorviz.core.rules.rule import MEAN_IOU, RESCALED_IOU, Rule
from anchorviz.types import Floats, Masks, Progress, Size

_ELBOW_K = 15
_DARKNET_STRIDES, _DARKNET_AREAS = (8, 16, 32), (30 * 30, 60 * 60)


@dataclass(frozen=True)
class Task:
    """What a search is asked for. `docs/api.md` describes the fields that are settings."""

    current: Layout
    rule: Rule
    augmentation: Augmentation
    input_size: Size
    decimals: int
    """The precision in which the trainer takes anchors."""
    valid_ks: tuple[int, ...]
    """Every K that the trainer takes on these strides, rising."""
    k: int
    method: str
    seed: int
    masks: str
    guard: bool
    augment: bool
    ratio_count: int = 0

    @property
    def is_guarded(self) -> bool:
        return self.guard and self.rule.has_guard and self.method == "refined"

    def boxes_to_fit(self, boxes: Boxes) -> Boxes:
        return self.augmentation.apply(boxes, self.input_size)[0] if self.augment else boxes


@dataclass(frozen=True)
class Proposal:
    layout: Layout
    unguarded: Layout | None = None
    """The layout before the guard saw it, if the guard ran."""


class AnchorSearch(ABC):
    settings: ClassVar[frozenset[str]]
    """The settings that it uses, of those that only some searches use."""
    clusters: ClassVar[bool]
    """Whether K-means explains it."""

    def check(self, boxes: Boxes, task: Task) -> None:  # noqa: B027
        """Raise InputError if these boxes cannot give the anchors that are asked for."""

    @abstractmethod
    def describe(self, task: Task) -> str:
        """How the feature maps get their anchors, in a sentence or two."""

    @abstractmethod
    def learn(self, boxes: Boxes, task: Task) -> Proposal:
        """The layout to export, rounded as the trainer takes it."""

    @abstractmethod
    def elbow(self, boxes: Boxes, task: Task, progress: Progress) -> Elbow:
        """How the fit grows with the number of anchors."""


@dataclass(frozen=True)
class KMeansSearch(AnchorSearch):
    """For detectors whose anchors are a free list of widths and heights."""

    settings = frozenset({"k", "method", "masks"})
    clusters = True

    def describe(self, task: Task) -> str:
        return MASKS[task.masks].description

    def check(self, boxes: Boxes, task: Task) -> None:
        if task.augment:  # rescaling makes many sizes of one
            return
        if (distinct := len(SizeHistogram(boxes.sizes).distinct)) < task.k:
            raise too_few_sizes(distinct, task.k, max((k for k in task.valid_ks if k <= distinct), default=None))

    def learn(self, boxes: Boxes, task: Task) -> Proposal:
        return MASKS[task.masks].learn(boxes, task)

    def elbow(self, boxes: Boxes, task: Task, progress: Progress) -> Elbow:
        maps = len(task.current.strides)
        k_max = min(max(_ELBOW_K, task.k + maps), MAX_K)
        sizes, side = task.boxes_to_fit(boxes).sizes, max(task.input_size)
        curve = elbow(sizes, k_max, task.method, task.seed, input_size=side, progress=progress)
        ks = [k for k in curve.k if k in task.valid_ks and k % maps == 0]
        measure = RESCALED_IOU if task.augment else MEAN_IOU
        return replace(curve, measure=measure, suggested=suggest_k(ks, [curve.distance[k - 1] for k in ks]))


def _cluster(boxes: Boxes, task: Task, lay_out: Callable[[Floats], Layout]) -> Proposal:
    """K-means on all the boxes together, then the rule's guard."""
    sizes = task.boxes_to_fit(boxes).sizes
    exact = learn_anchors(sizes, task.k, task.method, task.seed, input_size=max(task.input_size))
    anchors = round_anchors(exact, task.decimals)
    if not task.is_guarded:
        return Proposal(lay_out(anchors))
    guarded = task.rule.protect(boxes, anchors, task.decimals, task.seed, sizes)
    return Proposal(lay_out(guarded), unguarded=lay_out(anchors))


def _even(boxes: Boxes, task: Task) -> Proposal:
    return _cluster(boxes, task, lambda anchors: Layout.even(anchors, task.current.strides))


def _by_range(boxes: Boxes, task: Task) -> Proposal:
    sizes = task.augmentation.apply(boxes, task.input_size)[0].sizes
    layout = learn_by_range(sizes, task.current, task.k, task.decimals, task.method, task.seed, max(task.input_size))
    if not task.is_guarded:
        return Proposal(layout)
    guarded = Layout.even(task.rule.protect(boxes, layout.anchors, task.decimals, task.seed, sizes), layout.strides)
    return Proposal(layout if guarded == layout else guarded, unguarded=layout)


def _by_size(boxes: Boxes, task: Task) -> Proposal:
    return _cluster(boxes, task, lambda anchors: Layout.of(anchors, masks_by_size(anchors), task.current.strides))


def masks_by_size(anchors: Floats) -> Masks:
    """Darknet's rule of thumb, for anchors sorted by area on three maps, but leaving no map empty."""
    k = len(anchors)
    first, second = np.searchsorted(anchors.prod(axis=1), _DARKNET_AREAS).tolist()
    first = min(max(first, 1), k - 2)
    second = min(max(second, first + 1), k - 1)
    return consecutive_masks((first, second - first, k - second))


@dataclass(frozen=True)
class MaskScheme:
    """One way of giving each feature map its anchors: a value of the setting `masks`."""

    title: str
    description: str
    learn: Callable[[Boxes, Task], Proposal]
    is_uneven: bool = False
    """Whether it needs a trainer that takes another number of anchors on each map."""
    strides: tuple[int, ...] | None = None
    """The only strides that it works for."""
    on_page: bool = True
    """Whether the page offers it. The API takes every scheme."""


MASKS = {
    "range": MaskScheme(
        "by size range",
        f"Each feature map learns its anchors from the boxes that span up to {MAX_CELLS} of its cells once training "
        "rescales them, and a map with almost no such boxes keeps its anchors. Mean IoU is lower than with plain "
        "K-means, but small boxes stay on the fine map, where they are easier to find.",
        _by_range,
    ),
    "even": MaskScheme("evenly", "The anchors are sorted by area and dealt out evenly, smallest first.", _even),
    "size": MaskScheme(
        "by size",
        "Anchors under 30×30 go on stride 8, those under 60×60 on stride 16, and the rest on stride 32.",
        _by_size,
        is_uneven=True,
        strides=_DARKNET_STRIDES,
        on_page=False,
    ),
}
