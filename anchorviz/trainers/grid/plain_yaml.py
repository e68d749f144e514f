"""Sizes and aspect ratios as YAML that belongs to no trainer: the "yaml" export of these detectors."""

from dataclasses import dataclass
from typing import Any

from anchorviz.core.grid.layout import GridLayout
from anchorviz.trainers.config import ModelConfig
from anchorviz.trainers.export import ExportContext
from anchorviz.trainers.formatting import as_list, lines, plain
from anchorviz.trainers.grid.generator import from_generator
from anchorviz.trainers.grid.presets import GridExport
from anchorviz.trainers.parsing.values import get_known


@dataclass(frozen=True)
class PlainYamlExport(GridExport):
    name = "yaml"
    title = "YAML"
    file_name = "anchors.yaml"
    language = "yaml"
    advice = "For code of your own: give sizes and aspect_ratios to its anchor generator."

    def write(self, context: ExportContext[GridLayout]) -> str:
        layout = context.layout
        return lines(
            context.comment(),
            f"strides: {as_list(layout.strides)}",
            "sizes:",
            *(f"  - {as_list(row)}" for row in layout.sizes),
            f"aspect_ratios: {as_list(layout.ratios[0])}  # height over width",
            f"offset: {plain(layout.placement.offset)}  # of the first anchor's centre, in strides",
        )


def read(tree: dict[Any, Any]) -> ModelConfig | None:
    if not (tree.get("sizes") and "aspect_ratios" in tree):
        return None
    sizes, ratios, offset, strides = (get_known(tree, key) for key in ("sizes", "aspect_ratios", "offset", "strides"))
    return from_generator(sizes=sizes, ratios=ratios, offset=offset, strides=strides)
