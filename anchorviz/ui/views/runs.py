"""Every run of this visit: to restore, to compare, and to download."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import history as scatter
from anchorviz.report.spreadsheet import text_csv
from anchorviz.report.tables import history as runs
from anchorviz.ui import downloads, widgets
from anchorviz.ui.session import KeptRun, Session


def render_result(session: Session, result: Analysis) -> None:
    render(session)


def render(session: Session) -> None:
    kept = {str(each.run.number): each for each in session.runs}
    all_runs = [each.run for each in session.runs]
    is_one_set = len(session.runs_of_the_set()) == len(all_runs)
    table = runs.table(all_runs, with_sets=not is_one_set)
    actions = [_action(session, each) for each in session.runs]
    widgets.action_table("Runs", table, actions, lambda number: session.restore(kept[number]))
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{session.source.slug}-runs.csv" if is_one_set else "runs.csv"
        downloads.button("Runs as CSV", text_csv(runs.full_table(all_runs)), name)
        st.caption("Runs are kept until you close or reload this page. The report lists those on its set.")
    if len(kept) == 1:
        st.caption("Change a setting and learn again to compare two runs.")
        return
    titles = {number: f"Run {number}: {runs.describe(each.run)}" for number, each in kept.items()}
    chosen = [
        column.selectbox(
            label,
            list(kept),
            len(kept) - back,
            titles.__getitem__,
            key=f"{label} of {len(kept)} runs",
            persist_state="session",
        )
        for column, label, back in zip(st.columns(2), ("Compare", "With"), (2, 1), strict=True)
    ]
    st.caption(scatter.CAPTION)
    widgets.chart(scatter.figure(*(kept[number].run for number in chosen)), "runs")


def _action(session: Session, kept: KeptRun) -> widgets.Action:
    value = str(kept.run.number)
    if kept is session.shown and not session.is_stale:
        return widgets.Action("Shown", value, is_in_use=True)
    why_not = "" if kept.fingerprint == session.fingerprint else "Load this run's set again to restore it."
    return widgets.Action("Restore", value, why_not)
