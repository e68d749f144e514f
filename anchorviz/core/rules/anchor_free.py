"""The rule of YOLOv8 and later: a box trains the grid cells whose centre lies inside it."""

from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.core.layout import Layout
from anchorviz.core.rules.rule import RECALL, Measure, Rule
from anchorviz.types import Bools

_MIN_SIDE = 2  # input pixels: augmentation drops a box with a side of this or less


@dataclass(frozen=True)
class AnchorFreeRule(Rule):
    """The rule of ultralytics 8.4. It widens a box that is thinner than a cell, so that every box gets a cell."""

    max_side_in_strides: float = np.inf
    """The longest side that a feature map can predict."""

    @property
    def description(self) -> str:
        return "A box trains the grid cells whose centre lies inside it."

    @property
    def key_measures(self) -> tuple[Measure, ...]:
        return (RECALL,)

    def positives(self, boxes: Boxes, layout: Layout) -> Bools:
        return np.zeros((0, len(boxes)), bool)

    def matched(self, boxes: Boxes, layout: Layout) -> Bools:
        width, height = boxes.sizes.T
        longest = self.max_side_in_strides * layout.strides[-1]
        return (np.minimum(width, height) > _MIN_SIDE) & (np.maximum(width, height) <= longest)
