"""The page from top to bottom: empty, loaded, or with a result."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.labels import Labels
from anchorviz.report import sentences
from anchorviz.report.pictures import drawings
from anchorviz.ui import answer, control, intake, options, questions, sidebar, widgets
from anchorviz.ui.privacy import stop_address_lookups
from anchorviz.ui.request import Request
from anchorviz.ui.session import Session, current_session
from anchorviz.ui.views import (
    boxes,
    clusters,
    comparison,
    config,
    data,
    elbow,
    evidence,
    feature_maps,
    how_it_works,
    runs,
    setup,
)

# page.css sets the first four apart, and the last.
_VIEWS = {
    "clusters": ("Clusters", clusters.render),
    "elbow": ("Elbow", elbow.render),
    "comparison": ("{} against learned", comparison.render),
    "feature maps": ("Feature maps", feature_maps.render),
    "setup": ("Setup", setup.render_result),
    "runs": ("Runs", runs.render_result),
    "evidence": ("Evidence", evidence.render),
    "boxes": ("Boxes", boxes.render),
    "data": ("Data", data.render_result),
    "config": ("Config", config.render),
    "how it works": ("How it works", how_it_works.render),
}


def render(path: Path | None = None) -> None:
    """`path` is loaded for every visitor. Only the command line can set it."""
    stop_address_lookups()
    st.set_page_config("anchorviz", "⚓", layout="wide")
    st.html(f"<style>{widgets.asset('page.css')}</style>")
    session = current_session()
    if "started" not in st.session_state:
        st.session_state["started"] = True
        if linked := options.start(session):
            session.request = Request(example=linked)
        elif path:
            session.request = Request(path=path)
    intake.uploader(session)
    top, messages = st.container(), st.container()
    with messages:
        earlier = session.source
        if intake.read_request(session):
            options.after_loading(session, is_same_set=session.source.has_labels_of(earlier))
            session.run_wanted = session.source.example is not None
        questions.about_files(session)
    if session.labels is not None:
        sidebar.render(session)
        options.write_url(session)
    if session.question:
        with top:
            _header(session, session.question.request.title, "Not loaded yet: it needs an answer.")
    elif session.labels is None:
        with top:
            _empty(session)
    else:
        _loaded(session, session.labels, top)


def _empty(session: Session) -> None:
    if session.failure:  # the message needs the room
        _header(session, "anchorviz", "No labels are loaded yet.")
        return
    with st.container(key="empty"):
        st.title("anchorviz", anchor=False)
        st.markdown(
            "An anchor is a preset box size that an object detector adjusts to fit each object. "
            "Learn anchors from your own labels, and see whether they beat the defaults."
        )
        st.image(drawings.what_an_anchor_is())
        intake.picker(session, compact=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Or try a synthetic example:", width="content")
            intake.example_buttons(session)
        st.caption("YOLOX, YOLOv6, YOLOv8 and later, and the ultralytics package are anchor-free and take no anchors.")


def _header(session: Session, title: str, line: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        widgets.heading(title, line)
        intake.picker(session, compact=True)
        with st.popover("Examples", key=f"examples-{session.sets_loaded}"):
            st.caption("Synthetic sets")
            intake.example_buttons(session)


def _summary(session: Session, labels: Labels) -> None:
    line = session.memo("summary", lambda: sentences.summary(labels), session.sets_loaded)
    if result := session.result:
        line += f". Learned from {sentences.selection(labels, result.settings, result.boxes)}."
    with st.container(gap="xxsmall"):
        _header(session, session.source.title, line)
        questions.given_answers(session)
        widgets.small_print(session.memo("notes", lambda: sentences.notes(labels), session.sets_loaded))


def _loaded(session: Session, labels: Labels, top: DeltaGenerator) -> None:
    settings = control.render(session, labels)
    with top:
        _summary(session, labels)
    with st.container(key="result", gap="xsmall"):
        if session.result is None:
            _before_learning(session, labels, settings)
            return
        _result(session, session.result)
    # With the answer on screen, the rest is clustered now, so that no change of tab has to.
    elbow.prepare(session, session.result)
    how_it_works.prepare(session, session.result)


def _before_learning(session: Session, labels: Labels, settings: ResolvedSettings | None) -> None:
    boxes = control.selection(session, labels, settings) if settings else None
    views: dict[str, tuple[str, Callable[[], None]]] = {"data": ("Data", partial(data.render, session, labels, boxes))}
    if settings:
        views["setup"] = "Setup", partial(setup.render, session, labels, settings)
    if session.runs:
        views["runs"] = "Runs", partial(runs.render, session)
    _tabs(session, "first views", views)


def _result(session: Session, result: Analysis) -> None:
    answer.render(session, result)
    views = {
        name: (title.format(result.current_name), partial(view, session, result))
        for name, (title, view) in _VIEWS.items()
    }
    _tabs(session, "views", views)


def _tabs(session: Session, name: str, views: Mapping[str, tuple[str, Callable[[], None]]]) -> None:
    """The open tab is kept by name, since Streamlit forgets it when a title changes or the tabs leave the page."""
    names = {title: view for view, (title, _) in views.items()}
    shown = views.get(session.open_tabs.get(name, ""), next(iter(views.values())))[0]
    key = widgets.key_showing("|".join(names), shown)
    defaults = st.session_state.setdefault("tab defaults", {})

    def opened() -> None:
        session.open_tabs[name] = names[st.session_state[key]]

    # The default is part of the tabs' identity, so it stays as it was for as long as the key does.
    if defaults.get(name, (None,))[0] != key:
        defaults[name] = key, shown
    with st.container(key=name):
        tabs = st.tabs(list(names), default=defaults[name][1], key=key, on_change=opened)
    for tab, (_, view) in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view()
