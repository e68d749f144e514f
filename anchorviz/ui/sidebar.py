"""The settings: the common ones first, the rest folded."""

import streamlit as st

from anchorviz.analysis.kinds import Config
from anchorviz.analysis.settings import BOXES, COMMON, CURRENT, MORE, SETTINGS
from anchorviz.errors import InputError
from anchorviz.trainers import parse_current
from anchorviz.ui import fields, options, widgets
from anchorviz.ui.session import Session


def render(session: Session) -> None:
    values, detector = options.values(session), options.detector(session)
    for group in (COMMON, BOXES, CURRENT, MORE):
        with st.sidebar, st.container() if group == COMMON else st.expander(group):
            for name, setting in SETTINGS.items():
                if setting.group != group or not setting.applies(detector):
                    continue
                if isinstance(setting.kind, Config):
                    _config(session)
                else:
                    fields.draw(fields.Field(session, name, values[name], detector))


def _config(session: Session) -> None:
    def take() -> None:
        uploaded, pasted = st.session_state.get("config"), st.session_state["pasted"]
        content = uploaded.getvalue() if uploaded else pasted
        try:
            options.use_config(session, parse_current(content) if uploaded or pasted.strip() else None)
            session.config_error = None
        except InputError as error:
            session.config_error = str(error)

    about = "A YOLOv5 or v7 model YAML, or a Darknet cfg. You get it back patched."
    uploaded = st.file_uploader("Model config", help=about, key="config", on_change=take, max_upload_size=1)
    pasted = st.text_area(
        "Or paste anchors",
        placeholder="10,13, 16,30, …",
        help="In any of the export syntaxes, or as plain pairs.",
        on_change=take,
        disabled=uploaded is not None,
        key="pasted",
        persist_state="session",
    )
    if (config := session.chosen.get("current")) and not session.config_error:
        lines = [f"Read {Config().shown(config)}."]
        if uploaded and pasted:
            lines.append("The file is used, not the pasted text.")
        widgets.small_print(lines)
