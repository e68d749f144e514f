"""Do given anchors still fit these labels? Nothing is learned."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.boxes.selection import Selection, select_for_learning
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.analysis.verdict.policy import policy_for
from anchorviz.core.rules.groups import MIN_GROUP, MIN_MATCHED
from anchorviz.core.rules.rule import Assessment
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.trainers.config import ModelConfig
from anchorviz.types import Bools, Floats

MIN_ABOVE_HALF = 0.5
_MOST_BOXES = 2 / 3
_SLACK = 0.02  # below the share that an export states, so that anchors pass on the set that they were learned from


@dataclass(frozen=True)
class Limits:
    """The least values that pass. None leaves a limit at its default."""

    above_half: float | None = None
    matched: float | None = None
    mean_iou: float | None = None


@dataclass(frozen=True)
class Figure:
    name: str
    format: str
    value: float
    limit: float
    classes: list[tuple[str, float]]
    """The classes that fall short, worst first, each with its own value."""
    share_in_those_classes: float

    @property
    def passes(self) -> bool:
        """A few well-fitted boxes of other classes do not make up for the classes that most boxes belong to."""
        return self.value >= self.limit and self.share_in_those_classes <= _MOST_BOXES


@dataclass(frozen=True, eq=False)
class Check:
    settings: ResolvedSettings
    boxes: Selection
    assessment: Assessment
    figures: list[Figure]

    def passes(self, *, per_class: bool = False) -> bool:
        return all(figure.passes and not (per_class and figure.classes) for figure in self.figures)


def require_anchors(config: ModelConfig) -> None:
    if not config.has_anchors:
        raise InputError("This model file gives a count of anchors, so there are no anchors to check.")


def check(labels: Labels, settings: ResolvedSettings, limits: Limits) -> Check:
    model, boxes = settings.model, select_for_learning(labels, settings)
    (found,) = model.assess(boxes, model.layout)

    def limit(name: str, default: float) -> float:
        if (given := getattr(limits, name)) is not None:
            return given
        with suppress(KeyError, ValueError):
            return min(default, float(dict(settings.config.header)[name]) - _SLACK)
        return default

    def figure(name: str, form: str, values: Floats | Bools, least: float, least_in_a_class: float) -> Figure:
        counts = np.bincount(boxes.classes)
        means = np.bincount(boxes.classes, values) / np.maximum(counts, 1)
        # A class of a few boxes falls short by chance, unless the whole set is that small.
        short = np.flatnonzero((means < least_in_a_class) & (counts >= min(MIN_GROUP, counts.max())))
        classes = [(labels.classes[i], float(means[i])) for i in short[np.argsort(means[short])]]
        return Figure(name, form, float(values.mean()), least, classes, counts[short].sum() / len(boxes))

    iou = found.matching.iou
    above_half, matched = limit("above_half", MIN_ABOVE_HALF), limit("matched", policy_for(model.rule).min_matched)
    # A class may have as few matches as the guard leaves it. But where the set fails, all that pull it down are named.
    matched_in_a_class = min(matched, MIN_MATCHED) if found.matched.mean() >= matched else matched
    figures = [
        figure("Boxes above IoU 0.5", "{:.1%}", iou > 0.5, above_half, above_half),
        figure("Boxes with a match", "{:.1%}", found.matched, matched, matched_in_a_class),
        figure("Mean IoU", "{:.3f}", iou, limits.mean_iou or 0, limits.mean_iou or 0),
    ]
    return Check(settings, boxes, found, figures)
