"""Numbers and flags as label files write them."""

import math
from typing import Any


def number(value: object) -> float:
    """A value from XML or JSON as a float, or NaN if it is not a number. Text may have a decimal comma."""
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return math.nan


def flag(value: object) -> bool:
    if value is None or value == "0":  # the usual case
        return False
    return number(value) > 0 or (isinstance(value, str) and value.strip().lower() in ("true", "yes"))


def numbers(record: Any, *keys: str) -> list[float]:
    """Values of a JSON object, or attributes of an XML element."""
    return [number(record.get(key)) for key in keys]


def identifier(value: object) -> str:
    """An id as text, so that 1, 1.0 and "1" are equal."""
    return "" if value is None else str(value).removesuffix(".0")
