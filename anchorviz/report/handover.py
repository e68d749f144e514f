"""A result handed to a trainer: the text to paste, or the user's config patched."""

import difflib

from anchorviz.analysis.result import Result
from anchorviz.errors import InputError
from anchorviz.labels.text import decode
from anchorviz.trainers import find_trainer, parse_current
from anchorviz.trainers.detector import Handover


def trainer_text(result: Result, name: str | None = None) -> str:
    """In the syntax of the trainer of this name, or else of the result's own."""
    trainer = find_trainer(name or result.model.trainer.name, result.model)
    trainer.check_layout(result.learned.layout)
    return trainer.write(_handover(result))


def patch_config(result: Result) -> bytes:
    """The config that was given as `current`, with the learned anchors and otherwise unchanged, byte for byte."""
    config, model, layout = result.settings.config, result.model, result.learned.layout
    if config.trainer is None:
        raise InputError("There is no config to patch: give a model YAML or a Darknet cfg as the current anchors.")
    stated = (config.input_size or model.input_size, config.resize or model.resize, config.strides or model.strides)
    if stated != (model.input_size, model.resize, model.strides):
        raise InputError(
            "The anchors were learned for another input size, resize or strides than this config has "
            "({0[0]}x{0[1]}, {1}, {2}), so they would be wrong in it. Make the two agree.".format(*stated)
        )
    trainer = find_trainer(config.trainer, model)
    trainer.check_layout(layout)
    patched = trainer.patch(_handover(result))
    read_back = parse_current(patched)
    rows = [[list(read_back.anchors[i]) for i in mask] for mask in read_back.masks or ()]
    if rows != [row.tolist() for row in layout.rows] or read_back.strides != config.strides:
        raise InputError(
            "This config is laid out in a way that cannot be patched safely. Paste the anchors in by hand."
        )
    return patched


def diff(before: bytes, after: bytes) -> str:
    old, new = (decode(data).splitlines() for data in (before, after))
    return "\n".join(difflib.unified_diff(old, new, "current", "patched", n=1, lineterm=""))


def _handover(result: Result) -> Handover:
    return Handover(result.model, result.learned.layout, result.class_count, result.settings.config)
