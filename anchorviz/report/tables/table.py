"""A table with column titles and number formats, for the page and the report."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

SHARE, RECALL, IOU, COUNT, SIDE = "{:.1%}", "{:.2%}", "{:.3f}", "{:,.0f}", "{:.5g}"


@dataclass(frozen=True)
class Column:
    title: str
    format: str | None = None
    meaning: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    rows: pd.DataFrame
    """Its column names are the titles."""
    columns: tuple[Column, ...] = ()
    """The columns that have a format or a tooltip."""

    @staticmethod
    def of(rows: pd.DataFrame, columns: Mapping[str, Column]) -> "Table":
        """These columns of the rows, in this order."""
        titled = rows[list(columns)].set_axis([column.title for column in columns.values()], axis="columns")
        return Table(titled.reset_index(drop=True), tuple(columns.values()))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def formats(self) -> dict[str, str]:
        return {column.title: column.format for column in self.columns if column.format}

    def text_rows(self, most: int | None = None, missing: str = "none") -> list[list[str]]:
        formats = [self.formats.get(title, "{}") for title in self.rows]
        return [
            [missing if pd.isna(value) else form.format(value) for form, value in zip(formats, row, strict=True)]
            for row in self.rows.iloc[:most].itertuples(index=False)
        ]
