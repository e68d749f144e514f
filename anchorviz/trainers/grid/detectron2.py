"""Detectron2's RetinaNet and Faster R-CNN, whose config is YAML, or Python that sets the same keys."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anchorviz.core.grid.placement import AnchorPlacement
from anchorviz.errors import InputError
from anchorviz.trainers import header
from anchorviz.trainers.config import ModelConfig, from_generator
from anchorviz.trainers.detector import Handover
from anchorviz.trainers.grid import base
from anchorviz.trainers.grid.base import BASE_SIZES, OCTAVE, GridTrainer, as_grid, listed, tupled
from anchorviz.trainers.grid.expressions import Source
from anchorviz.trainers.grid.yaml_values import YamlValues
from anchorviz.trainers.syntax import lines, without_comments

_CLASS_OFFSET = 0.5  # the default of DefaultAnchorGenerator itself; a config's is 0


@dataclass(frozen=True)
class Detectron2(GridTrainer):
    name = "detectron2"
    title = "Detectron2"
    file_name = "anchors_detectron2.yaml"
    language = "yaml"
    advice = (
        "Save this as a file of its own, and call cfg.merge_from_file on it after the model's config, for training "
        "and for inference. Pasted below another MODEL: or INPUT: key, it would replace all that is under that key."
    )

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        code = without_comments(text)
        if re.search(r"\bANCHOR_GENERATOR\.(SIZES|ASPECT_RATIOS)\s*=", code):
            source = Source(code)
            return _from_keys(lambda key: source.value(re.escape(key.removeprefix("MODEL."))), text)
        if re.search(r"^ *(ANCHOR_GENERATOR|SIZES|ASPECT_RATIOS|META_ARCHITECTURE) *:", code, re.MULTILINE):
            return _from_keys(YamlValues(text).value, text)
        if "DefaultAnchorGenerator" in code:
            return _from_call(Source(code))
        return None

    def write(self, handover: Handover) -> str:
        model, layout = handover.model, as_grid(handover.layout)
        return lines(
            handover.comment(),
            "MODEL:",
            "  ANCHOR_GENERATOR:",
            "    SIZES:",
            *(
                f"      - {listed(row)}  # stride {each}"
                for row, each in zip(layout.sizes, layout.strides, strict=True)
            ),
            f"    ASPECT_RATIOS: [{listed(layout.ratios[0])}]  # height over width",
            f"    OFFSET: {float(layout.placement.offset)}",
            "INPUT:",
            f"  MIN_SIZE_TRAIN: {tupled(base.short_sides(model))}",
            '  MIN_SIZE_TRAIN_SAMPLING: "choice"',
            f"  MAX_SIZE_TRAIN: {model.resize.max_size}",
            f"  MIN_SIZE_TEST: {model.input_size[0]}",
            f"  MAX_SIZE_TEST: {model.resize.max_size}",
        )


def _from_keys(value: Callable[[str], Any], text: str) -> ModelConfig:
    architecture = value("MODEL.META_ARCHITECTURE")
    preset = base.named_in(
        str(architecture or dict(header.read(text)).get("detector") or without_comments(text)), PRESETS
    )
    if architecture and preset is None:
        raise InputError(f"This config's model is {architecture}. Only RetinaNet and Faster R-CNN are modelled.")
    section = "MODEL.RPN" if preset and preset.architecture == base.FASTER_RCNN else "MODEL.RETINANET"
    config = from_generator(
        sizes=value("MODEL.ANCHOR_GENERATOR.SIZES"),
        ratios=value("MODEL.ANCHOR_GENERATOR.ASPECT_RATIOS"),
        offset=value("MODEL.ANCHOR_GENERATOR.OFFSET"),
        strides=_strides(value(f"{section}.IN_FEATURES")),
    )
    config = base.with_resize(config, value("INPUT.MIN_SIZE_TRAIN"), value("INPUT.MAX_SIZE_TRAIN"))
    thresholds = value(f"{section}.IOU_THRESHOLDS")
    if thresholds is None:
        return base.for_preset(config, preset)
    if not (isinstance(thresholds, list) and thresholds):
        raise InputError("IOU_THRESHOLDS must be a list of numbers.")
    return base.for_preset(config, preset, background=thresholds[0], foreground=thresholds[-1])


def _from_call(source: Source) -> ModelConfig:
    """As a lazy config builds it."""
    offset = source.value("offset")
    config = from_generator(
        sizes=source.value("sizes"),
        ratios=source.value("aspect_ratios"),
        offset=_CLASS_OFFSET if offset is None else offset,
        strides=source.value("strides"),
    )
    return base.for_preset(config, base.named_in(source.text, PRESETS))


def _strides(features: Any) -> list[int] | None:
    """A feature map such as p3 or res3 has a stride of 2 to that power."""
    levels = re.findall(r"'(?:p|res)(\d)'", str(features))
    return [2 ** int(level) for level in levels] or None


PRESETS = base.presets(
    Detectron2(),
    AnchorPlacement(sizes_outermost=True),
    retinanet_sizes=[[size * step for step in OCTAVE] for size in BASE_SIZES],
    scale_range=(640 / 800, 1.0),
)
