"""What each setup costs, against the share of boxes that it leaves too small."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from anchorviz.report.figures import style
from anchorviz.text import short_size_text
from anchorviz.trainers import ALL_DETECTORS

CAPTION = "Each point is a setup, labelled with its input size. Lower leaves fewer boxes too small; left is cheaper."
_SHARE = "small_share_worst_class"
"""The figure that decides the recommendation."""
_OTHER_HEADS = (("dash", "triangle-up-open"), ("dot", "triangle-down-open"))
_LABEL_GAP = 0.09  # of the x axis


def figure(setups: pd.DataFrame) -> go.Figure:
    """From the table of `av.setups`: a line of input sizes for each head, and the tilings of the head in use."""
    in_use, recommended = setups[setups["in_use"]], setups[setups["recommended"]]
    own_head, whole = setups["detector"] == in_use["detector"].iloc[0], setups["tile"].isna()
    costs = style.log_axis(setups["cost"].min() / 1.25, setups["cost"].max() * 1.25)
    costs["ticktext"] = [f"{tick}×" for tick in costs["ticktext"]]
    top = max(setups[_SHARE].max(), 0.05)
    chart = style.figure(
        340,
        xaxis={"title": "Cost, against the setup in use", **costs},
        yaxis={"title": "Too small, in the worst class", "tickformat": "~%", "range": [-0.06 * top, 1.15 * top]},
    )
    line = setups[own_head & whole]
    labels = _labels(line, pd.concat([in_use, recommended]), _LABEL_GAP * float(np.ptp(costs["range"])))
    chart.add_trace(_points(line, _head(in_use), "circle", mode="lines+markers+text", text=labels))
    for (_, rows), (dash, symbol) in zip(setups[~own_head & whole].groupby("detector"), cycle(_OTHER_HEADS)):
        chart.add_trace(_points(rows, _head(rows), symbol, mode="lines+markers", line={"dash": dash, "width": 1}))
    if (own_head & ~whole).any():
        chart.add_trace(_points(setups[own_head & ~whole], "On tiles", "square-open"))
    chart.add_trace(_marked(in_use, "In use", "circle-open", style.CURRENT).update(marker_line_width=3))
    return chart.add_trace(_marked(recommended, "Recommended", "star", style.LEARNED))


def _points(rows: pd.DataFrame, name: str, symbol: str, mode: str = "markers", **trace: object) -> go.Scatter:
    hover = [
        f"{ALL_DETECTORS[row.detector].title} at {short_size_text(row.input_shape)}"
        + (f", tiles of {short_size_text(row.tile_shape)}" if row.tile_shape else "")
        for row in rows.itertuples()
    ]
    return go.Scatter(
        x=rows["cost"].tolist(),
        y=rows[_SHARE].tolist(),
        name=name,
        mode=mode,
        marker={"symbol": symbol, "size": 7, "color": style.CURRENT},
        textposition="top center",
        hovertext=hover,
        hovertemplate="%{hovertext}<br>Cost %{x:.2f}×, %{y:.1%} too small<extra></extra>",
        **trace,
    )


def _labels(rows: pd.DataFrame, marked: pd.DataFrame, gap: float) -> list[str]:
    """The input sizes, without those that would overlap the label of a marked setup, or one to their left."""
    taken, labels = np.log10(marked["cost"]).tolist(), []
    for place, size in zip(np.log10(rows["cost"]), rows["input_shape"], strict=True):
        has_room = all(abs(place - other) >= gap for other in taken)
        labels.append(short_size_text(size) if has_room else "")
        if has_room:
            taken.append(place)
    return labels


def _marked(row: pd.DataFrame, name: str, symbol: str, colour: str) -> go.Scatter:
    """One setup that stands out."""
    labels = [f"<b>{short_size_text(size)}</b>" for size in row["input_shape"]]
    trace = _points(row, name, symbol, mode="markers+text", text=labels)
    return trace.update(marker={"size": 18, "color": colour})


def _head(rows: pd.DataFrame) -> str:
    return ALL_DETECTORS[rows["detector"].iloc[0]].title
