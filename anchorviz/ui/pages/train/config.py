"""The kit for a comparison, the user's own config patched, and the anchors in each syntax."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.kit import has_kit, kit_steps, kit_zip
from anchorviz.report.trainer_export import PATCHED, diff, export_format, export_notes, trainer_text
from anchorviz.ui import downloads, widgets
from anchorviz.ui.pages.train import setup
from anchorviz.ui.state.session import Session


def render(session: Session, result: Analysis) -> None:
    patched = downloads.patched(session, result)
    if result.verdict == "keep":
        st.text("Keep your current anchors. To test the learned ones all the same:")
    if isinstance(patched, str):
        widgets.notice(patched, "error")
    elif has_kit(result):
        with st.container(horizontal=True, vertical_alignment="center"):
            downloads.of_result(session, "Comparison kit", kit_zip, "-kit.zip", type="primary")
            st.text("Two configs that differ only in their anchors, and a script that trains both. Unzip it, then:")
    widgets.numbered(kit_steps(result))
    setup.commands(session, result.settings)
    with st.expander("The config for a single run", expanded=not has_kit(result) or result.verdict != "trial"):
        if isinstance(patched, bytes):
            _patched(session, result, patched)
        else:
            _to_paste(session, result)
        _downloads(session, result)


def _patched(session: Session, result: Analysis, patched: bytes) -> None:
    st.code(diff(result.settings.config.data, patched) or "Nothing changes.", language="diff")
    widgets.small_print(export_notes(result, PATCHED))
    downloads.patched_config(session, result)


def _to_paste(session: Session, result: Analysis) -> None:
    text = trainer_text(result, dataset=session.dataset.request.title)
    st.code(text, language=export_format(result).language)
    widgets.small_print(export_notes(result))


def _downloads(session: Session, result: Analysis) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        downloads.for_trainer(session, result)
        if result.model.architecture and export_format(result).name != "yaml":  # a list of sizes and aspect ratios
            downloads.for_trainer(session, result, "yaml")
        downloads.exported(session, "JSON", "json", "-anchors.json", help="The anchors, settings and figures.")
        downloads.exported(session, "C header", "c", "-anchors.h", help="Arrays for an inference decoder.")
