"""What an analysis gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchorviz.analysis.boxes.selection import Selection
from anchorviz.analysis.settings.resolver import Plan, make_plan
from anchorviz.analysis.settings.table import SETTINGS, Settings
from anchorviz.analysis.verdict.held_out import HeldOut
from anchorviz.core.grid.layout import GridLayout
from anchorviz.core.kmeans.guard import part_of
from anchorviz.core.measures import Fit
from anchorviz.core.rules.rule import Assessment
from anchorviz.labels import Labels
from anchorviz.text import listed
from anchorviz.trainers import DETECTORS
from anchorviz.trainers.detector import Detector
from anchorviz.types import Floats

_SMALLEST_COST = 0.0001


@dataclass(frozen=True)
class GuardReport:
    protected: tuple[str, ...]
    """The groups that the best-fitting anchors would have left unlearnable, and these do not."""
    unprotected: tuple[str, ...]
    cost: float
    """In mean IoU."""
    matched: dict[str, tuple[int, int]]
    """For each of those groups, how many of its boxes have a match, and how many it has."""

    @property
    def sentence(self) -> str:
        """What the guard achieved. Empty if it protected nothing."""
        if not self.protected:
            return ""
        groups = [part_of(name, *self.matched[name]) for name in self.protected]
        cost = f"{self.cost:.4f}" if self.cost >= _SMALLEST_COST else f"under {_SMALLEST_COST}"
        return f"The guard moved anchors to match {listed(groups)}, at a cost of {cost} mean IoU."


@dataclass(frozen=True, eq=False)
class Findings:
    """Everything that was measured."""

    labels: Labels
    plan: Plan
    boxes: Selection
    learned: Assessment
    current: Assessment
    guard: GuardReport | None
    """None unless the guard had something to do."""
    held_out: HeldOut | None
    """None if there is too little data."""

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @property
    def model(self) -> Detector:
        return self.plan.model

    @property
    def anchors(self) -> Floats:
        """(K, 2), rounded as the trainer takes them."""
        return self.learned.anchors

    @property
    def sizes(self) -> Floats | None:
        """(maps, sizes) for RetinaNet and Faster R-CNN, finest map first. None for a YOLO."""
        layout = self.learned.layout
        return np.array(layout.sizes) if isinstance(layout, GridLayout) else None

    @property
    def aspect_ratios(self) -> Floats | None:
        """Height over width, for each of `sizes` on every map. None for a YOLO."""
        layout = self.learned.layout
        return np.array(layout.ratios[0]) if isinstance(layout, GridLayout) else None

    @property
    def fit(self) -> Fit:
        return self.learned.fit

    @property
    def current_fit(self) -> Fit:
        return self.current.fit

    @cached_property
    def stock_fit(self) -> Fit:
        """The fit of the COCO default."""
        if self.uses_stock:
            return self.current.fit
        return self.model.rule.match(self.boxes, DETECTORS[self.model.name].layout).fit

    @property
    def name(self) -> str:
        """For a file name: the detector, the input size, K, and each other setting that is not at its default."""
        defaults = vars(make_plan(Settings(detector=self.model.name)).settings)
        parts = [self.model.name, SETTINGS["input_size"].kind.text(self.model.input_size)]
        if self.settings.k:
            parts.append(f"k{self.settings.k}")
        for name, value in vars(self.settings).items():
            setting = SETTINGS[name]
            if name not in ("detector", "input_size", "k") and setting.applies(self.model) and value != defaults[name]:
                parts.append(name if setting.private else f"{name}_{setting.kind.text(value).replace(',', '_')}")
        return "-".join(parts)

    @property
    def class_count(self) -> int:
        """How many classes the model needs. Those that only flagged boxes have, such as DontCare, are not trained."""
        boxes = self.labels.boxes
        trained = boxes["label"][~boxes["ignored"] | self.settings.include_ignored]
        return len(self.settings.classes or ()) or self.labels.numbered_classes or trained.nunique()

    @property
    def uses_stock(self) -> bool:
        return self.model.anchors == DETECTORS[self.model.name].anchors

    @property
    def current_name(self) -> str:
        return "COCO default" if self.uses_stock else "Current"

    @property
    def assessments(self) -> dict[str, Assessment]:
        """The current and the learned anchors, by the names that they are shown under."""
        return {self.current_name: self.current, "Learned": self.learned}


@dataclass(frozen=True, eq=False)
class Analysis(Findings):
    """The findings, and what to do about them."""

    verdict: str
    """One of "switch", "trial" and "keep"."""
    reason: str
    next_step: str
    cautions: tuple[str, ...]
    """What else a user should know before training. Like `reason`, these may hold class names: show them as text."""
