"""The classic method: K-means as tutorials teach it, with each anchor at the mean of its boxes."""

from collections.abc import Callable, Iterator

import numpy as np

from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.core.measures import blocks, nearest
from anchorviz.types import Floats, Ints

MAX_ROUNDS = 300
TOLERANCE = 1e-4
"""The search stops when no anchor moves by more than this share of the input size."""


def rounds(
    histogram: SizeHistogram, k: int, seed: int, input_size: float, assign: Callable[[Floats, Floats], Ints] = nearest
) -> Iterator[Floats]:
    """The (K, 2) anchors at the start and after each round. Equal boxes are handled once, with their count."""
    sizes, counts = histogram.distinct.astype(float) * histogram.scale, histogram.counts
    anchors = sizes[np.random.default_rng(seed).choice(len(sizes), k, replace=False, p=counts / counts.sum())]
    totals = sizes.T * counts
    yield anchors
    for _ in range(MAX_ROUNDS):
        owner = assign(sizes, anchors)
        members = np.bincount(owner, counts, k)[:, None]
        sums = np.stack([np.bincount(owner, total, k) for total in totals], axis=1)
        previous, anchors = anchors, np.where(members > 0, sums / np.maximum(members, 1), anchors)
        yield anchors
        if np.abs(anchors - previous).max() <= TOLERANCE * input_size:
            return


def nearest_euclidean(sizes: Floats, anchors: Floats) -> Ints:
    """Each box's nearest anchor by Euclidean distance.

    It exists only to show why that distance is wrong for anchors.
    """
    return np.concatenate(
        [np.hypot(anchors[:, :1] - part[:, 0], anchors[:, 1:] - part[:, 1]).argmin(axis=0) for _, part in blocks(sizes)]
    )
