"""Mean IoU distance against K."""

import plotly.graph_objects as go

from anchorviz.analysis.result import Result
from anchorviz.core.clustering import WORTHWHILE_GAIN, Elbow
from anchorviz.report.figures import style


def suggestion(result: Result, curve: Elbow) -> int | None:
    return curve.suggest(len(result.model.strides))


def caption(result: Result, curve: Elbow) -> str:
    maps, k = len(result.model.strides), suggestion(result, curve)
    if k is None:
        return "These boxes have too few distinct sizes to suggest a K."
    refusal = "" if k in result.plan.task.valid_ks else f" {result.model.title} itself does not take K = {k}."
    return (
        f"Suggested K: {k}. The rule: go up in steps of {maps}, one anchor for each feature map, and stop when the "
        f"next step gains under {100 * WORTHWHILE_GAIN:g} points of mean IoU for each added anchor.{refusal}"
    )


def figure(result: Result, curve: Elbow) -> go.Figure:
    ks, level = curve.k, 1 - result.current.fit.mean_iou
    made = style.figure(
        420,
        xaxis={"title": "K (number of anchors)", "dtick": 1, "range": [0.4, ks[-1] + 0.6]},
        yaxis={"title": "Mean IoU distance (1 − mean IoU)", "rangemode": "tozero"},
        hovermode="x unified",
        uniformtext={"minsize": 9, "mode": "hide"},
    )
    made.add_bar(
        x=ks[1:],
        y=curve.gain[1:].tolist(),
        name="Gain over K − 1",
        marker={"color": style.LEARNED, "opacity": 0.35},
        texttemplate="%{y:.3f}",
        textposition="outside",
        hovertemplate="%{y:.3f}",
    )
    made.add_scatter(
        x=[0.4, ks[-1] + 0.6],
        y=[level, level],
        name=f"{result.current_name} (K = {len(result.current.anchors)})",
        mode="lines",
        line={"color": style.CURRENT, "dash": "dash"},
        hoverinfo="skip",
    )
    line = {"color": style.LEARNED, "width": 3}
    made.add_scatter(
        x=ks, y=curve.distance.tolist(), name="Learned", mode="lines+markers", line=line, hovertemplate="%{y:.3f}"
    )
    if (k := suggestion(result, curve)) is not None:
        ring = {"symbol": "circle-open", "size": 20, "color": style.LEARNED, "line": {"width": 3}}
        made.add_scatter(
            x=[k], y=[curve.distance[k - 1]], name="Suggested K", mode="markers", marker=ring, hoverinfo="skip"
        )
    return made
