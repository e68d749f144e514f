"""Rounds anchors to the precision that a trainer accepts."""

import numpy as np

from anchorviz.core.measures import by_area, iou
from anchorviz.errors import InputError
from anchorviz.types import Floats

_NEIGHBOURS = np.array([(w, h) for w in (0, -1, 1) for h in (0, -1, 1)])


def round_anchors(anchors: Floats, decimals: int) -> Floats:
    """The anchors rounded, positive and sorted by area. If two become equal, one moves to the nearest free value."""
    units = anchors * 10**decimals
    plain = np.maximum(units.round(), 1)
    taken = {tuple(pair) for pair in plain.tolist()}
    rounded: list[tuple[float, ...]] = []
    for exact, pair in zip(units, plain, strict=True):
        if tuple(pair) not in rounded:
            rounded.append(tuple(pair))
            continue
        free = [option for option in pair + _NEIGHBOURS if option.min() > 0 and tuple(option) not in taken]
        if not free:
            raise InputError(
                f"This trainer rounds anchors to steps of {10**-decimals:g} pixel, and the boxes are too small or too "
                f"alike for {len(anchors)} different anchors at that step. Lower K, or raise the input size."
            )
        rounded.append(tuple(free[iou(np.array(free), exact[None]).argmax()]))
        taken.add(rounded[-1])
    return by_area(np.array(rounded) / 10**decimals)
