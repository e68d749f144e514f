"""The user's own anchors: read from pasted text or a model config, and written back into that config."""

import os
from pathlib import Path

from anchorviz.errors import InputError
from anchorviz.labels.text import decode
from anchorviz.trainers import pasted
from anchorviz.trainers.config import Current
from anchorviz.trainers.darknet import cfg as darknet_cfg
from anchorviz.trainers.yolov5 import model_yaml

__all__ = ["Current", "parse_current", "read_config"]

MAX_CONFIG_BYTES = 1 << 20


def read_config(path: str | os.PathLike[str]) -> Current:
    """The current anchors in a YOLOv5 or v7 model YAML, a Darknet cfg, or a file in any export syntax."""
    try:
        with Path(path).expanduser().open("rb") as stream:
            return parse_current(stream.read(MAX_CONFIG_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def parse_current(content: str | bytes) -> Current:
    """The same, from text or from a file's bytes."""
    data = content.encode() if isinstance(content, str) else content
    if len(data) > MAX_CONFIG_BYTES:
        raise InputError("This is larger than 1 MiB, so it is not a model config.")
    text = decode(data)
    for syntax in (darknet_cfg, model_yaml):
        if syntax.recognise(text):
            return syntax.parse(text, data)
    return pasted.parse(text)
