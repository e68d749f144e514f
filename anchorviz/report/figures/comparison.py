"""How well the boxes fit the current and the learned anchors."""

import numpy as np
import plotly.graph_objects as go

from anchorviz.analysis.result import Analysis
from anchorviz.report import sentences
from anchorviz.report.figures import style

_NO_BETTER = 0.002
_BINS = 20  # so that the usual thresholds lie between two bins


def caption(result: Analysis) -> str:
    rule = result.model.rule
    before, after = (which.measures[rule.objective] for which in (result.current, result.learned))
    aim = rule.objective.in_sentence
    change = f"are no better: {aim} goes" if after - before < _NO_BETTER else f"raise {aim}"
    words = (
        f"On the boxes they were learned from, the learned anchors {change} from {rule.objective.text(before)} to "
        f"{rule.objective.text(after)}."
    )
    if after > before and result.fit.mean_iou < result.current_fit.mean_iou - _NO_BETTER:
        words += " Mean IoU falls, since the search puts that share first."
    if why := sentences.why_not_plain(result):
        words += f" {why}"
    return f"{words} {sentences.not_learned(result)}".strip()


def figure(result: Analysis) -> go.Figure:
    made = style.figure(
        300,
        barmode="group",
        xaxis={"title": "IoU of a box with its best anchor (further right is better)", "range": [0, 1]},
        yaxis={"title": "Share of boxes", "tickformat": ".0%"},
    )
    for (name, which), colour in zip(result.assessments.items(), (style.CURRENT, style.LEARNED), strict=True):
        counts, edges = np.histogram(np.minimum(which.matching.iou, 1), _BINS, (0, 1))
        hover = "IoU about %{x:.2f}: %{y:.1%}"
        made.add_bar(
            x=edges[:-1] + 0.5 / _BINS, y=counts / counts.sum(), name=name, marker_color=colour, hovertemplate=hover
        )
    if threshold := result.model.rule.good_iou:
        made.add_vline(
            threshold,
            line={"color": style.CURRENT, "dash": "dash"},
            annotation={"text": "Threshold", "xanchor": "center", "yanchor": "bottom"},
        )
    return made
