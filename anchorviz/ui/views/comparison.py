"""The current anchors against the learned ones."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.report import tables
from anchorviz.report.figures import comparison
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Analysis) -> None:
    st.markdown(comparison.caption(result))
    widgets.chart(comparison.to_scale(result), "to-scale")
    widgets.table(tables.measures(result))
    for column, (name, which) in zip(st.columns(2), result.assessments.items(), strict=True):
        with column:
            st.markdown(f"**{name} anchors**, in input pixels")
            widgets.table(tables.anchors(which))
    widgets.chart(session.memo("comparison", lambda: comparison.figure(result)), "comparison")
