"""The data for the "How it works" page, computed on the loaded dataset."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from anchorviz.analysis.boxes.scaling import input_sizes
from anchorviz.analysis.result import Analysis
from anchorviz.core.kmeans import classic
from anchorviz.core.kmeans.clustering import learn_anchors
from anchorviz.core.kmeans.histogram import SizeHistogram
from anchorviz.core.measures import best_iou, by_area, iou, nearest
from anchorviz.labels.examples import EXAMPLES, example
from anchorviz.trainers import coco_defaults
from anchorviz.types import Floats, Ints, Progress, no_progress

SHOWN_BOXES = 1200
_FITTED_BOXES = 10_000
_DISTANCES = {"IoU distance": nearest, "Euclidean distance": classic.nearest_euclidean}


@dataclass(frozen=True, eq=False)
class Clustering:
    name: str
    anchors: Floats
    owners: Ints
    """The index of the anchor that each shown box is assigned to."""
    mean_iou: float
    """The mean IoU over all boxes, not only those shown."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """The data that shows why K-means for anchors uses IoU as its distance."""

    shown: Floats
    """A sample of the boxes' sizes."""
    by_distance: list[Clustering]
    """Classic K-means with the IoU distance and with the Euclidean one, from the same start."""
    by_size: pd.DataFrame
    """The mean IoU of both, for the smallest, middle and largest third of the boxes."""


@dataclass(frozen=True, eq=False)
class ExampleFit:
    title: str
    shown: Floats
    stock_iou: float
    learned_iou: float


def explain(result: Analysis, progress: Progress = no_progress) -> Explanation:
    sizes = result.boxes.sizes
    shown = sizes[sample_rows(len(sizes), SHOWN_BOXES)]
    histogram = SizeHistogram(sizes[sample_rows(len(sizes), _FITTED_BOXES)])
    k = min(len(result.anchors), len(histogram.distinct))
    thirds = np.array_split(np.argsort(sizes.prod(axis=1)), min(3, len(sizes)))
    by_distance, by_size = [], {}
    for i, (name, assign) in enumerate(_DISTANCES.items()):
        progress(i / len(_DISTANCES), f"Running K-means on {name}")
        *_, anchors = classic.rounds(histogram, k, result.settings.seed, max(result.model.input_size), assign)
        anchors = by_area(anchors)
        ious = best_iou(sizes, anchors)
        by_distance.append(Clustering(name, anchors, assign(shown, anchors), float(ious.mean())))
        by_size[name] = [*(ious[third].mean() for third in thirds), ious.mean()]
    return Explanation(shown, by_distance, pd.DataFrame(by_size, [*("Small", "Medium", "Large")[: len(thirds)], "All"]))


def equally_distant_pairs() -> list[tuple[Floats, float]]:
    """A large and a small pair of squares, each at a Euclidean distance of 14.1 pixels, and their IoUs."""
    pairs = [np.array([(side, side), (side + 10, side + 10)], float) for side in (100, 10)]
    return [(pair, iou(pair[:1], pair[1:]).item()) for pair in pairs]


@cache
def example_fits() -> list[ExampleFit]:
    """The default (YOLOv5) and learned fit of each example. It holds no user data, so all sessions share the cache."""
    fits = []
    for name, spec in EXAMPLES.items():
        sizes = input_sizes(example(name))
        stock, learned = (best_iou(sizes, each).mean() for each in (coco_defaults.YOLOV3.anchors, learn_anchors(sizes)))
        fits.append(ExampleFit(spec.title, sizes[sample_rows(len(sizes), SHOWN_BOXES)], float(stock), float(learned)))
    return fits


def sample_rows(count: int, most: int) -> Ints:
    """At most `most` rows, the same ones every time. For drawing only."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))
