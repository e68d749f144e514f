"""Getting labels in: the picker, the examples, and reading what they hand over."""

from functools import cache
from importlib.resources import files

import streamlit as st

from anchorviz.errors import InputError
from anchorviz.labels import Labels, limits, paths, read_source, sources
from anchorviz.labels.examples import EXAMPLES, example
from anchorviz.types import Progress
from anchorviz.ui import widgets
from anchorviz.ui.session import Request, Session, release_uploads


@cache
def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def picker(*, compact: bool) -> None:
    component = st.components.v2.component(
        "anchorviz_picker",
        html=asset("picker.html"),
        css=asset("picker.css"),
        js=asset("image_size.js") + asset("picker.js"),
    )
    data = {
        "compact": compact,
        "images": sorted(paths.IMAGE_SUFFIXES),
        "texts": sorted(paths.TEXT_SUFFIXES),
        "archives": sorted(paths.ARCHIVE_SUFFIXES),
        "packSuffix": sources.PACK_SUFFIX,
        "limits": {"files": limits.MAX_FILES, "bytes": limits.MAX_UPLOAD_BYTES},
    }
    component(data=data, key=f"picker-{compact}", width="content" if compact else "stretch")


def uploader(session: Session) -> None:
    """The picker's way to the server. Each upload gets a new widget, so that the last one's files are let go."""
    number = session.uploads
    key = f"upload-{number}"

    def take() -> None:
        # A quick click can send the last widget's state once more, after its files have gone.
        if number == session.uploads and (uploaded := st.session_state[key]):
            ask_for(session, Request(files=tuple((file.name, file.getvalue()) for file in uploaded)))
            session.uploads += 1
            release_uploads(uploaded)

    with st.container(key="intake"):
        st.file_uploader("Sending", accept_multiple_files=True, key=key, on_change=take)


def example_buttons(session: Session) -> None:
    for name, spec in EXAMPLES.items():
        about = f"Synthetic: {', '.join(spec.classes)}; {spec.sides[0]} to {spec.sides[1]} pixels"
        st.button(spec.title, help=about, on_click=ask_for, args=(session, Request(example=name)), width="stretch")


def ask_for(session: Session, request: Request | None) -> None:
    session.request, session.error = request, None


def read_request(session: Session) -> bool:
    """Read what is waiting, and say whether a new set is loaded. A failure leaves the loaded set as it is."""
    request = session.request
    if request is None or session.error is not None:
        return False
    try:
        with widgets.progress_bar() as progress:
            progress(0, "Opening")
            labels = _read(request, progress)
    except InputError as error:
        # A fresh exception, since this one's traceback holds all that was read.
        session.error = InputError(error.problem, argument=error.argument, options=error.options, preview=error.preview)
        session.error_title = request.title
        if error.argument is None and request == request.unanswered:
            session.request = None
        return False
    session.load(labels, request)
    return True


def _read(request: Request, progress: Progress) -> Labels:
    if request.example:
        return example(request.example)
    source = sources.from_path(request.path) if request.path else sources.from_uploads(request.files)
    return read_source(
        source, format=request.format, columns=request.columns, exclude=request.exclude, progress=progress
    )
