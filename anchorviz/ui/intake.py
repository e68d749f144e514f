"""Getting labels in: the picker, the examples, and reading what they hand over. The last pick wins, whole."""

import re
from collections import defaultdict
from contextlib import suppress

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from anchorviz.errors import InputError
from anchorviz.labels import is_addition
from anchorviz.labels.examples import EXAMPLES
from anchorviz.labels.files import limits, paths, sources
from anchorviz.trainers import MAX_CONFIG_BYTES, parse_current
from anchorviz.ui import widgets
from anchorviz.ui.request import Files, Request
from anchorviz.ui.session import Question, Session, release_uploads

_SENT_NAME = re.compile(r"(?P<pick>\d{1,16})-(?P<count>\d{1,7})-(?P<name>.+)", re.DOTALL)
"""The picker puts the number of its pick, and how many files that has, before each file's name."""


def picker(session: Session, *, compact: bool) -> None:
    in_use = [session.source, session.request, session.question and session.question.request]
    data = {
        "compact": compact,
        "images": sorted(paths.IMAGE_SUFFIXES),
        "texts": sorted(paths.TEXT_SUFFIXES),
        "archives": sorted(paths.ARCHIVE_SUFFIXES),
        "packSuffix": sources.PACK_SUFFIX,
        "limits": {"files": limits.MAX_FILES, "bytes": limits.MAX_UPLOAD_BYTES},
        "lastPick": session.last_pick,
        "picksInUse": [request.pick for request in in_use if request],
    }
    mount = widgets.component("picker", "image_size.js", "pack.js")
    mount(data=data, key=f"picker-{compact}", width="content" if compact else "stretch")


def uploader(session: Session) -> None:
    """The picker's way to the server. It is never seen."""

    def take() -> None:
        picks: dict[int, list[tuple[re.Match[str], UploadedFile]]] = defaultdict(list)
        for file in st.session_state["upload"] or ():
            if isinstance(file, UploadedFile) and (sent := _SENT_NAME.fullmatch(file.name)):
                picks[int(sent["pick"])].append((sent, file))
        pick = max(picks, default=0)
        if pick > session.last_pick and all(int(sent["count"]) == len(picks[pick]) for sent, _ in picks[pick]):
            session.last_pick = pick
            _take(session, tuple((sent["name"], file.getvalue()) for sent, file in picks[pick]))
            release_uploads([file for files in picks.values() for _, file in files])

    with st.container(key="intake"):
        st.file_uploader("Sending", accept_multiple_files=True, key="upload", on_change=take)


def _take(session: Session, files: Files) -> None:
    """A size table or a dataset YAML belongs to the set that was given last."""
    last = session.request or (session.question.request if session.question else session.source)
    if (last.files or last.path) and is_addition(sources.from_uploads(files)):
        ask_for(session, last.with_added(files))
    else:
        ask_for(session, Request(files, session.last_pick))


def example_buttons(session: Session) -> None:
    for name, spec in EXAMPLES.items():
        about = f"Synthetic: {', '.join(spec.classes)}; {spec.sides[0]} to {spec.sides[1]} pixels"
        arguments = (session, Request(example=name))
        st.button(spec.title, key=f"example-{name}", help=about, on_click=ask_for, args=arguments, width="stretch")


def ask_for(session: Session, request: Request) -> None:
    session.request, session.failure = request, ""


def read_request(session: Session) -> bool:
    """Read what is waiting, and say whether it is loaded. A failure leaves the set and any question as they are."""
    request = session.request
    if request is None:
        return False
    try:
        with widgets.progress_bar() as progress:
            progress(0, "Opening")
            labels = request.read(progress)
    except InputError as error:
        if session.request is request:
            session.request = None
            _refuse(session, request, error)
        return False
    if session.request is not request:  # a later pick came while this one was read
        return False
    session.load(labels, request)
    return True


def _refuse(session: Session, request: Request, error: InputError) -> None:
    if error.argument:
        # A fresh exception, since this one's traceback holds all that was read.
        asked = InputError(error.problem, argument=error.argument, options=error.options, preview=error.preview)
        session.question = Question(request, asked)
    elif _is_model_config(request):
        session.failure = f"{request.title} is a model config. Give it under Current anchors, in the sidebar."
    else:
        session.failure = f"{request.title} was not loaded. {error.problem}"


def _is_model_config(request: Request) -> bool:
    with suppress(InputError, *sources.DAMAGE):
        entries = sources.from_uploads(request.files)
        if len(request.files) == 1 and (entry := next(entries, None)):
            content = entry.open().read(MAX_CONFIG_BYTES + 1)
            return next(entries, None) is None and (
                paths.suffix(entry.name) == "cfg" or parse_current(content).file is not None
            )
    return False
