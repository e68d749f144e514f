"""Kept runs as tables."""

from collections.abc import Sequence

import pandas as pd

from anchorviz.analysis.details.breakdowns import TINY_SIDE
from anchorviz.analysis.history import HistoryEntry
from anchorviz.analysis.settings.table import SETTINGS
from anchorviz.report.tables import COUNT, IOU, RECALL, SHARE, Column, Table
from anchorviz.trainers.syntax import flat

_VERDICTS = {"switch": "Switch", "trial": "Worth a run", "keep": "Keep"}
_FIGURES = {
    "box_count": Column("Boxes", COUNT),
    "tiny_share": Column(f"Under {TINY_SIDE} px", SHARE, f"Boxes with a side under {TINY_SIDE} input pixels."),
    "unmatched_share": Column("Unmatched, learned", RECALL, "Boxes that no learned anchor matches."),
    "current_iou": Column("Current IoU", IOU, "Mean IoU of the COCO default, or of your own anchors."),
    "learned_iou": Column("Learned IoU", IOU, "It rises with the number of anchors, and cannot rank input sizes."),
}


def table(runs: Sequence[HistoryEntry], *, with_sets: bool) -> Table:
    """To read: the settings in a few words."""
    rows = [
        {"number": run.number, "set": run.dataset, "settings": describe(run), "verdict": _VERDICTS[run.verdict]}
        | _figures(run)
        for run in runs
    ]
    columns = {
        "number": Column("Run"),
        "set": Column("Set"),
        "settings": Column("Settings"),
        "verdict": Column("Verdict"),
        **_FIGURES,
    }
    if not with_sets:
        del columns["set"]
    return Table.of(pd.DataFrame(rows), columns)


def full_table(runs: Sequence[HistoryEntry]) -> pd.DataFrame:
    """To download: a column for each setting, and the anchors."""
    return pd.DataFrame(
        {"run": run.number, "dataset": run.dataset}
        | {name: SETTINGS[name].kind.text(value) for name, value in run.settings.in_effect.items()}
        | {"verdict": run.verdict, **_figures(run), "anchors": flat(run.layout.in_map_order().anchors)}
        for run in runs
    )


def describe(run: HistoryEntry) -> str:
    """The detector, the input size, the number of anchors, and each other setting that is not at its default."""
    model = run.settings.model
    parts = [f"{model.title} at {SETTINGS['input_size'].kind.text(model.input_size)}", f"{len(run.layout)} anchors"]
    for name, value in run.settings.non_default.items():
        if name not in ("detector", "input_size", "k"):
            parts.append(f"{SETTINGS[name].label.lower()}: {SETTINGS[name].shown(value, model)}")
    return "; ".join(parts)


def _figures(run: HistoryEntry) -> dict[str, object]:
    return {name: round(getattr(run, name), 6) for name in _FIGURES}
