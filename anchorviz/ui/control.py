"""What stands between the settings and a result: a question, an error, or the Learn button. It stays in view."""

import streamlit as st

from anchorviz.analysis.analyze import run
from anchorviz.analysis.boxes.selection import Selection, select_for_learning
from anchorviz.analysis.settings.resolver import Plan, make_plan
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.report import sentences
from anchorviz.ui import options, questions, widgets
from anchorviz.ui.session import Session

_STALE = "The result below is for the earlier settings."


def render(session: Session, labels: Labels) -> Plan | None:
    """Learns the anchors if that was asked for. Gives the plan, unless the settings are refused."""
    asked, control = st.container(), st.container(key="control")
    place, plan, problem = control.empty(), None, ""
    try:
        plan = make_plan(options.settings(session))
        if not _is_shown(session, plan):
            selection(session, labels, plan)
    except InputError as error:
        plan, problem = None, str(error)
        with asked:
            if questions.about_settings(session, labels, error):
                problem = "Answer the question at the top of the page." if session.result else ""
    if plan and session.run_wanted and not _is_shown(session, plan):
        try:
            with place.container():
                _learn(session, labels, plan)
        except InputError as error:
            problem = str(error)
    session.run_wanted = False
    is_shown = plan is not None and _is_shown(session, plan)
    session.is_stale = session.result is not None and not is_shown
    place.empty()
    if not is_shown and (plan or problem):
        with place.container(horizontal=True, vertical_alignment="center"):
            _bar(session, labels, plan, problem)
    return plan


def selection(session: Session, labels: Labels, plan: Plan) -> Selection:
    return session.memo("selection", lambda: select_for_learning(labels, plan), plan.settings)


def _is_shown(session: Session, plan: Plan) -> bool:
    return session.result is not None and session.result.settings == plan.settings


def _learn(session: Session, labels: Labels, plan: Plan) -> None:
    if session.result:
        widgets.notice(_STALE, "stale")
    if kept := session.run_with(plan.settings):
        session.show(kept)
        return
    with widgets.progress_bar() as progress:
        result = run(labels, plan.settings, progress)
    session.keep(result)


def _bar(session: Session, labels: Labels, plan: Plan | None, problem: str) -> None:
    if plan or session.result:
        arguments = (session, "run_wanted", True)
        st.button("Learn anchors", type="primary", disabled=plan is None, on_click=setattr, args=arguments)
    if session.shown:
        widgets.notice(f" {_STALE}", "stale", lead=problem or "The settings have changed.")
        st.button("Undo the changes", type="tertiary", on_click=session.restore, args=(session.shown,))
    elif problem:
        widgets.notice(problem, "error")
    elif plan:
        boxes = sentences.selection(labels, plan.settings, selection(session, labels, plan))
        st.text(f"from {boxes}, for {plan.model.title}")
