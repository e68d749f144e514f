"""The gain of learned anchors on images that they were not learned from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.selection import Selection
from anchorviz.core.measures import best_iou
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.trainers.detector import Detector
from anchorviz.types import Bools, Floats, Ints, Progress

FOLDS = 5
MIN_BOXES, MIN_IMAGES = 100, 10


@dataclass(frozen=True)
class Gain:
    """Mean IoU with the current and the learned anchors, and the 95% interval of the difference."""

    current: float
    learned: float
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.learned - self.current


@dataclass(frozen=True)
class HeldOut:
    source: str
    """What was held out, in words."""
    plain: Gain
    rescaled: Gain
    """On the boxes as the trainer's scale augmentation leaves them."""


def held_out_gain(
    labels: Labels,
    boxes: Selection,
    validation: Selection | None,
    anchors: Floats,
    learn: Callable[[Bools], Floats],
    model: Detector,
    seed: int,
    progress: Progress,
) -> HeldOut | None:
    """On the validation boxes if they are enough, else by folds, where `learn` learns from some of `boxes`.

    None if there is too little data to tell.
    """
    if validation is not None and _is_enough(units := _units(labels, validation)):
        return _measure("the validation split", [(validation.sizes, units, anchors)], model)
    units = _units(labels, boxes)
    if not _is_enough(units):
        return None
    used = np.flatnonzero(np.bincount(units))
    fold_of_unit = np.zeros(used[-1] + 1, np.int8)
    fold_of_unit[used] = np.random.default_rng(seed).permutation(len(used)) % FOLDS
    fold, parts = fold_of_unit[units], []
    for i in range(FOLDS):
        progress(i / FOLDS, f"Checking on held-out boxes, fold {i + 1} of {FOLDS}")
        try:
            parts.append((boxes.sizes[fold == i], units[fold == i], learn(fold != i)))
        except InputError:  # the other folds have too few distinct sizes for K anchors
            return None
    return _measure(f"{FOLDS} folds by {'image' if labels.per_image else 'box'}", parts, model)


def _units(labels: Labels, boxes: Selection) -> Ints:
    """What is sampled independently: an image, numbered in order of name; or a box, where images are unknown."""
    if not labels.per_image:
        return np.arange(len(boxes), dtype=np.int32)
    return np.argsort(labels.images["image"].argsort().to_numpy()).astype(np.int32)[boxes.images]


def _is_enough(units: Ints) -> bool:
    return len(units) >= MIN_BOXES and int(np.count_nonzero(np.bincount(units))) >= MIN_IMAGES


def _measure(source: str, parts: list[tuple[Floats, Ints, Floats]], model: Detector) -> HeldOut:
    count = max(units.max() for _, units, _ in parts) + 1
    plain, rescaled = np.zeros((3, count)), np.zeros((3, count))
    for sizes, units, learned in parts:
        scaled, source_box = model.rescaled(sizes)
        # Small parts are sampled more often than large ones, which must not give them more weight.
        weight = len(np.unique(source_box)) / len(source_box) if len(source_box) > len(sizes) else 1
        for sums, values, unit, each in ((plain, sizes, units, 1), (rescaled, scaled, units[source_box], weight)):
            sums[0] += each * np.bincount(unit, minlength=count)
            for row, anchors in ((1, np.array(model.anchors)), (2, learned)):
                sums[row] += each * np.bincount(unit, best_iou(values, anchors), count)
    return HeldOut(source, _gain(plain), _gain(rescaled))


def _gain(sums: Floats) -> Gain:
    """From each unit's box count and IoU sums. Boxes of one image are alike, so the error is that of the units."""
    boxes, current, learned = sums[:, sums[0] > 0]
    gain = (learned.sum() - current.sum()) / boxes.sum()
    freedom = max(len(boxes) - 1, 1)
    error = np.sqrt(((learned - current - gain * boxes) ** 2).sum() * len(boxes) / freedom) / boxes.sum()
    student = 1.96 + 2.37 / freedom + 2.82 / freedom**2  # Student's t at 97.5%, to 0.01 from 9 degrees of freedom
    means = current.sum() / boxes.sum(), learned.sum() / boxes.sum()
    return Gain(*map(float, (*means, gain - student * error, gain + student * error)))
