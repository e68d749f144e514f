"""YOLOv5 and YOLOv7, which share a model YAML and the ratio rule."""

from dataclasses import replace

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.resize import Letterbox
from anchorviz.core.rules.ratio import RatioRule
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.detector import Detector, Trainer
from anchorviz.trainers.yolov5.export import YamlExport

_YOLOV5 = Detector(
    name="yolov5",
    title="YOLOv5",
    trainer=Trainer(YamlExport(), one_input_side=True),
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
