"""One colour means one thing: a hue for each feature map, shades for its anchors, grey for the current anchors."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from anchorviz.core.layout import Layout
from anchorviz.types import Floats

# Okabe and Ito's palette, which stays distinct with colour blindness and on both light and dark.
MAP_HUES = ("#1f82c0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
CURRENT = "#868c98"
LEARNED = "#7c5cd6"
"""For the user's boxes and the learned anchors as a whole."""
BOXES = "#d4b72a"
_LIGHTEST, _DARKEST = 0.45, -0.3  # the way from a hue to white, or below zero to black
VERDICTS = {"switch": ("!", "#d55e00"), "trial": ("?", LEARNED), "keep": ("✓", "#009e73")}
"""The sign and the colour of each."""

CONFIG = {
    "displaylogo": False,
    "responsive": True,
    "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
}


def text(value: object) -> str:
    """Users' text for a hover, legend or axis, where Plotly would render tags."""
    shown = " ".join(str(value).split())
    return escape(shown if len(shown) <= 80 else f"…{shown[-79:]}", quote=False)


def hue(feature_map: int) -> str:
    return MAP_HUES[feature_map % len(MAP_HUES)]


def anchor_colours(layout: Layout) -> list[str]:
    """For each anchor, a shade of its map's hue: the larger, the darker."""
    colours, areas = [CURRENT] * len(layout), layout.anchors.prod(axis=1)
    for feature_map, mask in enumerate(layout.masks):
        base = np.array(list(bytes.fromhex(hue(feature_map)[1:])))
        shades = np.linspace(_LIGHTEST, _DARKEST, len(mask)) if len(mask) > 1 else np.zeros(1)
        for anchor, shade in zip(sorted(mask, key=areas.__getitem__), shades, strict=True):
            room = 255 - base if shade > 0 else base
            colours[anchor] = "#" + bytes((base + shade * room).astype(int).tolist()).hex()
    return colours


def figure(height: int, **layout: Any) -> go.Figure:
    made = go.Figure()
    made.update_layout(
        height=height,
        margin={"l": 10, "r": 26, "t": 30, "b": 10},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.01, "x": 0, "title": None},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        dragmode=False,  # so that a swipe scrolls the page; the tool bar still zooms
        modebar={"orientation": "v", "bgcolor": "rgba(0,0,0,0)", "color": CURRENT, "activecolor": LEARNED},
        xaxis_automargin=True,
        yaxis_automargin=True,
    )
    return made.update_layout(**layout)


def log_ticks(low: float, high: float) -> dict[str, Any]:
    """A log axis from low to high, labelled in plain numbers."""
    steps = (1, 1.5, 2, 3, 5, 7) if high / low < 12 else (1, 2, 5) if high / low < 3000 else (1,)
    ticks = [step * 10.0**power for power in range(-9, 8) for step in steps if low <= step * 10.0**power <= high]
    axis: dict[str, Any] = {"type": "log", "range": np.log10([low, high]).tolist()}
    return axis | {"tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]} if len(ticks) > 1 else axis


def size_axes(*shown: Floats, log: bool = True) -> dict[str, Any]:
    """Width and height axes that hold all of `shown`."""
    sizes, axes = np.concatenate(shown), {}
    for name, title, sides in (("xaxis", "Width", sizes[:, 0]), ("yaxis", "Height", sizes[:, 1])):
        scale = log_ticks(sides.min() / 1.2, sides.max() * 1.2) if log else {"range": [0, sides.max() * 1.05]}
        axes[name] = {"title": f"{title} (input pixels)", "showgrid": True, **scale}
    return axes
