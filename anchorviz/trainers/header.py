"""The comment at the top of an export, which says what the anchors are for. `docs/exports.md` describes it."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, quote

Stated = tuple[tuple[str, str], ...]
"""Names and values as text."""


def write(input_text: str, stated: Stated, mark: str = "#") -> str:
    return f"{mark} Anchors in input pixels, for {input_text}\n{mark} anchorviz: {encode(stated)}"


def read(text: str) -> Stated:
    if line := re.search(r"^(?:#|//) anchorviz: (.*)", text, re.MULTILINE):
        return decode(line[1])
    if line := re.search(r"^# For input size (\d++x\d++), resize: (\w++)", text, re.MULTILINE):  # format version 1
        return ("input_size", line[1]), ("resize", line[2])
    return ()


def renewed(data: bytes, comment: str) -> bytes:
    """A config in which an earlier header, if it has one, says what `comment` says."""
    line_end = b"\r\n" if b"\r\n" in data else b"\n"
    new = comment.encode().replace(b"\n", line_end)
    old = rb"# Anchors in input pixels, [^\r\n]*+\r?\n# anchorviz: [^\r\n]*+|# For input size \d++x\d++, resize: \w++"
    return re.sub(old, lambda _: new, data)


def encode(stated: Iterable[tuple[str, str]]) -> str:
    """Percent-encoded, so that no name of a class or a set can end the comment or be read as syntax."""
    return " ".join(f"{name}={quote(value, safe=',', errors='replace')}" for name, value in stated)


def decode(text: str) -> Stated:
    return tuple(parse_qsl(text.strip(), separator=" "))
