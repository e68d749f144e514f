"""A result handed to a trainer: the text to paste, or the user's config patched."""

import difflib

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.kinds import Config, Names
from anchorviz.analysis.settings.table import SETTINGS
from anchorviz.errors import InputError
from anchorviz.labels.files.text import decode
from anchorviz.trainers import find_trainer, header, parse_current
from anchorviz.trainers.detector import Handover, Trainer
from anchorviz.trainers.header import Stated


def handover_of(result: Analysis, dataset: str = "") -> Handover:
    return Handover(
        model=result.model,
        layout=result.learned.layout,
        classes=result.class_count,
        current_fit=result.current_fit,
        config=result.settings.config,
        stated=stated(result, dataset),
    )


def stated(result: Analysis, dataset: str = "") -> Stated:
    """What an export says of itself: the set, every setting that has an effect, and the fit for `anchorviz check`."""
    items = [("dataset", dataset)] if dataset else []
    for name, setting in SETTINGS.items():
        value = getattr(result.settings, name)
        if value is None or isinstance(setting.kind, Config) or not result.settings.applies(name):
            continue
        if isinstance(setting.kind, Names):
            items += [(name, each) for each in value]
        else:
            items.append((name, setting.kind.text(value)))
    above_half, matched = result.fit.share_above_half, result.learned.matched.mean()
    return (*items, ("above_half", f"{above_half:.3f}"), ("matched", f"{matched:.3f}"))


def trainer_text(result: Analysis, name: str | None = None, dataset: str = "") -> str:
    """In the syntax of the trainer of this name, or else of the result's own."""
    trainer = find_trainer(name or result.model.trainer.name, result.model)
    trainer.check_layout(result.learned.layout)
    return trainer.write(handover_of(result, dataset))


def handover_notes(result: Analysis, trainer: Trainer | None = None) -> list[str]:
    """What it takes for new anchors to have an effect. Shown once, where the config is handed over."""
    layout = result.learned.layout
    notes = [
        "The model must be trained again: its weights only work with the anchors that they were trained with. A "
        f"decoder outside the trainer (TensorRT, DeepStream, OpenVINO, RKNN, TFLite) needs the same {layout.made_of}."
    ]
    if change := layout.change_from(result.current.layout):
        notes.append(change)
    return [*notes, *(trainer or result.model.trainer).notes(handover_of(result))]


def patch_config(result: Analysis) -> bytes:
    """The config that was given as `current`, with the learned anchors and otherwise unchanged, byte for byte."""
    config, model, layout = result.settings.config, result.model, result.learned.layout
    if config.trainer is None:
        raise InputError("There is no config to patch: give a model YAML or a Darknet cfg as the current anchors.")
    if config.strides not in (None, model.strides):
        raise InputError(
            f"The anchors were learned for other strides than this config has, {config.strides}, so they would be "
            "wrong in it. Make the two agree."
        )
    trainer = find_trainer(config.trainer, model)
    trainer.check_layout(layout)
    handover = handover_of(result)
    patched = header.renewed(trainer.patch(handover), handover.comment())
    # The mark keeps very small anchors from being taken for grid cells.
    read_back = parse_current(patched + b"\n# pixels\n")
    rows = [[list(read_back.anchors[i]) for i in mask] for mask in read_back.masks or ()]
    if (
        rows != [row.tolist() for row in layout.rows]
        or read_back.strides != config.strides
        or read_back.input_size not in (None, model.input_size)
        or read_back.resize not in (None, model.resize.name)
    ):
        raise InputError(
            "This config is laid out in a way that cannot be patched safely. Paste the anchors in by hand."
        )
    return patched


def diff(before: bytes, after: bytes) -> str:
    old, new = (decode(data).splitlines() for data in (before, after))
    return "\n".join(difflib.unified_diff(old, new, "current", "patched", n=1, lineterm=""))
