"""A table from a file that is already divided into cells: Parquet, xlsx or JSON records."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa

from anchorviz.labels.parsing.batches import ROW, Batch, Rows
from anchorviz.labels.parsing.rows import FIRST_ROWS, OPENING_BYTES, Row, TextFile, shown_as_line
from anchorviz.types import Ints

HEADER_LINE = 0
"""The line number for a header that is not a row of its file, so that records are numbered from 1."""


@dataclass(slots=True)
class ParsedTable(TextFile):
    """A parsed table with the interface of `TextFile`. Its `data` is empty, and it has no blank rows."""

    row_lines: Ints = field(kw_only=True)
    rows: pa.ChunkedArray = field(kw_only=True)

    @classmethod
    def from_batches(cls, name: str, batches: Sequence[Batch]) -> Self:
        """A table from batches. Later records may add columns and so a longer header; the last header is used."""
        headers = [batch for batch in batches if HEADER_LINE in batch.line[:1]]
        batches = headers[-1:] + [batch for batch in batches if HEADER_LINE not in batch.line[:1]]
        lines = np.concatenate([np.empty(0, np.int64), *(batch.line for batch in batches)])
        rows = pa.chunked_array([batch.rows.to_lists() for batch in batches], ROW)
        return cls(name, b"", ",", has_records=bool(headers), row_lines=lines, rows=rows)

    @property
    def line_count(self) -> int:
        return max(1, len(self.rows))

    @property
    def is_blank(self) -> bool:
        return not len(self.rows)

    def lines(self) -> list[str]:
        return [shown_as_line(cells) for cells in self.rows.to_pylist()]

    def start(self) -> bytes:
        return "\n".join(map(shown_as_line, self.rows[:FIRST_ROWS].to_pylist())).encode()

    def first_rows(self) -> Iterator[Row]:
        for i, cells in enumerate(islice(self.rows, FIRST_ROWS), 1):
            yield Row.from_columns(cells.as_py(), i)

    def blank_through(self, header: Row) -> None:
        self.row_lines, self.rows = self.row_lines[header.end :], self.rows[header.end :]

    def opening(self, size: int = OPENING_BYTES) -> Self:
        count = FIRST_ROWS + len(self.rows) * size // max(1, self.rows.get_total_buffer_size())
        return replace(self, row_lines=self.row_lines[:count], rows=self.rows[:count])

    def without_lines(self, test: Callable[[str], bool]) -> Self:
        keep = np.array([not test(line) for line in self.lines()], bool)
        return replace(self, row_lines=self.row_lines[keep], rows=self.rows.filter(pa.array(keep)))

    def batches(self, file: int) -> Iterator[Batch]:
        start = 0
        for rows in filter(len, self.rows.chunks):
            yield Batch(np.full(len(rows), file), self.row_lines[start : start + len(rows)], Rows.from_lists(rows))
            start += len(rows)
