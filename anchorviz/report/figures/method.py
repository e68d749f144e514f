"""Charts that explain the method."""

from typing import Any

import plotly.graph_objects as go

from anchorviz.analysis.details.explain import Clustering, Explanation
from anchorviz.report.figures import style
from anchorviz.report.figures.clusters import current_marks, dots, learned_marks
from anchorviz.types import Floats, Ints

_FRAME_MS = 300


def animation(explanation: Explanation) -> go.Figure:
    """K-means round by round. Every frame is in the figure, so it plays in the browser alone."""
    sizes, rounds = explanation.shown, explanation.rounds
    colours = cluster_colours(explanation)
    scores = [step.mean_iou for step in rounds]
    frames = []
    for i, step in enumerate(rounds):
        name = f"Round {step.name} of {explanation.round_count}" if step.name.isdecimal() else "Refined result"
        line = {"color": style.LEARNED, "width": 3}
        traces = [
            go.Scatter(marker=_coloured(step.owners, colours)),
            *learned_marks(step.anchors, colours),
            go.Scatter(
                x=list(range(i + 1)), y=scores[: i + 1], xaxis="x2", yaxis="y2", mode="lines+markers", line=line
            ),
        ]
        title = {"text": f"{name}: mean IoU {step.mean_iou:.3f}", "font": {"size": 15}}
        frames.append(go.Frame(name=step.name, data=traces, layout={"title": title}))
    axes = style.size_axes(sizes, *(step.anchors for step in rounds))
    margin = (max(scores) - min(scores)) / 8 + 0.001
    made = style.figure(600, **axes, showlegend=False, title=frames[0].layout.title, margin={"t": 40})
    made.add_traces([dots(sizes, _coloured(rounds[0].owners, colours)), *frames[0].data[1:]])
    made.frames = frames
    play = {"frame": {"duration": _FRAME_MS, "redraw": True}, "transition": {"duration": 0}, "fromcurrent": True}
    jump = {"frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}, "mode": "immediate"}
    buttons: list[dict[str, Any]] = [{"label": "Play", "method": "animate", "args": [None, play]}]
    buttons.append({"label": "Pause", "method": "animate", "args": [[None], jump]})
    return made.update_layout(
        yaxis_domain=[0.3, 1],
        xaxis2={"anchor": "y2", "range": [-0.5, len(rounds) - 0.5], "visible": False},
        yaxis2={
            "domain": [0, 0.16],
            "range": [min(scores) - margin, max(scores) + margin],
            "title": "Mean IoU",
            "nticks": 4,
        },
        sliders=[
            {
                "steps": [{"label": step.name, "method": "animate", "args": [[step.name], jump]} for step in rounds],
                "currentvalue": {"visible": False},
                "pad": {"t": 45},
                "y": 0,
            }
        ],
        updatemenus=[
            {
                "type": "buttons",
                "direction": "right",
                "buttons": buttons,
                "showactive": False,
                "x": 0,
                "y": 0,
                "xanchor": "left",
                "yanchor": "top",
                "pad": {"t": 6},
                "font": {"color": style.LEARNED},
            }
        ],
    )


def clustering(sizes: Floats, found: Clustering, colours: list[str]) -> go.Figure:
    made = style.figure(320, **style.size_axes(sizes), showlegend=False, margin={"t": 10})
    return made.add_traces([dots(sizes, _coloured(found.owners, colours)), *learned_marks(found.anchors, colours)])


def against_stock(sizes: Floats, stock: Floats, extent: Floats) -> go.Figure:
    made = style.figure(300, **style.size_axes(extent, stock), showlegend=False, margin={"t": 10})
    return made.add_traces([dots(sizes, {"color": style.LEARNED, "size": 4}), current_marks(stock, "COCO default")])


def cluster_colours(explanation: Explanation) -> list[str]:
    """Clusters are on no feature map yet, so neighbours in area get different hues."""
    return [style.hue(i) for i in range(len(explanation.rounds[-1].anchors))]


def _coloured(owner: Ints, colours: list[str]) -> dict[str, Any]:
    """A marker that takes its colour from a number, which is far less to send than a colour for each box."""
    stops = [*colours, colours[-1]]
    scale = [(i / len(colours), colour) for i, colour in enumerate(stops)]
    return {"color": owner.tolist(), "colorscale": scale, "cmin": 0, "cmax": len(colours)}
