"""One feature map's learned anchors beside its current ones, to scale."""

import plotly.graph_objects as go

from anchorviz.analysis.result import Analysis
from anchorviz.core.rules.rule import Assessment
from anchorviz.report.figures import style
from anchorviz.text import listed, size_text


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
        (
            title(stride),
            [line(_origin(result, i), result.learned, i), line(result.current_name, result.current, i)],
        )
        for i, stride in enumerate(result.model.strides)
    ]


def _origin(result: Analysis, feature_map: int) -> str:
    layout = result.learned.layout
    return listed(sorted(set(map(layout.origin, layout.masks[feature_map])))).capitalize()


def figure(result: Analysis, feature_map: int) -> go.Figure:
    """Each set shares a corner at the origin, the current one drawn to the left and the learned one to the right."""
    learned, current = result.learned.layout.rows[feature_map], result.current.layout.rows[feature_map]
    shades = style.anchor_colours(result.learned.layout)
    colours = [shades[anchor] for anchor in result.learned.masks[feature_map]]
    left, right = current[:, 0].max(), learned[:, 0].max()
    gap = 0.03 * (left + right)
    made = style.figure(
        300,
        xaxis={
            "tickvals": [-gap - left / 2, gap + right / 2],
            "ticktext": [result.current_name, _origin(result, feature_map)],
            "range": [-left - 3 * gap, right + 3 * gap],
            "tickangle": 0,
            "showgrid": False,
            "zeroline": False,
        },
        yaxis={"title": "Input pixels", "scaleanchor": "x", "rangemode": "tozero", "constraintoward": "bottom"},
        showlegend=False,
        margin={"t": 10},
    )
    for anchors, direction, palette in ((learned, 1, colours), (current, -1, [style.CURRENT] * len(current))):
        for (width, height), colour in zip(anchors.tolist(), palette, strict=True):
            made.add_scatter(
                x=[direction * (gap + x) for x in (0, width, width, 0, 0)],
                y=[0, 0, height, height, 0],
                name=size_text((width, height)),
                mode="lines",
                line={"color": colour, "width": 2.5},
                fill="toself",
                fillcolor="rgba({}, {}, {}, 0.1)".format(*bytes.fromhex(colour[1:])),
                hoverinfo="name",
            )
    return made
