"""The method in pictures, on the loaded set."""

import numpy as np
import streamlit as st

from anchorviz.analysis.explain import Explanation, explain, typical_boxes
from anchorviz.analysis.result import Result
from anchorviz.analysis.scaling import input_sizes
from anchorviz.core.classic import nearest_euclidean
from anchorviz.core.clustering import learn_anchors
from anchorviz.core.measures import best_iou, iou, nearest
from anchorviz.labels.examples import EXAMPLES, example
from anchorviz.report.figures import drawings, method, style
from anchorviz.text import size_text
from anchorviz.trainers.detector import DETECTORS
from anchorviz.types import Floats
from anchorviz.ui import widgets
from anchorviz.ui.session import Visit

_TILE = 160


def prepare(visit: Visit, result: Result) -> Explanation:
    _example_sets()
    with widgets.progress_bar() as progress:
        return visit.memo("explanation", lambda: explain(result, progress))


def render(visit: Visit, result: Result) -> None:
    st.subheader("From boxes to anchors", anchor=False)
    st.markdown(
        "A detector does not draw a box from nothing: it adjusts the closest of a few preset sizes, its anchors."
    )
    with st.container(horizontal=True):
        for number, (drawing, title, line) in enumerate(visit.memo("steps", lambda: drawings.steps(result)), 1):
            _tile(drawing, f"{number}\\. {title}{' →' * (number < 5)}", line)
    explanation = prepare(visit, result)
    st.subheader("K-means, round by round", anchor=False)
    st.markdown(
        "The anchors start on random boxes. Each round, every box joins its best anchor, and every anchor moves to the "
        "mean of its boxes. The mean is not the best fit, so the last frame shows what the refined search finds."
    )
    widgets.chart(visit.memo("animation", lambda: method.animation(result, explanation)), "animation")
    _why_iou(result, explanation)
    _before_and_after(visit, result)
    _examples()


def _tile(drawing: str, title: str, line: str) -> None:
    with st.container(width=_TILE, gap="xxsmall"):
        st.image(drawing)
        st.markdown(f"**{title}**")
        st.caption(line)


def _why_iou(result: Result, explanation: Explanation) -> None:
    st.subheader("Why IoU and not Euclidean distance", anchor=False)
    st.markdown(
        "Both pairs are 14.1 pixels apart, yet one is a good match and the other a poor one. IoU tells them apart."
    )
    with st.container(horizontal=True):
        for side in (100, 10):
            pair = np.array([(side, side), (side + 10, side + 10)], float)
            drawing = drawings.centred(pair, [style.LEARNED, style.CURRENT], span=110, filled=1)
            _tile(drawing, f"IoU {iou(pair[:1], pair[1:]).item():.2f}", f"{side}×{side} and {side + 10}×{side + 10}")
    st.markdown("Euclidean distance spends its anchors on large boxes, where the pixel differences are. On this set:")
    sizes, colours = method.shown_sizes(result.boxes.sizes), style.anchor_colours(result.learned.masks)
    sides = (
        ("IoU distance", explanation.by_iou, nearest),
        ("Euclidean distance", explanation.by_euclidean, nearest_euclidean),
    )
    for column, (name, anchors, assign) in zip(st.columns(2), sides, strict=True):
        with column:
            st.markdown(f"**K-means on {name}**")
            widgets.chart(method.clustering(sizes, anchors, assign(sizes, anchors), colours), name)
            fits = ", ".join(f"{third.lower()} **{value:.2f}**" for third, value in explanation.by_size[name].items())
            st.markdown(f"Mean IoU: {fits}", help="Small, medium and large are the thirds of this set by area.")


def _before_and_after(visit: Visit, result: Result) -> None:
    st.subheader("Before and after", anchor=False)
    st.markdown(
        "Typical boxes of this set (shaded), from small to large, each with its best current anchor (grey) and its "
        "best learned anchor (coloured). Each drawing has its own scale."
    )
    current, learned = result.current.matching, result.learned.matching
    colours = style.anchor_colours(result.learned.masks)
    with st.container(horizontal=True, gap="xsmall"):
        for i in visit.memo("typical", lambda: typical_boxes(result.boxes.sizes)):
            box = result.boxes.sizes[i]
            shapes = np.array([box, result.current.anchors[current.best[i]], result.anchors[learned.best[i]]])
            drawing = drawings.centred(shapes, [style.LEARNED, style.CURRENT, colours[learned.best[i]]], filled=1)
            _tile(
                drawing,
                f"IoU {current.iou[i]:.2f} → {learned.iou[i]:.2f}",
                f"A box of {size_text(tuple(box.round(1)))}",
            )


def _examples() -> None:
    st.subheader("Three kinds of data, one set of defaults", anchor=False)
    st.markdown(
        "The synthetic examples, with YOLOv5's COCO anchors as crosses. "
        "Crosses away from the boxes are wasted anchors, and boxes away from the crosses fit badly."
    )
    stock, sets = np.array(DETECTORS["yolov5"].anchors), _example_sets()
    extent = np.concatenate([sizes for sizes, _ in sets.values()])
    for column, (title, (sizes, learned)) in zip(st.columns(len(sets)), sets.items(), strict=True):
        with column:
            st.markdown(f"**{title}**")
            widgets.chart(method.against_stock(method.shown_sizes(sizes), stock, extent), title)
            st.caption(f"Mean IoU: COCO default {best_iou(sizes, stock).mean():.2f}, learned {learned:.2f}")


@st.cache_resource(show_spinner=False)
def _example_sets() -> dict[str, tuple[Floats, float]]:
    """Each example's sizes and learned fit. They are the same for all, so this one cache is shared."""
    sets = {spec.title: input_sizes(example(name)) for name, spec in EXAMPLES.items()}
    return {title: (sizes, float(best_iou(sizes, learn_anchors(sizes)).mean())) for title, sizes in sets.items()}
