"""Rows of many text files as arrays, a batch at a time, so that no reader loops over rows."""

import csv
import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorviz.errors import InputError
from anchorviz.labels.files import limits
from anchorviz.labels.files.rows import TextFile
from anchorviz.types import Bools, Floats, Ints

_BATCH_BYTES = 2 << 20
_BATCH_ROWS = 50_000
_WORKERS = 2
csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))  # a cell may hold all of an image's boxes
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"

_Piece = tuple[int, int, bytes]
"""A file's index, the number of a line in it, and whole lines from there on."""


@dataclass
class Places:
    """Where each row of a batch stands."""

    names: Sequence[str]
    file: Ints
    """Index into `names`."""
    line: Ints


class Fields(Places):
    """A batch of rows, without blank rows and `#` comments. Arrays have one entry a row, unless they say not."""

    def __init__(self, files: Sequence[TextFile], file: Ints, line: Ints, rows: pa.Array) -> None:
        self.files = files[file[0] : file[-1] + 1] if len(file) else files[:1]
        super().__init__([each.name for each in self.files], file - file[:1], line)
        offsets = rows.offsets.to_numpy().astype(np.int64)
        self.start: Ints = offsets[:-1] - offsets[0]
        """Where each row starts in `cells` and `numbers`."""
        self.count: Ints = np.diff(offsets)
        self.cells = rows.flatten()
        separator = self.files[0].separator
        if separator != " ":
            self.cells = pc.utf8_trim(self.cells, ' \t"')
        self.numbers: Floats = self._numbers(separator)
        """One entry a cell, NaN where it is not a number."""

    def number(self, column: int | Ints) -> Floats:
        """A column's values, NaN in rows that are too short. The column may differ from row to row."""
        return np.where(self.count > column, self.numbers.take(self.start + column, mode="clip"), np.nan)

    def text(self, column: int) -> tuple[Ints, list[str]]:
        """A column as indices into its distinct texts. Rows that are too short have an empty text."""
        cells = self.cells.take(pa.array(self.start + column, mask=self.count <= column))
        return _distinct(pc.fill_null(cells, ""))

    def name(self, column: int) -> tuple[Ints, list[str], Ints]:
        """As `text`, for a name that may be several words: the cells up to the next number. Also gives that column."""
        numbers = np.append(np.flatnonzero(~np.isnan(self.numbers)), len(self.numbers))
        start, end = self.start + np.minimum(column, self.count), self.start + self.count
        stop = np.minimum(numbers[np.searchsorted(numbers, np.minimum(start + 1, end))], end)
        spans = pa.ListArray.from_arrays(
            np.stack([start, stop], axis=1).ravel().astype(np.int32), self.cells.cast(pa.string())
        )
        return *_distinct(pc.binary_join(spans.take(np.arange(0, len(spans), 2)), " ")), stop - self.start

    def starts_with(self, *prefixes: str) -> Bools:
        codes, texts = self.text(0)
        return np.array([text.lower().startswith(prefixes) for text in texts], bool)[codes]

    def _numbers(self, separator: str) -> Floats:
        cells = self.cells
        try:
            # In a file with semicolons, even 1.234 may not mean what it says.
            values = None if separator == ";" else cells.cast(pa.float64())
        except pa.ArrowInvalid:
            values = None
        if values is None:
            if separator == ";" or pc.any(pc.match_substring(cells, ",")).as_py():
                cells = self._with_decimal_points(separator)
            values = pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None).cast(pa.float64())
        numbers = values.to_numpy(zero_copy_only=False)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def _with_decimal_points(self, separator: str) -> pa.Array:
        """`0,5`, `1.234,5` and `1,234.5` as plain numbers. The other cells show which mark is the decimal one."""
        cells = self.cells
        grouped, decimal = {}, {}
        for mark, other in (",.", ".,"):
            grouped[mark] = pc.match_substring_regex(cells, rf"^-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d*)?$")
            fraction = pc.match_substring_regex(cells, rf"^[+-]?[\d{other}]*[{mark}]\d+([eE][+-]?\d+)?$")
            decimal[mark] = pc.any(pc.and_not(fraction, grouped[mark])).as_py()
        for mark, other in (",.", ".,"):
            if decimal[mark] or not pc.any(grouped[mark]).as_py():
                continue
            if decimal[other]:
                cells = pc.if_else(grouped[mark], pc.replace_substring(cells, mark, ""), cells)
            elif mark == "," or separator == ";":
                cell = pc.index(grouped[mark], True).as_py()
                row = np.searchsorted(self.start, cell, "right") - 1
                raise InputError(
                    f"{self.names[self.file[row]]}, line {self.line[row]}: in {cells[cell].as_py()} the "
                    f"'{mark}' may mark thousands or decimals. Save the file without thousands separators."
                )
        return pc.replace_substring(cells, ",", ".")


