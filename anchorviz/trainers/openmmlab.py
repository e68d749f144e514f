"""MMDetection's YOLOv3 and MMYOLO, whose configs are Python."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.rules.best_iou import BestIouRule
from anchorviz.core.rules.ratio import RatioRule
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.config import ModelConfig, from_nested
from anchorviz.trainers.detector import Detector, Handover, Trainer
from anchorviz.trainers.syntax import lines, list_after, nested, numbers, without_comments
from anchorviz.types import Floats


class _OpenMMLab(Trainer):
    language = "python"

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        text = without_comments(text)
        if "base_sizes" not in text and not re.search(r"\banchors\s*=\s*\[", text):
            return None
        anchors = list_after(text, "base_sizes") or list_after(text, "anchors")
        return from_nested(anchors, [int(stride) for stride in numbers(list_after(text, "strides"))] or None)


@dataclass(frozen=True)
class MMDetection(_OpenMMLab):
    name = "mmdetection"
    title = "MMDetection"
    file_name = "anchors_mmdetection.py"
    advice = (
        "Put this in a config that has a YOLOv3 config as its _base_. The coarsest map comes first. "
        "A second model = dict(...) in the same file replaces this one, so merge them."
    )

    def write(self, handover: Handover) -> str:
        strides = list(handover.layout.strides[::-1])
        return lines(
            handover.comment,
            "model = dict(",
            "    bbox_head=dict(",
            "        anchor_generator=dict(",
            "            type='YOLOAnchorGenerator',",
            *_base_sizes(handover.layout.rows[::-1], strides),
            f"            strides={strides}),",
            f"        featmap_strides={strides}))",
        )


@dataclass(frozen=True)
class MMYolo(_OpenMMLab):
    name = "mmyolo"
    title = "MMYOLO"
    file_name = "anchors_mmyolo.py"
    advice = (
        "Put this in a config that has the model's own config as its _base_. Redefining the anchors variable there has "
        "no effect, and a second model = dict(...) in the same file replaces this one, so merge them."
    )
    long_side_only = True

    def write(self, handover: Handover) -> str:
        strides, rows = list(handover.layout.strides), handover.layout.rows
        return lines(
            handover.comment,
            "model = dict(",
            "    bbox_head=dict(",
            "        prior_generator=dict(",
            *_base_sizes(rows, strides),
            f"            strides={strides}),",
            f"        head_module=dict(featmap_strides={strides}, num_base_priors={len(rows[0])})))",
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
    input_size=(640, 640),
    resize="letterbox",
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
        input_size=(608, 608),
        resize="letterbox",
        augmentation=Augmentation((320 / 608, 1.0)),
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
