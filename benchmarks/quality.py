"""Mean IoU against the best known, at K = 6, 9 and 12."""

from pathlib import Path

import numpy as np

import anchorviz as av

KS = (6, 9, 12)


def table(sets: dict[Path, dict], seeds: int) -> list[list[str]]:
    rows = [
        ["Set", "Boxes", "COCO default", "Classic", "Refined", "Best known", "Gap, seed 0", "Gap, any seed", "Elbow"]
    ]
    for path, entry in sets.items():
        try:
            sizes = av.input_sizes(
                av.read_labels(path, columns=entry.get("columns")), image_size=entry.get("image_size")
            )
        except av.InputError as error:
            print(f"{path.name} is left out: {error}")
            continue
        rows.append([path.stem, f"{len(sizes):,}", *(f"{value:.4f}" for value in _figures(sizes, entry, seeds))])
    return rows


def _figures(sizes: np.ndarray, entry: dict, seeds: int) -> list[float]:
    def score(k: int, seed: int = 0, method: str = "refined") -> float:
        return av.evaluate(sizes, av.learn_anchors(sizes, k, method, seed, input_size=640)).mean_iou

    scores = np.array([[score(k, seed) for seed in range(seeds)] for k in KS])
    best = np.array([entry["best_known"][str(k)] for k in KS]) if entry else scores.max(axis=1)
    gaps = np.maximum(best[:, None] - scores, 0)
    curve = av.elbow(sizes)
    elbow_gap = max(abs(value - score(k)) for k, value in zip(curve.k, curve.mean_iou, strict=True))
    stock = av.evaluate(sizes, av.DETECTORS["yolov5"].anchors).mean_iou
    classic = np.mean([score(9, seed, "classic") for seed in range(3)])
    return [stock, classic, scores[1, 0], best[1], gaps[:, 0].max(), gaps.max(), elbow_gap]
