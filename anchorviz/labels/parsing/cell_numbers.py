"""Cells as numbers, with decimal commas and thousands separators as spreadsheets write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorviz.types import Floats

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_SPACE = "[ '\N{RIGHT SINGLE QUOTATION MARK}]"  # Swiss spreadsheets write 1'280
_GROUPED_BY_SPACES = rf"^[+-]?[1-9]\d{{0,2}}({_SPACE}\d{{3}})+([.,]\d*)?$"
_TRIED_CELLS = 100
_OTHER_MARK = {",": ".", ".": ","}


class AmbiguousNumber(Exception):
    """A number such as `1,234`, where no other cell shows what the mark means."""

    def __init__(self, text: str, mark: str) -> None:
        self.text, self.mark = text, mark


class NumberParser:
    def __init__(self, all_cells: pa.Array, separator: str) -> None:
        """`all_cells` is used to detect whether the decimal mark is a point or a comma."""
        self.all_cells, self.separator = all_cells, separator
        text = all_cells.buffers()[2]
        self._may_have_decimal_commas = separator == ";" or (text is not None and b"," in text.to_pybytes())
        self._is_decimal: dict[str, bool] = {}

    def parse(self, cells: pa.Array) -> Floats:
        """NaN for a cell that is not a finite number."""
        if (plain := self.parse_plain(cells)) is not None:
            return plain
        cells = self._in_plain_notation(cells)
        return _finite(pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None))

    def parse_plain(self, cells: pa.Array) -> Floats | None:
        """The fast path of `parse`. None unless every cell is a number in plain notation."""
        if self._may_have_decimal_commas:  # then even 1.234 may mean 1234
            return None
        try:
            _finite(cells[:_TRIED_CELLS])  # Arrow is slow to fail on many cells
            return _finite(cells)
        except pa.ArrowInvalid:
            return None

    def _in_plain_notation(self, cells: pa.Array) -> pa.Array:
        """Rewrite numbers such as `0,5`, `1.234,5`, `1,234.5` and `1 234,5` with only a decimal point."""
        if self._may_have_decimal_commas:
            for mark in ",.":
                cells = self._without_thousands(cells, mark)
            cells = pc.replace_substring(cells, ",", ".")
        if self.separator != " " and pc.any(spaced := pc.match_substring_regex(cells, _GROUPED_BY_SPACES)).as_py():
            cells = pc.if_else(spaced, pc.replace_substring_regex(cells, _SPACE, ""), cells)
        return cells

    def _without_thousands(self, cells: pa.Array, mark: str) -> pa.Array:
        grouped = _may_be_grouped(cells, mark)
        if not pc.any(grouped).as_py() or self._marks_decimals(mark):
            return cells
        if self._marks_decimals(_OTHER_MARK[mark]):
            return pc.if_else(grouped, pc.replace_substring(cells, mark, ""), cells)
        if mark == "," or self.separator == ";":
            raise AmbiguousNumber(cells.filter(grouped)[0].as_py(), mark)
        return cells

    def _marks_decimals(self, mark: str) -> bool:
        if mark not in self._is_decimal:
            cells = pc.utf8_trim(self.all_cells.filter(pc.match_substring(self.all_cells, mark)), ' \t"')
            fraction = pc.match_substring_regex(cells, rf"^[+-]?[\d{_OTHER_MARK[mark]}]*[{mark}]\d+([eE][+-]?\d+)?$")
            self._is_decimal[mark] = bool(pc.any(pc.and_not(fraction, _may_be_grouped(cells, mark))).as_py())
        return self._is_decimal[mark]


def _finite(cells: pa.Array) -> Floats:
    numbers = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _may_be_grouped(cells: pa.Array, mark: str) -> pa.Array:
    return pc.match_substring_regex(cells, rf"^-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{_OTHER_MARK[mark]}]\d*)?$")
