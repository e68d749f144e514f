"""How many anchors are worth having."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.analysis.run import elbow_of
from anchorviz.core.clustering import Elbow
from anchorviz.report.figures import elbow
from anchorviz.ui import options, widgets
from anchorviz.ui.session import Session


def prepare(session: Session, result: Result) -> Elbow:
    with widgets.progress_bar() as progress:
        return session.memo("elbow", lambda: elbow_of(result, progress))


def render(session: Session, result: Result) -> None:
    curve = prepare(session, result)
    k = elbow.suggestion(result, curve)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(elbow.caption(result, curve))
        if k and k != len(result.anchors) and k in result.plan.task.valid_ks:
            st.button(f"Use K = {k}", on_click=options.choose_and_run, args=(session,), kwargs={"k": k})
    widgets.chart(elbow.figure(result, curve), "elbow")
