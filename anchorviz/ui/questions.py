"""What the files leave open is asked here, as short forms."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import streamlit as st

from anchorviz.analysis.boxes.scaling import reach
from anchorviz.analysis.settings.kinds import Strides
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.labels.formats import TITLES
from anchorviz.labels.formats.tabular.column_table import WORDS
from anchorviz.text import size_text
from anchorviz.types import Size
from anchorviz.ui import options, widgets
from anchorviz.ui.intake import ask_for
from anchorviz.ui.request import Request
from anchorviz.ui.session import Session

_COMMON_SIZES = ((640, 480), (640, 640), (1280, 720), (1920, 1080), (1024, 1024), (3840, 2160))
_OVERHANG = 1.1
_CHANGE: dict[str, Any] = {"type": "tertiary", "icon": ":material/edit:", "help": "Change this"}


def about_files(session: Session) -> None:
    """Why the last upload was not loaded, and the question that is open, if there is one."""
    if session.failure:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.notice(session.failure, "error")
            st.button("Dismiss", type="tertiary", on_click=setattr, args=(session, "failure", ""))
    if session.question is None:
        return
    error, request = session.question.error, session.question.request
    with st.container(border=True):
        widgets.notice(error.problem, "question")
        if error.preview:
            st.code("\n".join(error.preview), language=None)
        if error.argument == "columns":
            st.markdown("**What are the columns, from left to right?**")
        with st.container(horizontal=True):
            for label, answer in _answers(request, error):
                st.button(label, key=f"answer-{request.pick}-{label}", on_click=ask_for, args=(session, answer))
            leave = "Cancel" if session.labels is None else "Cancel, and keep the loaded set"
            st.button(leave, type="tertiary", on_click=setattr, args=(session, "question", None))
        if error.argument == "columns":
            _columns_form(session, request)


def _answers(request: Request, error: InputError) -> Iterator[tuple[str, Request]]:
    for option in error.options:
        if error.argument == "exclude":
            others = tuple(name for name in error.options if name != option)
            yield f"Read only {widgets.literal(option)}", replace(request, exclude=others)
        elif option in TITLES:
            name = "YOLO polygons" if error.argument == "columns" else TITLES[option]
            yield f"Read as {name}", replace(request, format=option, columns=None)
        else:
            yield option, replace(request, columns=option)
    if error.argument == "exclude":
        yield "Read them all", replace(request, exclude=())
    if request.is_answered:
        yield "Back", request.unanswered


def _columns_form(session: Session, request: Request) -> None:
    def answer() -> None:
        ask_for(session, replace(request, columns=st.session_state["columns"]))

    with st.form("columns-form", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Or type them", key="columns", placeholder="label xmin ymin xmax ymax", required=True)
            st.form_submit_button("Read the labels", on_click=answer)
        st.caption(f"The words are {WORDS}. cx and cy are the box's centre.")


def about_settings(session: Session, labels: Labels, error: InputError) -> bool:
    """Ask what the settings leave open. False if the error is no such question."""
    if error.argument == "image_size":
        _about_image_size(session, labels, error)
    elif error.argument == "strides":
        _about_strides(session, error)
    else:
        return False
    return True


def _about_image_size(session: Session, labels: Labels, error: InputError) -> None:
    def answer(size: Size | None = None) -> None:
        options.choose(session, image_size=size or (st.session_state["image-width"], st.session_state["image-height"]))

    right, bottom = session.memo("reach", lambda: reach(labels), session.sets_loaded) or (0, 0)
    with st.container(border=True):
        widgets.notice(f" {error.problem}", "question", lead="How large are the images?")
        with st.container(horizontal=True):
            for size in _COMMON_SIZES:
                if right <= size[0] * _OVERHANG and bottom <= size[1] * _OVERHANG:
                    st.button(size_text(size), on_click=answer, args=(size,))
        with st.form("image-size", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            for side in ("width", "height"):
                st.number_input(
                    f"Image {side}, pixels", 1, 1_000_000, None, key=f"image-{side}", width=170, required=True
                )
            st.form_submit_button("Use this size", on_click=answer)
        st.caption(
            "If their sizes differ, pick the folder with its images, or add an image_sizes.csv (filename,width,height) "
            "with Choose files."
        )


def given_answers(session: Session) -> None:
    """The anchors rest on these, so they stay in sight and one click from being changed."""
    image_size = session.chosen.get("image_size")
    if not (session.source.is_answered or image_size):
        return
    with st.container(horizontal=True, key="given"):
        if (request := session.source).is_answered:
            label = f"Read as {widgets.literal(request.columns)}" if request.columns else ". ".join(request.answers)
            st.button(label, on_click=ask_for, args=(session, request.unanswered), **_CHANGE)
        if image_size:
            label = f"Image size, as you gave it: {size_text(image_size)}"
            st.button(label, on_click=lambda: options.choose(session, image_size=None), **_CHANGE)


def _about_strides(session: Session, error: InputError) -> None:
    with st.container(border=True):
        widgets.notice(f" {error.problem}", "question", lead="Which strides?")
        with st.container(horizontal=True):
            for option in error.options:
                strides = Strides().parse("strides", option)
                st.button(option, on_click=options.answer_for_config, args=(session,), kwargs={"strides": strides})
        st.caption("Others can be typed under Current anchors, in the sidebar.")
