"""The measured result: the dropped runs, their learning curves, and one sentence."""

import streamlit as st

from anchorviz.report.figures import curves
from anchorviz.text import listed
from anchorviz.ui import widgets
from anchorviz.ui.loading import picker
from anchorviz.ui.state.session import Session
from anchorviz.ui.state.training import TrainingRuns

_MOST_NAMES = 12


def render(session: Session) -> None:
    training = session.training
    picker.for_runs()
    if training.runs:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Runs read: {listed([run.name for run in training.runs], _MOST_NAMES)}.", width="stretch")
            st.button("Remove the runs", type="tertiary", on_click=setattr, args=(session, "training", TrainingRuns()))
    if training.needs_sides:
        _ask_for_sides(session)
    if training.error:
        widgets.notice(training.error, "error")
    if comparison := training.comparison:
        widgets.notice("", "measured", lead=comparison.sentence)
        notes = list(comparison.notes)
        if session.shown and not session.measured:
            notes.insert(0, "These runs are for other anchors, so the summary and the report do not use them.")
        widgets.small_print(notes)
        widgets.chart(curves.figure(comparison), "curves")
        st.caption(curves.CAPTION)


def _ask_for_sides(session: Session) -> None:
    training = session.training
    names = [run.name for run in training.runs]
    if len(names) == 1:
        widgets.notice("This is one run. Add the run to compare it with.", "question")
        return
    key = widgets.key_showing("baseline runs", list(training.baseline))

    def answer() -> None:
        session.training = training.with_baseline(st.session_state[key])

    question = "Which runs are the baseline? The others count as trained with the learned anchors."
    st.multiselect(question, names, list(training.baseline), key=key, on_change=answer)
