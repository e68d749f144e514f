"""Where a trainer puts its anchors on the grid, and how far boxes lie from those positions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.types import Floats, Ints

PAD_MULTIPLE = 32
"""Images are padded on the right and below to a multiple of this."""
# The plastic number: steps of 1/p and 1/p² cover a square evenly (a low-discrepancy sequence).
_PLASTIC = 1.324717957244746


@dataclass(frozen=True)
class AnchorPlacement:
    """How a trainer makes anchors from sizes and aspect ratios, and where it puts them."""

    offset: float = 0
    """The centre of the first anchor, in strides from the image's corner."""
    whole_corners: bool = False
    """Whether corners are rounded to whole pixels about the centre, which makes every side even."""
    measured_stride: bool = False
    """Whether the stride is the padded image's side divided by the map's side, rounded down, not the nominal stride."""
    sizes_outermost: bool = False
    """Whether the anchors at a position are ordered by size and then ratio, rather than by ratio and then size."""

    def sides(self, sizes: Floats, ratios: Floats) -> tuple[Floats, Floats]:
        """The anchors' widths and heights, in float32 as in the trainers. The arguments broadcast."""
        sizes, root = sizes.astype(np.float32), np.sqrt(ratios.astype(np.float32))
        width, height = sizes * (1 / root), sizes * root
        if self.whole_corners:
            return 2 * np.round(width / 2), 2 * np.round(height / 2)
        return width, height

    def combinations(self, sizes: Sequence[float], ratios: Sequence[float]) -> list[tuple[float, float]]:
        """The size and the ratio of each anchor at one position, in the order of the head's outputs."""
        if self.sizes_outermost:
            return [(size, ratio) for size in sizes for ratio in ratios]
        return [(size, ratio) for ratio in ratios for size in sizes]


@dataclass(frozen=True, eq=False)
class GridBoxes:
    """Boxes, and how far each lies from the nearest anchor position of each feature map."""

    width: Floats
    height: Floats
    dx: Floats
    """(maps, N) in input pixels."""
    dy: Floats

    @staticmethod
    def of(boxes: Boxes, rows: Ints, strides: Sequence[int], placement: AnchorPlacement) -> "GridBoxes":
        """The boxes in `rows`, placed on the grid. Boxes without a position are spread evenly over their images."""
        assert boxes.image_sizes is not None
        frames, centres = boxes.image_sizes[boxes.images[rows]].T, boxes.centres[rows].T
        sizes = boxes.sizes[rows].T
        if np.isnan(centres).any():
            spread = (rows / np.array([[_PLASTIC], [_PLASTIC**2]]) + 0.5) % 1
            centres = np.where(np.isnan(centres), sizes / 2 + spread * np.maximum(frames - sizes, 0), centres)
        frames, centres, sizes = (np.ascontiguousarray(each, np.float32) for each in (frames, centres, sizes))
        centres = centres - np.floor(centres / frames) * frames  # a tile's grid starts at its own corner

        padded = np.ceil(np.maximum(np.floor(frames), 1) / PAD_MULTIPLE) * PAD_MULTIPLE
        nominal = np.array(strides, np.float32)[:, None, None]
        cells = np.ceil(padded / nominal)
        step = np.floor(padded / cells) if placement.measured_stride else nominal
        nearest = np.clip(np.round(centres / step - placement.offset), 0, cells - 1)
        distance = np.abs(centres - (nearest + placement.offset) * step)
        return GridBoxes(sizes[0], sizes[1], distance[:, 0], distance[:, 1])

    def __len__(self) -> int:
        return len(self.width)

    def iou(self, feature_map: int, width: Floats, height: Floats) -> Floats:
        """(..., N) the IoU of anchors of these sides with each box, at their best position on a feature map.

        The overlap along an axis never grows with distance, so the nearest position is the best for every shape.
        """
        width, height = width[..., None], height[..., None]
        shared = _overlap(width, self.width, self.dx[feature_map])
        shared *= _overlap(height, self.height, self.dy[feature_map])
        union = width * height + self.width * self.height
        union -= shared
        return np.divide(shared, union, out=shared)


def _overlap(anchor: Floats, box: Floats, distance: Floats) -> Floats:
    overlap = anchor / 2 + (box / 2 - distance)
    np.minimum(overlap, anchor, out=overlap)
    np.minimum(overlap, box, out=overlap)
    return np.maximum(overlap, 0, out=overlap)
