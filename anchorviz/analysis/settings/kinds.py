"""The kinds of value that a setting can take: how each is checked, read from text and written as text."""

import math
import re
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from anchorviz.errors import InputError
from anchorviz.text import size_text
from anchorviz.trainers.config import ModelConfig
from anchorviz.types import Size

_WHOLE = r"[0-9]{1,20}"
_LARGEST_STRIDE = 512


class Kind(ABC):
    @property
    @abstractmethod
    def expected(self) -> str:
        """The end of the sentence "It must be ..."."""

    @abstractmethod
    def _convert(self, value: Any) -> Any:
        """The value in its standard, hashable form. Raises TypeError or ValueError if it is not of this kind."""

    def _from_text(self, text: str) -> Any:
        return text

    def text(self, value: Any) -> str:
        """The value as text for a link or the command line."""
        return str(value)

    def shown(self, value: Any) -> str:
        """The value as text for display."""
        return self.text(value)

    def check(self, name: str, value: object) -> Any:
        try:
            return self._convert(value)
        except (TypeError, ValueError, OverflowError):
            raise self._invalid_value(name, value) from None

    def parse(self, name: str, text: str) -> Any:
        try:
            return self._convert(self._from_text(text.strip()))
        except (TypeError, ValueError, OverflowError):
            raise self._invalid_value(name, text) from None

    def _invalid_value(self, name: str, value: object) -> InputError:
        return InputError(f"{name} must be {self.expected}, not {_as_typed(value)}.")


def _as_typed(value: object) -> str:
    """A value as a user would type it: 0, 0 and not (0, 0)."""
    try:
        if isinstance(value, tuple | list) and 0 < len(value) <= 4:
            return ", ".join(map(reprlib.repr, value))
        return reprlib.repr(value)
    except ValueError:  # Python does not print a number of thousands of digits
        return "a huge number"


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError


def _number(value: Any) -> float:
    _require(isinstance(value, Real) and not isinstance(value, bool))
    return float(value)


def _whole(value: Any, low: int, high: int) -> int:
    _require(isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high)
    return int(value)


def _whole_from_text(text: str) -> int:
    _require(bool(re.fullmatch(_WHOLE, text.strip())))
    return int(text)


def _items(value: Any) -> list[Any]:
    """The items of a collection, or a single value as one item."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return [value]


@dataclass(frozen=True)
class Switch(Kind):
    expected = "True or False"

    def _convert(self, value: Any) -> bool:
        _require(isinstance(value, bool | np.bool_))
        return bool(value)

    def _from_text(self, text: str) -> bool | None:
        return {"true": True, "false": False}.get(text.lower())

    def text(self, value: bool) -> str:
        return str(value).lower()

    def shown(self, value: bool) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True)
class Choice(Kind):
    options: Sequence[str]

    @property
    def expected(self) -> str:
        return f"one of {', '.join(self.options)}"

    def _convert(self, value: Any) -> str:
        _require(isinstance(value, str) and value in self.options)
        return str(value)


@dataclass(frozen=True)
class Whole(Kind):
    low: int
    high: int

    @property
    def expected(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def _convert(self, value: Any) -> int:
        return _whole(value, self.low, self.high)

    def _from_text(self, text: str) -> int:
        return _whole_from_text(text)


@dataclass(frozen=True)
class Number(Kind):
    low: float
    high: float

    @property
    def expected(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def _convert(self, value: Any) -> float:
        _require(self.low <= _number(value) <= self.high)
        return float(value)

    def _from_text(self, text: str) -> float:
        return float(text)

    def text(self, value: float) -> str:
        return repr(value).removesuffix(".0")


@dataclass(frozen=True)
class PixelSize(Kind):
    """A width and a height. A single number is used for both."""

    high: int

    @property
    def expected(self) -> str:
        return f"a whole number of pixels from 1 to {self.high:,}, or a width and a height"

    def _convert(self, value: Any) -> Size:
        sides = [_number(side) for side in _items(value)]
        _require(len(sides) in (1, 2) and all(side.is_integer() and 1 <= side <= self.high for side in sides))
        return int(sides[0]), int(sides[-1])

    def _from_text(self, text: str) -> list[int]:
        return [_whole_from_text(side) for side in re.split("[x×,]", text.lower())]

    def text(self, value: Size) -> str:
        return str(value[0]) if value[0] == value[1] else f"{value[0]}x{value[1]}"

    def shown(self, value: Size) -> str:
        return size_text(value)


@dataclass(frozen=True)
class Span(Kind):
    """A range: a minimum and a maximum."""

    low: float
    high: float

    @property
    def expected(self) -> str:
        limits = f"from {self.low:g} up" if math.isinf(self.high) else f"from {self.low:g} to {self.high:g}"
        return f"two numbers {limits}, the smaller first"

    def _convert(self, value: Any) -> tuple[float, float]:
        least, most = map(_number, _items(value))
        _require(self.low <= least <= most <= self.high and math.isfinite(least))
        return least, most

    def _from_text(self, text: str) -> list[float]:
        return [float(end) for end in text.split(",")]

    def text(self, value: tuple[float, float]) -> str:
        return ",".join(repr(end).removesuffix(".0") for end in value)

    def shown(self, value: tuple[float, float]) -> str:
        return f"{value[0]:g} and up" if math.isinf(value[1]) else f"{value[0]:.4g} to {value[1]:.4g}"


@dataclass(frozen=True)
class Names(Kind):
    """Class or split names. A name may hold any character, so links and headers list each one separately."""

    expected = "a name or a list of names"

    def _convert(self, value: Any) -> tuple[str, ...]:
        names = _items(value)
        _require(all(isinstance(name, str | Integral) and not isinstance(name, bool) for name in names))
        return tuple(sorted(set(map(str, names))))

    def text(self, value: tuple[str, ...]) -> str:
        return ", ".join(name or "unassigned" for name in value)


@dataclass(frozen=True)
class Strides(Kind):
    expected = f"whole numbers from 1 to {_LARGEST_STRIDE} in ascending order, such as 8, 16, 32"

    def _convert(self, value: Any) -> tuple[int, ...]:
        strides = tuple(_whole(stride, 1, _LARGEST_STRIDE) for stride in _items(value))
        _require(bool(strides) and all(finer < coarser for finer, coarser in pairwise(strides)))
        return strides

    def _from_text(self, text: str) -> list[int]:
        return [_whole_from_text(stride) for stride in text.replace(",", " ").split()]

    def text(self, value: tuple[int, ...]) -> str:
        return ",".join(map(str, value))

    def shown(self, value: tuple[int, ...]) -> str:
        return ", ".join(map(str, value))


@dataclass(frozen=True)
class Config(Kind):
    expected = "what read_config or parse_current returns"

    def _convert(self, value: Any) -> ModelConfig:
        _require(isinstance(value, ModelConfig))
        return value

    def text(self, value: ModelConfig) -> str:
        return value.description
