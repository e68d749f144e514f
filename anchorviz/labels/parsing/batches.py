"""Rows of cells in Arrow arrays. Every kind of table file is parsed into these."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorviz.labels.files import blocks
from anchorviz.labels.parsing.rows import SPREADSHEET_ERROR, TextFile
from anchorviz.types import Bools, Ints

ROW = pa.list_(pa.large_string())

_BATCH_BYTES = 2 << 20
_BATCH_ROWS = 20_000


@dataclass(frozen=True)
class Rows:
    """Rows of cells, which may differ in length.

    Cell j of row i is `cells[start[i] + j * step[i]]`, so cells can stay in the order in which they were parsed: by row
    or by column.
    """

    cells: pa.Array
    start: Ints
    step: Ints
    count: Ints

    @classmethod
    def from_lists(cls, lists: pa.Array) -> Self:
        offsets = lists.offsets.to_numpy().astype(np.int64)
        return cls(lists.flatten(), offsets[:-1] - offsets[0], np.ones(len(lists), np.int64), np.diff(offsets))

    @classmethod
    def from_columns(cls, columns: Sequence[pa.Array]) -> Self:
        height = len(columns[0])
        return cls(pa.concat_arrays(columns), np.arange(height), np.full(height, height), np.full(height, len(columns)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        before = np.cumsum([0, *(len(part.cells) for part in parts[:-1])])
        return cls(
            pa.concat_arrays([part.cells for part in parts]),
            np.concatenate([part.start + offset for part, offset in zip(parts, before, strict=True)]),
            np.concatenate([part.step for part in parts]),
            np.concatenate([part.count for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.start)

    def take(self, index: Ints) -> Self:
        return replace(self, start=self.start[index], step=self.step[index], count=self.count[index])

    def column(self, column: int) -> pa.Array:
        """The cells of one column. Rows that are too short give an empty string."""
        index, too_short = self.start + column * self.step, self.count <= column
        if too_short.any():
            return pc.fill_null(self.cells.take(pa.array(index, mask=too_short)), "")
        if len(index) and (np.diff(index) == 1).all():
            return self.cells.slice(index[0], len(index))
        return self.cells.take(index)

    def to_lists(self) -> pa.Array:
        offsets = np.append(0, self.count.cumsum())
        row = np.repeat(np.arange(len(self)), self.count)
        index = self.start[row] + (np.arange(len(row)) - offsets[row]) * self.step[row]
        return pa.ListArray.from_arrays(offsets.astype(np.int32), self.cells.take(index))


class Batch(NamedTuple):
    """Rows, with each one's file and line."""

    file: Ints
    """Index into the files that are being read."""
    line: Ints
    rows: Rows

    def take(self, index: Ints) -> "Batch":
        return Batch(self.file[index], self.line[index], self.rows.take(index))


class Piece(NamedTuple):
    """Whole lines of a text file."""

    file: int
    first_line: int
    text: bytes
    is_last: bool


def pieces_by_batch(files: Sequence[TextFile]) -> Iterator[list[Piece]]:
    """The files' text in batches. Large files are split, and small files with the same separator are combined."""
    pieces: list[Piece] = []
    size = 0
    for i, file in enumerate(files):
        start, line = 0, 1
        while start < len(file.data):
            if pieces and (size >= _BATCH_BYTES or files[pieces[0].file].separator != file.separator):
                yield pieces
                pieces, size = [], 0
            stop = file.data.find(b"\n", start + _BATCH_BYTES) + 1 or len(file.data)
            pieces.append(Piece(i, line, file.data[start:stop], stop == len(file.data)))
            if stop < len(file.data):
                line += blocks.count(pieces[-1].text, "\n")
            size += stop - start
            start = stop
    if pieces:
        yield pieces


def merge_small(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Merge small batches. Each batch has a fixed cost, which adds up over thousands of small files."""
    held: list[Batch] = []
    rows = size = 0
    for batch in batches:
        held.append(batch)
        rows, size = rows + len(batch.line), size + batch.rows.cells.nbytes
        if rows >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield _joined(held)
            held, rows, size = [], 0, 0
    if rows:
        yield _joined(held)


def _joined(batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    files, lines, rows = zip(*batches, strict=True)
    return Batch(np.concatenate(files), np.concatenate(lines), Rows.join(rows))


def without_blank_rows(batch: Batch) -> Batch:
    """The batch without blank rows and `#` comments."""
    first = pc.ascii_ltrim_whitespace(batch.rows.column(0))
    drop = are_comments(first) & (batch.rows.count == 1)
    maybe_blank = np.flatnonzero(pc.binary_length(first).to_numpy() == 0)
    if len(maybe_blank):
        joined = pc.binary_join(batch.rows.take(maybe_blank).to_lists(), pa.scalar(" ", pa.large_string()))
        drop[maybe_blank] = pc.binary_length(pc.utf8_trim_whitespace(joined)).to_numpy() == 0
    return batch.take(np.flatnonzero(~drop)) if drop.any() else batch


def without_empty_ends(batch: Batch) -> Batch:
    """The batch without empty cells at the end of each row, stored row by row."""
    count = np.zeros_like(batch.rows.count)
    for column in range(batch.rows.count.max()):
        count[pc.binary_length(batch.rows.column(column)).to_numpy() > 0] = column + 1
    return batch._replace(rows=Rows.from_lists(replace(batch.rows, count=count).to_lists()))


def are_comments(lines: pa.Array) -> Bools:
    found = as_bools(pc.starts_with(lines, "#")).copy()
    if found.any():
        found[found] = ~as_bools(pc.match_substring_regex(lines.filter(pa.array(found)), f"^{SPREADSHEET_ERROR}"))
    return found


def as_bools(values: pa.Array) -> Bools:
    return values.to_numpy(zero_copy_only=False)
