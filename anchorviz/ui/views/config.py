"""What to paste, and the user's own config patched."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.errors import InputError
from anchorviz.report.handover import diff, patch_config, trainer_text
from anchorviz.trainers import find_trainer
from anchorviz.ui import widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Result) -> None:
    current, trainer = result.settings.current, result.model.trainer
    if current and current.trainer:
        st.markdown("**Your config, patched**")
        try:
            patched = patch_config(result)
        except InputError as error:
            widgets.notice(str(error), "error")
        else:
            st.code(diff(current.data, patched) or "Nothing changes.", language="diff")
            uploaded, ending = st.session_state.get("config"), find_trainer(current.trainer, result.model).config_suffix
            widgets.download("Patched config", patched, f"patched-{uploaded.name}" if uploaded else f"patched.{ending}")
    st.markdown(f"**For {result.model.title}**")
    st.text(trainer.advice)
    st.code(trainer_text(result), language=trainer.language, wrap_lines=True)
    if result.learned.layout.counts != result.current.layout.counts:
        st.caption(
            "The count of anchors on a map changes, so the pretrained weights of its output layer no longer load."
        )
    if current is None and trainer.config_suffix:
        st.caption("Give your own model file under Current anchors, in the sidebar, to get it back patched.")
