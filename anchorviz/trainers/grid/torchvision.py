"""torchvision's RetinaNet and Faster R-CNN, which are set up in Python."""

import re
from dataclasses import dataclass

from anchorviz.core.grid.layout import GridLayout
from anchorviz.core.grid.placement import AnchorPlacement
from anchorviz.core.layout import Layout
from anchorviz.errors import InputError
from anchorviz.trainers.config import ModelConfig, from_generator
from anchorviz.trainers.detector import Handover
from anchorviz.trainers.grid import base
from anchorviz.trainers.grid.base import BASE_SIZES, OCTAVE, GridTrainer, as_grid, tupled
from anchorviz.trainers.grid.expressions import Source
from anchorviz.trainers.syntax import lines, without_comments

_DEFAULT_SIZES = [[128, 256, 512]]  # of an AnchorGenerator that is given none


@dataclass(frozen=True)
class Torchvision(GridTrainer):
    name = "torchvision"
    title = "torchvision"
    file_name = "anchors_torchvision.py"
    language = "python"
    advice = (
        "Call use_anchors(model) after you build the model and before you make the optimizer. A checkpoint holds "
        "neither the anchors nor the input size, so call it for inference too, before you load your weights."
    )

    def check_layout(self, layout: Layout) -> None:
        if as_grid(layout).placement.offset:
            raise InputError("These anchors were learned for a grid with an offset, which torchvision does not have.")

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        source = Source(without_comments(text))
        if re.search(r"DefaultAnchorGenerator|[(,]\s*ratios\s*=", source.text):  # Detectron2's or MMDetection's
            return None
        calls = list(re.finditer(r"\bAnchorGenerator\s*\(", source.text))
        if calls:
            sizes = source.argument(calls[-1].start(), 0, "sizes") or _DEFAULT_SIZES
            ratios = source.argument(calls[-1].start(), 1, "aspect_ratios")
        elif re.search(r"\b(anchor_)?sizes\s*=", source.text) and re.search(r"\baspect_ratios\s*=", source.text):
            sizes, ratios = source.value("(?:anchor_)?sizes"), source.value("aspect_ratios")
        else:
            return None
        if isinstance(sizes, list):  # a flat list is one size for each map
            sizes = [row if isinstance(row, list) else [row] for row in sizes]
        if source.value("fixed_size"):
            raise base.stretches()
        config = from_generator(sizes=sizes, ratios=ratios, one_row_is_one_map=True)
        config = base.with_resize(config, source.value("min_size"), source.value("max_size"))
        return base.for_preset(
            config,
            base.named_in(source.text, PRESETS),
            foreground=source.value("(?:rpn_)?fg_iou_thresh"),
            background=source.value("(?:rpn_)?bg_iou_thresh"),
        )

    def write(self, handover: Handover) -> str:
        model, layout = handover.model, as_grid(handover.layout)
        preset = next(each for each in PRESETS if each.architecture == model.architecture)
        has_rpn = model.architecture == base.FASTER_RCNN
        model_class = "FasterRCNN" if has_rpn else "RetinaNet"
        new_layers = [] if layout.counts[0] == preset.layout.counts[0] else _output_layers(layout, has_rpn)
        return lines(
            handover.comment(),
            *(["from torch import nn"] if new_layers else []),
            f"from torchvision.models.detection import {model_class}",
            "from torchvision.models.detection.anchor_utils import AnchorGenerator",
            "",
            "anchor_generator = AnchorGenerator(",
            "    sizes=(",
            *(
                f"        {tupled(row)},  # stride {each}"
                for row, each in zip(layout.sizes, layout.strides, strict=True)
            ),
            "    ),",
            f"    aspect_ratios=({tupled(layout.ratios[0])},) * {len(layout.strides)},  # height over width",
            ")",
            "",
            "",
            f"def use_anchors(model: {model_class}) -> {model_class}:",
            f"    model.{'rpn.' if has_rpn else ''}anchor_generator = anchor_generator",
            f"    model.transform.min_size = {tupled(base.short_sides(model))}",
            f"    model.transform.max_size = {model.resize.max_size}",
            *(f"    {line}" for line in new_layers),
            "    return model",
        )


def _output_layers(layout: GridLayout, has_rpn: bool) -> list[str]:
    """Only the last layer of each branch depends on the count, so the rest of the head keeps its weights."""
    count = layout.counts[0]
    if has_rpn:
        body = [
            "head = model.rpn.head",
            f"head.cls_logits = output_layer({count}, 0.0)",
            f"head.bbox_pred = output_layer({count} * 4, 0.0)",
        ]
    else:
        body = [
            "head = model.head.classification_head",
            f"head.num_anchors = {count}",
            f"head.cls_logits = output_layer({count} * head.num_classes, -4.595)  # every class starts at 1%",
            f"model.head.regression_head.bbox_reg = output_layer({count} * 4, 0.0)",
        ]
    return [
        f"# {count} anchors at each position need new output layers.",
        "def output_layer(outputs, bias):",
        f"    layer = nn.Conv2d(model.backbone.out_channels, outputs, {'1' if has_rpn else '3, padding=1'})",
        "    nn.init.normal_(layer.weight, std=0.01)",
        "    nn.init.constant_(layer.bias, bias)",
        "    return layer.to(next(model.parameters()).device)",
        *body,
    ]


PRESETS = base.presets(
    Torchvision(),
    AnchorPlacement(whole_corners=True, measured_stride=True),
    retinanet_sizes=[[int(size * step) for step in OCTAVE] for size in BASE_SIZES],
)
