"""The user's own config patched, what to paste, and the anchors for a deployed model."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.report.trainer_export import diff, export_notes, trainer_text
from anchorviz.trainers import find_export
from anchorviz.ui import downloads, widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Analysis) -> None:
    trainer, patched = result.model.trainer.export, downloads.patched(session, result)
    if patched is not None:
        st.markdown("**Your config, patched**")
        if isinstance(patched, str):
            widgets.notice(patched, "error")
        else:
            st.code(diff(result.settings.config.data, patched) or "Nothing changes.", language="diff")
            downloads.patched_config(session, result, key="patched in tab")
    st.markdown(f"**For {result.model.title}**")
    widgets.small_print(export_notes(result))
    with st.container(horizontal=True, gap="xsmall"):
        downloads.for_trainer(session, result, key="trainer in tab")
        for name in {"yaml"} - {trainer.name} if result.model.architecture else ():
            other = find_export(name, result.model)
            downloads.exported(session, other.title, name, f"-{other.file_name}", help=other.advice)
        downloads.exported(session, "JSON", "json", "-anchors.json", help="The anchors, settings and figures.")
        downloads.exported(session, "C header", "c", "-anchors.h", help="Arrays for an inference decoder.")
    st.code(trainer_text(result, dataset=session.source.title), language=trainer.language, wrap_lines=True)
    if result.settings.current is None and trainer.name in ("yaml", "darknet"):
        st.caption("Give your own model file under Current anchors, in the sidebar, to get it back patched.")
