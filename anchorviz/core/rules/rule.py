"""What every matching rule answers, and the measures that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.core.layout import Layout
from anchorviz.core.measures import Fit, Matching, best_iou, match
from anchorviz.types import Bools, Floats, Masks, Size


@dataclass(frozen=True)
class Measure:
    name: str
    format: str
    meaning: str

    @property
    def signed_format(self) -> str:
        """For a change."""
        return self.format.replace(":", ":+")

    def text(self, value: float) -> str:
        return self.format.format(value)


MEAN_IOU = Measure("Mean IoU", "{:.3f}", "How well boxes overlap their best anchor, on average. 1 is a perfect fit.")
RESCALED_IOU = Measure(
    "Mean IoU, rescaled", "{:.3f}", "Mean IoU on the boxes as the trainer's scale augmentation leaves them."
)
ABOVE_HALF = Measure(
    "Boxes above IoU 0.5", "{:.1%}", "The share of boxes that overlap their best anchor by more than half."
)
RECALL = Measure(
    "Best possible recall",
    "{:.2%}",
    "The share of boxes with an anchor within 4 times on both sides, as YOLOv5 and v7 need.",
)
ANCHORS_PER_BOX = Measure(
    "Anchors per box", "{:.2f}", "How many anchors are within 4 times of a box on both sides, on average."
)


@dataclass(frozen=True, eq=False)
class Assessment:
    """A layout, measured on some boxes under a rule."""

    layout: Layout
    matching: Matching
    fit: Fit
    matched: Bools
    """Whether the rule gives each box an anchor."""
    scores: Floats | Bools
    """A value for each box, whose mean is the rule's aim."""
    map_shares: tuple[float, ...]
    """The share of boxes that each feature map trains on. A box can count on several."""
    measures: dict[Measure, float]
    uncovered: tuple[str, ...]
    """The classes, or other groups of boxes, of which too few are matched."""

    @property
    def anchors(self) -> Floats:
        return self.layout.anchors

    @property
    def masks(self) -> Masks:
        return self.layout.masks


class Rule(ABC):
    """How a trainer matches anchors to boxes. Nothing outside a rule's module asks which rule it is."""

    has_guard: ClassVar[bool] = False
    """Whether `protect` does anything."""
    min_matched: ClassVar[float] = 0.98
    """The share of boxes that fitting anchors match."""
    default_masks: ClassVar[str] = "even"
    """The entry of `core.search.MASKS` that trains best under this rule."""
    losing_masks: ClassVar[tuple[str, ...]] = ()
    """The entries that train worse than the COCO default under this rule, however well they fit."""
    clear_gain: ClassVar[float] = 0.02
    """The gain in `aim` from which a comparison run is worth it. The whole interval of the gain must reach it."""

    @property
    def foreground_iou(self) -> float | None:
        """The IoU from which a box counts as matched, where the rule has one."""
        return None

    @property
    def objective(self) -> Measure:
        """The measure that the search raises and the verdict judges."""
        return MEAN_IOU

    @property
    def beats_stock(self) -> bool:
        """Whether learned anchors have been seen to train better than the COCO default under this rule."""
        return True

    @property
    @abstractmethod
    def evidence(self) -> str:
        """What the training benchmark shows under this rule, in a sentence. `docs/training.md` has the figures."""

    @property
    @abstractmethod
    def description(self) -> str:
        """The rule, in a sentence."""

    @property
    @abstractmethod
    def key_measures(self) -> tuple[Measure, ...]:
        """The measures that say most under this rule, in order. An assessment may lack some."""

    @abstractmethod
    def positives(self, boxes: Boxes, layout: Layout) -> Bools:
        """(K, N) whether the trainer gives each box to each anchor."""

    def best_iou(self, boxes: Boxes, layout: Layout) -> Floats:
        """(N,) each box's IoU with its best anchor."""
        return best_iou(boxes.sizes, layout.anchors)

    def scores(self, boxes: Boxes, layout: Layout) -> Floats:
        """(N,) a value for each box, whose mean is `aim`."""
        return self.best_iou(boxes, layout)

    def match(self, boxes: Boxes, layout: Layout) -> Matching:
        return match(boxes.sizes, layout.anchors)

    def matched(self, boxes: Boxes, layout: Layout) -> Bools:
        """(N,) whether any feature map trains on each box."""
        return np.logical_or.reduce(_on_maps(self.positives(boxes, layout), layout))

    def assess(self, boxes: Boxes, rescaled: Boxes, layout: Layout) -> Assessment:
        matching, positives = self.match(boxes, layout), self.positives(boxes, layout)
        fit, on_maps = matching.fit, _on_maps(positives, layout)
        matched = np.logical_or.reduce(on_maps)
        return Assessment(
            layout=layout,
            matching=matching,
            fit=fit,
            matched=matched,
            scores=matching.iou,
            map_shares=tuple(on_maps.mean(axis=1).tolist()),
            measures={
                MEAN_IOU: fit.mean_iou,
                RESCALED_IOU: float(self.best_iou(rescaled, layout).mean()),
                **self.own_measures(boxes, layout, fit, positives),
            },
            uncovered=self.uncovered(boxes, matched),
        )

    def own_measures(self, boxes: Boxes, layout: Layout, fit: Fit, positives: Bools) -> dict[Measure, float]:
        """The measures beyond mean IoU."""
        return {
            ABOVE_HALF: fit.share_above_half,
            RECALL: fit.best_possible_recall,
            ANCHORS_PER_BOX: fit.anchors_per_box,
        }

    def uncovered(self, boxes: Boxes, matched: Bools) -> tuple[str, ...]:
        """The groups of boxes that the trainer would mostly never learn."""
        return ()

    def largest_box(self, layout: Layout) -> Size | None:
        """The largest box that can be predicted, if there is a limit."""
        return None

    def protect(self, boxes: Boxes, anchors: Floats, decimals: int, seed: int, fit_to: Floats) -> Floats:
        """The anchors, moved so that no group is uncovered, at the least cost in mean IoU on `fit_to`."""
        return anchors

    def reason_to_switch(
        self, current: Assessment, learned: Assessment, trainable: Bools, min_fixed: int
    ) -> str | None:
        """Why the current anchors are broken and the learned ones are not, if so.

        Only `trainable` boxes count, and the learned anchors must fix at least `min_fixed` of them.
        """
        return None

    def reason_to_try(self, current: Assessment, learned: Assessment) -> str | None:
        """Why the learned anchors may train better even if they fit worse, if so."""
        return None

    def drawback(self, current: Assessment, learned: Assessment) -> str | None:
        """What the learned anchors do worse under this rule, as a clause for the verdict."""
        return None

    def cautions(self, learned: Assessment) -> Iterator[str]:
        return iter(())


def _on_maps(positives: Bools, layout: Layout) -> Bools:
    """(maps, N) whether each feature map trains on each box."""
    return np.array([positives[list(mask)].any(axis=0) for mask in layout.masks])
