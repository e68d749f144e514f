"""What the explanation of RetinaNet's and Faster R-CNN's anchors shows, worked out on the loaded set."""

from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.core.rules.rule import Assessment
from anchorviz.types import Floats

_MOST_GROUPS, _SMALLEST_GROUP = 20, 30


@dataclass(frozen=True, eq=False)
class PlacedAnchor:
    """A box's best anchor, where it really lies."""

    size: Floats
    shift: Floats
    """How far its centre is from the box's along each axis, in input pixels."""
    feature_map: int


def best_anchor(boxes: Boxes, which: Assessment, row: int) -> PlacedAnchor:
    layout, anchor = which.layout, int(which.matching.best[row])
    return PlacedAnchor(layout.anchors[anchor], layout.shift(boxes, row, anchor), layout.map_of(anchor) or 0)


def matched_by_size(boxes: Boxes, which: Assessment) -> tuple[Floats, Floats]:
    """For equally large groups of boxes from small to large: the median size, and the share that is matched."""
    sizes = np.sqrt(boxes.sizes.prod(axis=1))
    count = min(max(len(sizes) // _SMALLEST_GROUP, 1), _MOST_GROUPS)
    groups = np.array_split(np.argsort(sizes, kind="stable"), count)
    return np.array([np.median(sizes[rows]) for rows in groups]), np.array(
        [which.matched[rows].mean() for rows in groups]
    )
