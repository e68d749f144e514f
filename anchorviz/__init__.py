"""Choose anchors for YOLO detectors from your own labels. `docs/api.md` describes this API."""

from anchorviz.analysis import analyze
from anchorviz.configs import parse_current, read_config
from anchorviz.core.clustering import elbow, learn_anchors
from anchorviz.core.measures import evaluate
from anchorviz.detectors import DETECTORS
from anchorviz.errors import InputError
from anchorviz.exports import export, patch_config
from anchorviz.labels import Labels, read_labels
from anchorviz.result import Result
from anchorviz.samples import example
from anchorviz.sizes import input_sizes

__all__ = [
    "DETECTORS",
    "InputError",
    "Labels",
    "Result",
    "analyze",
    "elbow",
    "evaluate",
    "example",
    "export",
    "input_sizes",
    "learn_anchors",
    "parse_current",
    "patch_config",
    "read_config",
    "read_labels",
]
