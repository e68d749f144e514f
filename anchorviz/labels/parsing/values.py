"""Numbers and flags as label files write them."""

import math
from typing import Any


def number(value: object) -> float:
    """A number as XML or JSON holds it, maybe as text with a decimal comma; NaN if it is none."""
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return math.nan


def flag(value: object) -> bool:
    if value is None or value == "0":  # nearly always
        return False
    return number(value) > 0 or (isinstance(value, str) and value.strip().lower() in ("true", "yes"))


def numbers(record: Any, *keys: str) -> list[float]:
    """Values of a JSON object, or attributes of an XML element."""
    return [number(record.get(key)) for key in keys]


def identifier(value: object) -> str:
    """1, 1.0 and "1" are the same id."""
    return "" if value is None else str(value).removesuffix(".0")
