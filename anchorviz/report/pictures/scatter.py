"""The clusters chart as plain SVG, for a notebook: it needs no script and no network, and is small to save."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from anchorviz.report.pictures.drawings import svg
from anchorviz.types import Floats

_WIDTH, _HEIGHT = 720, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 55, 540, 10, 295
_SHAPES = {
    None: "a2 2 0 1 0 .1 0z",
    "x": "m-6-3l3-3 3 3 3-3 3 3-3 3 3 3-3 3-3-3-3 3-3-3 3-3z",
    "diamond": "m0-7l7 7-7 7-7-7z",
    "square": "m-5-5h10v10h-10z",
    "triangle-up": "m0-7l7 12h-14z",
}
"""By Plotly's name of the symbol."""


def static_scatter(figure: go.Figure) -> str:
    """The markers, legend and axes of a figure with log axes."""
    xaxis, yaxis = figure.layout.xaxis, figure.layout.yaxis

    def across(values: Floats) -> Floats:
        return np.interp(np.log10(values), xaxis.range, (_LEFT, _RIGHT))

    def down(values: Floats) -> Floats:
        return np.interp(np.log10(values), yaxis.range, (_BOTTOM, _TOP))

    parts = [
        _text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, xaxis.title.text, "middle"),
        f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 14, yaxis.title.text, "middle")}</g>',
    ]
    for x, label in zip(across(xaxis.tickvals), xaxis.ticktext, strict=True):
        parts += [f'<path d="M{x:.0f} {_TOP}V{_BOTTOM}" stroke="#8883"/>', _text(x, _BOTTOM + 16, label, "middle")]
    for y, label in zip(down(yaxis.tickvals), yaxis.ticktext, strict=True):
        parts += [f'<path d="M{_LEFT} {y:.0f}H{_RIGHT}" stroke="#8883"/>', _text(_LEFT - 6, y + 4, label, "end")]
    for i, trace in enumerate(figure.select_traces({"mode": "markers"})):
        legend_x, legend_y = _RIGHT + 22, _TOP + 10 + 22 * i
        places = [*zip(across(trace.x), down(trace.y), strict=True), (legend_x, legend_y)]
        path = "".join(f"M{x:.0f} {y:.0f}{_SHAPES[trace.marker.symbol]}" for x, y in places)
        edge = 'stroke="#fff"' if trace.marker.symbol else 'opacity=".7"'
        parts.append(f'<path d="{path}" fill="{trace.marker.color}" {edge}/>')
        parts.append(_text(legend_x + 14, legend_y + 4, trace.name, "start"))
    return svg(parts, _WIDTH, _HEIGHT)


def _text(x: float, y: float, words: str, align: str) -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{align}" font-size="12" fill="currentColor">{escape(words)}</text>'
    )
