"""What the boxes are like: their classes, sizes and aspect ratios."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from anchorviz.report.figures import style
from anchorviz.types import Floats

MOST_CLASSES = 25
_BINS = 40


def classes(labels: pd.Series) -> go.Figure:
    counts = labels.value_counts().head(MOST_CLASSES)
    places, names = list(range(len(counts))), [style.text(name) for name in counts.index]
    axis = {"tickvals": places, "ticktext": names, "autorange": "reversed"}
    made = style.figure(max(260, 90 + 18 * len(counts)), xaxis_title="Boxes", yaxis=axis)
    hover = "%{hovertext}: %{x:,}<extra></extra>"
    return made.add_bar(
        x=counts.tolist(), y=places, orientation="h", marker_color=style.LEARNED, hovertext=names, hovertemplate=hover
    )


def histogram(values: Floats, title: str) -> go.Figure:
    """On a log axis, and binned here, so that the page is sent 40 numbers however many boxes there are."""
    low, high = values.min() / 1.1, values.max() * 1.1
    counts, edges = np.histogram(values, np.geomspace(low, high, _BINS + 1))
    made = style.figure(260, xaxis={"title": title, **style.log_ticks(low, high)}, yaxis_title="Boxes")
    return made.add_scatter(
        x=edges.tolist(),
        y=[*counts.tolist(), counts[-1]],
        mode="lines",
        line={"shape": "hv", "color": style.LEARNED},
        fill="tozeroy",
        hovertemplate="From %{x:.3g}: %{y:,} boxes<extra></extra>",
    )
