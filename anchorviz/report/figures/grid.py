"""Drawings and a chart that explain anchors of sizes times aspect ratios."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from anchorviz.analysis.details.explain_grid import PlacedAnchor, best_anchor, matched_by_size
from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import drawings, style
from anchorviz.text import count_text
from anchorviz.types import Floats


def steps(result: Analysis, typical_row: int) -> list[tuple[str, str, str]]:
    """From labelled boxes to a match: a drawing, a title and a line for each step."""
    layout, rule = result.learned.layout, result.model.rule
    colours = style.anchor_colours(layout)[: layout.counts[0]]
    sizes, ratios = layout.counts[0] // layout.elbow_count, layout.elbow_count
    shapes = f"{count_text(sizes, 'size')} times {count_text(ratios, 'aspect ratio')}"
    placed = best_anchor(result.boxes, result.learned, typical_row)
    return [
        (drawings.one_image(result), "Labelled boxes", f"{len(result.boxes):,} boxes, scaled with their images."),
        (drawings.centred(layout.rows[0], colours), "Anchors", f"{shapes} at each position."),
        (drawings.grids(len(layout.strides)), "Feature maps", "On a coarser grid, the sizes grow with the stride."),
        (
            with_anchors(result.boxes.sizes[typical_row], [placed], [style.hue(placed.feature_map)]),
            "Match",
            f"The nearest anchor should overlap a box by IoU {rule.good_iou:g} or more.",
        ),
    ]


def with_anchors(box: Floats, anchors: Sequence[PlacedAnchor], colours: Sequence[str]) -> str:
    """A box, shaded, and anchors as far from it as they really are."""
    sizes = np.array([box, *(anchor.size for anchor in anchors)])
    shifts = np.array([(0, 0), *(anchor.shift for anchor in anchors)])
    span = float((sizes + 2 * shifts).max())
    return drawings.centred(sizes, [style.LEARNED, *colours], span=span, filled=1, shifts=shifts)


def by_size(result: Analysis) -> go.Figure:
    curves = {name: matched_by_size(result.boxes, which) for name, which in result.assessments.items()}
    sizes = curves["Learned"][0]
    made = style.figure(
        340,
        xaxis={"title": "Size of a box (input pixels)", **style.log_ticks(sizes[0] / 1.1, sizes[-1] * 1.1)},
        yaxis={"title": result.model.rule.objective.name, "tickformat": ".0%", "range": [-0.03, 1.03]},
    )
    for (name, (x, y)), colour in zip(curves.items(), (style.CURRENT, style.LEARNED), strict=True):
        line, hover = {"color": colour, "width": 3}, "About %{x:.0f} px: %{y:.1%}"
        made.add_scatter(x=x.tolist(), y=y.tolist(), name=name, mode="lines+markers", line=line, hovertemplate=hover)
    return made
