"""The rows of many tables as arrays, a batch at a time, so that no reader loops over rows."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorviz.errors import InputError
from anchorviz.labels.parsing.batches import (
    ROW,
    Batch,
    Piece,
    Rows,
    are_comments,
    as_bools,
    merge_small,
    pieces_by_batch,
    without_empty_ends,
)
from anchorviz.labels.parsing.cell_numbers import AmbiguousNumber, NumberParser
from anchorviz.labels.parsing.csv_text import csv_batches
from anchorviz.labels.parsing.parsed_table import ParsedTable
from anchorviz.labels.parsing.rows import TextFile
from anchorviz.types import Bools, Floats, Ints

_WORKERS = 2
_EXPANDED_ROWS = 20_000
_PADDING = ' \t\n"'

Expand = Callable[[list[str]], Iterable[list[str]]]
"""A function that turns one row into several."""


@dataclass
class Places:
    """The file and line of each row of a batch."""

    names: Sequence[str]
    file: Ints
    """Index into `names`."""
    line: Ints


class Fields(Places):
    """A batch of rows, without blank rows and `#` comments. Arrays have one entry per row, unless stated otherwise."""

    def __init__(self, files: Sequence[TextFile], batch: Batch) -> None:
        file, line, rows = batch
        self.files = files[file[0] : file[-1] + 1] if len(file) else files[:1]
        super().__init__([each.name for each in self.files], file - file[:1], line)
        self.start = rows.start
        """Where each row starts in `cells` and `numbers`. With `split_rows`, a row's cells are consecutive there."""
        self.count = rows.count
        self._rows = rows
        self._parser = NumberParser(rows.cells, self.files[0].separator)
        self._columns: dict[int, tuple[Ints, pa.Array]] = {}
        self._numbers: Floats | None = None

    @property
    def cells(self) -> pa.Array:
        """The texts of all cells."""
        return self._rows.cells if self._parser.separator == " " else pc.utf8_trim(self._rows.cells, _PADDING)

    @property
    def numbers(self) -> Floats:
        """The value of every cell, or NaN if it is not a number."""
        if self._numbers is None:
            self._numbers = self._parse(self.cells)
        return self._numbers

    def number(self, column: int | Ints) -> Floats:
        """A column's values, NaN in rows that are too short. The column may differ from row to row."""
        if self._numbers is None and isinstance(column, int):
            if (
                column not in self._columns
                and (plain := self._parser.parse_plain(self._rows.column(column))) is not None
            ):
                return plain
            codes, texts = self._column(column)
            return self._parse(texts)[codes]
        values = self.numbers.take(self.start + column * self._rows.step, mode="clip")
        return np.where(self.count > column, values, np.nan)

    def text(self, column: int) -> tuple[Ints, list[str]]:
        """A column as indices into its distinct texts. Rows that are too short have an empty text."""
        codes, texts = self._column(column)
        return codes, texts.to_pylist()

    def matches(self, column: int, pattern: str) -> Bools:
        """The rows whose cell starts with this regular expression, in upper or lower case."""
        codes, texts = self._column(column)
        return as_bools(pc.match_substring_regex(texts, f"^(?:{pattern})", ignore_case=True))[codes]

    def is_empty(self, column: int) -> Bools:
        if (too_short := self.count <= column).all():
            return too_short
        codes, texts = self._column(column)
        return (pc.binary_length(texts).to_numpy() == 0)[codes]

    def name(self, column: int) -> tuple[Ints, list[str], Ints]:
        """Like `text`, for a name of several words that ends at the next number. Also returns that number's column."""
        numbers = np.append(np.flatnonzero(~np.isnan(self.numbers)), len(self.numbers))
        start, end = self.start + np.minimum(column, self.count), self.start + self.count
        stop = np.minimum(numbers[np.searchsorted(numbers, np.minimum(start + 1, end))], end)
        spans = pa.ListArray.from_arrays(
            np.stack([start, stop], axis=1).ravel().astype(np.int32), self.cells.cast(pa.string())
        )
        codes, names = _distinct(pc.binary_join(spans.take(np.arange(0, len(spans), 2)), " "))
        return codes, names.to_pylist(), stop - self.start

    def starts_with(self, *prefixes: str) -> Bools:
        return self.matches(0, "|".join(rf"\Q{prefix}\E" for prefix in prefixes))

    def _column(self, column: int) -> tuple[Ints, pa.Array]:
        if column not in self._columns:
            codes, padded = _distinct(self._rows.column(column))
            texts = pc.utf8_trim(padded, _PADDING)
            if not texts.equals(padded):
                merged, texts = _distinct(texts)
                codes = merged[codes]
            self._columns[column] = codes, texts
        return self._columns[column]

    def _parse(self, cells: pa.Array) -> Floats:
        try:
            return self._parser.parse(cells)
        except AmbiguousNumber as found:
            lists = self._rows.to_lists()
            cell = pc.index(pc.utf8_trim(lists.flatten(), _PADDING), found.text).as_py()
            row = pc.list_parent_indices(lists)[cell].as_py()
            raise InputError(
                f"{self.names[self.file[row]]}, line {self.line[row]}: in {found.text} the '{found.mark}' may mark "
                "thousands or decimals. Save the file without thousands separators."
            ) from None


