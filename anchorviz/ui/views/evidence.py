"""What the verdict rests on, and who gains or loses."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.verdict.cautions import SMALL_PRINT
from anchorviz.report import sentences, tables
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Analysis) -> None:
    rule = result.policy
    st.markdown("**What training showed**")
    st.markdown(f"{rule.evidence} The method, figures and limits are in the project's `docs/training.md`.")
    st.caption(SMALL_PRINT)
    st.markdown("**Gain on held-out boxes**", help="Measured on boxes that the anchors were not learned from.")
    if result.held_out:
        st.caption(sentences.held_out(result))
        widgets.table(tables.held_out(result))
    else:
        st.caption("There are too few boxes or images to hold any out.")
    if result.guard and result.guard.sentence:
        st.text(result.guard.sentence)
    st.markdown("**Fit by class**, worst change first")
    widgets.table(session.memo("class fit", lambda: tables.class_fit(result)), widgets.MOST_CLASSES)
    st.markdown(
        "**Fit by size**, worst change first", help="A box's size is the square root of its area, in input pixels."
    )
    widgets.table(session.memo("size fit", lambda: tables.size_fit(result)))
    discarded = session.memo("discarded", lambda: tables.discarded(result))
    if len(discarded):
        st.markdown("**Boxes that the trainer discards**, whatever the anchors")
        widgets.table(discarded)
