"""The anchors to compare, each as `analyze` gives it for a set's training split."""

from dataclasses import dataclass
from typing import Any

import anchorviz as av
from anchorviz.core.layout import Layout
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


@dataclass(frozen=True)
class Candidate:
    maps: Maps
    verdict: str | None = None


def candidates(labels: av.Labels, rule: str, input_size: int) -> dict[str, Candidate]:
    """The COCO default, plain K-means where the rule takes it, and the default."""
    settings = {**_DETECTORS[rule], "input_size": input_size, "scale_range": SCALE_RANGE}
    if rule == "grid":
        results = {"Default": av.analyze(labels, **settings, max_size=input_size)}
    else:
        results = {"K-means": av.analyze(labels, **settings, masks="even"), "Default": av.analyze(labels, **settings)}
    learned = {name: Candidate(_maps(result.learned.layout), result.verdict) for name, result in results.items()}
    return {"COCO default": Candidate(_maps(results["Default"].current.layout)), **learned}


def _maps(layout: Layout) -> Maps:
    return [row.tolist() for row in layout.rows]
