"""Everything that the server holds for one visitor. Nothing in it is shared with another."""

import gc
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from anchorviz.analysis.result import Result
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.labels.examples import EXAMPLES
from anchorviz.labels.sources import PACK_SUFFIX
from anchorviz.text import listed

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """Labels to read: uploaded files, the path that the server was started with, or an example."""

    files: tuple[tuple[str, bytes], ...] = ()
    path: Path | None = None
    example: str | None = None
    format: str | None = None
    columns: str | None = None
    exclude: tuple[str, ...] | None = None

    @property
    def title(self) -> str:
        if self.example:
            return f"{EXAMPLES[self.example].title} (synthetic example)"
        names = [self.path.name] if self.path else [name.removesuffix(f".{PACK_SUFFIX}") for name, _ in self.files]
        return listed(names, 2)

    @property
    def unanswered(self) -> "Request":
        return replace(self, format=None, columns=None, exclude=None)


@dataclass
class Session:
    request: Request | None = None
    """Waiting to be read, or for the answer to `error`."""
    error: InputError | None = None
    error_title: str = ""
    labels: Labels | None = None
    title: str = ""
    example: str | None = None
    answered: Request | None = None
    """What `labels` came from, kept only if it took an answer, which the user may want to change."""
    chosen: dict[str, Any] = field(default_factory=dict)
    """The settings that the visitor chose, by name. A value may not be valid."""
    config_error: str | None = None
    before_config: dict[str, Any] = field(default_factory=dict)
    """The choices that the current config replaced, for when it is taken away."""
    result: Result | None = None
    run_wanted: bool = False
    uploads: int = 0
    sets_loaded: int = 0
    _memos: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def load(self, labels: Labels, request: Request) -> None:
        self.labels, self.title, self.example = labels, request.title, request.example
        self.answered = None if request == request.unanswered else request
        self.request = self.error = self.result = None
        self.sets_loaded += 1
        self._memos.clear()

    def show(self, result: Result) -> None:
        # Another K has the same elbow.
        same_boxes = self.result and replace(self.result.settings, k=result.settings.k) == result.settings
        self._memos = {name: memo for name, memo in self._memos.items() if name == "elbow" and same_boxes}
        self.result = result

    def memo(self, name: str, make: Callable[[], T], key: Hashable = None) -> T:
        """Work done once for the loaded set and its result, and again when `key` changes."""
        if name not in self._memos or self._memos[name][0] != key:
            self._memos[name] = key, make()
        return self._memos[name][1]

    def known(self, name: str) -> Any:
        return self._memos.get(name, (None, None))[1]


def current_session() -> Session:
    found: Session = st.session_state.setdefault("session", Session())
    if (context := get_script_run_ctx()) and runtime.exists():
        _watch(context.session_id, found)
    return found


def release_uploads(files: Sequence[UploadedFile]) -> None:
    """Streamlit would keep its copy of every upload until the session ends."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def _on_disconnect(watched: tuple[str, Session]) -> None:
    """Streamlit drops a departed visitor's session only once someone else leaves, so the data is let go here."""
    session_id, left = watched

    def free() -> None:
        if runtime.exists() and not runtime.get_instance().is_active_session(session_id):
            vars(left).update(vars(Session()))
            gc.collect()
            pa.default_memory_pool().release_unused()

    timer = threading.Timer(st.get_option("server.disconnectedSessionTTL"), free)  # time to reconnect
    timer.daemon = True
    timer.start()


@st.cache_resource(scope="session", on_release=_on_disconnect, show_spinner=False)
def _watch(session_id: str, _session: Session) -> tuple[str, Session]:
    return session_id, _session
