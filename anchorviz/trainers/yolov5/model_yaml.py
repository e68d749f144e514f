"""A YOLOv5 or v7 model YAML: its anchors, its strides from its layers, and a patch in place."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import yaml

from anchorviz.core.layout import Layout
from anchorviz.errors import InputError
from anchorviz.trainers.config import ModelConfig, from_list, from_rows, plausible_strides
from anchorviz.trainers.syntax import NUMBER, Edit, apply, as_characters, flat, number, numbers, plain, without_comments

# A module's stride is args[position], or the default, times the factor.
_STRIDED: dict[str, tuple[int | None, float, float]] = {
    **dict.fromkeys(("Conv", "DWConv", "GhostConv", "CrossConv", "RobustConv", "RepConv", "nn.Conv2d"), (2, 1, 1)),
    **dict.fromkeys(("GhostBottleneck", "Ghost"), (2, 1, 1)),
    "Focus": (2, 1, 2), "ReOrg": (None, 1, 2), "Stem": (None, 1, 4), "GhostStem": (None, 1, 4), "MP": (0, 2, 1),
    "SP": (1, 1, 1), "DownC": (1, 2, 1), "nn.MaxPool2d": (1, 0, 1), "Contract": (0, 2, 1),
}  # fmt: skip
_UPSAMPLING = {"nn.Upsample": 1, "Expand": 0, "nn.ConvTranspose2d": 2, "DWConvTranspose2d": 2}
_SAME_SIZE = re.compile(r"Concat|Shortcut|Bottleneck.*|C3.*|(Ghost)?SPP.*|nn\.(ZeroPad2d|BatchNorm2d)|.*Detect|Segment")


def recognise(text: str) -> bool:
    return bool(
        re.search(r"^ *(anchors|backbone|head)[ \t]*:", text, re.MULTILINE)
    ) and "anchor_masks" not in without_comments(text)


def parse(text: str, data: bytes) -> ModelConfig:
    node, layers = _load(text)
    strides, maps = _strides(layers)
    if not layers:
        strides = plausible_strides([int(n) for n in re.findall(r"\][ \t,]*+#[ \t]*+P\d/(\d{1,3})\b", text)]) or None
    if isinstance(node, yaml.ScalarNode):
        if not (re.fullmatch(r"[1-9][0-9]?", node.value) and maps):
            raise InputError("anchors must be one list for each feature map, or a count in a whole model file.")
        config = ModelConfig(per_map=int(node.value), maps=maps, strides=tuple(sorted(strides)) if strides else None)
    elif not layers and all(isinstance(item, yaml.ScalarNode) for item in node.value):  # one flat list
        return from_list(numbers(" ".join(item.value for item in node.value)))
    else:
        rows = [[number(cell.value) for cell in row] for row in _cells(node)]
        if maps and maps != len(rows):
            raise InputError(f"This model detects on {maps} feature maps but has {len(rows)} rows of anchors.")
        if not layers and not strides and all(len(row) == 2 for row in rows):  # a list of pairs, not of maps
            return from_list([side for row in rows for side in row])
        # The trainers turn the rows round where their sizes run against the strides, and so does from_rows.
        config = from_rows(rows, None)
        if strides and len(strides) == len(rows):
            in_order = strides in (sorted(strides), sorted(strides, reverse=True))
            config = replace(config, strides=tuple(sorted(strides))) if in_order else from_rows(rows, strides)
    modules = {layer[2] for layer in layers}
    like = "yolov7" if modules & {"IDetect", "IAuxDetect", "SPPCSPC", "MP"} else "yolov5"
    if config.strides == (8, 16, 32, 64):
        like += "-p6"
    elif like == "yolov5" and config.strides == (4, 8, 16, 32):
        like += "-p2"
    elif like == "yolov7" and "SP" in modules and "SPPCSPC" not in modules:
        like += "-tiny"
    return replace(config, detector=like if layers else None, trainer="yaml", data=data)


def patch(data: bytes, layout: Layout) -> bytes:
    """Replace the anchors and nothing else. Rows follow the order of the detection layer's inputs."""
    text = as_characters(data)
    node, layers = _load(text)
    rows = [row.tolist() for row in layout.rows]
    if strides := _strides(layers)[0]:
        rows = [rows[sorted(strides).index(stride)] for stride in strides]
    start, stop = node.start_mark.index, node.end_mark.index
    if re.search(r"[&*!]", re.sub(r"#.*", "", text[start:stop])):
        raise InputError("The anchors use a YAML alias or tag, so this file cannot be patched safely.")
    edits: list[Edit] = []
    if isinstance(node, yaml.ScalarNode):
        edits.append((start, stop, f"[{', '.join(f'[{flat(row)}]' for row in rows)}]"))
    else:
        for row_node, cells, row in zip(node.value, _cells(node), rows, strict=True):
            edits += _row_edits(text, row_node, cells, row)
    return apply(data, edits)


