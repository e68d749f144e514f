"""Detectors that have anchors, but of a kind that is not modelled."""

import re

from anchorviz.errors import InputError

_BY_NAME = {"ssd": "SSD", "efficientdet": "EfficientDet", "effdet": "EfficientDet"}
_BY_CONFIG = {
    "SSD": r"SSDAnchorGenerator|DefaultBoxGenerator|ssd_anchor_generator",
    "EfficientDet": r"(?i:efficientdet)|\banchor_scale\b|YXYXAnchorGenerator",
    "A detector of rotated boxes": r"RotatedAnchorGenerator",
    "MMDetection 1.x": r"LegacyAnchorGenerator",
}


def check_name(name: str) -> None:
    for word, detector in _BY_NAME.items():
        if word in name.lower():
            raise _refusal(detector)


def check_config(code: str) -> None:
    for detector, pattern in _BY_CONFIG.items():
        if re.search(pattern, code):
            raise _refusal(detector)


def _refusal(detector: str) -> InputError:
    return InputError(
        f"{detector} is not modelled: it makes and matches its anchors in its own way, so anchors from here would not "
        "suit it. The detectors here are the anchor-based YOLOs, RetinaNet and Faster R-CNN."
    )
