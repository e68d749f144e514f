"""A module for each trainer, with its presets, its constraints, and how its config is read, written and patched."""

import os
import re
from pathlib import Path

from anchorviz.errors import InputError
from anchorviz.labels.text import decode
from anchorviz.trainers import darknet, keras, openmmlab, paddle, pasted, yolov5
from anchorviz.trainers.config import ModelConfig
from anchorviz.trainers.detector import Detector, Trainer

MAX_CONFIG_BYTES = 1 << 20

DETECTORS: dict[str, Detector] = {
    preset.name: preset for module in (yolov5, darknet, openmmlab, paddle, keras) for preset in module.PRESETS
}
DEFAULT_DETECTOR = "yolov5"


def find_detector(name: str) -> Detector:
    """By its name or title, however that is cased or hyphenated."""
    wanted = _plain(name)
    for detector in DETECTORS.values():
        if wanted in map(_plain, (detector.name, detector.title, detector.title.split()[0])):
            return detector
    raise InputError(
        f"detector must be one of {', '.join(DETECTORS)}; got {name!r}. "
        "YOLOX, YOLOv6, YOLOv8 and later are anchor-free and take no anchors."
    )


def trainers() -> list[Trainer]:
    """In the order of the presets. Variants of one trainer share its name."""
    return list(dict.fromkeys(detector.trainer for detector in DETECTORS.values()))


def find_trainer(name: str, model: Detector) -> Trainer:
    """The trainer of this name, in the model's own variant if it has one."""
    return next(trainer for trainer in (model.trainer, *trainers()) if trainer.name == name)


def read_config(path: str | os.PathLike[str]) -> ModelConfig:
    """The current anchors in a YOLOv5 or v7 model YAML, a Darknet cfg, or a file in any export syntax."""
    try:
        with Path(path).expanduser().open("rb") as stream:
            return parse_current(stream.read(MAX_CONFIG_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def parse_current(content: str | bytes) -> ModelConfig:
    """The same, from text or from a file's bytes."""
    data = content.encode() if isinstance(content, str) else content
    if len(data) > MAX_CONFIG_BYTES:
        raise InputError("This is larger than 1 MiB, so it is not a model config.")
    text = decode(data)
    for trainer in trainers():
        if (config := trainer.read(text, data)) is not None:
            return config
    return pasted.read(text)


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())
