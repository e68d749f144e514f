"""Darknet's cfg: read as Darknet reads it, and patched in place."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from anchorviz.core.layout import Layout
from anchorviz.core.rules.best_iou import BestIouRule
from anchorviz.errors import InputError
from anchorviz.trainers.config import (
    ModelConfig,
    checked_masks,
    from_list,
    from_masks,
    mean_area,
    pairs,
    plausible_strides,
)
from anchorviz.trainers.syntax import NUMBER, Edit, apply, as_characters, flat, number, numbers
from anchorviz.types import Pairs, Size

BOX_VALUES = {"yolo": 5, "gaussian_yolo": 9}
"""For each kind of detection section, the outputs of an anchor beside its classes."""
_CONVOLUTIONS = ("convolutional", "conv")
_DOWNSAMPLING = (*_CONVOLUTIONS, "maxpool", "max", "local_avgpool", "reorg", "reorg3d")
_SAME_SIZE = (*BOX_VALUES, "shortcut", "dropout", "sam", "activation", "batchnorm", "conv_lstm", "crnn")
_RANDOM_FACTOR = 1.4  # what random=1 stands for
_DEFAULT_JITTER = 0.2
# A value runs on over the lines that start with a number or a comma, as a long list does when it is copied.
_VALUE = r"[^#;\r\n]*+(?:\s++[\d,.][^#;=\r\n]*+(?!=))*+"
_LINE = re.compile(rf"^[ \t]*+(?:\[[ \t]*+(\w++)[ \t]*+\]|(\w++)[ \t]*+=[ \t]*+({_VALUE}))", re.MULTILINE)


@dataclass
class _Section:
    kind: str
    start: int = 0
    """Where the line after its title starts."""
    values: dict[str, str] = field(default_factory=dict)
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)

    def number(self, key: str, default: float) -> float:
        match = re.match(NUMBER, self.values.get(key, ""))
        return number(match[0]) if match else default


@dataclass
class _Head:
    section: _Section
    before: _Section | None
    mask: tuple[int, ...]


def recognise(text: str) -> bool:
    return bool(re.search(r"^[ \t]*+\[(yolo|gaussian_yolo|region|net)\]", text, re.MULTILINE | re.IGNORECASE))


def parse(text: str, data: bytes) -> ModelConfig:
    sections = _sections(text)
    anchors, heads, strides = _heads(sections)
    is_model = sum(section.kind in _CONVOLUTIONS for section in sections) > len(heads)
    if not is_model and len(heads) == 1:  # one section holds the whole list, but only its own mask
        return from_list([side for anchor in anchors for side in anchor])
    if not is_model:
        strides = (
            plausible_strides(sorted(map(int, re.findall(r"^# stride (\d{1,3})\b", text, re.MULTILINE)))[: len(heads)])
            or None
        )
    net = _net(sections)
    size = (int(net.number("width", 0)), int(net.number("height", 0))) if net else (0, 0)
    last = next(section for section in reversed(sections) if section.kind in BOX_VALUES)
    iou_thresh = last.number("iou_thresh", 1)
    like = "yolov4" if iou_thresh < 1 else "yolov3"
    if len(heads) == 2:
        like = "yolov4-tiny" if "resize" in last.values else "yolov3-tiny"
    return ModelConfig(
        anchors=anchors,
        masks=tuple(head.mask for head in heads),
        strides=tuple(strides) if strides and len(strides) == len(heads) else None,
        maps=len(heads),
        detector=like if is_model else None,
        input_size=size if min(size) > 0 else None,
        resize=("letterbox" if net.number("letter_box", 0) else "stretch") if net else None,
        rule=BestIouRule(iou_thresh if iou_thresh < 1 else None) if is_model else None,
        scale_range=scale_range(last.number("random", 0), last.number("resize", 1)) if is_model else None,
        jitter=last.number("jitter", _DEFAULT_JITTER) if is_model else None,
        max_boxes=(int(last.number("max", 0)) or None) if is_model else None,
        classes=int(last.number("classes", 0)) or None,
        head="Gaussian_yolo" if last.kind == "gaussian_yolo" else "yolo",
        coarsest_first=last is heads[0].section if is_model else None,
        trainer="darknet" if all(head.before for head in heads) else None,
        data=data,
    )


def scale_range(random: float, resize: float) -> tuple[float, float]:
    """Each key rescales by up to its value, either way; a `resize` under 1 only shrinks.

    Two independent draws seldom both reach their end, so their logarithms add as standard deviations do.
    """
    if resize <= 0 or random < 0:
        raise InputError("In a [yolo] section, resize= must be above zero, and random= zero or more.")
    by_random = math.log(_RANDOM_FACTOR if random == 1 else random or 1)
    down = math.hypot(by_random, math.log(resize))
    up = math.hypot(by_random, math.log(max(resize, 1)))
    return round(math.exp(-down), 2), round(math.exp(up), 2)


def parse_lines(text: str) -> ModelConfig | None:
    """An `anchors =` line and any `mask =` lines, without their sections."""
    lines = [(line[2], line[3]) for line in _LINE.finditer(text) if line[2]]
    anchors = next((value for key, value in lines if key == "anchors" and re.match(r"\s*+[-+.\d]", value)), None)
    if anchors is None:
        return None
    masks = [numbers(value) for key, value in lines if key == "mask"]
    return from_masks(numbers(anchors), masks if len(masks) > 1 else [], ())


def net_values(input_size: Size, resize: str) -> dict[str, int]:
    """What [net] must say. Some builds of Darknet stop at letter_box=1 with mosaic=1."""
    values = {"width": input_size[0], "height": input_size[1], "letter_box": int(resize == "letterbox")}
    return values | {"mosaic": 0} if resize == "letterbox" else values


def patch(data: bytes, layout: Layout, input_size: Size, resize: str) -> bytes:
    """Set the input in [net]; `anchors`, `num` and `mask` in every [yolo] section; and `filters` before each."""
    sections = _sections(as_characters(data))
    edits: list[Edit] = []

    def put(section: _Section, key: str, value: str) -> None:
        if key not in section.spans:
            raise InputError(f"A [{section.kind}] section has no {key}= line, so this cfg cannot be patched safely.")
        if numbers(section.values[key]) != numbers(value):
            edits.append((*section.spans[key], value))

    if net := _net(sections):
        line_end = "\r\n" if b"\r\n" in data else "\n"
        for key, value in net_values(input_size, resize).items():
            if key in net.values:
                put(net, key, str(value))
            elif value:  # a missing key is 0
                edits.append((net.start, net.start, f"{key}={value}{line_end}"))
    for head, mask in zip(_heads(sections)[1], layout.masks, strict=True):
        if head.before is None or head.before.kind not in _CONVOLUTIONS:
            raise InputError("A [yolo] section follows no [convolutional] layer, so this cfg cannot be patched safely.")
        if not (classes := int(head.section.number("classes", 0))):
            raise InputError("A [yolo] section has no classes= line, so this cfg cannot be patched safely.")
        put(head.section, "anchors", flat(layout.anchors))
        put(head.section, "num", str(len(layout)))
        put(head.section, "mask", ",".join(map(str, mask)))
        put(head.before, "filters", str((classes + BOX_VALUES[head.section.kind]) * len(mask)))
    return apply(data, edits)


def _net(sections: list[_Section]) -> _Section | None:
    return next((section for section in sections if section.kind in ("net", "network")), None)


def _sections(text: str) -> list[_Section]:
    sections = [_Section("")]
    for line in _LINE.finditer(text):
        if line[1]:
            sections.append(_Section(line[1].lower(), text.find("\n", line.end()) + 1))
        else:
            value = line[3].rstrip()
            sections[-1].values.setdefault(line[2], value)  # of two lines with one key, Darknet takes the first
            sections[-1].spans.setdefault(line[2], (line.start(3), line.start(3) + len(value)))
    return sections[1:]


def _heads(sections: list[_Section]) -> tuple[Pairs, list[_Head], list[int] | None]:
    """The anchor list; the [yolo] layers, finest first; and their strides, if they can be inferred."""
    layers = [section for section in sections if section.kind not in ("net", "network")]
    places = [i for i, layer in enumerate(layers) if layer.kind in BOX_VALUES]
    if not places:
        if any(layer.kind == "region" for layer in layers):
            raise InputError("This cfg has no [yolo] section: [region] is YOLOv2, which is not supported.")
        raise InputError("This cfg has no [yolo] section.")
    lists = {pairs(numbers(layers[i].values.get("anchors", ""))) for i in places}
    if len(lists) > 1:
        raise InputError("The [yolo] sections of this cfg list different anchors. Make them the same first.")
    anchors = lists.pop()
    if (stated := max(layers[i].number("num", 0) for i in places)) > len(anchors):
        raise InputError(f"This cfg says num={stated:g} but lists {len(anchors)} anchors. Part of the list is missing.")
    everything = ",".join(map(str, range(len(anchors))))
    masks = checked_masks((numbers(layers[i].values.get("mask", everything)) for i in places), anchors)
    heads = [_Head(layers[i], layers[i - 1] if i else None, mask) for i, mask in zip(places, masks, strict=True)]
    walked = _walk(layers)
    strides = plausible_strides([walked[i] for i in places])
    order: Sequence[float] = strides or [mean_area(anchors[i] for i in mask) for mask in masks]
    return anchors, [heads[i] for i in sorted(range(len(heads)), key=order.__getitem__)], strides and sorted(strides)


def _walk(layers: list[_Section]) -> list[float | None]:
    """Each layer's stride; None from a layer on whose effect is not known."""
    strides: list[float | None] = []
    for i, layer in enumerate(layers):
        stride = strides[-1] if strides else 1
        factor = None
        if layer.kind in ("route", "scale_channels"):
            sources = numbers(layer.values.get("layers" if layer.kind == "route" else "from", ""))
            found = {strides[int(n)] if -i <= n < i else None for n in sources}
            stride, factor = found.pop() if len(found) == 1 else None, 1.0
        elif layer.kind in _DOWNSAMPLING and not {"stride_x", "stride_y", "reverse"} & layer.values.keys():
            factor = layer.number("stride", 1)
        elif layer.kind == "upsample":
            factor = 1 / (layer.number("stride", 2) or 1)
        elif layer.kind in _SAME_SIZE:
            factor = 1
        strides.append(stride * factor if stride and factor and 0 < stride * factor <= 4096 else None)
    return strides
