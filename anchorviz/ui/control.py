"""What stands between the settings and a result: a question, an error, or the Learn button. It stays in view."""

import streamlit as st

from anchorviz.analysis.analyze import run_analysis
from anchorviz.analysis.boxes.selection import Selection, select_for_learning
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.report import sentences
from anchorviz.ui import options, questions, widgets
from anchorviz.ui.session import Session

_STALE = "The result below is for the earlier settings."


def render(session: Session, labels: Labels) -> ResolvedSettings | None:
    """Learns the anchors if that was asked for. Gives the settings, unless the settings are refused."""
    asked, control = st.container(), st.container(key="control")
    place, settings, problem = control.empty(), None, ""
    try:
        settings = options.settings(session)
        if not _is_shown(session, settings):
            selection(session, labels, settings)
    except InputError as error:
        settings, problem = None, str(error)
        with asked:
            if questions.about_settings(session, labels, error):
                problem = "Answer the question at the top of the page." if session.result else ""
    if settings and session.run_wanted and not _is_shown(session, settings):
        try:
            with place.container():
                _learn(session, labels, settings)
        except InputError as error:
            problem = str(error)
    session.run_wanted = False
    is_shown = settings is not None and _is_shown(session, settings)
    session.is_stale = session.result is not None and not is_shown
    place.empty()
    if not is_shown and (settings or problem):
        with place.container(horizontal=True, vertical_alignment="center"):
            _bar(session, labels, settings, problem)
    return settings


def selection(session: Session, labels: Labels, settings: ResolvedSettings) -> Selection:
    return session.memo("selection", lambda: select_for_learning(labels, settings), settings)


def _is_shown(session: Session, settings: ResolvedSettings) -> bool:
    return session.result is not None and session.result.settings == settings


def _learn(session: Session, labels: Labels, settings: ResolvedSettings) -> None:
    if session.result:
        widgets.notice(_STALE, "stale")
    if kept := session.run_with(settings):
        session.show(kept)
        return
    with widgets.progress_bar() as progress:
        result = run_analysis(labels, settings, progress)
    session.keep(result)


def _bar(session: Session, labels: Labels, settings: ResolvedSettings | None, problem: str) -> None:
    if settings or session.result:
        arguments = (session, "run_wanted", True)
        st.button("Learn anchors", type="primary", disabled=settings is None, on_click=setattr, args=arguments)
    if session.shown:
        widgets.notice(f" {_STALE}", "stale", lead=problem or "The settings have changed.")
        st.button("Undo the changes", type="tertiary", on_click=session.restore, args=(session.shown,))
    elif problem:
        widgets.notice(problem, "error")
    elif settings:
        boxes = sentences.selection(labels, settings, selection(session, labels, settings))
        st.text(f"from {boxes}, for {settings.model.title}")