def _row_edits(text: str, node: Any, cells: list[Any], row: Sequence[tuple[float, float]]) -> list[Edit]:
    values = [side for anchor in row for side in anchor]
    if len(values) == len(cells):
        return [(c.start_mark.index, c.end_mark.index, plain(v)) for c, v in zip(cells, values, strict=True)]
    start, stop = cells[0].start_mark.index, cells[-1].end_mark.index
    if "#" in text[start:stop]:
        raise InputError("A row of anchors has comments between its numbers, so it cannot be patched safely.")
    # In block style, what stands between two numbers is a line end, an indent and a dash.
    between = text[cells[0].end_mark.index : cells[1].start_mark.index]
    return [(start, stop, flat(row) if node.flow_style else between.join(map(plain, values)))]


def _load(text: str) -> tuple[Any, list[list[Any]]]:
    """The node of the anchors, which knows its place in the text, and the layers."""
    try:
        root, content = yaml.compose(text, yaml.BaseLoader), yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"This is not valid YAML{f', from line {mark.line + 1}' if mark else ''}.") from error
    found = (
        [(key, node) for key, node in root.value if key.value == "anchors"]
        if root and isinstance(content, dict)
        else []
    )
    if len(found) != 1:
        raise InputError(
            "This YAML gives anchors twice." if found else "This YAML has no anchors: it may be an anchor-free model."
        )
    key, node = found[0]
    if node.start_mark.index < key.start_mark.index:
        raise InputError("The anchors are a YAML alias of something else. Write them out under anchors:.")
    parts = [content.get(part) for part in ("backbone", "head")]
    layers = [layer for part in parts if isinstance(part, list) for layer in part]
    if not all(isinstance(layer, list) and len(layer) == 4 and isinstance(layer[2], str) for layer in layers):
        raise InputError("A layer of this YAML is not [from, number, module, args], as YOLOv5 and v7 need.")
    if layers and "Detect" in layers[-1][2] and "anchors" not in layers[-1][3]:
        raise InputError("The detection layer of this YAML does not use its anchors: its args should be [nc, anchors].")
    return node, layers


def _cells(node: Any) -> list[list[Any]]:
    rows = node.value if isinstance(node, yaml.SequenceNode) else []
    cells = [row.value if isinstance(row, yaml.SequenceNode) else [None] for row in rows]
    if not cells or not all(isinstance(c, yaml.ScalarNode) and re.fullmatch(NUMBER, c.value) for r in cells for c in r):
        raise InputError("anchors must hold one flat list of numbers for each feature map: - [10,13, 16,30, 33,23]")
    return cells


def _strides(layers: list[list[Any]]) -> tuple[list[int] | None, int]:
    """The stride of each input of the detection layer, if they can be inferred; and how many inputs it has."""
    if not layers or not isinstance(layers[-1][0], list):
        return None, 0
    inputs = layers[-1][0]
    maps = len(inputs) // 2 if layers[-1][2] == "IAuxDetect" else len(inputs)
    strides: list[float] = []
    unknown = False
    try:
        for sources, _, module, args in layers[:-1]:
            (stride,) = {
                strides[int(i)] if strides else 1 for i in (sources if isinstance(sources, list) else [sources])
            }
            if module in _STRIDED:
                position, default, factor = _STRIDED[module]
                stride *= factor * (float(args[position]) if position is not None and len(args) > position else default)
            elif module in _UPSAMPLING:
                stride /= float(args[_UPSAMPLING[module]])
            else:
                unknown |= not _SAME_SIZE.fullmatch(module)
            strides.append(stride)
        found = plausible_strides([strides[int(i)] for i in inputs[:maps]])
    except (ValueError, TypeError, LookupError, ArithmeticError):
        return None, maps
    # An unknown module is taken to keep the size. Had it downsampled, the finest stride would come out under 8.
    return (None if unknown and found and min(found) != 8 else found), maps
