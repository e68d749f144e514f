"""The table of setups, in parts and in words."""

import pandas as pd

from anchorviz.analysis.details.breakdowns import TINY_SIDE
from anchorviz.analysis.setups.compare import FEW_TINY, OVERLAP
from anchorviz.report.tables import RECALL, SHARE, Column, Table
from anchorviz.text import share_text, size_text
from anchorviz.trainers import DETECTORS
from anchorviz.types import Size

METHOD = (
    f"Cost is the pixels that the network sees for one image, against the setup in use, with tiles that overlap by "
    f"{OVERLAP:.0%}. Mean IoU is left out: it follows the number of anchors, and cannot rank setups."
)
ON_HEADS = "A finer head suits smaller boxes. It also takes more time and memory, which the cost in pixels leaves out."
_MARK = "★ "


def advice(setups: pd.DataFrame) -> str:
    in_use, best = setups[setups["in_use"]].iloc[0], setups[setups["recommended"]]
    tiny = f"under {TINY_SIDE} pixels wide or high"
    now = f"At {_name(in_use)}, {share_text(in_use['tiny_share'])} of the boxes are {tiny}."
    if best.empty:
        return f"{now} No setup here brings that under {FEW_TINY:.0%}: check whether the smallest boxes are real."
    row, aim = best.iloc[0], f"The cheapest setup that leaves under {FEW_TINY:.0%} so small"
    if row["in_use"]:
        return f"{now} {aim} is this one."
    found = f"{now} {aim} is {_name(row)} (★), at {row['cost']:.3g} times the cost."
    if row["cost"] < 1:
        return f"{found} Scaling images down further also loses detail, so compare accuracy before you change."
    return found


def scalings(setups: pd.DataFrame) -> pd.DataFrame:
    """Each input size and tiling, with the head in use."""
    own_head = setups.loc[setups["in_use"], "detector"].iloc[0]
    return setups[(setups["detector"] == own_head) | setups["recommended"]]


def heads(setups: pd.DataFrame) -> pd.DataFrame:
    """Each head, at the input size and tiling in use. Empty if there is only one."""
    scaling = list(zip(setups["input_shape"], setups["tile_shape"], strict=True))
    own = scaling[setups["in_use"].argmax()]
    rows = setups[[each == own for each in scaling]].sort_values("strides")
    return rows if len(rows) > 1 else rows.iloc[:0]


def table(setups: pd.DataFrame, *, notes: bool = False) -> Table:
    """Without the columns that say nothing for these rows."""
    rows = setups.assign(
        head=[
            f"{DETECTORS[name].title}, strides {strides[0]} to {strides[-1]}"
            for name, strides in zip(setups["detector"], setups["strides"], strict=True)
        ],
        input=[
            _MARK + _size(size) if is_best else _size(size)
            for size, is_best in zip(setups["input_shape"], setups["recommended"], strict=True)
        ],
        tiling=[_tiling(tile, count) for tile, count in zip(setups["tile_shape"], setups["tiles"], strict=True)],
        note=["in use" if in_use else "" for in_use in setups["in_use"]],
    )
    columns = {
        "head": Column("Head"),
        "input": Column("Input size"),
        "tiling": Column("Tiles", meaning="A tile's side in image pixels, and the tiles for one image on average."),
        "cost": Column("Cost", "{:.2f}×", "Pixels for one image, against the setup in use."),
        "tiny_share": Column(f"Under {TINY_SIDE} px", RECALL, f"Boxes with a side under {TINY_SIDE} input pixels."),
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


def _size(size: Size) -> str:
    return str(size[0]) if size[0] == size[1] else size_text(size)


def _tiling(tile: Size | None, count: float) -> str:
    if tile is None:
        return "none"
    return _size(tile) if pd.isna(count) else f"{_size(tile)} px, {count:.3g} tiles"


def _name(row: pd.Series) -> str:
    name = f"input size {_size(row['input_shape'])}"
    return f"{name} on tiles of {_size(row['tile_shape'])}" if row["tile_shape"] else name
