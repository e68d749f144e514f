"""Each feature map's learned anchors beside its current ones, to scale."""

import math

import plotly.graph_objects as go

from anchorviz.analysis.result import Analysis
from anchorviz.core.rules.rule import Assessment
from anchorviz.report.figures import style
from anchorviz.report.figures.comparison import to_scale
from anchorviz.text import listed, size_text

_ACROSS = 3


def caption(result: Analysis) -> str:
    model = result.model
    return f"{model.search.describe(result.settings.task)} {model.rule.description} Each drawing has its own scale."


def map_captions(result: Analysis) -> list[tuple[str, list[str]]]:
    """For each map, a title, and a line on each set of anchors."""

    def line(name: str, which: Assessment, i: int) -> str:
        return f"{name}: {which.layout.map_text(i)}, for {which.map_shares[i]:.1%} of the boxes"

    def title(stride: int) -> str:
        if not result.model.resize.has_fixed_shape:  # the grid differs from image to image
            return f"Stride {stride}"
        return f"Stride {stride}, grid {size_text([side // stride for side in result.model.input_size])}"

    return [
        (title(stride), [line(result.current_name, result.current, i), line(_origin(result, i), result.learned, i)])
        for i, stride in enumerate(result.model.strides)
    ]


def figure(result: Analysis, feature_map: int) -> go.Figure:
    return to_scale(result, feature_map, height=240)


def all_maps(result: Analysis) -> go.Figure:
    """The figures of all maps in one, three to a row."""
    titles = [f"Stride {stride}" for stride in result.model.strides]
    rows = math.ceil(len(titles) / _ACROSS)
    chart = style.figure(60 + 200 * rows, legend={"y": -0.03, "yanchor": "top"})
    chart.set_subplots(rows, min(len(titles), _ACROSS), subplot_titles=titles, horizontal_spacing=0.08)
    named = set()
    for i in range(len(titles)):
        part, place = figure(result, i), {"row": i // _ACROSS + 1, "col": i % _ACROSS + 1}
        for trace in part.data:
            chart.add_trace(trace.update(showlegend=trace.name not in named), **place)
            named.add(trace.name)
        chart.update_xaxes(part.layout.xaxis, **place)
        title = None if i % _ACROSS else part.layout.yaxis.title
        chart.update_yaxes(part.layout.yaxis.update(title=title, scaleanchor=f"x{i + 1}" if i else "x"), **place)
    return chart


def _origin(result: Analysis, feature_map: int) -> str:
    """Such as "Learned", or "Kept and learned"."""
    layout = result.learned.layout
    return listed(sorted(set(map(layout.origin, layout.masks[feature_map])))).capitalize()
