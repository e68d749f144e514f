"""What was read, what it is like, and what could not be used."""

import numpy as np
import streamlit as st

from anchorviz.analysis.boxes.selection import Selection
from anchorviz.analysis.details.breakdowns import TINY_SIDE, is_tiny
from anchorviz.analysis.result import Analysis
from anchorviz.labels import Labels
from anchorviz.report.figures import data
from anchorviz.report.spreadsheet import text_csv
from anchorviz.report.tables import Table
from anchorviz.report.tables import data as data_tables
from anchorviz.text import count_text
from anchorviz.ui import downloads, widgets
from anchorviz.ui.session import Session


def render_result(session: Session, result: Analysis) -> None:
    render(session, result.labels, result.boxes)


def render(session: Session, labels: Labels, boxes: Selection | None) -> None:
    given = session.result.settings.image_size if session.result else session.chosen.get("image_size")
    facts, resolutions, classes = session.memo(
        "data",
        lambda: (data_tables.facts(labels, given), data_tables.resolutions(labels, given), data_tables.classes(labels)),
        (given,),
    )
    left, right = st.columns(2)
    with left:
        st.markdown("**What was read**")
        widgets.table(facts)
    if labels.per_image:
        with right:
            st.markdown("**Image resolutions**")
            widgets.table(resolutions, rows_in_view=len(facts))
    left, right = st.columns(2)
    with left:
        st.markdown("**Every class**")
        widgets.table(classes, widgets.MOST_CLASSES)
    with right:
        title = "**Boxes in each class**"
        if len(labels.classes) > data.MOST_CLASSES:
            title += f", the {data.MOST_CLASSES} most common"
        st.markdown(title)
        widgets.chart(session.memo("classes", lambda: data.classes(labels.boxes["label"])), "classes-chart")
    if boxes is not None:
        _sizes(session, boxes)
    _listed(session, labels, "Problems", "problems")
    _listed(session, labels, "Skipped files", "skipped")


def _listed(session: Session, labels: Labels, title: str, name: str) -> None:
    rows = getattr(labels, name)
    if len(rows):
        st.markdown(f"**{title}**, by reason")
        widgets.table(session.memo(name, lambda: data_tables.by_reason(rows)))
        with st.expander("Each one"):
            widgets.table(Table(rows))
        downloads.of_labels(session, f"{title} as CSV", lambda each: text_csv(getattr(each, name)), f"-{name}.csv")


def _sizes(session: Session, boxes: Selection) -> None:
    width, height = boxes.sizes.T
    size, aspect, tiny = session.memo(
        "histograms",
        lambda: (
            data.histogram(np.sqrt(width * height), "Size: square root of the area (input pixels)"),
            data.histogram(width / height, "Aspect ratio (width / height)"),
            int(is_tiny(boxes.sizes).sum()),
        ),
        boxes,
    )
    st.markdown(f"**The {count_text(len(boxes), 'box', 'boxes')} to learn from**")
    st.caption(
        f"{tiny:,} ({tiny / len(boxes):.1%}) have a side under {TINY_SIDE} input pixels. Filters are in the sidebar."
    )
    for column, figure, key in zip(st.columns(2), (size, aspect), ("size", "aspect"), strict=True):
        with column:
            widgets.chart(figure, key)
