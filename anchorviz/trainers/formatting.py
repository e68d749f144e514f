"""Numbers and lists as configs write them."""

from collections.abc import Iterable, Sequence

from anchorviz.types import Floats


def plain(value: float) -> str:
    """13 or 13.5"""
    return f"{value:.10g}"


def flat(anchors: Iterable[Sequence[float]] | Floats) -> str:
    """10,13, 16,30"""
    return ", ".join(f"{plain(w)},{plain(h)}" for w, h in anchors)


def as_list(values: Iterable[float]) -> str:
    return f"[{', '.join(map(plain, values))}]"


def as_tuple(values: Sequence[float]) -> str:
    return f"({plain(values[0])},)" if len(values) == 1 else f"({', '.join(map(plain, values))})"


def lines(*texts: str) -> str:
    return "\n".join(texts) + "\n"
