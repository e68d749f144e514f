"""PaddleDetection's YOLOv3 and PP-YOLO."""

from dataclasses import dataclass, replace
from typing import Any

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.layout import Layout
from anchorviz.core.resize import Stretch
from anchorviz.core.rules.best_iou import BestIouRule
from anchorviz.errors import InputError
from anchorviz.trainers import anchor_list, coco_defaults, unsupported
from anchorviz.trainers.config import ModelConfig, positive_numbers
from anchorviz.trainers.detector import Detector, Trainer
from anchorviz.trainers.export import ExportContext, ExportFormat
from anchorviz.trainers.formatting import lines
from anchorviz.trainers.parsing.values import base_error, dicts_in, get, get_known, get_text
from anchorviz.types import Size

_MAX_BOXES = 50
_MAX_TRAINING_SIZES = 20
_NORMALISE = "    - NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], is_scale: true}"


@dataclass(frozen=True)
class PaddleExport(ExportFormat[Layout]):
    name = "paddle"
    title = "PaddleDetection"
    file_name = "anchors_paddle.yml"
    language = "yaml"
    advice = (
        "Save this as a new file beside your config, and put your config's name in its _BASE_ line. Train, evaluate "
        "and export with -c and the new file. Do not paste it into your config: of two keys with one name, only the "
        "last counts. Each list of transforms replaces yours, so copy over any changes of your own."
    )

    max_boxes: int = _MAX_BOXES
    iou_thresh: float | None = None

    def write(self, context: ExportContext[Layout]) -> str:
        layout = context.layout
        if (layout.anchors % 1).any() or context.resize.name != Stretch.name:
            raise InputError(
                "PaddleDetection takes whole pixels and stretches images, but these anchors were learned for another "
                "trainer. Choose the detector paddle."
            )
        anchors, masks = layout.anchors.astype(int).tolist(), [list(mask) for mask in layout.masks[::-1]]
        strides, (width, height) = list(layout.strides[::-1]), context.resize.size
        for_prediction = (
            "  sample_transforms:",
            "    - Decode: {}",
            f"    - Resize: {{target_size: [{height}, {width}], keep_ratio: false, interp: 2}}",
            _NORMALISE,
            "    - Permute: {}",
        )
        base_file = (context.base_file or "your_config.yml").replace("'", "''")
        return lines(
            context.comment(),
            f"_BASE_: ['{base_file}']  # the config that you train with now",
            "YOLOv3Head:",
            f"  anchors: {anchors}",
            f"  anchor_masks: {masks}",
            "YOLOv3Loss:",
            f"  downsample: {strides}",
            "TrainReader:",
            "  batch_transforms:",
            f"    - BatchRandomResize: {{target_size: {_training_sizes(context)}, random_size: true, "
            "random_interp: true, keep_ratio: false}",
            "    - NormalizeBox: {}",
            f"    - PadBox: {{num_max_boxes: {self.max_boxes}}}",
            "    - BboxXYXY2XYWH: {}",
            _NORMALISE,
            "    - Permute: {}",
            "    - Gt2YoloTarget:",
            f"        anchors: {anchors}",
            f"        anchor_masks: {masks}",
            f"        downsample_ratios: {strides}",
            *([f"        iou_thresh: {self.iou_thresh}"] if self.iou_thresh else []),
            "EvalReader:",
            *for_prediction,
            "TestReader:",
            f"  inputs_def: {{image_shape: [3, {height}, {width}]}}",
            *for_prediction,
        )


def _training_sizes(context: ExportContext[Layout]) -> list[Any]:
    """Multiples of the largest stride, over the scale range."""
    (width, height), stride = context.resize.size, context.layout.strides[-1]
    if width != height:
        return [[height, width]]
    least, most = (max(1, round(width * scale / stride)) for scale in context.scale_range)
    step = (most - least) // _MAX_TRAINING_SIZES + 1
    return sorted(count * stride for count in range(most, least - 1, -step))


