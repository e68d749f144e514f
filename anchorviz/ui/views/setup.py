"""What comes before anchors: the input size, the tiling and the head."""

import pandas as pd
import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.analysis.setups.compare import compare_setups
from anchorviz.labels import Labels
from anchorviz.report import setups
from anchorviz.report.spreadsheet import text_csv
from anchorviz.ui import downloads, options, widgets
from anchorviz.ui.session import Session


def known(session: Session, settings: ResolvedSettings) -> pd.DataFrame | None:
    return session.known("setups", settings)


def render_result(session: Session, result: Analysis) -> None:
    render(session, result.labels, result.settings)


def render(session: Session, labels: Labels, settings: ResolvedSettings) -> None:
    with widgets.progress_bar() as progress:
        compared = session.memo("setups", lambda: compare_setups(labels, settings, progress), settings)
    st.text(setups.advice(compared))
    st.markdown("**Input size and tiles**, cheapest first", help=setups.METHOD)
    _table(session, "Input size and tiles", setups.scalings(compared), settings)
    st.caption(setups.METHOD)
    if labels.images["width"].isna().any() and settings.image_size is None:
        st.caption("Some setups are left out, since the files do not give the size of every image.")
    if len(heads := setups.heads(compared)):
        st.markdown("**Head**, at the input size and tiles in use")
        _table(session, "Head", heads, settings)
        st.caption(setups.ON_HEADS)
        with st.expander("Every combination"):
            _table(session, "Every combination", compared, settings)
    rows = compared.drop(columns=["input_shape", "tile_shape"]).round(6).assign(dataset=session.source.title)
    name = f"{session.file_stem}-setups.csv"
    downloads.button("Setups as CSV", text_csv(rows), name, disabled=session.is_stale)


def _table(session: Session, name: str, rows: pd.DataFrame, settings: ResolvedSettings) -> None:
    actions, changes = [], {}
    for row in rows.itertuples():
        value = f"{row.detector} {row.input_shape} {row.max_size} {row.tile_shape}"
        changes[value] = {"input_size": row.input_shape, "max_size": row.max_size, "tile": row.tile_shape}
        if row.detector != settings.model.name:
            # The head comes first, since it decides which input size needs no choosing.
            changes[value] = {"detector": row.detector, "k": None, "resize": settings.resize} | changes[value]
        why_not = downloads.STALE if session.is_stale else ""
        actions.append(widgets.Action("In use" if row.in_use else "Use", value, why_not, row.in_use, row.recommended))

    def adopt(value: str) -> None:
        session.open_tabs["views"] = "setup"
        options.choose_and_run(session, **changes[value])

    widgets.action_table(name, setups.table(rows), actions, adopt)
