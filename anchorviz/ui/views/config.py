"""What to paste, and the user's own config patched."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.errors import InputError
from anchorviz.report.patch import diff, patch_config
from anchorviz.report.writers import TRAINERS
from anchorviz.ui import widgets
from anchorviz.ui.session import Visit


def render(visit: Visit, result: Result) -> None:
    current, trainer = result.settings.current, TRAINERS[result.model.trainer]
    if current and current.syntax:
        st.markdown("**Your config, patched**")
        try:
            patched = patch_config(result)
        except InputError as error:
            widgets.notice(str(error), "error")
        else:
            st.code(diff(current.data, patched) or "Nothing changes.", language="diff")
            uploaded, ending = st.session_state.get("config"), "yaml" if current.syntax == "yaml" else "cfg"
            widgets.download("Patched config", patched, f"patched-{uploaded.name}" if uploaded else f"patched.{ending}")
    st.markdown(f"**For {result.model.title}**")
    st.text(trainer.advice)
    st.code(trainer.write(result), language=trainer.language, wrap_lines=True)
    if list(map(len, result.learned.masks)) != list(map(len, result.current.masks)):
        st.caption(
            "The count of anchors on a map changes, so the pretrained weights of its output layer no longer load."
        )
    if current is None and result.model.trainer in ("yaml", "darknet"):
        st.caption("Give your own model file under Current anchors, in the sidebar, to get it back patched.")
