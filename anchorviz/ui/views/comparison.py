"""The current anchors against the learned ones."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.report import tables
from anchorviz.report.figures import comparison
from anchorviz.ui import widgets
from anchorviz.ui.session import Visit


def render(visit: Visit, result: Result) -> None:
    st.markdown(comparison.caption(result))
    widgets.table(tables.measures(result))
    for column, (name, which) in zip(st.columns(2), result.anchor_sets.items(), strict=True):
        with column:
            st.markdown(f"**{name} anchors**, in input pixels")
            widgets.table(tables.anchors(result, which))
    widgets.chart(visit.memo("comparison", lambda: comparison.figure(result)), "comparison")
