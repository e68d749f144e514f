"""The user's own config patched, what to paste, and the anchors for a deployed model."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.report.handover import diff, handover_notes, trainer_text
from anchorviz.trainers import find_trainer
from anchorviz.ui import downloads, widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Analysis) -> None:
    trainer, patched = result.model.trainer, downloads.patched(session, result)
    if patched is not None:
        st.markdown("**Your config, patched**")
        if isinstance(patched, str):
            widgets.notice(patched, "error")
        else:
            st.code(diff(result.settings.config.data, patched) or "Nothing changes.", language="diff")
            downloads.patched_config(session, result, key="patched in tab")
    st.markdown(f"**For {result.model.title}**")
    st.text(trainer.advice)
    widgets.small_print(handover_notes(result))
    with st.container(horizontal=True, gap="xsmall"):
        downloads.for_trainer(session, result, key="trainer in tab")
        for name in trainer.other_exports:
            other = find_trainer(name, result.model)
            downloads.exported(session, other.title, name, f"-{other.file_name}", help=other.advice)
        downloads.exported(session, "JSON", "json", "-anchors.json", help="The anchors, settings and figures.")
        downloads.exported(session, "C header", "c", "-anchors.h", help="Arrays for an inference decoder.")
    st.code(trainer_text(result, dataset=session.source.title), language=trainer.language, wrap_lines=True)
    if result.settings.current is None and trainer.config_suffix:
        st.caption("Give your own model file under Current anchors, in the sidebar, to get it back patched.")
