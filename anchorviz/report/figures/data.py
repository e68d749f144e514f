"""Charts of the boxes' classes, sizes and aspect ratios."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from anchorviz.report.figures import style
from anchorviz.types import Floats

MOST_CLASSES = 25
_BINS = 40
_LONGEST_NAME = 30


def classes(labels: pd.Series) -> go.Figure:
    counts = labels.value_counts().head(MOST_CLASSES)
    places, names = list(range(len(counts))), [style.text(name, _LONGEST_NAME) for name in counts.index]
    axis = {"tickvals": places, "ticktext": names, "autorange": "reversed"}
    chart = style.figure(max(260, 90 + 18 * len(counts)), xaxis_title="Boxes", yaxis=axis)
    hover = "%{hovertext}: %{x:,}<extra></extra>"
    return chart.add_bar(
        x=counts.tolist(), y=places, orientation="h", marker_color=style.BOXES, hovertext=names, hovertemplate=hover
    )


def histogram(values: Floats, title: str) -> go.Figure:
    """A histogram on a log axis. It is binned here, so the browser gets 40 numbers and not every box."""
    low, high = values.min() / 1.1, values.max() * 1.1
    counts, edges = np.histogram(values, np.geomspace(low, high, _BINS + 1))
    chart = style.figure(260, xaxis={"title": title, **style.log_axis(low, high)}, yaxis_title="Boxes")
    return chart.add_scatter(
        x=edges.tolist(),
        y=[*counts.tolist(), counts[-1]],
        mode="lines",
        line={"shape": "hv", "color": style.BOXES},
        fill="tozeroy",
        hovertemplate="From %{x:.3g}: %{y:,} boxes<extra></extra>",
    )