def _distinct(cells: pa.Array) -> tuple[Ints, list[str]]:
    encoded = cells.dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def split_rows(files: Sequence[TextFile]) -> Iterator[Fields]:
    """The rows of files in which no cell holds the separator."""
    batches = _batches(files)
    with ThreadPoolExecutor(_WORKERS) as pool:  # Arrow releases the interpreter lock
        ahead = deque(pool.submit(_split, files, pieces) for pieces in islice(batches, 2 * _WORKERS))
        while ahead:
            ahead.extend(pool.submit(_split, files, pieces) for pieces in islice(batches, 1))
            if len((fields := ahead.popleft().result()).line):
                yield fields


def quoted_rows(
    files: Sequence[TextFile], expand: Callable[[list[str]], Iterable[list[str]]] | None = None
) -> Iterator[Fields]:
    """The rows of CSV files, whose cells may be quoted. `expand` makes several rows of one."""
    for separator, group in groupby(files, lambda file: file.separator):
        alike = list(group)
        if separator == " " and not expand:
            yield from split_rows(alike)
            continue
        records = ((i, line, row) for i, file in enumerate(alike) for line, row in csv_rows(file))
        if expand:
            records = ((i, line, part) for i, line, row in records for part in expand(row))
        while batch := list(islice(records, _BATCH_ROWS)):
            file, line, rows = zip(*batch, strict=True)
            yield Fields(alike, np.array(file), np.array(line), pa.array(rows, pa.list_(pa.string())))


def csv_rows(file: TextFile) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and cells."""
    lines = io.TextIOWrapper(io.BytesIO(file.data), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=file.separator, skipinitialspace=True)
    line = file.first_line
    try:
        for row in reader:
            next_line = file.first_line + reader.line_num
            if next_line > line + 1 and any(cell.partition("\n")[2].count(file.separator) > 2 for cell in row):
                raise csv.Error  # a cell may hold a line break, but this one has swallowed whole rows
            if "".join(row).strip() and not (row[0].startswith("#") and len(row) == 1):
                yield line, row
            line = next_line
    except csv.Error as error:
        raise InputError(f"{file.name}, line {line}: a quote is never closed, or a cell is far too long.") from error


def _batches(files: Sequence[TextFile]) -> Iterator[list[_Piece]]:
    pieces: list[_Piece] = []
    size = 0
    for i, file in enumerate(files):
        start, line = 0, 1
        while start < len(file.data):
            if pieces and (size >= _BATCH_BYTES or files[pieces[0][0]].separator != file.separator):
                yield pieces
                pieces, size = [], 0
            stop = file.data.find(b"\n", start + _BATCH_BYTES) + 1 or len(file.data)
            pieces.append((i, line, file.data[start:stop]))
            if stop < len(file.data):
                line += file.data.count(b"\n", start, stop)
            size += stop - start
            start = stop
    if pieces:
        yield pieces


def _split(files: Sequence[TextFile], pieces: list[_Piece]) -> Fields:
    file, first_line, texts = zip(*pieces, strict=True)
    separator = files[file[0]].separator
    by_piece = pc.split_pattern(pa.array(texts, pa.large_binary()).view(pa.large_string()), "\n")
    offsets = by_piece.offsets.to_numpy()
    lines = pc.ascii_rtrim(pc.ascii_trim_whitespace(by_piece.flatten()), ',; \t"')
    keep = pc.and_not(pc.not_equal(lines, ""), pc.starts_with(lines, "#"))
    index = np.flatnonzero(keep.to_numpy(zero_copy_only=False))
    piece = np.repeat(np.arange(len(pieces)), np.diff(offsets))[index]
    lines = lines.filter(keep)
    rows = pc.ascii_split_whitespace(lines) if separator == " " else pc.split_pattern(lines, separator)
    return Fields(files, np.array(file)[piece], np.array(first_line)[piece] + index - offsets[piece], rows)
