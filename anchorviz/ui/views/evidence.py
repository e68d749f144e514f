"""What the verdict rests on, and who gains or loses."""

import streamlit as st

from anchorviz.analysis.breakdowns import TINY_SIDE
from anchorviz.analysis.result import Result
from anchorviz.report import tables
from anchorviz.report.spreadsheet import text_csv
from anchorviz.text import size_text
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Result) -> None:
    st.markdown("**Gain on held-out boxes**", help="Measured on boxes that the anchors were not learned from.")
    if result.held_out:
        st.caption(
            f"Held out: {result.held_out.source}. A gain is clear when both intervals start at "
            f"+{result.model.rule.clear_gain} or more. "
            "To fit the rescaled boxes, turn on “Learn from rescaled boxes” under More."
        )
        widgets.table(tables.held_out(result))
    else:
        st.caption("There are too few boxes or images to hold any out.")
    st.markdown("**Fit by class**, worst change first")
    widgets.table(session.memo("class fit", lambda: tables.class_fit(result)))
    st.markdown(
        "**Fit by size**, worst change first", help="A box's size is the square root of its area, in input pixels."
    )
    widgets.table(session.memo("size fit", lambda: tables.size_fit(result)))
    _unmatched(session, result)
    discarded = session.memo("discarded", lambda: tables.discarded(result))
    if len(discarded):
        st.markdown("**Boxes that the trainer discards**, whatever the anchors")
        widgets.table(discarded)
    _input_sizes(session, result)


def _unmatched(session: Session, result: Result) -> None:
    st.markdown("**Boxes with no matching anchor**", help=result.model.rule.description)
    if limit := result.model.rule.largest_box(result.learned.layout):
        current = size_text(result.model.rule.largest_box(result.current.layout) or ())
        st.caption(
            f"The largest box that can be predicted is {size_text(limit)} input pixels "
            f"({result.current_name}: {current})."
        )
    unmatched = session.memo("unmatched", lambda: tables.unmatched(result))
    if not len(unmatched):
        st.caption("The learned anchors match every box.")
        return
    widgets.table(unmatched)
    widgets.download("Unmatched boxes as CSV", lambda: text_csv(session.known("unmatched").rows), "unmatched.csv")


def _input_sizes(session: Session, result: Result) -> None:
    st.markdown(
        "**Other input sizes**",
        help="The long side, in pixels. Learned anchors scale with the input, so their fit stays.",
    )
    rows = session.memo("input sizes", lambda: tables.input_sizes(result))
    tiny = rows.rows.set_index("Input size")["Boxes under 3 px"]
    if (now := tiny[max(result.model.input_size)]) >= 0.01 and now > tiny.iloc[-1]:
        st.caption(
            f"No anchor helps a very small box: {now:.1%} have a side under {TINY_SIDE} pixels now, and "
            f"{tiny.iloc[-1]:.1%} at input size {tiny.index[-1]}. Tiles help too: set their size in the sidebar."
        )
    widgets.table(rows)
