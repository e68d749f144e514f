"""Text files of rows, and a look at their first rows. `fields.py` reads them whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

_LINE = re.compile(rb"[^\s,;][^\n]*")
_LOOKALIKES = {
    ord("\N{NO-BREAK SPACE}"): " ",
    ord("\N{MINUS SIGN}"): "-",
    ord("\N{FULLWIDTH FULL STOP}"): ".",
    ord("\N{ZERO WIDTH NO-BREAK SPACE}"): "",  # the mark at the top of each file that was joined into this one
    **{ord("\N{FULLWIDTH DIGIT ZERO}") + digit: str(digit) for digit in range(10)},
}
_FIRST_ROWS = 30
_OPENING_BYTES = 1 << 16
_LONGEST_ROW = 1 << 18


@dataclass(slots=True)
class Row:
    """One line, cut into cells. `numbers` holds each cell's value, or None where it is not a number."""

    text: str
    separator: str
    cells: list[str]
    numbers: list[float | None]
    end: int
    """Where the line ends in its file."""

    @classmethod
    def parse(cls, text: str, end: int) -> "Row":
        separator = _separator(text)
        cells = text.split() if separator == " " else [c.strip(' \t"') for c in text.rstrip(';, "').split(separator)]
        return cls(text, separator, cells, [_number(cell) for cell in cells], end)

    def floats(self, start: int = 0, stop: int | None = None) -> list[float]:
        """The values of a run of cells, or nothing unless all of them are numbers."""
        run = self.numbers[start:stop]
        return [] if None in run else run  # type: ignore[return-value]

    @property
    def is_numeric(self) -> bool:
        """Whether this could be a box in some layout."""
        count = len(self.numbers) - self.numbers.count(None)
        return count >= 2 and 2 * count >= min(len(self.cells), 8) and not self.cells[0].endswith(":")


@dataclass(slots=True)
class TextFile:
    name: str
    data: bytes
    """UTF-8, with a line feed after each line."""
    separator: str = " "
    """Between cells. A space stands for any run of blanks."""
    first_line: int = 1
    """0 for a table made from records, whose header is not in their file."""

    @classmethod
    def of(cls, name: str, data: bytes) -> "TextFile":
        """`data` is UTF-8."""
        if not data.isascii():
            for lookalike, plain in _LOOKALIKES.items():
                data = data.replace(chr(lookalike).encode(), plain.encode())
        data = data.replace(b"\0", b"")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return cls(name, data if data.endswith(b"\n") else data + b"\n")

    def first_rows(self) -> Iterator[Row]:
        """The first rows that are neither blank nor comments."""
        lines = (match for match in _LINE.finditer(self.data) if self.data[match.start()] != ord("#"))
        for match in islice(lines, _FIRST_ROWS):
            start = self.data.rfind(b"\n", 0, match.start()) + 1
            line = self.data[start : min(match.end(), start + _LONGEST_ROW)]
            yield Row.parse(line.decode(errors="replace").strip(), match.end())

    def blank_through(self, header: Row) -> None:
        """Empty the header's line and any title above it. The other lines keep their numbers."""
        self.data = b"\n" * self.data.count(b"\n", 0, header.end) + self.data[header.end :]

    def opening(self) -> "TextFile":
        """A copy of the first lines, to try a reading on."""
        return replace(self, data=self.data[: self.data.find(b"\n", _OPENING_BYTES) + 1 or None])

    def preview(self) -> list[str]:
        return [self.name, *(row.text[:200] for row in islice(self.first_rows(), 5))]


def _separator(text: str) -> str:
    if ";" in text.rstrip(";"):
        return ";"
    words = text.split() if "," in text else []
    decimal_commas = len(words) >= 4 and all(word.count(",") <= 1 and word == word.strip(",") for word in words)
    return "," if words and not decimal_commas else " "


def _number(cell: str) -> float | None:
    try:
        return None if "_" in cell else float(cell.replace(",", "."))
    except ValueError:
        return None
