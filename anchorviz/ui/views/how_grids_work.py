"""Sizes times aspect ratios in pictures, on the loaded set."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import method
from anchorviz.report.pictures.steps import steps
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Analysis) -> None:
    st.subheader("From boxes to anchors", anchor=False)
    st.markdown(
        "A detector does not draw a box from nothing: it adjusts preset boxes, its anchors, which are repeated at "
        f"every position of each feature map. {result.model.rule.description}"
    )
    widgets.steps(session.memo("steps", lambda: steps(result)))

    st.subheader("Why the stride counts", anchor=False)
    st.markdown(
        "Positions are a stride apart, so a small box can lie between two of them, where even an anchor of its own "
        "shape overlaps it little. The search therefore measures every box where it lies. It moves the sizes and "
        "ratios to bring as many boxes as it can to the threshold, and only then raises mean IoU."
    )
    widgets.chart(session.memo("matched by size", lambda: method.by_size(result)), "matched-by-size")
