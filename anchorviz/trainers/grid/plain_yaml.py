"""Sizes and aspect ratios as YAML that belongs to no trainer: the "yaml" export of these detectors."""

import re
from dataclasses import dataclass

from anchorviz.trainers.config import ModelConfig, from_generator
from anchorviz.trainers.detector import Handover
from anchorviz.trainers.grid.base import GridTrainer, as_grid, listed
from anchorviz.trainers.grid.yaml_values import YamlValues
from anchorviz.trainers.syntax import lines, plain


@dataclass(frozen=True)
class PlainYaml(GridTrainer):
    name = "yaml"
    title = "YAML"
    file_name = "anchors.yaml"
    language = "yaml"
    advice = "For code of your own: give sizes and aspect_ratios to its anchor generator."

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        if not all(re.search(rf"^ *{key} *:", text, re.MULTILINE) for key in ("sizes", "aspect_ratios")):
            return None
        value = YamlValues(text).value
        if (sizes := value("sizes")) is None:
            return None
        return from_generator(
            sizes=sizes, ratios=value("aspect_ratios"), offset=value("offset"), strides=value("strides")
        )

    def write(self, handover: Handover) -> str:
        layout = as_grid(handover.layout)
        return lines(
            handover.comment(),
            f"strides: {listed(layout.strides)}",
            "sizes:",
            *(f"  - {listed(row)}" for row in layout.sizes),
            f"aspect_ratios: {listed(layout.ratios[0])}  # height over width",
            f"offset: {plain(layout.placement.offset)}  # of the first anchor's centre, in strides",
        )