def read(tree: dict[Any, Any]) -> ModelConfig | None:
    steps = {name: each[name] for each in dicts_in(tree.get("TrainReader", tree)) for name in each}
    # The head decodes with its anchors, and the reader assigns the boxes with a copy of them.
    places = (tree.get("YOLOv3Head"), steps.get("Gt2YoloTarget"), tree if "anchor_masks" in tree else None)
    found = [(get_known(each, "anchors"), get_known(each, "anchor_masks")) for each in places if get(each, "anchors")]
    architecture = get_text(tree, "architecture")
    if not found and isinstance(tree.get("_BASE_"), list):
        raise base_error()
    if not found and architecture:
        head = get_text(tree, "YOLOv3.yolo_head")
        raise unsupported.model_error(f"PaddleDetection's {head or architecture}")
    if not found:
        return None
    if any(each != found[0] for each in found):
        raise InputError("YOLOv3Head and Gt2YoloTarget have different anchors or masks. Make them the same first.")
    anchors, masks = found[0]
    strides = get_known(steps, "downsample_ratios") or get_known(tree, "YOLOv3Loss.downsample")
    if masks is None and "_BASE_" in tree:
        raise base_error("The anchor_masks are in")
    config = anchor_list.from_masks(anchors, masks, strides)
    max_boxes, iou_thresh = positive_numbers(
        [get(steps, "PadBox.num_max_boxes") or _MAX_BOXES, get(steps, "Gt2YoloTarget.iou_thresh") or 1],
        "num_max_boxes and iou_thresh",
    )
    export = PaddleExport(int(max_boxes), iou_thresh if iou_thresh < 1 else None)
    return replace(
        config.with_settings(**_size_settings(tree, steps)),
        model=_PADDLE if architecture else None,
        likely_model=_PADDLE,
        rule=BestIouRule(export.iou_thresh) if export.iou_thresh else None,
        max_boxes=export.max_boxes if "PadBox" in steps else None,
        export=export,
    )


def _size_settings(tree: dict[Any, Any], steps: dict[Any, Any]) -> dict[str, Any]:
    """The input size is that of evaluation, and training draws its sizes around it."""
    readers = dicts_in([tree.get("EvalReader"), tree.get("TestReader")])
    evaluation = next((each["Resize"] for each in readers if "Resize" in each), None)
    if evaluation is None and isinstance(shape := get_known(tree, "TestReader.inputs_def.image_shape"), list):
        evaluation = {"target_size": shape[-2:]}
    random = steps.get("BatchRandomResize") or steps.get("RandomResize")
    training = random or steps.get("Resize")
    target = get_known(training, "target_size")
    is_drawn = random and isinstance(target, list) and get(random, "random_size") is not False
    sizes = [_size(each) for each in (target if is_drawn else [target]) if each is not None]
    if evaluation is None and not sizes:
        return {}
    size = max(sizes) if evaluation is None else _size(get_known(evaluation, "target_size"))
    return {
        "input_size": size,
        "resize": "letterbox" if get(training or evaluation, "keep_ratio") else "stretch",
        "scale_range": (min(sizes)[0] / size[0], max(sizes)[0] / size[0]) if sizes else None,
    }


def _size(target: Any) -> Size:
    """From one number, or from the height and the width."""
    sides = positive_numbers(target if isinstance(target, list) else [target], "A target_size")
    return max(1, round(sides[-1])), max(1, round(sides[0]))


_PADDLE = Detector(
    name="paddle",
    title="PaddleDetection YOLOv3",
    trainer=Trainer(
        PaddleExport(), resizes=("stretch",), decimals=0, takes_uneven_masks=True, max_boxes_setting="num_max_boxes"
    ),
    rule=BestIouRule(),
    layout=coco_defaults.YOLOV3,
    resize=Stretch((608, 608)),
    augmentation=Augmentation((320 / 608, 1.0)),
    max_boxes=_MAX_BOXES,
)
PRESETS = (_PADDLE,)
