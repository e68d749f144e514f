"""The sections of a Darknet cfg, with their places in the text, and the stride of each layer."""

import re
from dataclasses import dataclass, field

from anchorviz.errors import InputError
from anchorviz.trainers.darknet.export import BOX_VALUES
from anchorviz.trainers.parsing.number_list import NUMBER, flatten, read_rows

NET = ("net", "network")
CONVOLUTIONS = ("convolutional", "conv")
_DOWNSAMPLING = (*CONVOLUTIONS, "maxpool", "max", "local_avgpool", "reorg", "reorg3d")
_SAME_SIZE = (*BOX_VALUES, "shortcut", "dropout", "sam", "activation", "batchnorm", "conv_lstm", "crnn")
_LARGEST = 1e9


@dataclass
class Value:
    text: str
    line: int
    start: int
    stop: int


@dataclass
class Section:
    kind: str
    start: int = 0
    """Where the line after its title starts."""
    values: dict[str, Value] = field(default_factory=dict)

    def number(self, key: str, default: float) -> float:
        if (value := self.values.get(key)) is None:
            return default
        if not re.fullmatch(NUMBER, value.text) or abs(float(value.text)) >= _LARGEST:
            raise InputError(f"In line {value.line}, {key}= must be one number, on a line of its own.")
        return float(value.text)

    def indices(self, key: str) -> list[int]:
        if (value := self.values.get(key)) is None:
            return []
        if not re.fullmatch(r"(?:-?\d{1,9}(?:[\s,]++|$))++", value.text):
            raise InputError(f"In line {value.line}, {key}= must be a list of whole numbers, on a line of its own.")
        return [int(each) for each in re.findall(r"-?\d++", value.text)]

    def anchors(self) -> list[float]:
        if (value := self.values.get("anchors")) is None:
            raise InputError("A [yolo] section of this cfg has no anchors= line.")
        return flatten(read_rows(value.text, value.line))


def read_sections(text: str) -> list[Section]:
    """Lines before the first title go into a section of kind "", and so does each repeat of a key among them."""
    sections, value, stop = [Section("")], None, 0
    for number, line in enumerate(text.split("\n"), 1):
        start, stop = stop, stop + len(line) + 1
        code = re.sub(r"#.*|^\s*+;.*", "", line).rstrip()
        section = sections[-1]
        if title := re.fullmatch(r"\s*+\[\s*+(\w++)\s*+\]", code):
            sections.append(Section(title[1].lower(), stop))
            value = None
        elif key := re.match(r"\s*+(\w++)\s*+=\s*+", code):
            if not section.kind and key[1] in section.values:
                sections.append(Section(""))
            value = Value(code[key.end() :], number, start + key.end(), start + len(code))
            sections[-1].values.setdefault(key[1], value)  # of two lines with one key, AlexeyAB's takes the first
        elif value and re.match(r"\s*+[\d,.]", code):  # a long list is often wrapped when it is copied
            value.text += "\n" * (number - value.line - value.text.count("\n")) + code
            value.stop = start + len(code)
            if len(value.text) > 10_000:
                raise InputError(f"The list that starts in line {value.line} is too long for a cfg.")
        elif code and section.kind in ("", *NET, *BOX_VALUES):
            raise InputError(f"Line {number} of this cfg is neither a [section] nor key=value: {code.strip()[:60]}")
    return [section for section in sections if section.kind or section.values]


def layer_strides(layers: list[Section]) -> list[float | None]:
    """Each layer's stride. It is None from a layer on whose effect is not known."""
    strides: list[float | None] = []
    for i, layer in enumerate(layers):
        stride = strides[-1] if strides else 1
        factor = None
        if layer.kind in ("route", "scale_channels"):
            sources = layer.indices("layers" if layer.kind == "route" else "from")
            found = {strides[n] if -i <= n < i else None for n in sources}
            stride, factor = found.pop() if len(found) == 1 else None, 1.0
        elif layer.kind in _DOWNSAMPLING and not {"stride_x", "stride_y", "reverse"} & layer.values.keys():
            factor = layer.number("stride", 1)
        elif layer.kind == "upsample":
            factor = 1 / (layer.number("stride", 2) or 1)
        elif layer.kind in _SAME_SIZE:
            factor = 1
        strides.append(stride * factor if stride and factor and 0 < stride * factor <= 4096 else None)
    return strides
