"""How many anchors are worth having."""

from dataclasses import replace

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.analysis.run import elbow_of
from anchorviz.core.clustering import Elbow
from anchorviz.report.figures import elbow
from anchorviz.ui import options, widgets
from anchorviz.ui.session import Session


def prepare(session: Session, result: Result) -> Elbow:
    kept = session.shown
    assert kept is not None
    if kept.elbow is None:
        with widgets.progress_bar() as progress:
            kept.elbow = _of_another_k(session, result) or elbow_of(result, progress)
    return kept.elbow


def _of_another_k(session: Session, result: Result) -> Elbow | None:
    """A run that differs only in K has the same curve, if that reaches far enough."""
    for other in session.runs_of_the_set():
        is_alike = replace(other.run.plan.settings, k=result.settings.k) == result.settings
        if is_alike and other.elbow and other.elbow.k[-1] > len(result.anchors):
            return other.elbow
    return None


def render(session: Session, result: Result) -> None:
    curve = prepare(session, result)
    k = curve.suggested
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(elbow.caption(result, curve))
        if k and k != len(result.anchors):
            options.run_button(session, f"Use K = {k}", k=k)
    widgets.chart(elbow.figure(result, curve), "elbow")
