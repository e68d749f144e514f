"""The table of setups, in parts and in words."""

from typing import Any

import pandas as pd

from anchorviz.analysis.setups.advice import SetupAdvice
from anchorviz.analysis.setups.tiles import OVERLAP
from anchorviz.report.tables.table import SHARE, Column, Table
from anchorviz.text import short_size_text, size_text
from anchorviz.trainers import ALL_DETECTORS
from anchorviz.types import Size

METHOD = (
    "Cost is the pixels that the network sees for one image, times what the head costs, against the setup in use. "
    f"Tiles overlap by {OVERLAP:.0%}."
)
_MARK = "★ "


def resolution(advice: SetupAdvice) -> str:
    """Empty if the images' sizes are not known."""
    return f"The median image is {size_text(advice.image_size)} pixels." if advice.image_size else ""


def scalings(setups: pd.DataFrame) -> pd.DataFrame:
    """Each input size and tiling, with the head in use."""
    own_head = setups.loc[setups["in_use"], "detector"].iloc[0]
    return setups[(setups["detector"] == own_head) | setups["recommended"]]


def table(setups: pd.DataFrame, *, notes: bool = False) -> Table:
    """Without the columns that say nothing for these rows."""
    rows = setups.assign(
        head=[ALL_DETECTORS[name].title for name in setups["detector"]],
        input=[
            _MARK + short_size_text(size) if is_best else short_size_text(size)
            for size, is_best in zip(setups["input_shape"], setups["recommended"], strict=True)
        ],
        tiling=[_tiling(tile, count) for tile, count in zip(setups["tile_shape"], setups["tiles"], strict=True)],
        note=[_note(row) for row in setups.itertuples()],
    )
    columns = {
        "head": Column("Head"),
        "input": Column("Input size"),
        "tiling": Column("Tiles", meaning="A tile's side in image pixels, and the tiles for one image on average."),
        "cost": Column("Cost", "{:.2f}×", "The work for one image, against the setup in use."),
        "scale": Column("Scale", "{:.2f}×", "Against the images' own resolution. Above 1 adds no detail."),
        "small_share": Column("Too small", SHARE, "Boxes that are too thin for the detector's finest feature map."),
        "small_share_worst_class": Column(
            "Worst class", SHARE, "The share of too small boxes in the class that has most."
        ),
        "under_cell_share": Column("Under one cell", SHARE, "Boxes of less area than one cell of the finest grid."),
        "unmatched_share": Column(
            "Unmatched",
            SHARE,
            "Boxes that no anchor matches, before any are learned. With a threshold: those below it.",
        ),
        "cut_share": Column("Cut by tiles", SHARE, "Boxes that lie whole in no tile."),
        "note": Column("Note"),
    }
    if setups["detector"].nunique() == 1:
        del columns["head"]
    if setups["tile"].isna().all():
        del columns["tiling"], columns["cut_share"]
    if not notes:
        del columns["note"]
    return Table.of(rows, columns)


def _note(row: Any) -> str:
    return ", ".join(name.replace("_", " ") for name in ("in_use", "recommended", "faster") if getattr(row, name))


def _tiling(tile: Size | None, count: float) -> str:
    if tile is None:
        return "none"
    return short_size_text(tile) if pd.isna(count) else f"{short_size_text(tile)} px, {count:.3g} tiles"
