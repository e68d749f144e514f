"""The ratio rule of YOLOv5 and v7: every anchor within 4 times of a box trains on it, and there is no fallback."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.core.kmeans import guard
from anchorviz.core.layout import Layout
from anchorviz.core.measures import RATIO_LIMIT, blocks, ratio_matches
from anchorviz.core.rules.rule import ABOVE_HALF, MEAN_IOU, RECALL, Assessment, Measure, Rule
from anchorviz.text import listed, share_text
from anchorviz.types import Bools, Floats, Size

MIN_RECALL = 0.98
"""At this best possible recall or below, YOLOv5's AutoAnchor takes the anchors for unfit."""


@dataclass(frozen=True)
class RatioRule(Rule):
    has_guard = True

    @property
    def description(self) -> str:
        return "A map trains on every box within 4 times of one of its anchors, so a box can count on several."

    @property
    def evidence(self) -> str:
        return "In short training runs, learned anchors did better than the COCO default in some and worse in others."

    @property
    def key_measures(self) -> tuple[Measure, ...]:
        return MEAN_IOU, ABOVE_HALF, RECALL

    def positives(self, boxes: Boxes, layout: Layout) -> Bools:
        return np.concatenate([ratio_matches(layout.anchors, block) for _, block in blocks(boxes.sizes)], axis=1)

    def uncovered(self, boxes: Boxes, matched: Bools) -> tuple[str, ...]:
        return tuple(group.name for group in guard.uncovered(guard.find_groups(boxes), matched))

    def largest_box(self, layout: Layout) -> Size:
        width, height = RATIO_LIMIT * layout.anchors[layout.anchors.prod(axis=1).argmax()]
        return round(width), round(height)

    def protect(self, boxes: Boxes, anchors: Floats, decimals: int, seed: int, fit_to: Floats) -> Floats:
        return guard.protect(boxes.sizes, guard.find_groups(boxes), anchors, decimals, seed, fit_to)

    def reason_to_switch(
        self, current: Assessment, learned: Assessment, trainable: Bools, min_fixed: int
    ) -> str | None:
        before, after = current.fit.best_possible_recall, learned.fit.best_possible_recall
        unmatched = trainable & ~current.matched
        if np.count_nonzero(unmatched & learned.matched) < min_fixed:
            return None
        if max(before, 1 - unmatched.sum() / trainable.sum()) <= MIN_RECALL and after > MIN_RECALL:
            return (
                f"the current ones leave {1 - before:.1%} of the boxes with no matching anchor, so those are never "
                f"learned, and the learned ones leave {share_text(1 - after)}"
            )
        if current.uncovered and not learned.uncovered and (after > MIN_RECALL or after >= before):
            return (
                f"the current ones match under {guard.MIN_MATCHED:.0%} of {listed(current.uncovered)}, so the rest is "
                "never learned, and the learned anchors fix that"
            )
        return None

    def cautions(self, learned: Assessment) -> Iterator[str]:
        if (recall := learned.fit.best_possible_recall) <= MIN_RECALL:
            yield f"The learned anchors leave {1 - recall:.1%} of boxes unmatched: try a larger K."
