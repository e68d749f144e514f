"""Boxes by size, with both sets of anchors on top, and the learned ones to copy."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import clusters
from anchorviz.report.trainer_export import trainer_text
from anchorviz.ui import widgets
from anchorviz.ui.session import Session

_MOST_LINES = 7


def render(session: Session, result: Analysis) -> None:
    chart, beside = st.columns([2, 1])
    with beside:
        st.caption(clusters.caption(result))
        _anchors(result)
        about = "On log axes, the same distance means the same ratio, as it does for IoU."
        log = st.toggle("Log axes", True, key="log", help=about, persist_state="session")
    with chart:
        widgets.chart(session.memo(f"clusters {log}", lambda: clusters.figure(result, log=log)), "clusters")


def _anchors(result: Analysis) -> None:
    trainer, layout = result.model.trainer.export, result.learned.layout
    lines = [code for line in trainer_text(result).splitlines() if (code := line.partition("#")[0].rstrip())]
    st.markdown("**Learned anchors**", help=f"{layout.legend} The Config tab says where they go.")
    if len(lines) <= _MOST_LINES:
        st.code("\n".join(lines), language=trainer.language, wrap_lines=True)
    else:
        st.code(layout.text, language=None, wrap_lines=True)
        st.caption(f"The Config tab has them in {trainer.title}'s own syntax and order.")
