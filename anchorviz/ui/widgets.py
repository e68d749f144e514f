"""Pieces that several views use. Users' text reaches the page only through these, `st.text` and `st.code`."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape

import plotly.graph_objects as go
import streamlit as st

from anchorviz.report.figures.style import CONFIG
from anchorviz.report.tables import Table
from anchorviz.types import Progress

MOST_ROWS = 500
_REDRAW_SECONDS = 0.1


def key_showing(name: str, shown: object) -> str:
    """A key for a widget whose default is `shown`. It changes when the program, not the user, changes the value.

    A value put in `st.session_state` is sent only once. If that run is interrupted, the browser never gets it, and
    sends the widget's default back as the user's choice.
    """
    versions: dict[str, int] = st.session_state.setdefault("widget versions", {})
    key = f"{name}-v{versions.setdefault(name, 0)}"
    if key not in st.session_state or _unordered(st.session_state[key]) != _unordered(shown):
        versions[name] += 1
    return f"{name}-v{versions[name]}"


def _unordered(value: object) -> object:
    return sorted(value) if isinstance(value, list) else value


def notice(text: str, kind: str, *, lead: str = "") -> None:
    """Like `st.info` or `st.error`, but these would render any Markdown in a class or file name."""
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="av-notice av-{kind}" role="{role}"><b>{escape(lead)}</b>{escape(text)}</div>')


def literal(text: str) -> str:
    """For a label, which is Markdown: a code span."""
    return f"`{' '.join(text.replace('`', ' ').split())}`"


def small_print(lines: Iterable[str]) -> None:
    if items := "".join(f"<li>{escape(line)}</li>" for line in lines):
        st.html(f'<ul class="av-small">{items}</ul>')


def table(content: Table) -> None:
    rows, shown = content.rows, content.rows.head(MOST_ROWS)
    terms = {column.title: st.column_config.Column(help=column.meaning) for column in content.columns if column.meaning}
    st.dataframe(
        shown.style.format(content.formats, na_rep=""),
        hide_index=True,
        column_config=terms,
        placeholder="",
        height="content" if len(shown) <= 25 else 420,
    )
    if len(rows) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(rows):,} rows.")


def download(label: str, data: str | bytes | Callable[[], str | bytes], name: str, about: str | None = None) -> None:
    st.download_button(
        label, data, name, "application/octet-stream", help=about, on_click="ignore", icon=":material/download:"
    )


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, config=CONFIG, key=key)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place, drawn = st.empty(), 0.0

    def report(share: float, step: str) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > _REDRAW_SECONDS:
            place.progress(min(max(share, 0.0), 1.0), step)
            drawn = time.monotonic()

    try:
        yield report
    finally:
        place.empty()


def heading(title: str, line: str) -> None:
    st.html(f'<div class="av-heading"><b>{escape(title)}</b><br><span>{escape(line)}</span></div>')
