"""Pieces of text that the trainers' configs share: numbers, nested lists, and edits in place."""

import re
import reprlib
from collections.abc import Iterable, Sequence

from anchorviz.errors import InputError
from anchorviz.types import Floats

NUMBER = r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"  # possessive, so that a long one takes linear time
Edit = tuple[int, int, str]
"""Replace the characters from start to stop with the text."""

_LARGEST = 1e9
_BOM = b"\xef\xbb\xbf"


def number(text: str) -> float:
    if abs(value := float(text)) >= _LARGEST:
        raise InputError(f"The number {reprlib.repr(text)} is too large for anything in a config.")
    return value


def numbers(text: str) -> list[float]:
    return [number(each) for each in re.findall(NUMBER, text)]


def without_comments(text: str) -> str:
    return re.sub(r"#.*", "", text).strip()


def list_after(text: str, key: str) -> str:
    """The bracketed list after the first `key=` or `key:` that has one."""
    start = re.search(rf"\b{key}\s*+[=:]\s*+\[", text)
    if start is None:
        return ""
    rest, depth = text[start.end() - 1 :], 0
    for bracket in re.finditer(r"[\[\]]", rest):
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return rest[: bracket.end()]
    return ""


def inner_lists(text: str) -> list[list[float]]:
    """The numbers in each list one level inside a list."""
    rows, depth = list[list[float]](), 0
    for token in re.findall(rf"[\[\]]|{NUMBER}", text):
        depth += {"[": 1, "]": -1}.get(token, 0)
        if token == "[" and depth == 2:
            rows.append([])
        elif token not in "[]" and depth >= 2:
            rows[-1].append(number(token))
    return rows


def plain(value: float) -> str:
    """A side as configs write it: 13 or 13.5."""
    return f"{value:.10g}"


def flat(anchors: Iterable[Sequence[float]] | Floats) -> str:
    """10,13, 16,30"""
    return ", ".join(f"{plain(w)},{plain(h)}" for w, h in anchors)


def nested(anchors: Floats, brackets: str) -> str:
    """[(10, 13), (16, 30)], with these brackets around each pair."""
    return "[" + ", ".join(f"{brackets[0]}{plain(w)}, {plain(h)}{brackets[1]}" for w, h in anchors) + "]"


def lines(*texts: str) -> str:
    return "\n".join(texts) + "\n"


def as_characters(data: bytes) -> str:
    """One character for each byte, so that an edit leaves every other byte as it is, whatever the encoding."""
    if b"\0" in data:
        raise InputError("This config is saved as UTF-16, which its trainer cannot read either. Save it as UTF-8.")
    if data.startswith(_BOM):
        data = data.replace(_BOM, b"\n\n\n", 1)
    return re.sub(rb"[\x7f-\xff]", b"_", data).decode()


def apply(data: bytes, edits: Iterable[Edit]) -> bytes:
    for start, stop, text in sorted(edits, reverse=True):
        data = data[:start] + text.encode() + data[stop:]
    return data
