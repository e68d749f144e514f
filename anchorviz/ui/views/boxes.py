"""Single boxes: on the user's own images, and traced to their files."""

import numpy as np
import streamlit as st

from anchorviz.analysis.details import breakdowns
from anchorviz.analysis.result import Analysis
from anchorviz.report import sentences, tables
from anchorviz.report.spreadsheet import text_csv
from anchorviz.types import Bools
from anchorviz.ui import downloads, pictures, widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Analysis) -> None:
    has_pictures = pictures.render(session, result)
    about = (
        f"{result.model.rule.description} A box fits clearly worse when its IoU falls by "
        f"{breakdowns.CLEARLY_WORSE} or more."
    )
    st.markdown("**Boxes that are unmatched, tiny or fit clearly worse**", help=about)
    if largest := sentences.largest_box(result):
        st.caption(largest)
    _traced(session, result)
    if not has_pictures:
        st.caption("Give the images with the labels to see the anchors drawn on them.")


def _traced(session: Session, result: Analysis) -> None:
    concerns = {name: applies for name, applies in breakdowns.concerns(result).items() if applies.any()}
    if not concerns:
        st.text("There are none.")
        return
    titles = {name: f"{name} ({applies.sum():,})" for name, applies in concerns.items()}
    name = st.pills("Show only", list(titles), format_func=titles.__getitem__, label_visibility="collapsed")
    chosen = _chosen(result, name)
    rows = session.memo(f"traced {name}", lambda: tables.traced(result, chosen, widgets.MOST_ROWS))
    widgets.table(rows, of=int(chosen.sum()))
    downloads.of_result(
        session,
        "These boxes as CSV",
        lambda each: text_csv(tables.traced(each, _chosen(each, name)).rows),
        "-boxes.csv",
    )


def _chosen(result: Analysis, name: str | None) -> Bools:
    concerns = breakdowns.concerns(result)
    return concerns[name] if name else np.logical_or.reduce(list(concerns.values()))
