"""The learning curves of training runs with and without the learned anchors."""

import plotly.graph_objects as go

from anchorviz.report.figures import style
from anchorviz.training.comparison import Comparison
from anchorviz.training.runs import BASELINE, LEARNED

CAPTION = "Each line is one training run, and its dot is its best accuracy. Higher is better."
_LOOKS = {BASELINE: ("Baseline", style.CURRENT, "dash"), LEARNED: ("Learned anchors", style.LEARNED, "solid")}
_FEW_STEPS = 10


def figure(comparison: Comparison, height: int = 340) -> go.Figure:
    curves, step = comparison.curves, comparison.step_name.capitalize()
    chart = style.figure(
        height,
        xaxis={"title": step, "dtick": 1 if curves["step"].max() <= _FEW_STEPS else None},
        yaxis={"title": f"{comparison.metric_name} (points)", "rangemode": "tozero"},
    )
    for (side, number), curve in curves.groupby(["side", "run"]):
        name, colour, dash = _LOOKS[side]
        best = curve["points"].idxmax()
        chart.add_scatter(
            x=curve["step"].tolist(),
            y=curve["points"].tolist(),
            name=name,
            legendgroup=side,
            showlegend=bool(number == 1),
            mode="lines+markers",
            line={"color": colour, "dash": dash, "width": 2},
            marker={"size": [9 if row == best else 0 for row in curve.index], "opacity": 1, "line": {"width": 0}},
            hovertemplate=f"{name}, run {number}<br>{step} %{{x:,}}: %{{y:.1f}}<extra></extra>",
        )
    return chart
