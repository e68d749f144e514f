"""Rows of cells in Arrow arrays. Every kind of table file is parsed into these."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorviz.labels.files.rows import TextFile
from anchorviz.types import Bools, Ints

ROW = pa.list_(pa.large_string())

_BATCH_BYTES = 2 << 20
_BATCH_ROWS = 20_000


class Batch(NamedTuple):
    """Each field has one entry a row."""

    file: Ints
    """Index into the files that are being read."""
    line: Ints
    rows: pa.Array
    """Of the type `ROW`. Rows may differ in length."""

    def take(self, index: Ints) -> "Batch":
        return Batch(self.file[index], self.line[index], self.rows.take(index))


class Piece(NamedTuple):
    """Whole lines of a text file."""

    file: int
    first_line: int
    text: bytes
    is_last: bool


def pieces_by_batch(files: Sequence[TextFile]) -> Iterator[list[Piece]]:
    """Large files are cut, and small files with the same separator go together."""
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
                line += file.data.count(b"\n", start, stop)
            size += stop - start
            start = stop
    if pieces:
        yield pieces


def merge_small(batches: Iterable[Batch]) -> Iterator[Batch]:
    """A batch has a fixed cost, which thousands of small files would each pay."""
    held: list[Batch] = []
    rows = size = 0
    for batch in batches:
        held.append(batch)
        rows, size = rows + len(batch.line), size + batch.rows.nbytes
        if rows >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield _joined(held)
            held, rows, size = [], 0, 0
    if rows:
        yield _joined(held)


def _joined(batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    files, lines, rows = zip(*batches, strict=True)
    return Batch(np.concatenate(files), np.concatenate(lines), pa.concat_arrays(rows))


def rows_from_columns(columns: Sequence[pa.Array]) -> pa.Array:
    width, height = len(columns), len(columns[0])
    order = np.add.outer(np.arange(height), height * np.arange(width)).ravel()
    offsets = np.arange(height + 1, dtype=np.int32) * width
    return pa.ListArray.from_arrays(offsets, pa.concat_arrays(columns).take(order))


def without_blank_rows(batch: Batch) -> Batch:
    """Also without `#` comments. Every row has at least one cell."""
    if not len(batch.line):
        return batch
    first = pc.ascii_trim_whitespace(batch.rows.values.take(batch.rows.offsets[:-1]))
    drop = as_bools(pc.starts_with(first, "#")) & (batch.rows.value_lengths().to_numpy() == 1)
    maybe_blank = np.flatnonzero(pc.binary_length(first).to_numpy() == 0)
    if len(maybe_blank):
        joined = pc.binary_join(batch.rows.take(maybe_blank), pa.scalar(" ", pa.large_string()))
        drop[maybe_blank] = pc.binary_length(pc.utf8_trim_whitespace(joined)).to_numpy() == 0
    return batch.take(np.flatnonzero(~drop)) if drop.any() else batch


def without_empty_ends(batch: Batch) -> Batch:
    """The rows up to their last cell that is not empty."""
    cells, row = batch.rows.flatten(), pc.list_parent_indices(batch.rows).to_numpy()
    filled = np.flatnonzero(pc.binary_length(cells).to_numpy())
    last = np.full(len(batch.line), -1)
    np.maximum.at(last, row[filled], filled)
    keep = np.arange(len(cells)) <= last[row]
    offsets = np.append(0, np.bincount(row[keep], minlength=len(last)).cumsum()).astype(np.int32)
    return batch._replace(rows=pa.ListArray.from_arrays(offsets, cells.filter(keep)))


def as_bools(values: pa.Array) -> Bools:
    return values.to_numpy(zero_copy_only=False)
