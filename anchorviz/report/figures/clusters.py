"""Boxes by width and height, coloured by their best anchor.

The traces are SVG, which needs no WebGL and so works on remote desktops too. That is why a large set is sampled.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from anchorviz.analysis.details.explain import sample_rows
from anchorviz.analysis.result import Analysis
from anchorviz.report import sentences
from anchorviz.report.figures import style
from anchorviz.types import Floats

MOST_POINTS = 4000
_SYMBOLS = {"learned": "diamond", "kept": "square", "spare": "triangle-up"}
_SIZE = "%{x:.1f} × %{y:.1f} px"


def caption(result: Analysis) -> str:
    words = "Each dot is a box, in the colour of the anchor that fits it best. Good anchors lie among the dots."
    if len(result.boxes) > MOST_POINTS:
        words += f" A sample of {MOST_POINTS:,} is drawn; all boxes were used."
    return f"{words} {sentences.not_learned(result)}".strip()


def figure(result: Analysis, *, log: bool = True, image_names: bool = True) -> go.Figure:
    boxes, learned = result.boxes, result.learned
    rows = sample_rows(len(boxes), MOST_POINTS)
    colours, classes = style.anchor_colours(learned.layout), result.labels.classes
    made = style.figure(400, **style.size_axes(boxes.sizes[rows], learned.anchors, result.current.anchors, log=log))
    for stride, mask in zip(result.model.strides, learned.masks, strict=True):
        # A trace with no dots is left out of the legend.
        with_boxes = [anchor for anchor in mask if anchor in learned.matching.best[rows]]
        for anchor in with_boxes:
            own = rows[learned.matching.best[rows] == anchor]
            hover = [style.text(classes[code]) for code in boxes.classes[own]]
            if image_names:
                images = result.labels.images["image"].iloc[boxes.images[own]]
                hover = [f"{label}<br>{style.text(image)}" for label, image in zip(hover, images, strict=True)]
            made.add_trace(
                dots(
                    boxes.sizes[own],
                    {"color": colours[anchor]},
                    name=f"{stride} px grid",
                    legendgroup=str(stride),
                    showlegend=anchor == with_boxes[len(with_boxes) // 2],
                    hovertext=hover,
                    hovertemplate=f"%{{hovertext}}<br>{_SIZE}<extra></extra>",
                    hoverinfo=None,
                )
            )
    made.add_trace(current_marks(result.current.anchors, result.current_name))
    for origin, symbol in _SYMBOLS.items():
        if chosen := [i for i in range(len(learned.layout)) if learned.layout.origin(i) == origin]:
            name = f"{origin.capitalize()} anchors"
            made.add_traces(learned_marks(result.anchors[chosen], [colours[i] for i in chosen], name, symbol))
    return made.update_layout(legend_itemsizing="constant")


def dots(sizes: Floats, marker: dict[str, Any], **trace: Any) -> go.Scatter:
    x, y = sizes.astype(np.float32).T
    options = {"showlegend": False, "hoverinfo": "skip", **trace}
    return go.Scatter(x=x, y=y, mode="markers", marker={"size": 5, "opacity": 0.7, **marker}, **options)


def current_marks(anchors: Floats, name: str) -> go.Scatter:
    marker = {"symbol": "x", "size": 13, "color": style.CURRENT, "line": {"color": "white", "width": 1}}
    return marks(anchors, marker, f"{name} anchors")


def learned_marks(
    anchors: Floats, colours: Sequence[str], name: str = "Learned anchors", symbol: str = "diamond"
) -> list[go.Scatter]:
    """Marks with a black edge on a white one, which stand out on light and on dark."""
    edge = {"color": "black", "width": 2}
    under = {"symbol": symbol, "size": 17, "color": "white"}
    over = {"symbol": symbol, "size": 12, "color": list(colours), "line": edge}
    return [
        marks(anchors, under, "", legendgroup=name, showlegend=False, hoverinfo="skip", hovertemplate=None),
        marks(anchors, over, name, legendgroup=name),
    ]


def marks(anchors: Floats, marker: dict[str, Any], name: str, **trace: Any) -> go.Scatter:
    options = {"name": name, "hovertemplate": f"{name}<br>{_SIZE}<extra></extra>", **trace}
    return go.Scatter(x=anchors[:, 0].tolist(), y=anchors[:, 1].tolist(), mode="markers", marker=marker, **options)
