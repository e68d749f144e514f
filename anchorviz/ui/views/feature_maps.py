"""Which anchors go on which feature map."""

import streamlit as st

from anchorviz.analysis.result import Result
from anchorviz.analysis.settings import splits_by_size
from anchorviz.report import tables
from anchorviz.report.figures import feature_maps
from anchorviz.ui import widgets
from anchorviz.ui.session import Visit


def render(visit: Visit, result: Result) -> None:
    st.caption(feature_maps.rule(result))
    captions = feature_maps.captions(result)
    for i, (column, (title, lines)) in enumerate(zip(st.columns(len(captions)), captions, strict=True)):
        with column:
            st.markdown(f"**{title}**", help=tables.TERMS["Stride"])
            widgets.chart(feature_maps.figure(result, i), f"map-{i}")
            widgets.small_print(lines)
    if result.model.rule != "ratio":
        _collisions(visit, result)


def _collisions(visit: Visit, result: Result) -> None:
    def adopt(masks: str) -> None:
        st.session_state["masks"] = masks
        visit.run_wanted = True

    st.markdown("**Collisions**", help=tables.TERMS["Lost to collisions"])
    if result.learned.lost is None:
        st.caption("These labels do not say which boxes share an image, or where they lie, so collisions are unknown.")
    else:
        st.caption("One anchor in one grid cell learns one box, so a better mean IoU can still lose more boxes.")
    widgets.table(visit.memo("masks", lambda: tables.mask_options(result)))
    if splits_by_size(result.model):
        other, label = ("even", "Split evenly") if result.settings.masks == "size" else ("size", "Split by size")
        st.button(label, on_click=adopt, args=(other,))
        st.caption(
            "Another count on a map changes its output layer, whose pretrained weights then do not load. "
            "Some deployment code assumes three."
        )
