"""Two runs on one scatter."""

import plotly.graph_objects as go

from anchorviz.analysis.history import HistoryEntry
from anchorviz.report.figures import style
from anchorviz.report.figures.clusters import dots, marks

CAPTION = "A sample of each run's boxes, with its learned anchors, each in the pixels of its own input size."
_LOOKS = ((style.LEARNED, "diamond"), ("#d55e00", "square"))


def figure(first: HistoryEntry, second: HistoryEntry) -> go.Figure:
    runs = list(zip((first, second), _LOOKS, strict=True))
    shown = [sizes for run, _ in runs for sizes in (run.shown, run.layout.anchors)]
    made = style.figure(480, **style.size_axes(*shown))
    for run, (colour, _) in runs:
        made.add_trace(dots(run.shown, {"color": colour, "size": 4, "opacity": 0.3}, legendgroup=str(run.number)))
    for run, (colour, symbol) in runs:
        marker = {"symbol": symbol, "size": 12, "color": colour, "line": {"color": "white", "width": 1.5}}
        made.add_trace(marks(run.layout.anchors, marker, f"Run {run.number}", legendgroup=str(run.number)))
    return made
