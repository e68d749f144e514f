"""MMDetection's RetinaNet and Faster R-CNN. Their AnchorGenerator multiplies a base size for each map by scales."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from anchorviz.core.grid.layout import GridLayout
from anchorviz.core.grid.placement import AnchorPlacement
from anchorviz.core.layout import Layout
from anchorviz.errors import InputError
from anchorviz.trainers.config import ModelConfig, from_generator, number_row
from anchorviz.trainers.detector import Handover
from anchorviz.trainers.grid import base
from anchorviz.trainers.grid.base import BASE_SIZES, OCTAVE, GridTrainer, as_grid, listed
from anchorviz.trainers.grid.expressions import Source
from anchorviz.trainers.openmmlab import set_in_pipelines
from anchorviz.trainers.syntax import lines, plain, without_comments

_OCTAVE_BASE_SCALE, _SCALES_PER_OCTAVE, _MOST_SCALES = 4, 3, 64
_INNERMOST_DICT = re.compile(r"dict\((?:[^()]|(?<!dict)\([^()]*+\))*+\)")
_USUAL_SMALLEST = 640 / 800  # of the short side, in its multi-scale configs


@dataclass(frozen=True)
class MMDetectionGenerator(GridTrainer):
    name = "mmdetection"
    title = "MMDetection"
    file_name = "anchors_mmdetection.py"
    language = "python"
    advice = (
        "Put this at the end of a config that has the model's own config, at scale (1333, 800), as its _base_. "
        "A second model = dict(...) in the same file replaces this one, so merge them."
    )

    def check_layout(self, layout: Layout) -> None:
        sizes = np.array(as_grid(layout).sizes)
        if not np.allclose(sizes / sizes[:, :1], sizes[0] / sizes[0, 0]):
            raise InputError(
                "MMDetection uses one list of scales on all feature maps, which cannot give these sizes. "
                "Learn the anchors for one of its own detectors."
            )

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        code = without_comments(text)
        has_keys = re.search(r"\b(ratios|scales|octave_base_scale|scales_per_octave)\s*=", code)
        if "YOLOAnchorGenerator" in code or not (has_keys and re.search(r"(?i)anchor_?generator|\bratios\s*=", code)):
            return None
        if other := re.search(r"['\"](?!MaxIoU)(\w{1,30}Assigner)['\"]", code):
            raise InputError(f"This model matches anchors with {other[1]}. Only MaxIoUAssigner is modelled.")
        source = Source(code)
        has_rpn = "rpn_head" in code
        heads = re.findall(r"['\"](\w{1,30}Head)['\"]", code)
        if heads and not has_rpn and not heads[0].startswith("Retina"):
            raise InputError(f"This model has a {heads[0]}. Only RetinaNet and Faster R-CNN are modelled.")
        preset = PRESETS[has_rpn] if has_rpn or "bbox_head" in code else None
        config = _with_resize(_generator(source), source)
        # Faster R-CNN has a second assigner, for its proposals, which anchors take no part in.
        within = _block(source, "rpn") if has_rpn else slice(None)
        if within is None:
            return base.for_preset(config, preset)
        keys = {"foreground": "pos_iou_thr", "background": "neg_iou_thr", "min_fallback": "min_pos_iou"}
        return base.for_preset(config, preset, **{name: source.value(key, within) for name, key in keys.items()})

    def write(self, handover: Handover) -> str:
        model, layout = handover.model, as_grid(handover.layout)
        return lines(
            handover.comment(),
            "model = dict(",
            f"    {'rpn_head' if model.architecture == base.FASTER_RCNN else 'bbox_head'}=dict(",
            "        anchor_generator=dict(",
            "            _delete_=True,",
            "            type='AnchorGenerator',",
            *(f"            {line}" for line in _arguments(layout)),
            f"            strides={list(layout.strides)})))",
            *_input_lines(handover),
        )


def _input_lines(handover: Handover) -> list[str]:
    """Nothing at the usual size, so that a pipeline of the user's own stays as it is."""
    model, config = handover.model, handover.config
    short, cap = model.input_size[0], model.resize.max_size
    is_usual = (short, cap) == (base.SHORT_SIDE, base.MAX_SIZE)
    if is_usual and config.input_size in (None, model.input_size) and config.max_size in (None, cap):
        return []
    sides = base.short_sides(model)
    if len(sides) == 1:  # for a pipeline that does draw its size
        sides = [round(short * _USUAL_SMALLEST), short]
    return set_in_pipelines(
        {
            "Resize": {"scale": (cap, short)},
            "RandomResize": {"scale": [(cap, min(sides)), (cap, max(sides))]},
            "RandomChoiceResize": {"scales": [(cap, side) for side in sides]},
        }
    )


