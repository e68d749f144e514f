"""Boxes by width and height, coloured by their best anchor.

The traces are SVG, which needs no WebGL and so works on remote desktops too. That is why a large set is sampled.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from anchorviz.analysis.explain import sample_rows
from anchorviz.analysis.result import Result
from anchorviz.report.figures import style
from anchorviz.types import Floats

MOST_POINTS = 4000
_SIZE = "%{x:.1f} × %{y:.1f} px"


def caption(result: Result) -> str:
    words = "Each dot is a box, in the colour of its best learned anchor: a hue for each feature map."
    if len(result.boxes) <= MOST_POINTS:
        return words
    return f"{words} A sample of {MOST_POINTS:,} is drawn; all {len(result.boxes):,} boxes were clustered and measured."


def figure(result: Result, *, log: bool = True, image_names: bool = True) -> go.Figure:
    boxes, learned = result.boxes, result.learned
    rows = sample_rows(len(boxes), MOST_POINTS)
    colours, classes = style.anchor_colours(learned.layout), result.labels.classes
    made = style.figure(500, **style.size_axes(boxes.sizes[rows], learned.anchors, result.current.anchors, log=log))
    for stride, mask in zip(result.model.strides, learned.masks, strict=True):
        for anchor in mask:
            own = rows[learned.matching.best[rows] == anchor]
            hover = [style.text(classes[code]) for code in boxes.classes[own]]
            if image_names:
                images = result.labels.images["image"].iloc[boxes.images[own]]
                hover = [f"{label}<br>{style.text(image)}" for label, image in zip(hover, images, strict=True)]
            made.add_trace(
                dots(
                    boxes.sizes[own],
                    {"color": colours[anchor]},
                    name=f"Stride {stride}",
                    legendgroup=str(stride),
                    showlegend=anchor == mask[len(mask) // 2],
                    hovertext=hover,
                    hovertemplate=f"%{{hovertext}}<br>{_SIZE}<extra></extra>",
                    hoverinfo=None,
                )
            )
    made.add_traces(
        [current_marks(result.current.anchors, result.current_name), *learned_marks(result.anchors, colours)]
    )
    return made.update_layout(legend_itemsizing="constant")


def dots(sizes: Floats, marker: dict[str, Any], **trace: Any) -> go.Scatter:
    x, y = sizes.astype(np.float32).T
    options = {"showlegend": False, "hoverinfo": "skip", **trace}
    return go.Scatter(x=x, y=y, mode="markers", marker={"size": 5, "opacity": 0.7, **marker}, **options)


def current_marks(anchors: Floats, name: str) -> go.Scatter:
    marker = {"symbol": "x", "size": 13, "color": style.CURRENT, "line": {"color": "white", "width": 1}}
    return _marks(anchors, marker, name=name, hovertemplate=f"{name} anchor<br>{_SIZE}<extra></extra>")


def learned_marks(anchors: Floats, colours: Sequence[str]) -> list[go.Scatter]:
    """Diamonds with a black edge on a white one, which stand out on light and on dark."""
    edge = {"color": "black", "width": 2}
    under = {"symbol": "diamond", "size": 16, "color": "white"}
    over = {"symbol": "diamond", "size": 12, "color": list(colours), "line": edge}
    hover = f"Learned anchor<br>{_SIZE}<extra></extra>"
    return [
        _marks(anchors, under, legendgroup="learned", showlegend=False, hoverinfo="skip"),
        _marks(anchors, over, legendgroup="learned", name="Learned", hovertemplate=hover),
    ]


def _marks(anchors: Floats, marker: dict[str, Any], **trace: Any) -> go.Scatter:
    return go.Scatter(x=anchors[:, 0].tolist(), y=anchors[:, 1].tolist(), mode="markers", marker=marker, **trace)
