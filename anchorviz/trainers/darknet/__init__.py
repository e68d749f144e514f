"""Darknet, as AlexeyAB's fork trains YOLOv3 and v4."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from anchorviz.core.augmentation import Augmentation, CropJitter
from anchorviz.core.resize import Stretch
from anchorviz.core.rules.best_iou import BestIouRule
from anchorviz.text import size_text
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.config import ModelConfig
from anchorviz.trainers.darknet import cfg
from anchorviz.trainers.detector import Detector, Handover, Trainer
from anchorviz.trainers.syntax import flat, lines


@dataclass(frozen=True)
class Darknet(Trainer):
    name = "darknet"
    title = "Darknet"
    file_name = "anchors.cfg"
    language = "ini"
    advice = (
        "Set these lines in your cfg's own sections, which come in this order, unless you use the patched cfg. Check "
        "classes. Of two lines with the same key Darknet takes the first, so replace the old lines."
    )
    decimals = 0  # Darknet takes decimals, but other programs that read its cfg do not
    takes_uneven_masks = True
    max_boxes_setting = "max"
    config_suffix = "cfg"

    coarsest_first: bool = True
    """The order of the [yolo] sections in the cfg that the model ships with."""

    def notes(self, handover: Handover) -> Iterator[str]:
        config, model = handover.config, handover.model
        if config.classes and config.classes != handover.classes:
            yield (
                f"Your cfg has classes={config.classes}, but the labels have {handover.classes}. It is left as it is. "
                "If that is wrong, change it in every [yolo] section and load the cfg again, since filters follows it."
            )
        if config.input_size not in (None, model.input_size):
            yield f"The input size changes from {size_text(config.input_size or ())} to {size_text(model.input_size)}."
        if config.resize not in (None, model.resize.name):
            yield f"The resize changes from {config.resize} to {model.resize.name}."
        if model.resize.name == "letterbox":
            yield "Keep mosaic off, because some builds of Darknet stop at letter_box=1 with mosaic=1."

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        return cfg.parse(text, data) if cfg.recognise(text) else cfg.parse_lines(text)

    def write(self, handover: Handover) -> str:
        model, layout, config = handover.model, handover.layout, handover.config
        classes, box_values = config.classes or handover.classes, cfg.BOX_VALUES[config.head.lower()]
        net = cfg.net_values(model.input_size, model.resize.name)
        text = [handover.comment(), "[net]", *(f"{key}={value}" for key, value in net.items())]
        maps = list(zip(layout.strides, layout.masks, strict=True))
        if self.coarsest_first if config.coarsest_first is None else config.coarsest_first:
            maps.reverse()
        for stride, mask in maps:
            text += [
                "",
                f"# stride {stride}: filters is (classes + {box_values}) x {len(mask)}",
                "[convolutional]",
                f"filters={(classes + box_values) * len(mask)}",
                f"[{config.head}]",
                f"mask={','.join(map(str, mask))}",
                f"anchors={flat(layout.anchors)}",
                f"classes={classes}",
                f"num={len(layout)}",
            ]
        return lines(*text)

    def patch(self, handover: Handover) -> bytes:
        return cfg.patch(handover.config.data, handover.layout, handover.model.input_size, handover.model.resize.name)


_YOLOV3 = Detector(
    name="yolov3",
    title="YOLOv3 (Darknet)",
    trainer=Darknet(),
    rule=BestIouRule(),
    layout=coco_defaults.YOLOV3,
    resize=Stretch((416, 416)),
    augmentation=Augmentation(cfg.scale_range(random=1, resize=1), min_side=1, jitter=CropJitter(0.3)),
    max_boxes=200,
)
PRESETS = (
    _YOLOV3,
    replace(_YOLOV3, name="yolov3-tiny", title="YOLOv3-tiny (Darknet)", layout=coco_defaults.TINY),
    replace(
        _YOLOV3,
        name="yolov4",
        title="YOLOv4 (Darknet)",
        trainer=Darknet(coarsest_first=False),
        rule=BestIouRule(iou_thresh=0.213),
        layout=coco_defaults.YOLOV4,
        resize=Stretch((608, 608)),
    ),
    replace(
        _YOLOV3,
        name="yolov4-tiny",
        title="YOLOv4-tiny (Darknet)",
        layout=coco_defaults.TINY,
        augmentation=Augmentation(cfg.scale_range(random=0, resize=1.5), min_side=1, jitter=CropJitter(0.3)),
    ),
)
