"""The page from top to bottom: empty, loaded, or with a result."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from anchorviz.analysis.run import run
from anchorviz.analysis.selection import select_for_learning
from anchorviz.analysis.settings import Settings, resolve
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.report import tables
from anchorviz.ui import answer, intake, options, questions, sidebar, widgets
from anchorviz.ui.privacy import stop_address_lookups
from anchorviz.ui.session import Request, Visit, current_session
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
    visit = current_session()
    if "detector" not in st.session_state:
        linked = options.start()
        visit.request = Request(example=linked) if linked else Request(path=path) if path else None
        visit.run_wanted = linked is not None
    top, messages = st.container(), st.container()
    intake.uploader(visit)
    with messages:
        if intake.read_request(visit):
            options.reset_filters(visit, from_link=visit.run_wanted)
        questions.about_files(visit)
    if visit.labels is None:
        with top:
            _empty(visit)
    else:
        _loaded(visit, visit.labels, top)


def _empty(visit: Visit) -> None:
    if visit.trouble:  # the question or message needs the room
        _header(visit, "anchorviz", "No labels are loaded yet.")
        return
    with st.container(key="empty"):
        st.title("anchorviz", anchor=False)
        st.markdown("Learn YOLO anchors from your own labels, and see whether they beat the COCO defaults.")
        intake.picker(compact=False)
        st.caption("Or try a synthetic example:")
        with st.container(horizontal=True):
            intake.example_buttons(visit)


def _header(visit: Visit, title: str, line: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        widgets.heading(title, line)
        intake.picker(compact=True)
        with st.popover("Examples", key=f"examples-{visit.sets_loaded}"):
            st.caption("Synthetic sets")
            intake.example_buttons(visit)


def _summary(visit: Visit, labels: Labels) -> None:
    line = visit.memo("summary", lambda: tables.summary(labels))
    if result := visit.result:
        line += f". Learned from {tables.selection_text(labels, result.settings, result.splits, len(result.boxes))}."
    _header(visit, visit.title, line)
    questions.given_answers(visit)
    widgets.small_print(visit.memo("notes", lambda: tables.notes(labels)))


def _loaded(visit: Visit, labels: Labels, top: DeltaGenerator) -> None:
    sidebar.render(visit, labels)
    options.write_url(visit)
    with st.container():
        settings = _usable_settings(visit, labels)
        if settings:
            _run_control(visit, labels, settings)
        visit.run_wanted = False
        if visit.result and not settings:
            widgets.notice("The result below is for earlier settings.", "stale")
    with top:
        _summary(visit, labels)
    if visit.result is None:
        data.render(visit, labels, visit.known("selection") if settings else None)
        return
    with st.container(key="answer" if visit.result.settings == settings and not visit.trouble else "stale-answer"):
        answer.render(visit, visit.result)
    titles = [title.format(visit.result.current_name) for title in _VIEWS]
    for tab, view in zip(st.tabs(titles, key="view", on_change="rerun"), _VIEWS.values(), strict=True):
        if tab.open:
            with tab:
                view(visit, visit.result)
    # With the answer on screen, the rest is clustered now, so that no change of tab has to.
    elbow.prepare(visit, visit.result)
    how_it_works.prepare(visit, visit.result)


def _usable_settings(visit: Visit, labels: Labels) -> Settings | None:
    """The settings, or None once the page has said or asked what is missing."""
    try:
        settings = options.settings(visit)
        model, _ = resolve(settings)
        if visit.result is None or visit.result.settings != settings:
            visit.memo("selection", lambda: select_for_learning(labels, settings, model)[0], settings)
    except InputError as error:
        if error.argument == "image_size":
            questions.about_image_size(visit, labels, error)
        elif error.argument == "strides":
            questions.about_strides(error)
        else:
            widgets.notice(str(error), "error")
        return None
    return settings


def _run_control(visit: Visit, labels: Labels, settings: Settings) -> None:
    if visit.result and visit.result.settings == settings:
        return
    place = st.empty()
    if visit.run_wanted:
        try:
            with place.container(), widgets.progress_bar() as progress:
                visit.show(run(labels, settings, progress))
        except InputError as error:
            widgets.notice(str(error), "error")
        else:
            place.empty()
            return
    with place.container(horizontal=True, vertical_alignment="center"):
        st.button("Learn anchors", type="primary", on_click=setattr, args=(visit, "run_wanted", True))
        if visit.result:
            widgets.notice("The settings have changed. The result below is for the earlier ones.", "stale")
        else:
            boxes = tables.selection_text(labels, settings, settings.splits or (), len(visit.known("selection")))
            st.text(f"from {boxes}, for {resolve(settings)[0].title}")
