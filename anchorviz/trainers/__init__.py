"""A module for each trainer, with its presets, its constraints, and how its config is read, written and patched."""

import os
import re
from dataclasses import replace

from anchorviz.errors import InputError
from anchorviz.labels.files.text import decode
from anchorviz.trainers import (
    darknet,
    header,
    keras,
    openmmlab,
    own_exports,
    paddle,
    pasted,
    ultralytics,
    unmodelled,
    yolov5,
)
from anchorviz.trainers.config import ModelConfig, look_like_grid_cells
from anchorviz.trainers.detector import Detector, Trainer
from anchorviz.trainers.grid import detectron2, mmdetection, torchvision
from anchorviz.trainers.grid.plain_yaml import PlainYaml
from anchorviz.trainers.syntax import without_comments

MAX_CONFIG_BYTES = 1 << 20
MAX_REPORT_BYTES = 32 << 20

_MODULES = (yolov5, darknet, openmmlab, paddle, keras, torchvision, detectron2, mmdetection)
DETECTORS: dict[str, Detector] = {preset.name: preset for module in _MODULES for preset in module.PRESETS}
ALL_DETECTORS = DETECTORS | {preset.name: preset for preset in ultralytics.PRESETS}
"""With the anchor-free ones, which get only advice on their setup."""
DEFAULT_DETECTOR = "yolov5"


def find_detector(name: str) -> Detector:
    """By its name or title, however that is cased or hyphenated."""
    wanted = _plain(name)
    for detector in ALL_DETECTORS.values():
        if wanted in map(_plain, (detector.name, detector.title)):
            return detector
    alike = [detector for detector in DETECTORS.values() if wanted == _plain(detector.title.partition(" (")[0])]
    alike = alike or [detector for detector in DETECTORS.values() if wanted == _plain(detector.title.split()[0])]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise InputError(f"{name!r} can be {' or '.join(detector.name for detector in alike)}. Give one of these.")
    unmodelled.check_name(name)
    raise InputError(
        f"detector must be one of {', '.join(ALL_DETECTORS)}, not {name!r}. "
        "For another anchor-free model, such as YOLOX or YOLOv6, choose yolov8: it has the same strides."
    )


def trainers() -> list[Trainer]:
    """In the order of the presets. Variants of one trainer share its name."""
    return [*dict.fromkeys(detector.trainer for detector in DETECTORS.values()), PlainYaml()]


def find_trainer(name: str, model: Detector) -> Trainer:
    """The trainer of this name whose syntax holds the model's kind of anchors, in the model's own variant if any."""
    able = [each for each in (model.trainer, *trainers()) if each.layout_type is model.trainer.layout_type]
    if trainer := next((each for each in able if each.name == name), None):
        return trainer
    raise InputError(
        f'The "{name}" syntax cannot hold the anchors of {model.title}: YOLO takes widths and heights, and RetinaNet '
        f"and Faster R-CNN take sizes and aspect ratios. Use {' or '.join(dict.fromkeys(each.name for each in able))}."
    )


def read_config(path: str | os.PathLike[str]) -> ModelConfig:
    """The current anchors in a model config, or in a file in any export syntax."""
    try:
        with open(os.path.expanduser(path), "rb") as stream:
            data = stream.read(MAX_REPORT_BYTES + 1)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from error
    return parse_current(data)


def parse_current(content: str | bytes) -> ModelConfig:
    """The same, from text or from a file's bytes."""
    if not isinstance(content, str | bytes):
        raise InputError("The current anchors must be text, or the bytes of a file.")
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if data.startswith(own_exports.REPORT_START) and len(data) <= MAX_REPORT_BYTES:
        data = own_exports.text_in_report(data.decode(errors="replace")).encode()
    if len(data) > MAX_CONFIG_BYTES:
        raise InputError("This is larger than 1 MiB, so it is not a model config.")
    text = decode(data)
    config, trainer = _read(text, data)
    stated = config.stated or header.read(text)
    is_in_pixels = stated or config.detector or config.generator or re.search(r"#\s*+pixels", text)
    if not is_in_pixels and look_like_grid_cells(config.anchors):
        raise InputError(
            "These look like a model's anchors in grid cells. Multiply each map's by its stride. "
            "If they are input pixels, add the line: # pixels"
        )
    if trainer and not config.detector and not config.generator:
        config = replace(config, syntax_of=_most_like(config, trainer).name)
    return replace(config, stated=stated)


def _read(text: str, data: bytes) -> tuple[ModelConfig, Trainer | None]:
    """The config, and the trainer whose syntax it is in."""
    if config := own_exports.read(text):
        return config, None
    unmodelled.check_config(without_comments(text))
    for trainer in trainers():
        if config := trainer.read(text, data):
            return config, trainer
    return pasted.read(text), None


def _most_like(config: ModelConfig, trainer: Trainer) -> Detector:
    presets = [preset for preset in DETECTORS.values() if type(preset.trainer) is type(trainer)]
    alike = [preset for preset in presets if preset.strides == config.strides]
    as_many = [preset for preset in presets if len(preset.layout) == len(config.anchors)]
    if len({preset.strides for preset in as_many}) > 1:  # the strides are then asked for
        as_many = []
    return (alike or as_many or presets)[0]


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
