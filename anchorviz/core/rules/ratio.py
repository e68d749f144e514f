"""The ratio rule of YOLOv5 and v7: every anchor within 4 times of a box trains on it, and there is no fallback."""

from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.core.layout import Layout
from anchorviz.core.measures import RATIO_LIMIT, blocks, ratio_matches
from anchorviz.core.rules.rule import ABOVE_HALF, MEAN_IOU, RECALL, Measure, Rule
from anchorviz.types import Bools, Size

MIN_RECALL = 0.98
"""At this best possible recall or below, YOLOv5's AutoAnchor takes the anchors for unfit."""


@dataclass(frozen=True)
class RatioRule(Rule):
    needs_match = True

    @property
    def description(self) -> str:
        return "A map trains on every box within 4 times of one of its anchors, so a box can count on several."

    @property
    def key_measures(self) -> tuple[Measure, ...]:
        return MEAN_IOU, ABOVE_HALF, RECALL

    def positives(self, boxes: Boxes, layout: Layout) -> Bools:
        return np.concatenate([ratio_matches(layout.anchors, block) for _, block in blocks(boxes.sizes)], axis=1)

    def largest_box(self, layout: Layout) -> Size:
        width, height = RATIO_LIMIT * layout.anchors[layout.anchors.prod(axis=1).argmax()]
        return round(width), round(height)
