"""Converts shapes to axis-aligned boxes. Angles are clockwise, with y pointing down."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from anchorviz.labels.parsing.values import number

Box = tuple[float, float, float, float]
"""Left, top, width and height."""

NO_BOX: Box = (math.nan, math.nan, math.nan, math.nan)


def from_corners(xmin: Any, ymin: Any, xmax: Any, ymax: Any) -> tuple[Any, Any, Any, Any]:
    return xmin, ymin, xmax - xmin, ymax - ymin


def from_centre(cx: Any, cy: Any, width: Any, height: Any) -> tuple[Any, Any, Any, Any]:
    return cx - width / 2, cy - height / 2, width, height


def from_drag(x: float, y: float, width: float, height: float) -> Box:
    """A box with positive sides. A side is negative if the mouse was dragged up or left from (x, y)."""
    return x + min(width, 0), y + min(height, 0), abs(width), abs(height)


def enclosing(points: Iterable[Sequence[object]]) -> Box:
    pairs = [(number(x), number(y)) for x, y in points]
    if not pairs or math.isnan(sum(x + y for x, y in pairs)):
        return NO_BOX
    xs, ys = zip(*pairs, strict=True)
    return from_corners(min(xs), min(ys), max(xs), max(ys))


def enclosing_flat(values: Sequence[object]) -> Box:
    """The box around a polygon that is given as x, y, x, y and so on."""
    return enclosing(zip(values[::2], values[1::2], strict=True))


def union(a: Box, b: Box) -> Box:
    return enclosing(corner for x, y, width, height in (a, b) for corner in ((x, y), (x + width, y + height)))


def rotated(box: Sequence[Any], radians: Any) -> tuple[Any, Any, Any, Any]:
    """The box around `box` once it is rotated about its centre. Takes numbers or arrays."""
    x, y, width, height = box
    with np.errstate(invalid="ignore", over="ignore"):  # the result is then not finite, which is a listed problem
        cos, sin = np.abs(np.cos(radians)), np.abs(np.sin(radians))
        new_width, new_height = width * cos + height * sin, width * sin + height * cos
        return x + (width - new_width) / 2, y + (height - new_height) / 2, new_width, new_height


def rotated_about_corner(box: Box, radians: float) -> Box:
    """The box around `box` once it is rotated about its (x, y) corner."""
    if not math.isfinite(radians):
        return NO_BOX
    x, y, width, height = box
    cos, sin = math.cos(radians), math.sin(radians)
    return enclosing((x + a * cos - b * sin, y + a * sin + b * cos) for a in (0, width) for b in (0, height))


def ellipse(cx: float, cy: float, rx: float, ry: float, radians: float = 0) -> Box:
    if not math.isfinite(radians):
        return NO_BOX
    cos, sin = math.cos(radians), math.sin(radians)
    return from_centre(cx, cy, 2 * math.hypot(rx * cos, ry * sin), 2 * math.hypot(rx * sin, ry * cos))
