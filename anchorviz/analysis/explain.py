"""What the explanation of the method shows, worked out on the loaded set."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from anchorviz.analysis.result import Result
from anchorviz.core import classic
from anchorviz.core.clustering import learn_anchors
from anchorviz.core.measures import best_iou, by_area, nearest
from anchorviz.core.points import Summary
from anchorviz.types import Floats, Ints, Progress, no_progress

_MOST_FRAMES = 32
_TYPICAL_QUANTILES = (0.05, 0.23, 0.41, 0.59, 0.77, 0.95)


@dataclass(frozen=True, eq=False)
class Round:
    name: str
    anchors: Floats
    mean_iou: float


@dataclass(frozen=True, eq=False)
class Explanation:
    rounds: list[Round]
    """Rounds of the classic method, then the refined result. Each anchor keeps its place throughout."""
    round_count: int
    by_iou: Floats
    by_euclidean: Floats
    """Classic K-means under each distance, from the same start."""
    by_size: pd.DataFrame
    """The mean IoU of both, for the smallest, middle and largest third of the boxes."""


def explain(result: Result, progress: Progress = no_progress) -> Explanation:
    sizes, side = result.boxes.sizes, max(result.model.input_size)
    summary, seed = Summary(sizes), result.settings.seed
    k = min(len(result.anchors), len(summary.distinct))  # learning from rescaled boxes can give more anchors than sizes
    is_plain_refined = result.settings.method == "refined" and not result.settings.augment
    refined = result.anchors if is_plain_refined else learn_anchors(sizes, k, seed=seed)
    runs: list[list[Floats]] = []
    for i, assign in enumerate((nearest, classic.nearest_euclidean)):
        runs.append([])
        for anchors in classic.rounds(summary, k, seed, side, assign):
            runs[-1].append(anchors)
            progress((i + len(runs[-1]) / classic.MAX_ROUNDS) / 2, f"Running K-means, round {len(runs[-1])}")
    history, euclidean = runs[0], by_area(runs[1][-1])
    order = np.argsort(history[-1].prod(axis=1))
    # Late rounds hardly move, so a long run is shown ever more sparsely.
    numbers = np.unique(np.geomspace(1, len(history), _MOST_FRAMES).round().astype(int) - 1)
    shown = range(len(history)) if len(history) <= _MOST_FRAMES else numbers.tolist()
    frames = [(str(n), history[n][order]) for n in shown] + [("refined", refined)]
    rounds = [Round(name, anchors, float(best_iou(sizes, anchors).mean())) for name, anchors in frames]

    thirds = [part for part in np.array_split(np.argsort(sizes.prod(axis=1)), 3) if len(part)]
    fits = {"IoU distance": best_iou(sizes, history[-1]), "Euclidean distance": best_iou(sizes, euclidean)}
    by_size = pd.DataFrame({name: [*(fit[part].mean() for part in thirds), fit.mean()] for name, fit in fits.items()})
    by_size.index = [*("Small", "Medium", "Large")[: len(thirds)], "All"]
    return Explanation(rounds, len(history) - 1, history[-1][order], euclidean, by_size)


def typical_boxes(sizes: Floats) -> Ints:
    """Boxes from small to large, each with the median aspect ratio of those near it in area."""
    order, reach, chosen = np.argsort(sizes.prod(axis=1)), len(sizes) // 40, []
    for quantile in _TYPICAL_QUANTILES:
        middle = int(quantile * len(sizes))
        near = order[max(0, middle - reach) : middle + reach + 1]
        chosen.append(near[np.argsort(sizes[near, 0] / sizes[near, 1])[len(near) // 2]])
    return np.array(list(dict.fromkeys(chosen)))
