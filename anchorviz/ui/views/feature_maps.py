"""Which anchors go on which feature map."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.analysis.settings import SETTINGS, mask_choices
from anchorviz.core.search import MASKS
from anchorviz.report import tables
from anchorviz.report.figures import feature_maps
from anchorviz.ui import options, widgets
from anchorviz.ui.session import Session


def render(session: Session, result: Result) -> None:
    st.caption(feature_maps.caption(result))
    captions = feature_maps.map_captions(result)
    for i, (column, (title, lines)) in enumerate(zip(st.columns(len(captions)), captions, strict=True)):
        with column:
            st.markdown(f"**{title}**", help=tables.STRIDE_MEANING)
            widgets.chart(feature_maps.figure(result, i), f"map-{i}")
            widgets.small_print(lines)
    _mask_options(session, result)


def _mask_options(session: Session, result: Result) -> None:
    others = {masks: title for masks, title in mask_choices(result.model).items() if masks != result.settings.masks}
    if not others:
        return
    st.markdown("**Other ways to give the feature maps their anchors**", help=SETTINGS["masks"].help)
    widgets.table(session.memo("masks", lambda: tables.mask_options(result)))
    with st.container(horizontal=True):
        for masks, title in others.items():
            st.button(f"Split {title}", on_click=options.choose_and_run, args=(session,), kwargs={"masks": masks})
    if any(MASKS[masks].is_uneven for masks in others):
        st.caption(
            "Another count on a map changes its output layer, whose pretrained weights then do not load. "
            "Some deployment code assumes three."
        )
