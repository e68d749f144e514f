"""The comment at the top of an export, which says what the anchors were learned for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, quote

_LINE = r"^[ \t]*+(?:#|//) anchorviz: (.*)"
_VERSION_1_LINE = r"# For input size (\d++x\d++), resize: (\w++)"


@dataclass(frozen=True)
class ExportHeader:
    """Names and values as text. A name comes more than once if its setting is a list."""

    items: tuple[tuple[str, str], ...] = ()

    @classmethod
    def find(cls, text: str) -> Self:
        """The header in a text, or an empty one."""
        if line := re.search(_LINE, text, re.MULTILINE):
            return cls.decode(line[1])
        if line := re.search(_VERSION_1_LINE, text):
            return cls((("input_size", line[1]), ("resize", line[2])))
        return cls()

    @classmethod
    def decode(cls, text: str) -> Self:
        return cls(tuple(parse_qsl(text.strip(), separator=" ")))

    def encode(self) -> str:
        """Percent-encoded, so that no name of a class or a dataset can end the comment or be read as syntax."""
        return " ".join(f"{name}={quote(value, safe=',', errors='replace')}" for name, value in self.items)

    def get(self, name: str) -> str | None:
        return dict(self.items).get(name)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self.items)

    def __bool__(self) -> bool:
        return bool(self.items)


def replace_header(data: bytes, comment: str) -> bytes:
    """Replace a file's header, if it has one."""
    line_end = b"\r\n" if b"\r\n" in data else b"\n"
    old = rf"# Anchors in input pixels, [^\r\n]*+\r?\n# anchorviz: [^\r\n]*+|{_VERSION_1_LINE}"
    return re.sub(old.encode(), lambda _: comment.encode().replace(b"\n", line_end), data)
