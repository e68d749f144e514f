"""A result in a trainer's syntax: the text to paste, or the user's config patched."""

import difflib
from typing import Any

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.kinds import Config, Names
from anchorviz.analysis.settings.table import SETTINGS
from anchorviz.errors import InputError
from anchorviz.labels.files.text import decode
from anchorviz.text import listed, size_text
from anchorviz.trainers import TRAINER_EXPORTS, find_export
from anchorviz.trainers.export import AnyExport, ConfigFile, ExportContext
from anchorviz.trainers.header import ExportHeader, replace_header
from anchorviz.trainers.parsing.edits import patch_error
from anchorviz.trainers.reading import parse_current

PATCHED = "patched"
"""The name under which the patched config stands beside the exports."""


def export_context(result: Analysis, dataset: str = "") -> ExportContext[Any]:
    return ExportContext(
        layout=result.learned.layout,
        current_layout=result.current.layout,
        resize=result.model.resize,
        scale_range=result.model.augmentation.scale_range,
        tile=result.settings.tile,
        architecture=result.model.architecture,
        class_count=result.class_count,
        header=export_header(result, dataset),
        config_settings=result.settings.config.settings,
    )


def export_header(result: Analysis, dataset: str = "") -> ExportHeader:
    """The dataset's name, every setting that has an effect, and the fit that `anchorviz check` compares with."""
    items = [("dataset", dataset)] if dataset else []
    for name, value in result.settings.in_effect.items():
        kind = SETTINGS[name].kind
        if isinstance(kind, Names):
            items += [(name, each) for each in value]
        elif not isinstance(kind, Config):
            items.append((name, kind.text(value)))
    above_half, matched = result.fit.share_above_half, result.learned.matched.mean()
    return ExportHeader((*items, ("above_half", f"{above_half:.3f}"), ("matched", f"{matched:.3f}")))


def export_format(result: Analysis, name: str | None = None) -> AnyExport:
    """The format of this name, or else of the result's own trainer. It follows the user's config, if there is one."""
    export, adjusted = find_export(name or result.model.trainer.name, result.model), result.settings.config.export
    return adjusted if adjusted and adjusted.name == export.name else export


def trainer_text(result: Analysis, name: str | None = None, dataset: str = "") -> str:
    return export_format(result, name).write(export_context(result, dataset))


def export_notes(result: Analysis, name: str | None = None) -> list[str]:
    """All that the user must know for the anchors to take effect. `name` is that of any export, or `PATCHED`."""
    context = export_context(result)
    if name == PATCHED:
        notes = [_config_file(result).advice, *patch_changes(result)]
        notes += (result.settings.config.export or export_format(result)).notes(context)
    elif name is None or name in (each.name for each in TRAINER_EXPORTS):
        notes = [export_format(result, name).advice, *export_format(result, name).notes(context)]
    else:
        notes = list(export_format(result).notes(context))
    if context.tile:
        notes.append(
            f"These anchors are for tiles of {size_text(context.tile)}. Slice the images before you train, and "
            "predict on slices too: on whole images the objects come out too small for them."
        )
    return [
        *notes,
        "The model must be trained again: its weights only work with the anchors that they were trained with. A "
        "decoder outside the trainer (TensorRT, DeepStream, OpenVINO, RKNN, TFLite) needs the same "
        f"{context.layout.made_of}.",
    ]


def patch_changes(result: Analysis) -> list[str]:
    """What the patched config changes besides the anchors."""
    return list(_config_file(result).changes(export_context(result)))


def patch_config(result: Analysis) -> bytes:
    """The config that was given as `current`, with the learned anchors and otherwise unchanged, byte for byte."""
    config, model, context = result.settings.config, result.model, export_context(result)
    file = _config_file(result)
    if config.strides and config.strides != model.strides:
        raise InputError(
            f"The anchors were learned for other strides than this config's {listed(list(map(str, config.strides)))}, "
            "so they would be wrong in it. Make the two agree."
        )
    patched = replace_header(file.patch(context), context.comment())
    read_back = parse_current(patched + b"\n# pixels\n")  # very small anchors could pass for grid cells
    rows = [row.tolist() for row in read_back.apply(model, model.strides).layout.rows]
    has_same_input = all(read_back.settings.get(name, value) == value for name, value in model.resize.settings.items())
    if rows != [row.tolist() for row in context.layout.rows] or not has_same_input:
        raise patch_error("The anchors do not read back as they were written")
    return patched


def diff(before: bytes, after: bytes) -> str:
    old, new = (decode(data).splitlines() for data in (before, after))
    return "\n".join(difflib.unified_diff(old, new, "current", "patched", n=1, lineterm=""))


def _config_file(result: Analysis) -> ConfigFile:
    if (file := result.settings.config.file) is None:
        raise InputError("There is no config to patch. Give a model YAML or a Darknet cfg as the current anchors.")
    return file
