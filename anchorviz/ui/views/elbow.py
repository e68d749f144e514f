"""How many anchors are worth having."""

from dataclasses import replace

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.core.elbow import Elbow
from anchorviz.report.figures import elbow
from anchorviz.ui import options, widgets
from anchorviz.ui.session import Session


def prepare(session: Session, result: Analysis) -> Elbow:
    kept = session.shown
    assert kept is not None
    if kept.elbow is None:
        with widgets.progress_bar() as progress:
            kept.elbow = _of_another_k(session, result) or result.elbow(progress)
    return kept.elbow


def _of_another_k(session: Session, result: Analysis) -> Elbow | None:
    """A run that differs only in what the curve counts has the same curve, if that reaches far enough."""
    for other in session.runs_of_the_set():
        if curve := other.elbow:
            count = {curve.terms.setting: getattr(result.settings, curve.terms.setting)}
            is_alike = replace(other.run.settings, **count) == result.settings
            if is_alike and curve.k[-1] > result.learned.layout.elbow_count:
                return curve
    return None


def render(session: Session, result: Analysis) -> None:
    curve = prepare(session, result)
    k = curve.suggested
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(elbow.caption(result, curve))
        if k and k != result.learned.layout.elbow_count:
            options.run_button(session, f"Use {curve.count_text(k)}", **{curve.terms.setting: k})
    widgets.chart(elbow.figure(result, curve), "elbow")
