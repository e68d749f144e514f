"""The groups of boxes that must have enough matches: each class, and the largest boxes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anchorviz.core.boxes import Boxes
from anchorviz.types import Bools, Ints

MIN_MATCHED = 0.8
MIN_GROUP = 10
LARGEST_SHARE = 0.001
LARGEST = "the largest boxes"


@dataclass(frozen=True, eq=False)
class Group:
    """A group of boxes, most of which must be matched by some anchor."""

    label: str | None
    """The class name, or None for the largest boxes."""
    rows: Ints
    share: float = MIN_MATCHED
    """The share of the boxes that need a match."""

    @property
    def name(self) -> str:
        return LARGEST if self.label is None else f"class {self.label}"

    @property
    def needed(self) -> int:
        return math.ceil(round(self.share * len(self.rows), 6))


def find_groups(boxes: Boxes) -> list[Group]:
    sizes, classes, names = boxes.sizes, boxes.classes, boxes.class_names
    by_class = np.split(np.argsort(classes, kind="stable"), np.cumsum(np.bincount(classes, minlength=len(names)))[:-1])
    groups = [Group(name, rows) for name, rows in zip(names, by_class, strict=True) if len(rows) >= MIN_GROUP]
    count = max(MIN_GROUP, math.ceil(LARGEST_SHARE * len(sizes)))
    if len(sizes) >= count:
        groups.append(Group(None, np.argpartition(sizes[:, 0] * sizes[:, 1], -count)[-count:].copy()))
    return groups


def part_of(name: str, count: int, total: int) -> str:
    """Text such as "3 of the 20 boxes of class car"."""
    return (
        f"{count:,} of the {total:,} largest boxes"
        if name == LARGEST
        else f"{count:,} of the {total:,} boxes of {name}"
    )


def uncovered(groups: Sequence[Group], matched: Bools) -> list[Group]:
    """The groups that have too few matched boxes."""
    return [group for group in groups if np.count_nonzero(matched[group.rows]) < group.needed]