def _arguments(layout: GridLayout) -> list[str]:
    scales = np.array(layout.sizes[0]) / layout.strides[0]
    base_sizes = np.array(layout.sizes)[:, 0] / scales[0]
    arguments = [
        f"scales={listed(scales)},  # a size is a scale times the map's base size, which is its stride unless given",
        f"ratios={listed(layout.ratios[0])},  # height over width",
    ]
    if not np.allclose(base_sizes, layout.strides):
        arguments.append(f"base_sizes={listed(base_sizes)},")
    if layout.placement.offset:
        arguments.append(f"center_offset={plain(layout.placement.offset)},")
    return arguments


def _block(source: Source, key: str) -> slice | None:
    """Where the last `key=dict(...)` or `key=[...]` stands."""
    found = list(re.finditer(rf"\b{key}\s*=\s*(?=dict\(|\[)", source.text))
    return slice(found[-1].end(), source.end_of(found[-1].end())) if found else None


def _generator(source: Source) -> ModelConfig:
    within = _block(source, "anchor_generator") or slice(None)

    def value(key: str) -> Any:
        return source.value(key, within)

    if value("centers"):
        raise InputError("This generator sets its own centers, which is not modelled.")
    scales, lowest, count = value("scales"), value("octave_base_scale"), value("scales_per_octave")
    if scales is None and (lowest or count):
        lowest, count = number_row([lowest or _OCTAVE_BASE_SCALE, count or _SCALES_PER_OCTAVE], "The octave's numbers")
        scales = [lowest * 2 ** (i / count) for i in range(min(int(count), _MOST_SCALES))]
    sizes = None
    if (base_sizes := value("base_sizes")) is not None:
        scales = number_row(scales, "scales")
        sizes, scales = [[size * scale for scale in scales] for size in number_row(base_sizes, "base_sizes")], None
    return from_generator(
        sizes=sizes, scales=scales, ratios=value("ratios"), offset=value("center_offset"), strides=value("strides")
    )


def _with_resize(config: ModelConfig, source: Source) -> ModelConfig:
    """From the training pipeline alone: those for testing can have other sizes."""
    for key in ("train_dataloader", "train_pipeline"):
        if (block := _block(source, key)) and (scales := _resize_scales(source, block)):
            return base.with_resize(config, sorted(map(min, scales)), max(map(max, scales)))
    return config


def _resize_scales(source: Source, block: slice) -> list[tuple[float, ...]]:
    """Those of every step that resizes. Each is a cap on the long side, and a short side."""
    scales: list[tuple[float, ...]] = []
    for step in _INNERMOST_DICT.finditer(source.text, block.start, block.stop):
        if not re.search(r"['\"](Random(Choice)?)?Resize['\"]", step[0]):
            continue
        within = slice(*step.span())
        if (given := source.value("(?:img_)?scales?", within)) is None:
            continue
        if not source.value("keep_ratio", within):
            raise base.stretches()
        is_several = isinstance(given, list) and all(isinstance(each, list) for each in given)
        scales += [number_row(each, "A resize's scale") for each in (given if is_several else [given])]
    return scales


PRESETS = base.presets(
    MMDetectionGenerator(),
    AnchorPlacement(),
    retinanet_sizes=[[size * step for step in OCTAVE] for size in BASE_SIZES],
    rpn_min_fallback=0.3,
)
