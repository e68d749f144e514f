"""YOLOv5 and YOLOv7, which share a model YAML and the ratio rule."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.resize import Letterbox
from anchorviz.core.rules.ratio import MIN_RECALL, RatioRule
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.config import ModelConfig
from anchorviz.trainers.detector import Detector, Handover, Trainer
from anchorviz.trainers.syntax import flat, lines
from anchorviz.trainers.yolov5 import model_yaml


@dataclass(frozen=True)
class Yolov5(Trainer):
    name = "yaml"
    title = "YAML"
    file_name = "anchors.yaml"
    language = "yaml"
    advice = (
        "Replace the anchors: block of your model YAML, and train with --cfg (that file) and --noautoanchor. "
        "--weights without --cfg takes the checkpoint's anchors, and an anchors: key in the hyp file overrides these."
    )
    one_input_side = True
    config_suffix = "yaml"

    def notes(self, handover: Handover) -> Iterator[str]:
        yield f"A model YAML holds no input size, so train with --img {handover.model.input_size[0]}."
        if handover.config.per_map:
            yield (
                "Your model file gives a count of anchors, so the trainer fits its own before training and the gain "
                "over a default run is small. The comparison here is with the COCO default."
            )
        elif handover.current_fit.best_possible_recall <= MIN_RECALL:
            yield (
                f"At a recall of {MIN_RECALL} or less, {handover.model.title} refits the current anchors by itself "
                "unless given --noautoanchor, so the gain over such a run is small."
            )

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        if not model_yaml.recognise(text):
            return None
        return model_yaml.parse(text, data)

    def write(self, handover: Handover) -> str:
        layout = handover.layout
        rows = (
            f"  - [{flat(row)}]  # P{stride.bit_length() - 1}/{stride}"
            for row, stride in zip(layout.rows, layout.strides, strict=True)
        )
        return lines(handover.comment(), "anchors:", *rows)

    def patch(self, handover: Handover) -> bytes:
        return model_yaml.patch(handover.config.data, handover.layout)


_YOLOV5 = Detector(
    name="yolov5",
    title="YOLOv5",
    trainer=Yolov5(),
    rule=RatioRule(),
    layout=coco_defaults.YOLOV3,
    resize=Letterbox((640, 640)),
    augmentation=Augmentation((0.5, 1.5), min_side=2),
    max_aspect=100,
    family="yolov5",
    has_autoanchor=True,
)
_YOLOV7 = replace(
    _YOLOV5,
    name="yolov7",
    title="YOLOv7",
    layout=coco_defaults.YOLOV4,
    augmentation=Augmentation((0.5, 1.6), min_side=2),  # as its README fine-tunes, with hyp.scratch.custom
    max_aspect=20,
    family="yolov7",
)
PRESETS = (
    _YOLOV5,
    replace(
        _YOLOV5,
        name="yolov5-p2",
        title="YOLOv5 P2",
        layout=coco_defaults.P2,
        relative_cost=20.20 / 16.62,
        ships_anchors=False,
    ),
    replace(
        _YOLOV5,
        name="yolov5-p6",
        title="YOLOv5 P6",
        relative_cost=16.99 / 16.62,
        resize=Letterbox((1280, 1280)),
        layout=coco_defaults.P6,
    ),
    _YOLOV7,
    replace(_YOLOV7, name="yolov7-tiny", title="YOLOv7-tiny", family=None, layout=coco_defaults.YOLOV3),
    replace(_YOLOV7, name="yolov7-p6", title="YOLOv7 P6", resize=Letterbox((1280, 1280)), layout=coco_defaults.P6),
)
