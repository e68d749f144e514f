"""The user's config with the learned anchors in it."""

import difflib

from anchorviz.analysis.result import Result
from anchorviz.errors import InputError
from anchorviz.labels.text import decode
from anchorviz.report.writers import check_even
from anchorviz.trainers import parse_current
from anchorviz.trainers.darknet import cfg as darknet_cfg
from anchorviz.trainers.yolov5 import model_yaml


def patch_config(result: Result) -> bytes:
    """The config that was given as `current`, with the learned anchors and otherwise unchanged, byte for byte."""
    current, model = result.settings.current, result.model
    if current is None or current.syntax is None:
        raise InputError("There is no config to patch: give a model YAML or a Darknet cfg as the current anchors.")
    stated = (current.input_size or model.input_size, current.resize or model.resize, current.strides or model.strides)
    if stated != (model.input_size, model.resize, model.strides):
        raise InputError(
            "The anchors were learned for another input size, resize or strides than this config has "
            "({0[0]}x{0[1]}, {1}, {2}), so they would be wrong in it. Make the two agree.".format(*stated)
        )
    if current.syntax == "yaml":
        check_even(result, "A model YAML")
    syntax = model_yaml if current.syntax == "yaml" else darknet_cfg
    anchors = tuple((w, h) for w, h in result.anchors.tolist())
    patched = syntax.patch(current.data, anchors, result.learned.masks)
    read_back = parse_current(patched)
    if (read_back.anchors, read_back.masks, read_back.strides) != (anchors, result.learned.masks, current.strides):
        raise InputError(
            "This config is laid out in a way that cannot be patched safely. Paste the anchors in by hand."
        )
    return patched


def diff(before: bytes, after: bytes) -> str:
    old, new = (decode(data).splitlines() for data in (before, after))
    return "\n".join(difflib.unified_diff(old, new, "current", "patched", n=1, lineterm=""))
