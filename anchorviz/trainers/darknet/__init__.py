"""Darknet, as AlexeyAB's fork trains YOLOv3 and v4."""

from dataclasses import dataclass, replace

from anchorviz.core.augmentation import Augmentation, CropJitter
from anchorviz.core.rules.best_iou import BestIouRule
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
        "Set these lines in your cfg's own sections, which come in this order; or give the cfg under Current anchors "
        "and get it back patched. Check classes. Of two lines with the same key Darknet takes the first, so replace "
        "the old lines."
    )
    decimals = 0  # Darknet takes decimals, but other programs that read its cfg do not
    takes_uneven_masks = True
    max_boxes_setting = "max"
    config_suffix = "cfg"

    coarsest_first: bool = True
    """The order of the [yolo] sections in the cfg that the model ships with."""

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        return cfg.parse(text, data) if cfg.recognise(text) else cfg.parse_lines(text)

    def write(self, handover: Handover) -> str:
        model, layout, config = handover.model, handover.layout, handover.config
        classes = config.classes or handover.classes
        text = [handover.comment, "[net]", f"width={model.input_size[0]}", f"height={model.input_size[1]}"]
        if model.resize == "letterbox":
            text.append("letter_box=1")
        maps = list(zip(layout.strides, layout.masks, strict=True))
        if self.coarsest_first if config.coarsest_first is None else config.coarsest_first:
            maps.reverse()
        for stride, mask in maps:
            text += [
                "",
                f"# stride {stride}: filters is (classes + 5) x {len(mask)}",
                "[convolutional]",
                f"filters={(classes + 5) * len(mask)}",
                "[yolo]",
                f"mask={','.join(map(str, mask))}",
                f"anchors={flat(layout.anchors)}",
                f"classes={classes}",
                f"num={len(layout)}",
            ]
        return lines(*text)

    def patch(self, handover: Handover) -> bytes:
        return cfg.patch(handover.config.data, handover.layout)


_YOLOV3 = Detector(
    name="yolov3",
    title="YOLOv3 (Darknet)",
    trainer=Darknet(),
    rule=BestIouRule(),
    layout=coco_defaults.YOLOV3,
    input_size=(416, 416),
    resize="stretch",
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
        input_size=(608, 608),
    ),
    replace(
        _YOLOV3,
        name="yolov4-tiny",
        title="YOLOv4-tiny (Darknet)",
        layout=coco_defaults.TINY,
        augmentation=Augmentation(cfg.scale_range(random=0, resize=1.5), min_side=1, jitter=CropJitter(0.3)),
    ),
)