def split_rows(files: Sequence[TextFile]) -> Iterator[Fields]:
    """The rows of files in which no cell holds the separator. Empty cells at the end of a row do not count."""
    for is_parsed, group in groupby(files, lambda file: isinstance(file, ParsedTable)):
        alike = list(group)
        if is_parsed:
            yield from (Fields(alike, without_empty_ends(batch)) for batch in merge_small(_batches(alike)))
        else:
            yield from _split_texts(alike)


def quoted_rows(files: Sequence[TextFile], expand: Expand | None = None) -> Iterator[Fields]:
    """The rows of tables whose cells may be quoted."""
    for (_, separator), group in groupby(files, lambda file: (type(file), file.separator)):
        alike = list(group)
        if separator == " " and not expand:
            yield from _split_texts(alike)
            continue
        batches = merge_small(_batches(alike))
        for batch in _expanded(batches, expand) if expand else batches:
            yield Fields(alike, batch)


def csv_rows(file: TextFile) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and cells, for a format that is read row by row."""
    for batch in _batches([file]):
        for line, cells in zip(batch.line.tolist(), batch.rows.to_lists().to_pylist(), strict=True):
            yield line, [cell.strip() for cell in cells]


def _batches(files: Sequence[TextFile]) -> Iterator[Batch]:
    """The batches of files that are either all parsed tables, or all text with the same separator."""
    parsed = [file for file in files if isinstance(file, ParsedTable)]
    if parsed:
        return (batch for i, file in enumerate(parsed) for batch in file.batches(i))
    return csv_batches(files)


def _expanded(batches: Iterable[Batch], expand: Expand) -> Iterator[Batch]:
    for batch in batches:
        parts = ((i, part) for i, row in enumerate(batch.rows.to_lists().to_pylist()) for part in expand(row))
        while some := list(islice(parts, _EXPANDED_ROWS)):
            source = [i for i, _ in some]
            rows = Rows.from_lists(pa.array([part for _, part in some], ROW))
            yield Batch(batch.file[source], batch.line[source], rows)


def _split_texts(files: Sequence[TextFile]) -> Iterator[Fields]:
    batches = pieces_by_batch(files)
    with ThreadPoolExecutor(_WORKERS) as pool:  # Arrow releases the interpreter lock
        ahead = deque(pool.submit(_split, files, pieces) for pieces in islice(batches, 2 * _WORKERS))
        while ahead:
            ahead.extend(pool.submit(_split, files, pieces) for pieces in islice(batches, 1))
            if fields := ahead.popleft().result():
                yield fields


def _split(files: Sequence[TextFile], pieces: list[Piece]) -> Fields | None:
    """Split pieces of text into fields. None if there are no rows."""
    file, first_line, texts, _ = zip(*pieces, strict=True)
    separator = files[file[0]].separator
    by_piece = pc.split_pattern(pa.array(texts, pa.large_binary()).view(pa.large_string()), "\n")
    offsets = by_piece.offsets.to_numpy()
    lines = pc.ascii_rtrim(pc.ascii_trim_whitespace(by_piece.flatten()), ',; \t"')
    keep = as_bools(pc.not_equal(lines, "")) & ~are_comments(lines)
    index = np.flatnonzero(keep)
    piece = np.repeat(np.arange(len(pieces)), np.diff(offsets))[index]
    lines = lines.filter(pa.array(keep))
    rows = pc.ascii_split_whitespace(lines) if separator == " " else pc.split_pattern(lines, separator)
    line = np.array(first_line)[piece] + index - offsets[piece]
    fields = Fields(files, Batch(np.array(file)[piece], line, Rows.from_lists(rows)))
    return fields if len(fields.numbers) else None  # this also parses the numbers on the worker's thread


def _distinct(cells: pa.Array) -> tuple[Ints, pa.Array]:
    encoded = cells.dictionary_encode()
    return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary
