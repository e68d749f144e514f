"""Two earlier results on one scatter."""

import plotly.graph_objects as go

from anchorviz.analysis.history import HistoryEntry
from anchorviz.report.figures import style
from anchorviz.report.figures.clusters import dots, marks

CAPTION = "A sample of each result's boxes, with its learned anchors, in the pixels of its own input size."


def figure(first: HistoryEntry, second: HistoryEntry) -> go.Figure:
    looks = [(first, style.CURRENT, "square"), (second, style.LEARNED, "diamond")]
    chart = style.figure(420, **style.size_axes(first.shown, second.shown, first.layout.anchors, second.layout.anchors))
    for entry, colour, _ in looks:
        chart.add_trace(dots(entry.shown, {"color": colour, "size": 4, "opacity": 0.3}, legendgroup=str(entry.number)))
    for entry, colour, symbol in looks:
        name = f"Result {entry.number}"
        chart.add_trace(marks(entry.layout.anchors, name, colour, symbol, legendgroup=str(entry.number)))
    return chart
