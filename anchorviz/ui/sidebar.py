"""The settings: the common ones first, the rest folded."""

from dataclasses import replace

import streamlit as st

from anchorviz.analysis.settings.kinds import Config
from anchorviz.analysis.settings.table import BOXES, COMMON, CURRENT, MORE, SETTINGS
from anchorviz.errors import InputError
from anchorviz.trainers import parse_current
from anchorviz.ui import fields, options, widgets
from anchorviz.ui.session import GivenConfig, Session, release_uploads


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
    """A file or pasted text, whichever came last. The uploader is emptied, so that a restored run can name its own."""
    given = session.config
    upload_key, text_key = f"config-{session.config_uploads}", widgets.key_showing("pasted", given.pasted)

    def take_file() -> None:
        if uploaded := st.session_state[upload_key]:
            _use(session, uploaded.getvalue(), GivenConfig(file_name=uploaded.name))
            session.config_uploads += 1
            release_uploads([uploaded])

    def take_text() -> None:
        text = st.session_state[text_key]
        _use(session, text if text.strip() else None, GivenConfig(pasted=text))

    about = (
        "A YOLOv5 or v7 model YAML or a Darknet cfg, which you get back patched; or a Detectron2 or MMDetection config."
    )
    st.file_uploader("Model config", help=about, key=upload_key, on_change=take_file, max_upload_size=1)
    about = "In any of the export syntaxes, as plain pairs, or as your anchor generator."
    st.text_area(
        "Or paste anchors", given.pasted, placeholder="10,13, 16,30, …", help=about, on_change=take_text, key=text_key
    )
    source = f" from {given.file_name}" if given.file_name else ""
    if given.error:
        st.text(f"Nothing was read{source}.")
    elif config := session.chosen.get("current"):
        st.text(f"Read {Config().shown(config)}{source}.")
    if given != GivenConfig():
        st.button("Remove", on_click=_use, args=(session, None, GivenConfig()), icon=":material/close:")


def _use(session: Session, content: str | bytes | None, given: GivenConfig) -> None:
    try:
        options.use_config(session, None if content is None else parse_current(content))
        session.config = given
    except InputError as error:
        session.config = replace(given, error=str(error))
