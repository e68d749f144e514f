"""Text tables, with quick access to their first rows. `fields.py` reads them in full."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from anchorviz.labels.files import blocks

FIRST_ROWS = 30
OPENING_BYTES = 1 << 16
LONGEST_ROW = 1 << 17
"""The most bytes of a first row that are inspected. It is the csv module's default limit for a cell."""

SPREADSHEET_ERROR = r"#(N/A|DIV/0!|[A-Z]+[!?])"
"""A spreadsheet error value. A row that starts with one is not a comment."""

_COMMENT = re.compile(rf"(?!{SPREADSHEET_ERROR})#".encode())
_LINE = re.compile(rb"[^\s,;][^\n]*")
_LOOKALIKES = {
    "\N{NO-BREAK SPACE}": " ",
    "\N{NARROW NO-BREAK SPACE}": " ",
    "\N{THIN SPACE}": " ",
    "\N{MINUS SIGN}": "-",
    "\N{FULLWIDTH FULL STOP}": ".",
    "\N{ZERO WIDTH NO-BREAK SPACE}": "",  # the byte order mark of each file that was joined into this one
    **{chr(ord("\N{FULLWIDTH DIGIT ZERO}") + digit): str(digit) for digit in range(10)},
}


@dataclass(slots=True)
class Row:
    """One line, cut into cells. `numbers` holds each cell's value, or None where it is not a number."""

    text: str
    separator: str
    cells: list[str]
    numbers: list[float | None]
    end: int
    """Where the row ends in its file."""
    columns: list[str] | None = None
    """All cells, including empty ones, if the row is from a parsed table."""

    @classmethod
    def parse(cls, text: str, end: int) -> Self:
        separator = _separator(text)
        cells = text.split() if separator == " " else [c.strip(' \t"') for c in text.rstrip(';, "').split(separator)]
        return cls(text, separator, cells, [_number(cell) for cell in cells], end)

    @classmethod
    def from_columns(cls, columns: list[str], end: int) -> Self:
        columns = [cell[:LONGEST_ROW].strip() for cell in columns]
        cells = columns[: max((i + 1 for i, cell in enumerate(columns) if cell), default=1)]
        numbers = [None if "," in cell else _number(cell) for cell in cells]
        return cls(shown_as_line(columns), ",", cells, numbers, end, columns)

    def split(self, separator: str) -> list[str]:
        """The cells when split at this separator. Unlike in `cells`, a quoted cell may contain the separator."""
        if self.columns is not None:
            return self.columns if separator == self.separator else []
        if separator == " ":
            return self.text.split()
        try:
            return [cell.strip() for cell in next(csv.reader([self.text], delimiter=separator, skipinitialspace=True))]
        except csv.Error:
            return []

    def floats(self, start: int = 0, stop: int | None = None) -> list[float]:
        """The values of a range of cells. Empty unless all of them are numbers."""
        run = self.numbers[start:stop]
        return [] if None in run else run  # type: ignore[return-value]

    @property
    def is_numeric(self) -> bool:
        """Whether the row has enough numbers to be a box."""
        count = len(self.numbers) - self.numbers.count(None)
        return count >= 2 and 2 * count >= min(len(self.cells), 8) and not self.cells[0].endswith(":")


@dataclass(slots=True)
class TextFile:
    name: str
    data: bytes
    """UTF-8, with a line feed after each line."""
    separator: str = " "
    """The separator between cells. A space means any run of whitespace."""
    has_records: bool = False
    """Whether the rows are JSON or Parquet records. An empty cell there is never part of a merged cell."""

    @classmethod
    def of(cls, name: str, data: bytes) -> Self:
        """A text file with normalised line ends and characters. `data` must be UTF-8."""
        if not data.isascii():
            data = replace_lookalikes(data.decode(errors="replace")).encode()
        data = data.replace(b"\0", b"")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return cls(name, data if data.endswith(b"\n") else data + b"\n")

    @property
    def line_count(self) -> int:
        return blocks.count(self.data, "\n")

    @property
    def is_blank(self) -> bool:
        return not self.data or self.data.isspace()

    def lines(self) -> list[str]:
        return self.data.decode().split("\n")

    def start(self) -> bytes:
        """The first lines as text, comments included."""
        return self.data[:OPENING_BYTES]

    def first_rows(self) -> Iterator[Row]:
        """The first rows that are neither blank nor comments."""
        lines = (match for match in _LINE.finditer(self.data) if not _COMMENT.match(self.data, match.start()))
        for match in islice(lines, FIRST_ROWS):
            start = self.data.rfind(b"\n", 0, match.start()) + 1
            line = self.data[start : min(match.end(), start + LONGEST_ROW)]
            yield Row.parse(line.decode(errors="replace").strip(), match.end())

    def blank_through(self, header: Row) -> None:
        """Empty the header's line and any title above it. The other lines keep their numbers."""
        self.data = b"\n" * self.data.count(b"\n", 0, header.end) + memoryview(self.data)[header.end :]

    def opening(self, size: int = OPENING_BYTES) -> Self:
        """A copy with only the lines in about the first `size` bytes, for testing a layout."""
        return replace(self, data=self.data[: self.data.find(b"\n", size) + 1 or None])

    def without_lines(self, test: Callable[[str], bool]) -> Self:
        return replace(self, data="\n".join(line for line in self.lines() if not test(line)).encode())

    def preview(self) -> list[str]:
        return [self.name, *(row.text[:200] for row in islice(self.first_rows(), 5))]


def replace_lookalikes(text: str) -> str:
    """The text with Unicode lookalikes of digits, signs and spaces replaced by ASCII."""
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    return text


def shown_as_line(cells: list[str]) -> str:
    return ",".join(f'"{cell}"' if "," in cell else cell for cell in cells).replace("\n", " ")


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
