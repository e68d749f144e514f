"""Boxes after a trainer's scale augmentation.

Nothing here is random. The scale factors are a low-discrepancy sequence (steps of an irrational number), which covers
the range evenly. With the boxes sorted by size, that leaves almost no sampling noise.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.types import Floats, Ints, Size

_SAMPLES = 30_000  # a smaller set is copied until it has this many, so that each box is seen at many scales
_SCALE_STEP = (5**0.5 - 1) / 2
_JITTER_STEPS = (2**0.5, 3**0.5, 7**0.5, 11**0.5)
_NARROWEST_CROP = 0.05  # as a share of the image's side; with a jitter of 0.5 or more, a crop could be empty


@dataclass(frozen=True)
class Jitter(ABC):
    """A change of an image's aspect ratio."""

    amount: float

    @property
    def largest_factor(self) -> float:
        return 1

    @abstractmethod
    def factors(self, count: int) -> Floats:
        """(count, 2) the factors for widths and heights."""

    def _draws(self, count: int, which: int) -> Floats:
        return _draws(count, -self.amount, self.amount, _JITTER_STEPS[which])


class CropJitter(Jitter):
    """Darknet's jitter: each image edge moves by up to `amount` of its side, and the crop is stretched to the input."""

    @property
    def largest_factor(self) -> float:
        return 1 / max(1 - 2 * self.amount, _NARROWEST_CROP)

    def factors(self, count: int) -> Floats:
        crops = [1 - self._draws(count, edge) - self._draws(count, edge + 1) for edge in (0, 2)]
        return 1 / np.maximum(np.stack(crops, axis=1), _NARROWEST_CROP)


class AspectJitter(Jitter):
    """keras-yolo3's jitter: one side shrinks, so the aspect ratio changes by the quotient of two factors near 1."""

    def factors(self, count: int) -> Floats:
        aspect = (1 + self._draws(count, 0)) / (1 + self._draws(count, 1))
        return np.minimum(np.stack([aspect, 1 / aspect], axis=1), 1)


@dataclass(frozen=True)
class Augmentation:
    scale_range: tuple[float, float]
    """The range of factors by which training rescales each image."""
    min_side: float = 0
    """Boxes with a side of this many input pixels or fewer are discarded."""
    jitter: Jitter | None = None
    crops: bool = True
    """Whether a rescaled image is cut to the input. Otherwise the input grows with it."""

    @property
    def largest_scale(self) -> float:
        return self.scale_range[1] * (self.jitter.largest_factor if self.jitter else 1)

    @property
    def changes_boxes(self) -> bool:
        return self.scale_range != (1, 1) or bool(self.jitter and self.jitter.amount)

    def apply(self, boxes: Boxes, input_size: Size) -> tuple[Boxes, Ints]:
        """Rescaled copies of the boxes, and the row that each came from."""
        largest = input_size if self.crops else (np.inf, np.inf)
        sizes, source = rescale(boxes.sizes, self.scale_range, largest, self.min_side, self.jitter)
        return boxes.take(source, sizes), source


def rescale(
    sizes: Floats,
    scales: tuple[float, float],
    input_size: tuple[float, float],
    min_side: float,
    jitter: Jitter | None = None,
) -> tuple[Floats, Ints]:
    """Rescaled copies of the boxes, and the source row of each.

    They are clipped to the input; tiny ones are dropped.
    """
    source = np.arange(len(sizes), dtype=np.int32).repeat(-(-_SAMPLES // len(sizes)))
    scaled = sizes[source]
    scaled *= _draws(len(source), *scales, _SCALE_STEP)[:, None]
    if jitter and jitter.amount:
        scaled *= jitter.factors(len(source))
    np.minimum(scaled, input_size, out=scaled)
    kept = (scaled[:, 0] > min_side) & (scaled[:, 1] > min_side)
    return (scaled[kept], source[kept]) if kept.any() else (scaled, source)


def _draws(count: int, low: float, high: float, step: float) -> Floats:
    """`count` values spread evenly from `low` to `high`, as a low-discrepancy sequence."""
    turns = np.arange(count) * step + 0.5
    return low + (high - low) * (turns - np.floor(turns))
