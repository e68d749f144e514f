"""Anchors learned map by map, each from the boxes of its own size range. `docs/training.md` has the evidence.

Under the best-IoU rule a box trains the map that holds its best anchor. Plain K-means on a narrow range of sizes gives
every map nearly the same anchors, and so sends small boxes to maps too coarse for them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from anchorviz.core.kmeans.clustering import learn_anchors
from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.core.kmeans.rounding import round_anchors
from anchorviz.core.layout import Layout, even_masks
from anchorviz.core.measures import box_sides, nearest
from anchorviz.types import Floats

MAX_CELLS = 8
"""A box belongs to the finest map on which its size (the square root of its area) is at most this many cells."""
MIN_SHARE = 0.02
"""No anchors are learned for a map that gets less than this share of the boxes."""
MIN_SIDE = 2
"""The minimum side of a learned anchor, in input pixels."""


def range_limits(strides: Sequence[int]) -> Floats:
    """The largest box size of each map, in input pixels. It is infinite for the coarsest map."""
    return np.append(MAX_CELLS * np.array(strides[:-1], float), np.inf)


def learn_by_range(
    sizes: Floats,
    current: Layout,
    k: int,
    decimals: int,
    method: str = "refined",
    seed: int = 0,
    input_size: float | None = None,
) -> Layout:
    """K rounded anchors, spread evenly over the maps of `current`, from (N, 2) boxes as training rescales them.

    A map with too few boxes keeps its current anchors. Where those are the wrong number, or are out of order with the
    other maps' and so would take their boxes, it gets spare anchors in its own range.
    """
    strides, limits = current.strides, range_limits(current.strides)
    box_map = np.searchsorted(limits, box_sides(sizes))
    rows: list[Floats] = []
    origins: list[str] = []
    for level, count in enumerate(map(len, even_masks(k, len(strides)))):
        own = sizes[box_map == level]
        current_sides = box_sides(current.rows[level])
        largest_finer = box_sides(rows[-1]).max() if rows else 0
        if len(own) >= MIN_SHARE * len(sizes):
            learnable = min(count, len(SizeHistogram(own).distinct))
            learned = np.maximum(learn_anchors(own, learnable, method, seed, input_size=input_size), MIN_SIDE)
            rows.append(np.vstack([learned, spare_anchors(strides[level], count)[learnable:]]))
            origins += ["learned"] * learnable + ["spare"] * (count - learnable)
        elif len(current_sides) == count and all(largest_finer < side <= limits[level] for side in current_sides):
            rows.append(current.rows[level])
            origins += ["kept"] * count
        else:
            rows.append(spare_anchors(strides[level], count))
            origins += ["spare"] * count
    exact = np.vstack(rows)
    anchors = round_anchors(exact, decimals)
    origin = np.array(origins)[nearest(anchors, exact)]  # rounding sorts the anchors
    kept, spare = (tuple(np.flatnonzero(origin == name).tolist()) for name in ("kept", "spare"))
    return replace(Layout.even(anchors, strides), kept=kept, spare=spare)


def spare_anchors(stride: int, count: int) -> Floats:
    """Placeholder anchors: squares spaced evenly on a log scale, from `MAX_CELLS / 2` to `MAX_CELLS` cells."""
    sides = MAX_CELLS * stride / 2 * 2 ** ((np.arange(count) + 0.5) / count)
    return np.column_stack([sides, sides])
