"""Where Streamlit keeps a visitor's session, and when its memory is freed."""

import gc
import threading
from collections.abc import Sequence

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from anchorviz.ui.state.session import Session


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
    """Streamlit drops a departed visitor's session only once someone else leaves, so the data is freed here."""
    session_id, left = watched

    def free() -> None:
        if runtime.exists() and not runtime.get_instance().is_active_session(session_id):
            left.clear()
            gc.collect()
            pa.default_memory_pool().release_unused()

    timer = threading.Timer(st.get_option("server.disconnectedSessionTTL"), free)  # time to reconnect
    timer.daemon = True
    timer.start()


@st.cache_resource(scope="session", on_release=_on_disconnect, show_spinner=False)
def _watch(session_id: str, _session: Session) -> tuple[str, Session]:
    return session_id, _session
