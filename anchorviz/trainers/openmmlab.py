"""MMDetection's YOLOv3 and MMYOLO, whose configs are Python."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.resize import Letterbox
from anchorviz.core.rules.best_iou import BestIouRule
from anchorviz.core.rules.ratio import RatioRule
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.config import ModelConfig, from_nested
from anchorviz.trainers.detector import Detector, Handover, Trainer
from anchorviz.trainers.syntax import lines, list_after, nested, numbers, without_comments
from anchorviz.types import Floats, Size

_MMDETECTION_SIZE, _MMDETECTION_SMALLEST = 608, 320
_MMYOLO_SIZE = 640

# A base config builds its pipelines as it is loaded, so setting a variable such as img_scale afterwards does nothing.
_SET_IN_PIPELINES = """\
def set_input_size(node):
    steps = {{
{steps}
    }}
    if isinstance(node, dict):
        step = steps.get(str(node.get('type')).split('.')[-1], {{}})
        node.update({{key: value for key, value in step.items() if key in node}})
        node = [value for key, value in node.items() if not str(key).startswith(('__', 'tta_'))]
    if isinstance(node, (list, tuple)):
        for item in node:
            set_input_size(item)


# Sets the input size in every pipeline, in this file and in its _base_. Keep it at the end of the file.
set_input_size(dict(globals()))"""


def set_in_pipelines(steps: Mapping[str, Mapping[str, object]]) -> list[str]:
    """Lines that give every step of these types these arguments, as far as it has them."""
    rows = "\n".join(f"        {name!r}: {dict(arguments)!r}," for name, arguments in steps.items())
    return ["", "", _SET_IN_PIPELINES.format(steps=rows)]


def _read(text: str) -> ModelConfig | None:
    if re.search(r"\b(aspect_)?ratios\s*+=", text):  # a generator of sizes and aspect ratios
        return None
    if "base_sizes" not in text and not re.search(r"\banchors\s*+=\s*+\[", text):
        return None
    anchors = list_after(text, "base_sizes") or list_after(text, "anchors")
    return from_nested(anchors, [int(stride) for stride in numbers(list_after(text, "strides"))] or None)


@dataclass(frozen=True)
class MMDetection(Trainer):
    name = "mmdetection"
    title = "MMDetection"
    file_name = "anchors_mmdetection.py"
    language = "python"
    advice = (
        "Put this at the end of a config that has the 608-pixel YOLOv3 config as its _base_. The coarsest map comes "
        "first. "
        "A second model = dict(...) in the same file replaces this one, so merge them."
    )

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        text = without_comments(text)
        return _read(text) if "anchor_generator" in text else None

    def write(self, handover: Handover) -> str:
        strides = list(handover.layout.strides[::-1])
        return lines(
            handover.comment(),
            "model = dict(",
            "    bbox_head=dict(",
            "        anchor_generator=dict(",
            "            type='YOLOAnchorGenerator',",
            *_base_sizes(handover.layout.rows[::-1], strides),
            f"            strides={strides}),",
            f"        featmap_strides={strides}))",
            *self._input_lines(handover.model),
        )

    def _input_lines(self, model: Detector) -> list[str]:
        if (model.input_size, model.resize.name) == ((_MMDETECTION_SIZE, _MMDETECTION_SIZE), "letterbox"):
            return []
        smallest = tuple(round(side * _MMDETECTION_SMALLEST / _MMDETECTION_SIZE) for side in model.input_size)
        keep_ratio = model.resize.name == "letterbox"
        return set_in_pipelines(
            {
                "RandomResize": {"scale": [smallest, model.input_size], "keep_ratio": keep_ratio},
                "Resize": {"scale": model.input_size, "keep_ratio": keep_ratio},
            }
        )


@dataclass(frozen=True)
class MMYolo(Trainer):
    name = "mmyolo"
    title = "MMYOLO"
    file_name = "anchors_mmyolo.py"
    language = "python"
    advice = (
        "Put this at the end of a config that has the model's 640-pixel config as its _base_. Redefining the anchors "
        "variable there has no effect, and a second model = dict(...) in the same file replaces this one, so merge "
        "them."
    )
    one_input_side = True

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        return _read(without_comments(text))

    def write(self, handover: Handover) -> str:
        strides, rows = list(handover.layout.strides), handover.layout.rows
        return lines(
            handover.comment(),
            "model = dict(",
            "    bbox_head=dict(",
            "        prior_generator=dict(",
            *_base_sizes(rows, strides),
            f"            strides={strides}),",
            f"        head_module=dict(featmap_strides={strides}, num_base_priors={len(rows[0])})))",
            *self._input_lines(handover.model.input_size),
        )

    def _input_lines(self, size: Size) -> list[str]:
        if size == (_MMYOLO_SIZE, _MMYOLO_SIZE):
            return []
        return set_in_pipelines(
            {
                "Mosaic": {"img_scale": size},
                "Mosaic9": {"img_scale": size},
                "YOLOv5RandomAffine": {"border": (-size[0] // 2, -size[1] // 2)},
                "YOLOv5KeepRatioResize": {"scale": size},
                "LetterResize": {"scale": size},
                "BatchShapePolicy": {"img_size": max(size)},
            }
        )


def _base_sizes(rows: Iterable[Floats], strides: Iterable[int]) -> list[str]:
    inner = (f"{' ' * 16}{nested(row, '()')},  # stride {stride}" for row, stride in zip(rows, strides, strict=True))
    return [f"{' ' * 12}base_sizes=[", *inner, f"{' ' * 12}],"]


_MMYOLO = Detector(
    name="mmyolo",
    title="MMYOLO YOLOv5",
    trainer=MMYolo(),
    rule=RatioRule(),
    layout=coco_defaults.YOLOV3,
    resize=Letterbox((_MMYOLO_SIZE, _MMYOLO_SIZE)),
    augmentation=Augmentation((0.5, 1.5), min_side=2),
    max_aspect=20,
)
PRESETS = (
    Detector(
        name="mmdetection",
        title="MMDetection YOLOv3",
        trainer=MMDetection(),
        rule=BestIouRule(),
        layout=coco_defaults.YOLOV3,
        resize=Letterbox((_MMDETECTION_SIZE, _MMDETECTION_SIZE)),
        augmentation=Augmentation((_MMDETECTION_SMALLEST / _MMDETECTION_SIZE, 1.0)),
    ),
    _MMYOLO,
    replace(
        _MMYOLO,
        name="mmyolo-yolov7",
        title="MMYOLO YOLOv7",
        layout=coco_defaults.YOLOV4,
        augmentation=Augmentation((0.1, 2.0), min_side=2),
    ),
)
