"""What an analysis gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchorviz.analysis.held_out import HeldOut
from anchorviz.analysis.selection import Selection
from anchorviz.analysis.settings import Settings
from anchorviz.core.measures import Fit, Matching, evaluate
from anchorviz.labels import Labels
from anchorviz.trainers.detector import DETECTORS, Detector
from anchorviz.types import Floats, Masks


@dataclass(frozen=True, eq=False)
class AnchorSet:
    """A set of anchors, measured on the boxes that were learned from."""

    anchors: Floats
    masks: Masks
    matching: Matching
    fit: Fit
    rescaled_iou: float
    """Mean IoU on the boxes as the trainer's scale augmentation leaves them."""
    map_shares: tuple[float, ...]
    """The share of boxes that each feature map trains on, by the detector's own rule."""
    lost: float | None
    """The share of boxes lost to collisions. None under the ratio rule, or without images and positions."""
    uncovered: tuple[str, ...]
    """The groups of which the ratio rule matches too few. Empty under the best-IoU rule."""

    def map_of(self, anchor: int) -> int | None:
        """The finest feature map whose mask holds this anchor. A config can leave one in no mask."""
        return next((i for i, mask in enumerate(self.masks) if anchor in mask), None)

    @property
    def rows(self) -> list[Floats]:
        """The anchors of each feature map, finest first."""
        return [self.anchors[list(mask)] for mask in self.masks]


@dataclass(frozen=True)
class GuardReport:
    protected: tuple[str, ...]
    """The groups that the best-fitting anchors would have left unlearnable, and these do not."""
    unprotected: tuple[str, ...]
    cost: float
    """In mean IoU."""


@dataclass(frozen=True, eq=False)
class Findings:
    """Everything that was measured."""

    labels: Labels
    settings: Settings
    model: Detector
    """The detector, with the input size, strides and current anchors that were used."""
    splits: tuple[str, ...]
    boxes: Selection
    learned: AnchorSet
    current: AnchorSet
    guard: GuardReport | None
    """None unless the guard had something to do."""
    held_out: HeldOut | None
    """None if there is too little data."""

    @property
    def anchors(self) -> Floats:
        """(K, 2), rounded as the trainer takes them."""
        return self.learned.anchors

    @property
    def fit(self) -> Fit:
        return self.learned.fit

    @property
    def current_fit(self) -> Fit:
        return self.current.fit

    @cached_property
    def stock_fit(self) -> Fit:
        stock = np.array(DETECTORS[self.model.name].anchors)
        return self.current.fit if self.uses_stock else evaluate(self.boxes.sizes, stock)

    @property
    def uses_stock(self) -> bool:
        return self.model.anchors == DETECTORS[self.model.name].anchors

    @property
    def current_name(self) -> str:
        return "COCO default" if self.uses_stock else "Current"

    @property
    def anchor_sets(self) -> dict[str, AnchorSet]:
        """The current and the learned anchors, by the names that they are shown under."""
        return {self.current_name: self.current, "Learned": self.learned}


@dataclass(frozen=True, eq=False)
class Result(Findings):
    """The findings, and what to do about them."""

    verdict: str
    """One of "switch", "trial" and "keep"."""
    reason: str
    cautions: tuple[str, ...]
    """What else a user should know before training. Like `reason`, these may hold class names: show them as text."""
