"""keras-yolo3 and its forks."""

import re
from dataclasses import dataclass, replace

from anchorviz.core.augmentation import AspectJitter, Augmentation
from anchorviz.core.layout import Layout
from anchorviz.core.resize import Stretch
from anchorviz.core.rules.best_iou import BestIouRule
from anchorviz.errors import InputError
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.config import ModelConfig, from_list, mean_area, pairs
from anchorviz.trainers.detector import Detector, Handover, Trainer
from anchorviz.trainers.syntax import flat, lines, numbers

_PER_MAP = 3


@dataclass(frozen=True)
class Keras(Trainer):
    name = "keras"
    title = "keras-yolo3"
    file_name = "yolo_anchors.txt"
    language = "text"
    advice = (
        "Save this as the file that anchors_path names, in both train.py and yolo.py. Only its first line is read. "
        "With six anchors, change the mask [1,2,3] to [0,1,2] in three places in yolo3/model.py."
    )
    max_boxes_setting = "max_boxes"

    def preset_for(self, preset: Detector, k: int) -> Detector:
        return next((each for each in PRESETS if len(each.layout) == k), preset)

    def check_k(self, model: Detector, k: int) -> None:
        _check_shape(k, model.strides)

    def check_layout(self, layout: Layout) -> None:
        _check_shape(len(layout), layout.strides)
        super().check_layout(layout)

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        """One line of numbers and commas, as many as one of its models takes, finest map first."""
        if not re.fullmatch(r"[\d., ]++", text.strip()):
            return None
        sides = numbers(text)
        if len(sides) != text.count(",") + 1 or len(sides) not in [2 * len(preset.layout) for preset in PRESETS]:
            return None
        rows = [pairs(sides)[start : start + _PER_MAP] for start in range(0, len(sides) // 2, _PER_MAP)]
        if rows != sorted(rows, key=mean_area):  # no one trains that, so it is a list in no order
            return from_list(sides)
        return ModelConfig(anchors=pairs(sides))

    def write(self, handover: Handover) -> str:
        return lines(flat(handover.layout.in_map_order().anchors))


def _check_shape(k: int, strides: tuple[int, ...]) -> None:
    if (k, strides) not in ((len(preset.layout), preset.strides) for preset in PRESETS):
        raise InputError(
            "keras-yolo3 takes 9 anchors on strides 8, 16 and 32, or 6 on strides 16 and 32 for its tiny model; "
            f"this is K = {k} on {len(strides)} feature maps."
        )


_KERAS = Detector(
    name="keras",
    title="keras-yolo3",
    trainer=Keras(),
    rule=BestIouRule(),
    layout=coco_defaults.YOLOV3,
    resize=Stretch((416, 416)),  # it letterboxes only when it predicts
    augmentation=Augmentation((0.25, 2.0), min_side=1, jitter=AspectJitter(0.3)),
    max_boxes=20,
)
_TINY = replace(_KERAS, name="keras-tiny", title="keras-yolo3 tiny", layout=coco_defaults.TINY)
PRESETS = (_KERAS, _TINY)
