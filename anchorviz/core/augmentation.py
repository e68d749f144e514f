"""Boxes as a trainer's scale augmentation leaves them."""

from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.types import Floats, Ints, Size

_SAMPLES = 30_000  # a smaller set is copied until it has this many, so that each box is seen at many scales
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Augmentation:
    scale_range: tuple[float, float]
    """The range by which training rescales each image."""
    min_side: float = 0
    """Boxes with a side of this many input pixels or fewer are discarded."""

    @property
    def largest_scale(self) -> float:
        return self.scale_range[1]

    def apply(self, boxes: Boxes, input_size: Size) -> tuple[Boxes, Ints]:
        """Rescaled copies of the boxes, and the row that each came from."""
        sizes, source = rescale(boxes.sizes, self.scale_range, input_size, self.min_side)
        return boxes.take(source, sizes), source


def rescale(sizes: Floats, scales: tuple[float, float], input_size: Size, min_side: float) -> tuple[Floats, Ints]:
    """Rescaled copies of the boxes, cut to the input and without those that become too small; and each one's source.

    The factors follow the golden ratio, which covers the range evenly along any run of boxes: with `sizes` in order
    of size, that leaves almost no sampling noise.
    """
    source = np.arange(len(sizes), dtype=np.int32).repeat(-(-_SAMPLES // len(sizes)))
    factors = scales[0] + (scales[1] - scales[0]) * ((np.arange(len(source)) * _GOLDEN + 0.5) % 1)
    scaled = sizes[source]
    scaled *= factors[:, None]
    np.minimum(scaled, input_size, out=scaled)
    kept = (scaled[:, 0] > min_side) & (scaled[:, 1] > min_side)
    return (scaled[kept], source[kept]) if kept.any() else (scaled, source)
