"""What matters before anchors do: the input size, the head and the tiles."""

import pandas as pd
import streamlit as st

from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.analysis.setups.advice import advise_setup
from anchorviz.report import setups
from anchorviz.report.figures import setups as chart
from anchorviz.report.spreadsheet import text_csv
from anchorviz.ui import downloads, widgets
from anchorviz.ui.state.session import Session


def render(session: Session, settings: ResolvedSettings) -> None:
    """For the sidebar's settings, so it needs no result and is never out of date."""
    advice = session.memo("setups", lambda: advise_setup(session.dataset.labels, settings), settings)
    rows = advice.table
    st.text(advice.sentence)
    widgets.chart(session.memo("setup chart", lambda: chart.figure(rows), settings), "setups")
    st.caption(chart.CAPTION)
    folded = st.expander("Every setup", key="every setup", on_change="rerun")
    if folded.open:
        with folded:
            _table(session, rows)


def _table(session: Session, rows: pd.DataFrame) -> None:
    def adopt(number: int) -> None:
        row = list(rows.itertuples())[number]
        session.adopt(
            {"detector": row.detector, "input_size": row.input_shape, "max_size": row.max_size, "tile": row.tile_shape}
        )

    labels = [None if in_use else "Use" for in_use in rows["in_use"]]
    widgets.table(setups.table(rows), buttons=widgets.RowButtons("use setup", labels, adopt))
    columns = rows.drop(columns=["input_shape", "tile_shape"]).round(6)
    request = session.dataset.request
    downloads.button("Setups as CSV", text_csv(columns.assign(dataset=request.title)), f"{request.slug}-setups.csv")
