"""Which anchors go on which feature map."""

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.table import SETTINGS
from anchorviz.core.kmeans.search import MASKS
from anchorviz.report import tables
from anchorviz.report.figures import feature_maps
from anchorviz.ui import options, widgets
from anchorviz.ui.session import Session

_MOST_IN_ONE_ROW, _ACROSS = 4, 3


def render(session: Session, result: Analysis) -> None:
    st.caption(feature_maps.caption(result))
    captions = feature_maps.map_captions(result)
    across = len(captions) if len(captions) <= _MOST_IN_ONE_ROW else _ACROSS
    columns = [column for _ in range(0, len(captions), across) for column in st.columns(across)]
    for i, (title, lines) in enumerate(captions):
        with columns[i]:
            st.markdown(f"**{title}**", help=tables.STRIDE_MEANING)
            widgets.chart(feature_maps.figure(result, i), f"map-{i}")
            widgets.small_print(lines)
    _mask_options(session, result)


def _mask_options(session: Session, result: Analysis) -> None:
    """Only where the way matters to training, or the user has left the default."""
    rule, own = result.policy, result.settings.masks
    if own is None or (own == rule.default_masks and not rule.losing_masks):
        return
    st.markdown("**Other ways to give the feature maps their anchors**", help=SETTINGS["masks"].help)
    st.caption(rule.evidence)
    widgets.table(session.memo("masks", lambda: tables.mask_options(result)))
    with st.container(horizontal=True):
        for masks, scheme in MASKS.items():
            if masks != own:
                options.run_button(session, f"Split {scheme.title}", masks=masks)
