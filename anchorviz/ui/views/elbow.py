"""How many anchors are worth having."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.analysis.run import elbow_of
from anchorviz.core.clustering import Elbow
from anchorviz.report.figures import elbow
from anchorviz.ui import widgets
from anchorviz.ui.session import Visit


def prepare(visit: Visit, result: Result) -> Elbow:
    with widgets.progress_bar() as progress:
        return visit.memo("elbow", lambda: elbow_of(result, progress))


def render(visit: Visit, result: Result) -> None:
    def adopt(k: int) -> None:
        st.session_state["k"] = k
        visit.run_wanted = True

    curve = prepare(visit, result)
    k = elbow.suggestion(result, curve)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(elbow.caption(result, curve))
        if k and k != len(result.anchors) and (result.model.trainer != "keras" or k == 6):
            st.button(f"Use K = {k}", on_click=adopt, args=(k,))
    widgets.chart(elbow.figure(result, curve), "elbow")
