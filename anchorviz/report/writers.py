"""Anchors in each trainer's own syntax and order. `docs/trainers.md` gives the sources."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from anchorviz.analysis.result import Result
from anchorviz.analysis.settings import check_keras, check_paddle
from anchorviz.errors import InputError
from anchorviz.trainers.config import flat, plain
from anchorviz.trainers.detector import DETECTORS
from anchorviz.types import Floats


@dataclass(frozen=True)
class Trainer:
    title: str
    write: Callable[[Result], str]
    file_name: str
    language: str
    advice: str
    """Where the text goes, and what would silently override it."""


def check_even(result: Result, who: str) -> None:
    counts = [len(mask) for mask in result.learned.masks]
    if len(set(counts)) > 1:
        raise InputError(
            f"{who} takes the same number of anchors on each feature map, not {' / '.join(map(str, counts))}. "
            f"Use the even split and a K that is a multiple of {len(counts)}."
        )


def _heading(result: Result) -> str:
    width, height = result.model.input_size
    return f"# For input size {width}x{height}, resize: {result.model.resize}"


def _text(*lines: str) -> str:
    return "\n".join(lines) + "\n"


def _pairs(anchors: Floats, brackets: str) -> str:
    return "[" + ", ".join(f"{brackets[0]}{plain(w)}, {plain(h)}{brackets[1]}" for w, h in anchors.tolist()) + "]"


def _base_sizes(rows: Iterable[Floats], strides: Iterable[int]) -> list[str]:
    inner = (f"{' ' * 16}{_pairs(row, '()')},  # stride {stride}" for row, stride in zip(rows, strides, strict=True))
    return [f"{' ' * 12}base_sizes=[", *inner, f"{' ' * 12}],"]


def _yaml(result: Result) -> str:
    check_even(result, "A YOLOv5 or v7 model YAML")
    rows = zip(result.learned.rows, result.model.strides, strict=True)
    return _text(
        _heading(result), "anchors:", *(f"  - [{flat(r.tolist())}]  # P{s.bit_length() - 1}/{s}" for r, s in rows)
    )


def _darknet(result: Result) -> str:
    model, current = result.model, result.settings.current
    classes = current.classes if current and current.classes else _class_count(result)
    lines = [_heading(result), "[net]", f"width={model.input_size[0]}", f"height={model.input_size[1]}"]
    lines += ["letter_box=1"] * (model.resize == "letterbox")
    maps = list(zip(model.strides, result.learned.masks, strict=True))
    for stride, mask in maps[::-1] if model.coarsest_first else maps:
        lines += ["", f"# stride {stride}: filters is (classes + 5) x {len(mask)}"]
        lines += [
            "[convolutional]",
            f"filters={(classes + 5) * len(mask)}",
            "[yolo]",
            f"mask={','.join(map(str, mask))}",
        ]
        lines += [f"anchors={flat(result.anchors.tolist())}", f"classes={classes}", f"num={len(result.anchors)}"]
    return _text(*lines)


def _class_count(result: Result) -> int:
    """Classes that only flagged boxes have, such as DontCare, are not trained."""
    boxes, settings = result.labels.boxes, result.settings
    trained = boxes["label"][~boxes["ignored"] | settings.include_ignored]
    return len(settings.classes or ()) or result.labels.numbered_classes or trained.nunique()


def _mmdetection(result: Result) -> str:
    check_even(result, "MMDetection")
    strides = list(result.model.strides[::-1])
    return _text(
        _heading(result),
        "model = dict(",
        "    bbox_head=dict(",
        "        anchor_generator=dict(",
        "            type='YOLOAnchorGenerator',",
        *_base_sizes(result.learned.rows[::-1], strides),
        f"            strides={strides}),",
        f"        featmap_strides={strides}))",
    )


def _mmyolo(result: Result) -> str:
    check_even(result, "MMYOLO")
    strides, rows = list(result.model.strides), result.learned.rows
    return _text(
        _heading(result),
        "model = dict(",
        "    bbox_head=dict(",
        "        prior_generator=dict(",
        *_base_sizes(rows, strides),
        f"            strides={strides}),",
        f"        head_module=dict(featmap_strides={strides}, num_base_priors={len(rows[0])})))",
    )


def _paddle(result: Result) -> str:
    if (result.anchors % 1).any():
        raise InputError(
            f"PaddleDetection takes whole pixels, and these anchors were rounded for {result.model.title}. "
            'Learn them with detector="paddle".'
        )
    anchors, masks = _pairs(result.anchors, "[]"), [list(mask) for mask in result.learned.masks[::-1]]
    strides, (width, height) = list(result.model.strides[::-1]), result.model.input_size
    # The stock reader trains at ten sizes, up to the input size.
    sides = [width - step * strides[0] for step in range(9, -1, -1) if 2 * step * strides[0] < width]
    sizes = sides if width == height else [[height, width]]
    check_paddle(result.model.resize)
    return _text(
        _heading(result),
        "YOLOv3Head:",
        f"  anchors: {anchors}",
        f"  anchor_masks: {masks}",
        "YOLOv3Loss:",
        f"  downsample: {strides}",
        "TrainReader:",
        "  batch_transforms:",
        f"    - BatchRandomResize: {{target_size: {sizes}, random_size: true, random_interp: true, keep_ratio: false}}",
        "    - NormalizeBox: {}",
        f"    - PadBox: {{num_max_boxes: {DETECTORS['paddle'].max_boxes}}}",
        "    - BboxXYXY2XYWH: {}",
        "    - NormalizeImage: {mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225], is_scale: true}",
        "    - Permute: {}",
        "    - Gt2YoloTarget:",
        f"        anchors: {anchors}",
        f"        anchor_masks: {masks}",
        f"        downsample_ratios: {strides}",
    )


def _keras(result: Result) -> str:
    check_keras(len(result.anchors), result.model.strides)
    check_even(result, "keras-yolo3")
    return _text(flat(result.anchors.tolist()))


TRAINERS = {
    "yaml": Trainer(
        "YAML",
        _yaml,
        "anchors.yaml",
        "yaml",
        "Replace the anchors: block of your model YAML, and train with --cfg (that file) and --noautoanchor. "
        "--weights without --cfg takes the checkpoint's anchors, and an anchors: key in the hyp file overrides these.",
    ),
    "darknet": Trainer(
        "Darknet",
        _darknet,
        "anchors.cfg",
        "ini",
        "Set these lines in your cfg's own sections, which come in this order; or give the cfg under Current anchors "
        "and get it back patched. Check classes. Of two lines with the same key Darknet takes the first, so replace "
        "the old lines.",
    ),
    "mmdetection": Trainer(
        "MMDetection",
        _mmdetection,
        "anchors_mmdetection.py",
        "python",
        "Put this in a config that has a YOLOv3 config as its _base_. The coarsest map comes first. "
        "A second model = dict(...) in the same file replaces this one, so merge them.",
    ),
    "mmyolo": Trainer(
        "MMYOLO",
        _mmyolo,
        "anchors_mmyolo.py",
        "python",
        "Put this in a config that has the stock one as its _base_. Redefining the anchors variable there has no "
        "effect, and a second model = dict(...) in the same file replaces this one, so merge them.",
    ),
    "paddle": Trainer(
        "PaddleDetection",
        _paddle,
        "anchors_paddle.yml",
        "yaml",
        "Put this in your config, under its _BASE_. The head and Gt2YoloTarget must hold the same anchors, and nothing "
        "checks that. batch_transforms replaces the whole list, so carry over any changes of your own.",
    ),
    "keras": Trainer(
        "keras-yolo3",
        _keras,
        "yolo_anchors.txt",
        "text",
        "Save this as the file that anchors_path names, in both train.py and yolo.py. Only its first line is read. "
        "With six anchors, change the mask [1,2,3] to [0,1,2] in three places in yolo3/model.py.",
    ),
}
