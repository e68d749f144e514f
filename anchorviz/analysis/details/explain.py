"""What the explanation of the method shows, worked out on the loaded set."""

from collections.abc import Callable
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

_SHOWN_BOXES = 1200
_MOST_FRAMES = 32
_TYPICAL_QUANTILES = (0.05, 0.23, 0.41, 0.59, 0.77, 0.95)


@dataclass(frozen=True, eq=False)
class Clustering:
    name: str
    anchors: Floats
    owners: Ints
    """The anchor of each of the boxes shown."""
    mean_iou: float
    """Over all the boxes."""


@dataclass(frozen=True, eq=False)
class Explanation:
    shown: Floats
    """A sample of the boxes' sizes."""
    rounds: list[Clustering]
    """Rounds of the classic method, then the refined result. Each anchor keeps its place throughout."""
    round_count: int
    by_distance: tuple[Clustering, Clustering]
    """Classic K-means under the IoU distance and the Euclidean one, from the same start."""
    by_size: pd.DataFrame
    """The mean IoU of both, for the smallest, middle and largest third of the boxes."""


@dataclass(frozen=True, eq=False)
class ExampleFit:
    title: str
    shown: Floats
    stock_iou: float
    learned_iou: float


def explain(result: Analysis, progress: Progress = no_progress) -> Explanation:
    sizes, side, seed = result.boxes.sizes, max(result.model.input_size), result.settings.seed
    histogram, shown = SizeHistogram(sizes), sizes[sample_rows(len(sizes), _SHOWN_BOXES)]
    # Learning from rescaled boxes can give more anchors than there are sizes.
    k = min(len(result.anchors), len(histogram.distinct))

    def clustering(name: str, anchors: Floats, assign: Callable[[Floats, Floats], Ints] = nearest) -> Clustering:
        return Clustering(name, anchors, assign(shown, anchors), float(best_iou(sizes, anchors).mean()))

    runs: list[list[Floats]] = []
    for i, assign in enumerate((nearest, classic.nearest_euclidean)):
        runs.append([])
        for anchors in classic.rounds(histogram, k, seed, side, assign):
            runs[-1].append(anchors)
            progress((i + len(runs[-1]) / classic.MAX_ROUNDS) / 2, f"Running K-means, round {len(runs[-1])}")
    history, order = runs[0], np.argsort(runs[0][-1].prod(axis=1))
    # Late rounds hardly move, so a long run is shown ever more sparsely.
    sparse = np.unique(np.geomspace(1, len(history), _MOST_FRAMES).round().astype(int) - 1)
    numbers = range(len(history)) if len(history) <= _MOST_FRAMES else sparse.tolist()
    rounds = [clustering(str(n), history[n][order]) for n in numbers]
    rounds.append(clustering("refined", learn_anchors(sizes, k, seed=seed)))

    by_distance = (
        clustering("IoU distance", history[-1][order]),
        clustering("Euclidean distance", by_area(runs[1][-1]), classic.nearest_euclidean),
    )
    thirds = [part for part in np.array_split(np.argsort(sizes.prod(axis=1)), 3) if len(part)]
    fits = {each.name: best_iou(sizes, each.anchors) for each in by_distance}
    by_size = pd.DataFrame({name: [*(fit[part].mean() for part in thirds), fit.mean()] for name, fit in fits.items()})
    by_size.index = [*("Small", "Medium", "Large")[: len(thirds)], "All"]
    return Explanation(shown, rounds, len(history) - 1, by_distance, by_size)


def equally_distant_pairs() -> list[tuple[Floats, float]]:
    """A large and a small pair of squares, each 14.1 pixels apart, and their IoUs."""
    pairs = [np.array([(side, side), (side + 10, side + 10)], float) for side in (100, 10)]
    return [(pair, iou(pair[:1], pair[1:]).item()) for pair in pairs]


@cache
def example_fits() -> list[ExampleFit]:
    """The synthetic examples against YOLOv5's COCO default. They hold no user's data, so all visitors share them."""
    fits = []
    for name, spec in EXAMPLES.items():
        sizes = input_sizes(example(name))
        stock, learned = (best_iou(sizes, each).mean() for each in (coco_defaults.YOLOV3.anchors, learn_anchors(sizes)))
        fits.append(ExampleFit(spec.title, sizes[sample_rows(len(sizes), _SHOWN_BOXES)], float(stock), float(learned)))
    return fits


def sample_rows(count: int, most: int) -> Ints:
    """The same rows every time, for drawing only."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def typical_boxes(sizes: Floats) -> Ints:
    """Boxes from small to large, each with the median aspect ratio of those near it in area."""
    order, reach, chosen = np.argsort(sizes.prod(axis=1)), len(sizes) // 40, []
    for quantile in _TYPICAL_QUANTILES:
        middle = int(quantile * len(sizes))
        near = order[max(0, middle - reach) : middle + reach + 1]
        chosen.append(near[np.argsort(sizes[near, 0] / sizes[near, 1])[len(near) // 2]])
    return np.array(list(dict.fromkeys(chosen)))
