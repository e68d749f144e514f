"""The method in pictures, on the loaded set."""

import numpy as np
import streamlit as st

from anchorviz.analysis.details.explain import Explanation, equally_distant_pairs, example_fits, explain
from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import method, style
from anchorviz.report.pictures import drawings
from anchorviz.report.pictures.steps import steps
from anchorviz.text import size_text
from anchorviz.trainers import coco_defaults
from anchorviz.ui import widgets
from anchorviz.ui.session import Session
from anchorviz.ui.views import how_grids_work


def prepare(session: Session, result: Analysis) -> None:
    if result.model.search.clusters:
        _explanation(session, result)


def _explanation(session: Session, result: Analysis) -> Explanation:
    example_fits()
    with widgets.progress_bar() as progress:
        return session.memo("explanation", lambda: explain(result, progress))


def render(session: Session, result: Analysis) -> None:
    if not result.model.search.clusters:
        how_grids_work.render(session, result)
        return
    st.subheader("From boxes to anchors", anchor=False)
    st.markdown(
        "A detector does not draw a box from nothing: it adjusts the closest of a few preset sizes, its anchors."
    )
    widgets.steps(session.memo("steps", lambda: steps(result)))
    explanation = _explanation(session, result)
    st.subheader("K-means, round by round", anchor=False)
    st.markdown(method.animation_caption(result))
    widgets.chart(session.memo("animation", lambda: method.animation(result)), "animation")
    _why_iou(explanation)
    _examples()


def _why_iou(explanation: Explanation) -> None:
    st.subheader("Why IoU and not Euclidean distance", anchor=False)
    st.markdown(
        "Both pairs are 14.1 pixels apart, yet one is a good match and the other a poor one. IoU tells them apart."
    )
    with st.container(horizontal=True):
        for pair, iou in equally_distant_pairs():
            drawing = drawings.centred(pair, [style.BOXES, style.LEARNED], span=110, filled=1)
            widgets.tile(drawing, f"IoU {iou:.2f}", " and ".join(map(size_text, pair.tolist())))
    st.markdown("Euclidean distance spends its anchors on large boxes, where the pixel differences are. On this set:")
    for column, found in zip(st.columns(2), explanation.by_distance, strict=True):
        with column:
            name = found.name
            st.markdown(f"**K-means on {name}**")
            widgets.chart(method.clustering(explanation.shown, found), name)
            fits = ", ".join(f"{third.lower()} **{value:.2f}**" for third, value in explanation.by_size[name].items())
            st.markdown(f"Mean IoU: {fits}", help="Small, medium and large are the thirds of this set by area.")


def _examples() -> None:
    st.subheader("Three kinds of data, one set of defaults", anchor=False)
    st.markdown(
        "The synthetic examples, with YOLOv5's COCO default as crosses. "
        "Crosses away from the boxes are wasted anchors, and boxes away from the crosses fit badly."
    )
    fits = example_fits()
    extent = np.concatenate([fit.shown for fit in fits])
    for column, fit in zip(st.columns(len(fits)), fits, strict=True):
        with column:
            st.markdown(f"**{fit.title}**")
            widgets.chart(method.against_stock(fit.shown, coco_defaults.YOLOV3.anchors, extent), fit.title)
            st.caption(f"Mean IoU: COCO default {fit.stock_iou:.2f}, learned {fit.learned_iou:.2f}")
