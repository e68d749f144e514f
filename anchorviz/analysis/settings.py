"""What an analysis is asked for, and the model that this comes to."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from anchorviz.analysis.scaling import as_size
from anchorviz.core.clustering import check_options
from anchorviz.errors import InputError
from anchorviz.trainers import Current
from anchorviz.trainers.detector import DETECTORS, Detector, find_detector
from anchorviz.types import Size


@dataclass(frozen=True)
class Settings:
    """None leaves a setting to the current config, or else to the detector. `docs/api.md` describes each."""

    detector: str | None = None
    k: int | None = None
    input_size: int | Size | None = None
    resize: str | None = None
    image_size: Size | None = None
    tile: int | Size | None = None
    method: str = "refined"
    seed: int = 0
    classes: tuple[str, ...] | None = None
    splits: tuple[str, ...] | None = None
    size_range: tuple[float, float] | None = None
    include_ignored: bool = False
    guard: bool = True
    augment: bool = False
    masks: str = "even"
    strides: tuple[int, ...] | None = None
    current: Current | None = None


def resolve(settings: Settings) -> tuple[Detector, int]:
    """The detector with the user's input size, strides and current anchors in place of its own; and K."""
    current = settings.current or Current()
    stock = find_detector(settings.detector or current.detector or "yolov5")
    if current.detector and DETECTORS[current.detector].trainer != stock.trainer:
        raise InputError(f"This config is for {DETECTORS[current.detector].title}, but the detector is {stock.title}.")
    if stock.name == "keras" and (settings.k or len(current.anchors)) == 6:
        stock = DETECTORS["keras-tiny"]  # keras-yolo3 builds its tiny model whenever it is given six anchors
    strides = _strides(settings, current, stock)
    model = replace(
        stock,
        input_size=_input_size(settings, current, stock, strides[-1]),
        resize=settings.resize or current.resize or stock.resize,
        strides=strides,
        anchors=current.anchors or stock.anchors,
        own_masks=current.masks,
    )
    if current.detector and stock.trainer == "darknet":
        model = replace(
            model,
            iou_thresh=current.iou_thresh,
            max_boxes=current.max_boxes or stock.max_boxes,
            coarsest_first=current.coarsest_first,
        )
    if model.trainer == "paddle":
        check_paddle(model.resize)
    if len(model.anchors) < len(strides):
        raise InputError(f"There are {len(model.anchors)} current anchors, too few for {len(strides)} feature maps.")
    k = default_k(stock, current, len(strides)) if settings.k is None else settings.k
    check_options(k, settings.method, settings.seed)
    _check_k(model, k)
    if settings.masks not in ("even", "size"):
        raise InputError(f'masks must be "even" or "size"; got {settings.masks!r}.')
    if settings.masks == "size" and not splits_by_size(model):
        raise InputError("The split by size needs strides 8, 16 and 32, and a trainer that takes uneven masks.")
    return model, k


def default_k(stock: Detector, current: Current, maps: int) -> int:
    return len(current.anchors) or (current.per_map or len(stock.masks[0])) * maps


def largest_k(model: Detector, most: int) -> int | None:
    """The largest K up to `most` that the model takes."""
    for k in range(most, 0, -1):
        with suppress(InputError):
            _check_k(model, k)
            return k
    return None


def splits_by_size(model: Detector) -> bool:
    return model.takes_uneven_masks and model.strides == (8, 16, 32)


def _check_k(model: Detector, k: int) -> None:
    maps = len(model.strides)
    if k < maps:
        raise InputError(f"K = {k} leaves one of the {maps} feature maps without an anchor. K must be at least {maps}.")
    if model.trainer == "keras":
        check_keras(k, model.strides)
    if k % maps and not model.takes_uneven_masks:
        raise InputError(
            f"{model.title} needs the same number of anchors on each of its {maps} feature maps, so K must be a "
            f"multiple of {maps}, such as {k - k % maps} or {k - k % maps + maps}; got {k}."
        )


def check_keras(k: int, strides: tuple[int, ...]) -> None:
    if (k, strides) not in ((9, (8, 16, 32)), (6, (16, 32))):
        raise InputError(
            "keras-yolo3 takes 9 anchors on strides 8, 16 and 32, or 6 on strides 16 and 32 for its tiny model; "
            f"this is K = {k} on {len(strides)} feature maps."
        )


def check_paddle(resize: str) -> None:
    if resize != "stretch":
        raise InputError("PaddleDetection's YOLOv3 reader stretches images, so the resize must be stretch.")


def _strides(settings: Settings, current: Current, stock: Detector) -> tuple[int, ...]:
    strides = settings.strides or current.strides
    if strides is None:
        if current.detector is None and current.maps in (0, len(stock.strides)):
            return stock.strides
        usual = [tuple(first << i for i in range(current.maps)) for first in (8, 4, 16)]
        raise InputError(
            f"This config has {current.maps} feature maps but does not settle their strides.",
            hint=f"Give them, finest first, such as strides={usual[0]} or {usual[1]}.",
            argument="strides",
            options=[", ".join(map(str, option)) for option in usual],
        )
    if not all(isinstance(s, int | np.integer) and 0 < s <= 512 for s in strides) or any(
        a >= b for a, b in pairwise(strides)
    ):
        raise InputError(f"strides must be whole numbers from 1 to 512 that rise, finest map first; got {strides}.")
    if current.maps not in (0, len(strides)):
        raise InputError(
            f"The current anchors are on {current.maps} feature maps, but there are {len(strides)} strides."
        )
    return tuple(map(int, strides))


def _input_size(settings: Settings, current: Current, stock: Detector, stride: int) -> Size:
    given = (current.input_size or stock.input_size) if settings.input_size is None else settings.input_size
    width, height = as_size(given, "input_size")
    if stock.long_side_only and width != height:
        raise InputError(f"{stock.title} trains on one input size, the long side; got {width}x{height}.")
    for side in (width, height):
        if side % stride:
            raise InputError(
                f"The input size must be a multiple of the largest stride, {stride}. "
                f"In place of {side}, use {side + -side % stride}{f' or {side - side % stride}' * (side > stride)}."
            )
    return width, height
