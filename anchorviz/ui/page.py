"""The page from top to bottom: empty, loaded, or with a result."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from anchorviz.analysis.plan import make_plan
from anchorviz.analysis.run import run
from anchorviz.analysis.selection import select_for_learning
from anchorviz.analysis.settings import Settings
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.report import sentences
from anchorviz.ui import answer, intake, options, questions, sidebar, widgets
from anchorviz.ui.privacy import stop_address_lookups
from anchorviz.ui.session import Request, Session, current_session
from anchorviz.ui.views import clusters, comparison, config, data, elbow, evidence, feature_maps, how_it_works

_VIEWS = {
    "Clusters": clusters.render,
    "Elbow": elbow.render,
    "{} against learned": comparison.render,
    "Feature maps": feature_maps.render,
    "Evidence": evidence.render,
    "Config": config.render,
    "Data": data.render_result,
    "How it works": how_it_works.render,
}


def render(path: Path | None = None) -> None:
    """`path` is loaded for every visitor. Only the command line can set it."""
    stop_address_lookups()
    st.set_page_config("anchorviz", "⚓", layout="wide")
    st.html(f"<style>{intake.asset('page.css')}</style>")
    session = current_session()
    if "started" not in st.session_state:
        st.session_state["started"] = True
        linked = options.start(session)
        session.request = Request(example=linked) if linked else Request(path=path) if path else None
        session.run_wanted = linked is not None
    top, messages = st.container(), st.container()
    intake.uploader(session)
    with messages:
        if intake.read_request(session):
            options.after_loading(session)
        questions.about_files(session)
    if session.labels is None:
        with top:
            _empty(session)
    else:
        _loaded(session, session.labels, top)


def _empty(session: Session) -> None:
    if session.error:  # the question or message needs the room
        _header(session, "anchorviz", "No labels are loaded yet.")
        return
    with st.container(key="empty"):
        st.title("anchorviz", anchor=False)
        st.markdown("Learn YOLO anchors from your own labels, and see whether they beat the COCO defaults.")
        intake.picker(compact=False)
        st.caption("Or try a synthetic example:")
        with st.container(horizontal=True):
            intake.example_buttons(session)


def _header(session: Session, title: str, line: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        widgets.heading(title, line)
        intake.picker(compact=True)
        with st.popover("Examples", key=f"examples-{session.sets_loaded}"):
            st.caption("Synthetic sets")
            intake.example_buttons(session)


def _summary(session: Session, labels: Labels) -> None:
    line = session.memo("summary", lambda: sentences.summary(labels))
    if result := session.result:
        line += f". Learned from {sentences.selection(labels, result.settings, result.boxes)}."
    _header(session, session.title, line)
    questions.given_answers(session)
    widgets.small_print(session.memo("notes", lambda: sentences.notes(labels)))


def _loaded(session: Session, labels: Labels, top: DeltaGenerator) -> None:
    sidebar.render(session)
    options.write_url(session)
    with st.container():
        settings = _usable_settings(session, labels)
        if settings:
            _run_control(session, labels, settings)
        session.run_wanted = False
        if session.result and not settings:
            widgets.notice("The result below is for earlier settings.", "stale")
    with top:
        _summary(session, labels)
    if session.result is None:
        data.render(session, labels, session.known("selection") if settings else None)
        return
    with st.container(key="answer" if session.result.settings == settings and not session.error else "stale-answer"):
        answer.render(session, session.result)
    titles = [title.format(session.result.current_name) for title in _VIEWS]
    for tab, view in zip(st.tabs(titles, key="view", on_change="rerun"), _VIEWS.values(), strict=True):
        if tab.open:
            with tab:
                view(session, session.result)
    # With the answer on screen, the rest is clustered now, so that no change of tab has to.
    elbow.prepare(session, session.result)
    how_it_works.prepare(session, session.result)


def _usable_settings(session: Session, labels: Labels) -> Settings | None:
    """The settings, or None once the page has said or asked what is missing."""
    try:
        plan = make_plan(options.settings(session))
        settings = plan.settings
        if session.result is None or session.result.settings != settings:
            session.memo("selection", lambda: select_for_learning(labels, plan), settings)
    except InputError as error:
        if error.argument == "image_size":
            questions.about_image_size(session, labels, error)
        elif error.argument == "strides":
            questions.about_strides(session, error)
        else:
            widgets.notice(str(error), "error")
        return None
    return settings


def _run_control(session: Session, labels: Labels, settings: Settings) -> None:
    if session.result and session.result.settings == settings:
        return
    place = st.empty()
    if session.run_wanted:
        try:
            with place.container(), widgets.progress_bar() as progress:
                session.show(run(labels, settings, progress))
        except InputError as error:
            widgets.notice(str(error), "error")
        else:
            place.empty()
            return
    with place.container(horizontal=True, vertical_alignment="center"):
        st.button("Learn anchors", type="primary", on_click=setattr, args=(session, "run_wanted", True))
        if session.result:
            widgets.notice("The settings have changed. The result below is for the earlier ones.", "stale")
        else:
            boxes = sentences.selection(labels, settings, session.known("selection"))
            st.text(f"from {boxes}, for {make_plan(settings).model.title}")
