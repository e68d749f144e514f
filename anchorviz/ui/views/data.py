"""What was read, what it is like, and what could not be used."""

import numpy as np
import pandas as pd
import streamlit as st

from anchorviz.analysis.breakdowns import TINY_SIDE, is_tiny
from anchorviz.analysis.result import Result
from anchorviz.analysis.selection import Selection
from anchorviz.labels import Labels
from anchorviz.labels.formats import TITLES
from anchorviz.report.figures import data
from anchorviz.report.spreadsheet import text_csv
from anchorviz.report.tables import Table
from anchorviz.text import count_text
from anchorviz.types import Size
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render_result(session: Session, result: Result) -> None:
    render(session, result.labels, result.boxes)


def render(session: Session, labels: Labels, boxes: Selection | None) -> None:
    facts, classes = st.columns(2)
    with facts:
        st.markdown("**What was read**")
        given = session.chosen.get("image_size")
        widgets.table(Table(session.memo("facts", lambda: _facts(labels, given), given)))
    with classes:
        title = "**Boxes in each class**"
        if len(labels.classes) > data.MOST_CLASSES:
            title += f", the {data.MOST_CLASSES} most common of {len(labels.classes):,}"
        st.markdown(title)
        widgets.chart(session.memo("classes", lambda: data.classes(labels.boxes["label"])), "classes-chart")
    if boxes is not None:
        _sizes(session, boxes)
    _listed(session, "Problems", "problems")
    _listed(session, "Skipped files", "skipped")


def _listed(session: Session, title: str, name: str) -> None:
    def rows() -> pd.DataFrame:
        return getattr(session.labels, name)

    if len(rows()):
        st.markdown(f"**{title}**, by reason")
        widgets.table(Table(session.memo(name, lambda: _by_reason(rows()))))
        with st.expander("Each one"):
            widgets.table(Table(rows()))
        widgets.download(f"{title} as CSV", lambda: text_csv(rows()), f"{name}.csv")


def _facts(labels: Labels, given: Size | None) -> pd.DataFrame:
    def counted(column: pd.Series) -> str:
        return ", ".join(f"{name or 'unassigned'} ({count:,})" for name, count in column.value_counts().items())

    facts = {
        "Format": TITLES[labels.format],
        "Label files": f"{labels.file_count:,}",
        "Other files skipped": f"{len(labels.skipped):,}",
        "Images": f"{len(labels.images):,}" if labels.per_image else "not known: a file may hold many images' boxes",
        "Boxes": f"{len(labels.boxes):,} ({labels.boxes['ignored'].sum():,} flagged)",
        "Boxes by split": counted(labels.boxes["split"]) if any(labels.splits) else "no splits",
        "Image sizes from": counted(
            labels.images["size_from"].replace("unknown", "your answer" if given else "unknown")
        ),
        "Problems": f"{len(labels.problems):,}",
    }
    return pd.DataFrame(facts.items(), columns=["Item", "Found"])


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


def _by_reason(rows: pd.DataFrame) -> pd.DataFrame:
    first = rows.drop_duplicates("reason").set_index("reason")
    example = first["file"]
    if "line" in first:
        example = example.where(first["line"] == 0, example + ", line " + first["line"].astype("str"))
    counts = rows["reason"].value_counts()
    return pd.DataFrame({"Reason": counts.index, "Count": counts.array, "First": example[counts.index].array})
