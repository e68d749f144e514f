"""The anchors to compare, learned from a set's training split."""

from typing import Any

import numpy as np

import anchorviz as av
from benchmarks.training.best_iou import STRIDES
from benchmarks.training.data import SCALE_RANGE
from benchmarks.training.rule import Maps

_DARKNET = {"resize": "letterbox", "jitter": 0}
_DETECTORS: dict[str, dict[str, Any]] = {
    "ratio": {"detector": "yolov5"},
    "best-iou": {"detector": "yolov3", **_DARKNET},
    "iou-thresh": {"detector": "yolov4", **_DARKNET},
    "grid": {"detector": "torchvision-retinanet"},
}
"""For each rule, the settings that describe how the benchmark trains under it."""


def layouts(labels: av.Labels, rule: str, input_size: int) -> dict[str, Maps | None]:
    """The baseline first: what a user would train without anchorviz. None leaves the choice to YOLOv5."""
    settings = {**_DETECTORS[rule], "input_size": input_size, "scale_range": SCALE_RANGE}
    if rule == "grid":
        result = av.analyze(labels, **settings, max_size=input_size)
        return {"Baseline": _maps(result.current), "Learned": _maps(result.learned)}
    result = av.analyze(labels, **settings, masks="even")
    k_means, by_range = _maps(result.learned), _maps(av.analyze(labels, **settings, masks="range").learned)
    if rule == "ratio":
        between = _at_least_one_cell(k_means)
        return {"Baseline": None, "K-means": k_means, "One cell or more": between, "Size ranges": by_range}
    return {"Baseline": _maps(result.current), "K-means": k_means, "Size ranges": by_range}


def _maps(anchors: Any) -> Maps:
    return [row.tolist() for row in anchors.layout.rows]


def _at_least_one_cell(maps: Maps) -> Maps:
    """On all maps but the finest, an anchor with less area than a cell is enlarged to that area."""
    enlarged = [maps[0]]
    for anchors, stride in zip(np.array(maps[1:]), STRIDES[1:], strict=True):
        factors = np.maximum(stride / np.sqrt(anchors.prod(axis=1, keepdims=True)), 1)
        enlarged.append((anchors * factors).round(1).tolist())
    return enlarged
