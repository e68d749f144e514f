"""Sizes times aspect ratios in pictures, on the loaded set."""

import streamlit as st

from anchorviz.analysis.details.explain import typical_boxes
from anchorviz.analysis.details.explain_grid import best_anchor
from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import grid, style
from anchorviz.text import size_text
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Analysis) -> None:
    typical = session.memo("typical", lambda: typical_boxes(result.boxes.sizes))
    st.subheader("From boxes to anchors", anchor=False)
    st.markdown(
        "A detector does not draw a box from nothing: it adjusts preset boxes, its anchors, which are repeated at "
        f"every position of each feature map. {result.model.rule.description}"
    )
    widgets.steps(session.memo("steps", lambda: grid.steps(result, typical[len(typical) // 2])))

    st.subheader("Why the stride counts", anchor=False)
    st.markdown(
        "Positions are a stride apart, so a small box can lie between two of them, where even an anchor of its own "
        "shape overlaps it little. The search therefore measures every box where it lies. It moves the sizes and "
        "ratios to bring as many boxes as it can to the threshold, and only then raises mean IoU."
    )
    widgets.chart(session.memo("matched by size", lambda: grid.by_size(result)), "matched-by-size")

    st.subheader("Before and after", anchor=False)
    st.markdown(
        "Typical boxes of this set (shaded), from small to large, each with its best current anchor (grey) and its "
        "best learned anchor (coloured), as far off its centre as the grid puts them. Each drawing has its own scale."
    )
    with st.container(horizontal=True, gap="xsmall"):
        for row in typical:
            box = result.boxes.sizes[row]
            anchors = [best_anchor(result.boxes, which, row) for which in (result.current, result.learned)]
            widgets.tile(
                grid.with_anchors(box, anchors, [style.CURRENT, style.hue(anchors[1].feature_map)]),
                f"IoU {result.current.matching.iou[row]:.2f} → {result.learned.matching.iou[row]:.2f}",
                f"A box of {size_text(tuple(box.round(1)))}",
            )
