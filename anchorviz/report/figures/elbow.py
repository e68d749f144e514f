"""Mean IoU distance against K."""

import plotly.graph_objects as go

from anchorviz.analysis.result import Result
from anchorviz.core.clustering import WORTHWHILE_GAIN, Elbow
from anchorviz.core.rules.rule import MEAN_IOU, RESCALED_IOU
from anchorviz.report import sentences
from anchorviz.report.figures import style


def caption(result: Result, curve: Elbow) -> str:
    maps, k = len(result.model.strides), curve.suggested
    if k is None:
        return f"These boxes have too few distinct sizes to suggest a K that {result.model.title} takes."
    boxes = " The curve is for the rescaled boxes." if result.settings.augment else ""
    if sentences.why_not_plain(result):
        boxes += " The curve is plain K-means. Your anchors are learned by size range, so they lie off it."
    return (
        f"Suggested K: {k}. The rule: go up in steps of {maps}, one anchor for each feature map, and stop when the "
        f"next step gains under {100 * WORTHWHILE_GAIN:g} points of mean IoU for each added anchor.{boxes}"
    )


def figure(result: Result, curve: Elbow) -> go.Figure:
    measure = RESCALED_IOU if result.settings.augment else MEAN_IOU
    ks, level = curve.k, 1 - result.current.measures[measure]
    made = style.figure(
        420,
        xaxis={"title": "K (number of anchors)", "dtick": 1 + len(ks) // 25, "range": [0.4, ks[-1] + 0.6]},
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
        x=ks, y=curve.distance.tolist(), name="K-means", mode="lines+markers", line=line, hovertemplate="%{y:.3f}"
    )
    if (k := curve.suggested) is not None:
        ring = {"symbol": "circle-open", "size": 20, "color": style.LEARNED, "line": {"width": 3}}
        made.add_scatter(
            x=[k], y=[curve.distance[k - 1]], name="Suggested K", mode="markers", marker=ring, hoverinfo="skip"
        )
    own = {"symbol": "diamond", "size": 13, "color": style.hue(1), "line": {"color": "black", "width": 1.5}}
    return made.add_scatter(
        x=[curve.count_of(result.learned.layout)],
        y=[1 - result.learned.measures[measure]],
        name="Your learned anchors",
        mode="markers",
        marker=own,
        hovertemplate="%{y:.3f}",
    )
