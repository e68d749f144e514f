"""The strides of a YOLOv5 or v7 model, worked out from the layers in its YAML."""

import re
from typing import Any

from anchorviz.trainers.config import plausible_strides

# A module's stride is args[position], or the default, times the factor.
_STRIDED: dict[str, tuple[int | None, float, float]] = {
    **dict.fromkeys(("Conv", "DWConv", "GhostConv", "CrossConv", "RobustConv", "RepConv", "nn.Conv2d"), (2, 1, 1)),
    **dict.fromkeys(("GhostBottleneck", "Ghost"), (2, 1, 1)),
    "Focus": (2, 1, 2), "ReOrg": (None, 1, 2), "Stem": (None, 1, 4), "GhostStem": (None, 1, 4), "MP": (0, 2, 1),
    "SP": (1, 1, 1), "DownC": (1, 2, 1), "nn.MaxPool2d": (1, 0, 1), "Contract": (0, 2, 1),
}  # fmt: skip
_UPSAMPLING = {"nn.Upsample": 1, "Expand": 0, "nn.ConvTranspose2d": 2, "DWConvTranspose2d": 2}
_SAME_SIZE = re.compile(r"Concat|Shortcut|Bottleneck.*|C3.*|(Ghost)?SPP.*|nn\.(ZeroPad2d|BatchNorm2d)|.*Detect|Segment")


def head_strides(layers: list[list[Any]]) -> tuple[list[int] | None, int]:
    """The stride of each input of the detection layer, if they can be worked out; and how many inputs it has."""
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
