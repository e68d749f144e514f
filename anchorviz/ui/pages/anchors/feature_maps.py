"""Which anchors go on which feature map."""

from functools import partial

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.report import tables
from anchorviz.report.figures import feature_maps
from anchorviz.ui import widgets
from anchorviz.ui.state.session import Session

_MOST_IN_ONE_ROW, _ACROSS = 4, 3


def render(session: Session, result: Analysis) -> None:
    st.caption(feature_maps.caption(result))
    captions = feature_maps.map_captions(result)
    across = len(captions) if len(captions) <= _MOST_IN_ONE_ROW else _ACROSS
    columns = [column for _ in range(0, len(captions), across) for column in st.columns(across)]
    for i, (title, lines) in enumerate(captions):
        with columns[i]:
            st.markdown(f"**{title}**", help=tables.STRIDE_MEANING)
            widgets.chart(session.memo(f"map {i}", partial(feature_maps.figure, result, i)), f"map-{i}")
            widgets.small_print(lines)
