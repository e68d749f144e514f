"""Boxes by size, with both sets of anchors on top."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.report.figures import clusters
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(clusters.caption(result))
        about = "On log axes, the same distance means the same ratio, as it does for IoU."
        log = st.toggle("Log axes", True, key="log", help=about, persist_state="session")
    widgets.chart(session.memo("clusters", lambda: clusters.figure(result, log=log), log), "clusters")
