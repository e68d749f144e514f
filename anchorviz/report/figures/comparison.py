"""The current anchors against the learned ones: drawn to scale, and how well the boxes fit each."""

import math

import numpy as np
import plotly.graph_objects as go

from anchorviz.analysis.result import Analysis
from anchorviz.core.rules.rule import MEAN_IOU
from anchorviz.report import sentences
from anchorviz.report.figures import style
from anchorviz.text import size_text
from anchorviz.types import Floats

_NO_BETTER = 0.002
_BINS = 20  # so that the usual thresholds lie between two bins
_DASHES = {"learned": "solid", "kept": "dot", "spare": "dash"}


def caption(result: Analysis) -> str:
    objective = result.model.rule.objective
    before, after = (which.measures[objective] for which in (result.current, result.learned))
    change = f"{objective.in_sentence} from {objective.text(before)} to {objective.text(after)}"
    if after - before < _NO_BETTER:
        words = f"The learned anchors fit no better: they take {change}."
    else:
        words = f"The learned anchors raise {change}."
        if result.fit.mean_iou < result.current_fit.mean_iou - _NO_BETTER:
            words += f" {MEAN_IOU.name} falls, because the search puts that share first."
    return f"{words} {sentences.not_learned(result)}".strip()


def to_scale(result: Analysis, feature_map: int | None = None, height: int = 340) -> go.Figure:
    """The anchors of one feature map, or of all: the current ones on the left, the learned ones on the right."""
    current, learned = result.current.layout, result.learned.layout
    left, right = (
        list(range(len(layout)) if feature_map is None else layout.masks[feature_map]) for layout in (current, learned)
    )
    left_width, left_height = current.anchors[left].max(axis=0)
    right_width, right_height = learned.anchors[right].max(axis=0)
    gap = 0.02 * (left_width + right_width)
    chart = style.figure(
        height,
        legend={"x": 0.5, "xanchor": "center"},
        xaxis={"visible": False, "range": [-left_width - 2 * gap, right_width + 2 * gap], "constrain": "domain"},
        yaxis={
            "title": "Input pixels",
            "range": np.multiply((-0.01, 1.04), max(left_height, right_height)).tolist(),
            "nticks": 5,
            "scaleanchor": "x",
            "constrain": "domain",
            "constraintoward": "top",
        },
    )
    chart.add_traces(_rectangles(current.anchors[left], -gap, result.current_name, style.CURRENT, "solid"))
    for origin, dash in _DASHES.items():
        anchors = learned.anchors[[row for row in right if learned.origin(row) == origin]]
        chart.add_traces(_rectangles(anchors, gap, origin.capitalize(), style.LEARNED, dash))
    return chart


def _rectangles(anchors: Floats, x: float, name: str, colour: str, dash: str) -> list[go.Scatter]:
    """They share a corner at `x`, and reach away from zero. The smallest is on top, so that each can be hovered."""
    largest_first = anchors[np.argsort(-anchors.prod(axis=1), kind="stable")].tolist()
    return [
        go.Scatter(
            x=[x + math.copysign(offset, x) for offset in (0, width, width, 0, 0)],
            y=[0, 0, height, height, 0],
            name=name,
            legendgroup=name,
            showlegend=i == 0,
            mode="lines",
            line={"color": colour, "dash": dash, "width": 2 if len(anchors) <= 20 else 1},
            fill="toself",
            fillcolor=style.translucent(colour, 0.05),
            text=size_text((width, height)),
            hoverinfo="text",
        )
        for i, (width, height) in enumerate(largest_first)
    ]


def figure(result: Analysis) -> go.Figure:
    """A histogram of each box's IoU with its best anchor."""
    chart = style.figure(
        300,
        barmode="group",
        xaxis={"title": "IoU of a box with its best anchor", "range": [0, 1]},
        yaxis={"title": "Share of boxes", "tickformat": ".0%"},
    )
    for (name, which), colour in zip(result.assessments.items(), (style.CURRENT, style.LEARNED), strict=True):
        counts, edges = np.histogram(np.minimum(which.matching.iou, 1), _BINS, (0, 1))
        hover = "IoU about %{x:.2f}: %{y:.1%}"
        chart.add_bar(
            x=edges[:-1] + 0.5 / _BINS, y=counts / counts.sum(), name=name, marker_color=colour, hovertemplate=hover
        )
    chart.update_yaxes(range=[0, 1.15 * max(max(trace.y) for trace in chart.data)])  # room for the label
    return chart.add_vline(
        result.model.rule.good_iou,
        line={"color": style.CURRENT, "dash": "dash", "width": 1},
        annotation={"text": "Fits well →", "xanchor": "left", "yanchor": "top"},
    )
