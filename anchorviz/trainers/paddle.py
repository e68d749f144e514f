"""PaddleDetection's YOLOv3."""

from dataclasses import dataclass

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.layout import Layout
from anchorviz.core.resize import Stretch
from anchorviz.core.rules.best_iou import BestIouRule
from anchorviz.errors import InputError
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.config import ModelConfig, from_masks
from anchorviz.trainers.detector import Detector, Handover, Trainer
from anchorviz.trainers.syntax import inner_lists, lines, list_after, nested, numbers, without_comments

_MAX_BOXES = 50
_NORMALISE = "    - NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], is_scale: true}"
_TRAINING_SIZES = 10  # the reader that it ships with trains at ten sizes, a stride apart, up to the input size


@dataclass(frozen=True)
class Paddle(Trainer):
    name = "paddle"
    title = "PaddleDetection"
    file_name = "anchors_paddle.yml"
    language = "yaml"
    advice = (
        "Save this as a file of its own beside your config, put your config's name in its _BASE_ line, and train, "
        "evaluate and export with -c and this file. Do not paste it into your config: of two keys with one name "
        "PaddleDetection keeps only the last, which can leave Gt2YoloTarget with the old anchors. Each list of "
        "transforms replaces yours, so carry over any changes of your own."
    )
    decimals = 0
    takes_uneven_masks = True
    max_boxes_setting = "num_max_boxes"

    def check_model(self, model: Detector) -> None:
        super().check_model(model)
        _check_resize(model)

    def check_layout(self, layout: Layout) -> None:
        if (layout.anchors % 1).any():
            raise InputError(
                "PaddleDetection takes whole pixels, and these anchors were rounded for another trainer. "
                'Learn them with detector="paddle".'
            )

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        text = without_comments(text)
        if not (masks := list_after(text, "anchor_masks")):
            return None
        anchors, strides = (numbers(list_after(text, key)) for key in ("anchors", "downsample_ratios"))
        return from_masks(anchors, inner_lists(masks), strides)

    def write(self, handover: Handover) -> str:
        _check_resize(handover.model)
        layout = handover.layout
        anchors, masks = nested(layout.anchors, "[]"), [list(mask) for mask in layout.masks[::-1]]
        strides, (width, height) = list(layout.strides[::-1]), handover.model.input_size
        sides = [width - step * strides[0] for step in reversed(range(_TRAINING_SIZES))]
        sizes = [side for side in sides if side > width / 2] if width == height else [[height, width]]
        for_prediction = (
            "  sample_transforms:",
            "    - Decode: {}",
            f"    - Resize: {{target_size: [{height}, {width}], keep_ratio: false, interp: 2}}",
            _NORMALISE,
            "    - Permute: {}",
        )
        return lines(
            handover.comment(),
            "# Keep this in a file of its own, and name your config here.",
            "_BASE_: [your_config.yml]",
            "YOLOv3Head:",
            f"  anchors: {anchors}",
            f"  anchor_masks: {masks}",
            "YOLOv3Loss:",
            f"  downsample: {strides}",
            "TrainReader:",
            "  batch_transforms:",
            f"    - BatchRandomResize: {{target_size: {sizes}, random_size: true, random_interp: true, "
            "keep_ratio: false}",
            "    - NormalizeBox: {}",
            f"    - PadBox: {{num_max_boxes: {_MAX_BOXES}}}",
            "    - BboxXYXY2XYWH: {}",
            _NORMALISE,
            "    - Permute: {}",
            "    - Gt2YoloTarget:",
            f"        anchors: {anchors}",
            f"        anchor_masks: {masks}",
            f"        downsample_ratios: {strides}",
            "EvalReader:",
            *for_prediction,
            "TestReader:",
            f"  inputs_def: {{image_shape: [3, {height}, {width}]}}",
            *for_prediction,
        )


def _check_resize(model: Detector) -> None:
    if model.resize.name != "stretch":
        raise InputError("PaddleDetection's YOLOv3 reader stretches images, so the resize must be stretch.")


PRESETS = (
    Detector(
        name="paddle",
        title="PaddleDetection YOLOv3",
        trainer=Paddle(),
        rule=BestIouRule(),
        layout=coco_defaults.YOLOV3,
        resize=Stretch((608, 608)),
        augmentation=Augmentation((320 / 608, 1.0)),
        max_boxes=_MAX_BOXES,
    ),
)
