"""Everything that the server holds for one visitor. Nothing in it is shared with another."""

import gc
import threading
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from anchorviz.analysis.history import HistoryEntry, fingerprint
from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.core.elbow import Elbow
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.ui.request import Request

T = TypeVar("T")

_LONGEST_SETTINGS = 120  # characters: file systems take names of 255 bytes


@dataclass(frozen=True)
class Question:
    """What must be answered before a request can be read."""

    request: Request
    error: InputError


@dataclass(frozen=True)
class GivenConfig:
    """The current anchors as the visitor gave them: a file, or pasted text."""

    file_name: str = ""
    pasted: str = ""
    error: str | None = None


@dataclass
class KeptRun:
    """A run, and the sidebar as it stood."""

    run: HistoryEntry
    fingerprint: bytes
    chosen: dict[str, Any]
    before_config: dict[str, Any]
    config: GivenConfig
    elbow: Elbow | None = None


@dataclass
class Session:
    request: Request | None = None
    """Waiting to be read."""
    question: Question | None = None
    failure: str = ""
    """Why the last request was not loaded."""
    last_pick: int = 0
    sets_loaded: int = 0

    source: Request = field(default_factory=Request)
    """What `labels` came from. It is read again for another answer, an added file, or its images."""
    labels: Labels | None = None
    fingerprint: bytes = b""

    chosen: dict[str, Any] = field(default_factory=dict)
    """The settings that the visitor chose, by name. A value may not be valid."""
    unused: dict[str, Any] = field(default_factory=dict)
    """Choices that the detector has no field for. They come back with one that has."""
    before_config: dict[str, Any] = field(default_factory=dict)
    """The choices that the current config replaced, for when it is taken away."""
    old_defaults: set[str] = field(default_factory=set)
    """The choices that an old link made only so that its example gives the anchors of its time."""
    config: GivenConfig = GivenConfig()
    config_uploads: int = 0

    run_wanted: bool = False
    runs: list[KeptRun] = field(default_factory=list)
    shown: KeptRun | None = None
    result: Analysis | None = None
    """Of the run that is shown."""
    is_stale: bool = False
    """Whether the result is for other settings than those in the sidebar."""
    open_tabs: dict[str, str] = field(default_factory=dict)
    """For each row of tabs, the name of the open view."""
    report_title: str = ""
    _memos: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    @property
    def file_stem(self) -> str:
        """The part of a download's name that says which set and settings it is for."""
        return f"{self.source.slug}-{self.result.name[:_LONGEST_SETTINGS]}" if self.result else self.source.slug

    def load(self, labels: Labels, request: Request) -> None:
        self.fingerprint = fingerprint(labels)
        self.labels, self.source = labels, request
        self.request = self.question = self.shown = self.result = None
        self.report_title = ""
        self.sets_loaded += 1
        self._memos.clear()

    def keep(self, result: Analysis) -> None:
        """Show a new result, and add it to the runs."""
        run = HistoryEntry.of(result, len(self.runs) + 1, self.source.title)
        self.runs.append(KeptRun(run, self.fingerprint, copy(self.chosen), copy(self.before_config), self.config))
        self._show(self.runs[-1], result)

    def runs_of_the_set(self) -> list[KeptRun]:
        return [kept for kept in self.runs if kept.fingerprint == self.fingerprint]

    def run_with(self, settings: ResolvedSettings) -> KeptRun | None:
        return next((kept for kept in self.runs_of_the_set() if kept.run.settings == settings), None)

    def show(self, kept: KeptRun) -> None:
        assert self.labels is not None
        if kept is not self.shown:
            self._show(kept, kept.run.restore(self.labels))

    def restore(self, kept: KeptRun) -> None:
        """Put a run's settings back in the sidebar, and have its result shown."""
        if kept.fingerprint == self.fingerprint:
            self.chosen, self.before_config, self.config = copy(kept.chosen), copy(kept.before_config), kept.config
            self.unused = {}
            self.run_wanted = True

    def _show(self, kept: KeptRun, result: Analysis) -> None:
        self._memos = {name: memo for name, memo in self._memos.items() if memo[0] is not None}
        self.shown, self.result = kept, result

    def memo(self, name: str, make: Callable[[], T], key: Hashable = None) -> T:
        """Work done once for the loaded set and `key`. Without a key, it is done once for each result."""
        if name not in self._memos or self._memos[name][0] != key:
            self._memos[name] = key, make()
        return self._memos[name][1]

    def known(self, name: str, key: Hashable) -> Any:
        """What `memo` holds for this key, or None."""
        held_for, value = self._memos.get(name, (None, None))
        return value if held_for == key else None


def current_session() -> Session:
    found: Session = st.session_state.setdefault("session", Session())
    if (context := get_script_run_ctx()) and runtime.exists():
        _watch(context.session_id, found)
    return found


def release_uploads(files: Sequence[UploadedFile]) -> None:
    """Streamlit would keep its copies of every upload until the session ends."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            file.truncate(0)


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
