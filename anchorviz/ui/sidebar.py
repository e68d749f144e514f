"""The settings: the common ones first, the rest folded."""

from typing import Any

import streamlit as st

from anchorviz.analysis.settings import splits_by_size
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.trainers import Current, parse_current
from anchorviz.trainers.detector import DETECTORS
from anchorviz.ui import options, widgets
from anchorviz.ui.options import CHOICES, RANGES
from anchorviz.ui.session import Visit


def render(visit: Visit, labels: Labels) -> None:
    with st.sidebar:
        _common(visit)
        with st.expander("Boxes to learn from"):
            _filters(labels)
        with st.expander("Current anchors"):
            _current(visit)
        with st.expander("More"):
            _more()


def _kept(key: str) -> dict[str, Any]:
    """A widget keeps its value while it is not drawn."""
    return {"key": key, "persist_state": "session"}


def _number(label: str, key: str, about: str, **more: Any) -> None:
    low, high = RANGES[key]
    st.number_input(label, low, high, help=about, **more, **_kept(key))


def _common(visit: Visit) -> None:
    st.selectbox(
        "Detector",
        CHOICES["detector"],
        format_func=lambda name: DETECTORS[name].title,
        help="Sets the stock anchors, the strides, the resize and the input size.",
        on_change=options.reset_model,
        args=(visit,),
        **_kept("detector"),
    )
    stock = DETECTORS[st.session_state["detector"]]
    if stock.long_side_only:
        _number("Input size", "width", "The long side that you train at (--img), in pixels.", step=stock.strides[-1])
    else:
        for side, column in zip(("width", "height"), st.columns(2), strict=True):
            with column:
                _number(f"Input {side}", side, f"The network's {side} in pixels.", step=stock.strides[-1])
    st.segmented_control(
        "Resize",
        CHOICES["resize"],
        required=True,
        help="Letterbox keeps each image's shape and pads it. Stretch fills the input.",
        width="stretch",
        **_kept("resize"),
    )
    step = 1 if stock.takes_uneven_masks else len(stock.strides)
    _number("Anchors (K)", "k", "How many anchors to learn, over all feature maps.", step=step)


def _filters(labels: Labels) -> None:
    if len(labels.splits) > 1:
        st.multiselect(
            "Splits",
            labels.splits,
            format_func=lambda split: split or "unassigned",
            placeholder="All",
            help="Learning from the training split alone leaves the validation split to check on.",
            **_kept("splits"),
        )
    st.multiselect("Classes", labels.classes, placeholder="All", help="Only these classes.", **_kept("classes"))
    for key, column in zip(("smallest", "largest"), st.columns(2), strict=True):
        with column:
            about = f"The {key} box to keep, as the square root of its area in input pixels."
            _number(f"{'Min' if key == 'smallest' else 'Max'}, px", key, about, value=None, placeholder="Any")
    st.toggle(
        "Include flagged boxes", help="Those that the set marks as difficult, crowd or ignore.", **_kept("flagged")
    )
    about = "If you train on tiles cut from large images: the tile's side in image pixels."
    _number("Tile size", "tile", about, value=None, placeholder="No tiles", step=32)


def _current(visit: Visit) -> None:
    def take() -> None:
        uploaded, pasted = st.session_state.get("config"), st.session_state["pasted"]
        content = uploaded.getvalue() if uploaded else pasted if pasted.strip() else None
        try:
            options.use_current(visit, None if content is None else parse_current(content))
            visit.current_trouble = None
        except InputError as error:
            visit.current_trouble = str(error)

    about = "A YOLOv5 or v7 model YAML, or a Darknet cfg. You get it back patched."
    uploaded = st.file_uploader("Model config", help=about, key="config", on_change=take, max_upload_size=1)
    about = "In any of the export syntaxes, or as plain pairs."
    pasted = st.text_area(
        "Or paste anchors",
        placeholder="10,13, 16,30, …",
        help=about,
        on_change=take,
        disabled=uploaded is not None,
        **_kept("pasted"),
    )
    if visit.current and not visit.current_trouble:
        widgets.small_print(
            [_described(visit.current), *["The file is used, not the pasted text."] * bool(uploaded and pasted)]
        )
    known = (visit.current and visit.current.strides) or DETECTORS[st.session_state["detector"]].strides
    about = "Input pixels to one cell of each feature map, finest first."
    st.text_input("Strides", placeholder=", ".join(map(str, known)), help=about, **_kept("strides"))


def _described(current: Current) -> str:
    if current.per_map:
        return f"Read a count: {current.per_map} anchors on each of {current.maps} feature maps."
    return f"Read {len(current.anchors)} anchors" + (f" on {current.maps} feature maps." if current.maps else ".")


def _more() -> None:
    stock = DETECTORS[st.session_state["detector"]]
    about = (
        "Refined searches for the best mean IoU. Classic is the tutorial K-means, which can fit worse than the default."
    )
    st.segmented_control("Method", CHOICES["method"], required=True, help=about, width="stretch", **_kept("method"))
    _number("Seed", "seed", "The same boxes and seed give the same anchors.")
    if stock.rule == "ratio":
        about = "Keeps at least 80% of every class, and of the largest boxes, matched by some anchor."
        st.toggle("Guard rare boxes", help=about, disabled=st.session_state["method"] != "refined", **_kept("guard"))
    about = "Learn from the boxes as the trainer's scale augmentation leaves them."
    st.toggle("Learn from rescaled boxes", help=about, **_kept("augment"))
    if splits_by_size(stock):
        st.segmented_control(
            "Anchors to feature maps",
            CHOICES["masks"],
            format_func={"even": "evenly", "size": "by size"}.__getitem__,
            required=True,
            help="By size: under 30×30 on stride 8, under 60×60 on stride 16, the rest on stride 32.",
            width="stretch",
            **_kept("masks"),
        )
