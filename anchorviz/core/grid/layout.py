"""Anchors that are sizes times aspect ratios, repeated at every position of a feature map's grid."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.core.layout import Layout, consecutive_masks
from anchorviz.errors import InputError
from anchorviz.types import Floats, Ints

Rows = tuple[tuple[float, ...], ...]
"""A row of numbers for each feature map, finest first."""

MAX_RATIOS = 8
PAD_MULTIPLE = 32
"""Images are padded on the right and below to a multiple of this."""
_PLASTIC = 1.324717957244746  # its inverse powers step evenly over a square, as the golden ratio does over a line


@dataclass(frozen=True)
class AnchorPlacement:
    """How a trainer makes anchors from sizes and aspect ratios, and where it puts them."""

    offset: float = 0
    """The centre of the first anchor, in strides from the image's corner."""
    whole_corners: bool = False
    """Whether corners are rounded to whole pixels about the centre, which makes every side even."""
    measured_stride: bool = False
    """Whether the stride is the padded image's side over the map's, rounded down, and not the nominal one."""
    sizes_outermost: bool = False
    """Whether a position lists all ratios of its first size first, and not all sizes of its first ratio."""

    def sides(self, sizes: Floats, ratios: Floats) -> tuple[Floats, Floats]:
        """Widths and heights. The arguments broadcast, and the precision is single, as in the trainers."""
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


@dataclass(frozen=True)
class GridLayout(Layout):
    """`pairs` holds what the trainer makes of the sizes and ratios."""

    made_of = "sizes and aspect ratios"
    legend = "Sizes in input pixels, finest feature map first, and aspect ratios as height over width."

    sizes: Rows
    """The square root of an anchor's area, in input pixels."""
    ratios: Rows
    """Height over width."""
    placement: AnchorPlacement

    @staticmethod
    def generate(
        sizes: Iterable[Iterable[float]],
        ratios: Iterable[Iterable[float]],
        strides: Sequence[int],
        placement: AnchorPlacement,
    ) -> "GridLayout":
        """From a row of sizes and a row of ratios for each stride."""
        size_rows, ratio_rows = (tuple(tuple(map(float, row)) for row in rows) for rows in (sizes, ratios))
        on_maps = [placement.combinations(*rows) for rows in zip(size_rows, ratio_rows, strict=True)]
        width, height = placement.sides(*np.vstack(on_maps).T)
        pairs = tuple((round(w, 2), round(h, 2)) for w, h in zip(width.tolist(), height.tolist(), strict=True))
        return GridLayout(pairs, consecutive_masks(map(len, on_maps)), tuple(strides), size_rows, ratio_rows, placement)

    @staticmethod
    def pyramid(
        finest: Iterable[float], ratios: Iterable[float], strides: Sequence[int], placement: AnchorPlacement
    ) -> "GridLayout":
        """From the finest map's sizes. The sizes grow with the stride, and all maps share the ratios."""
        first, shared = list(finest), tuple(ratios)
        sizes = [[round(size * stride / strides[0], 6) for size in first] for stride in strides]
        return GridLayout.generate(sizes, [shared] * len(strides), strides, placement)

    @property
    def shares_ratios(self) -> bool:
        return len(set(self.ratios)) == 1

    @property
    def parameters(self) -> dict[str, Any]:
        ratios = self.ratios[0] if self.shares_ratios else self.ratios
        return {"sizes": self.sizes, "aspect_ratios": ratios, "offset": self.placement.offset}

    @property
    def columns(self) -> dict[str, list[float]]:
        on_maps = (self.placement.combinations(*rows) for rows in zip(self.sizes, self.ratios, strict=True))
        sizes, ratios = np.vstack(list(on_maps)).T.tolist()
        return {"size": sizes, "height_over_width": ratios, "offset": [self.placement.offset] * len(self)}

    @property
    def text(self) -> str:
        sizes = "".join(f"  - [{_listed(row)}]\n" for row in self.sizes)
        return f"sizes:\n{sizes}aspect_ratios: [{_listed(self.ratios[0])}]"

    def map_text(self, feature_map: int) -> str:
        sizes, ratios = _listed(self.sizes[feature_map]), _listed(self.ratios[feature_map])
        return f"{'size' if len(self.sizes[feature_map]) == 1 else 'sizes'} {sizes} at ratios {ratios}"

    def change_from(self, old: Layout) -> str | None:
        if old.counts == self.counts:
            return None
        return (
            f"Each position now has {self.counts[0]} anchors in place of {old.counts[0]}, so the pretrained weights "
            "of the head's output layers no longer load."
        )

    def in_map_order(self) -> "GridLayout":
        return self


def _listed(values: Iterable[float]) -> str:
    return ", ".join(f"{round(value, 2):g}" for value in values)


def as_grid(layout: Layout) -> GridLayout:
    if not isinstance(layout, GridLayout):
        raise InputError("These anchors are a list of widths and heights, as YOLO has, not sizes and aspect ratios.")
    return layout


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
        """Some of the boxes. Those with no position are spread evenly over their images."""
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

        The overlap along an axis only falls with distance, so the nearest position is the best for every shape.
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
