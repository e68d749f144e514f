"""The frames of the K-means animation, from random boxes to a result's anchors."""

from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.details.explain import SHOWN_BOXES, Clustering, sample_rows
from anchorviz.analysis.result import Analysis
from anchorviz.core.kmeans.size_ranges import range_limits
from anchorviz.core.measures import best_iou, box_sides, nearest
from anchorviz.core.rules.rule import MEAN_IOU, RESCALED_IOU, Measure
from anchorviz.types import Floats

_FITTED_BOXES = 5000
_MAX_ROUNDS = 15
_MIN_GAIN = 0.0005


@dataclass(frozen=True, eq=False)
class Rounds:
    shown: Floats
    """A sample of the sizes that the anchors are fitted to."""
    measure: Measure
    """The measure in each frame's `mean_iou`. It is the rescaled IoU if the search used augmented boxes."""
    frames: list[Clustering]
    """The start, each round that improves the fit, and the result. An anchor has the same row in all of them."""


def kmeans_rounds(result: Analysis) -> Rounds:
    """One plain run of K-means under the result's constraints. The real search tries many starts and keeps the best."""
    model, final = result.model, result.anchors
    is_rescaled = result.settings.augment or result.settings.masks == "range"
    sizes = (model.augmentation.apply(result.boxes, model.input_size)[0] if is_rescaled else result.boxes).sizes
    shown = sizes[sample_rows(len(sizes), SHOWN_BOXES)]
    groups = _groups(result, sizes[sample_rows(len(sizes), _FITTED_BOXES)])

    rng, anchors = np.random.default_rng(result.settings.seed), final.copy()
    for rows, own in groups:
        distinct = np.unique(own, axis=0)
        anchors[rows] = rng.choice(distinct, len(rows), replace=len(distinct) < len(rows))
    history, scores = [anchors], [best_iou(sizes, anchors).mean()]
    for _ in range(_MAX_ROUNDS):
        anchors = anchors.copy()
        for rows, own in groups:
            anchors[rows] = _update_anchors(anchors[rows], own)
        if (score := best_iou(sizes, anchors).mean()) < scores[-1] + _MIN_GAIN:
            break
        history.append(anchors)
        scores.append(score)

    order = np.arange(len(final))  # pairs the anchors of the last round with the result's, by area
    for rows, _ in groups:
        order[rows] = np.array(rows)[np.argsort(history[-1][rows].prod(axis=1))]
    names = ["Start", *map(str, range(1, len(history))), "Result"]
    steps = zip(
        names, [*(each[order] for each in history), final], [*scores, best_iou(sizes, final).mean()], strict=True
    )
    frames = [Clustering(name, each, nearest(shown, each), float(score)) for name, each, score in steps]
    return Rounds(shown, RESCALED_IOU if is_rescaled else MEAN_IOU, frames)


def _groups(result: Analysis, sizes: Floats) -> list[tuple[list[int], Floats]]:
    """The rows of the anchors that are learned together, and their boxes. Kept and spare anchors are in no group."""
    layout = result.learned.layout
    parts = [(tuple(range(len(layout))), sizes)]
    if result.settings.masks == "range":
        box_maps = np.searchsorted(range_limits(layout.strides), box_sides(sizes))
        parts = [(mask, sizes[box_maps == i]) for i, mask in enumerate(layout.masks)]
    groups = [([row for row in mask if layout.origin(row) == "learned"], own) for mask, own in parts]
    return [(rows, own) for rows, own in groups if rows and len(own)]


def _update_anchors(anchors: Floats, sizes: Floats) -> Floats:
    """Move each anchor to the median of its boxes. The mean is pulled towards large boxes, and often lowers the IoU."""
    owners = nearest(sizes, anchors)
    return np.array(
        [np.median(sizes[owners == i], axis=0) if i in owners else anchor for i, anchor in enumerate(anchors)]
    )
