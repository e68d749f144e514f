"""The values of the sidebar's widgets: their defaults, their place in the URL, and the settings that they make."""

import math
import re
from collections.abc import Sequence
from typing import Any

import streamlit as st

from anchorviz.analysis.scaling import RESIZES
from anchorviz.analysis.selection import default_splits
from anchorviz.analysis.settings import Settings, default_k
from anchorviz.core.climb import MAX_K
from anchorviz.core.clustering import METHODS
from anchorviz.errors import InputError
from anchorviz.labels.examples import EXAMPLES
from anchorviz.trainers import Current
from anchorviz.trainers.detector import DETECTORS
from anchorviz.ui.session import Visit

CHOICES: dict[str, Sequence[str]] = {
    "detector": list(DETECTORS),
    "resize": RESIZES,
    "method": METHODS,
    "masks": ("even", "size"),
}
RANGES = {
    "k": (1, MAX_K),
    "width": (32, 16384),
    "height": (32, 16384),
    "seed": (0, 999_999),
    "tile": (16, 100_000),
    "smallest": (0, 100_000),
    "largest": (1, 100_000),
}
_SWITCHES = ("guard", "augment", "flagged")
_GENERAL: dict[str, Any] = {
    "method": "refined", "seed": 0, "guard": True, "augment": False, "flagged": False, "tile": None, "smallest": None,
    "largest": None,
}  # fmt: skip
_DEFAULT_DETECTOR = "yolov5"


def start() -> str | None:
    """Set every widget from the URL, where it has a valid value, or else to its default. Gives the URL's example."""
    given = {key: value for key in st.query_params if (value := _parse(key, st.query_params[key])) is not None}
    detector = given.get("detector", _DEFAULT_DETECTOR)
    st.session_state.update(_GENERAL | _model_defaults(detector, None) | {"detector": detector} | given)
    return name if (name := st.query_params.get("example")) in EXAMPLES else None


def reset_model(visit: Visit) -> None:
    """After a change of detector."""
    detector = st.session_state["detector"]
    visit.before_current = _model_defaults(detector, None) if visit.current else {}
    st.session_state.update(_model_defaults(detector, visit.current))


def use_current(visit: Visit, current: Current | None) -> None:
    """Give back what the last current anchors settled and take what these settle. The rest stays as it was set."""
    values = st.session_state
    values.update(visit.before_current)
    visit.current, visit.before_current = current, {}
    if current is None:
        return
    chosen, like = DETECTORS[values["detector"]], DETECTORS[current.detector or values["detector"]]
    settled = _model_defaults(like.name, current) | {"detector": like.name}
    if (chosen.trainer, chosen.input_size) == (like.trainer, like.input_size):
        has_own_k = values["k"] != len(chosen.anchors) and values["k"] % (current.maps or len(chosen.strides)) == 0
        stated = {
            "k": not has_own_k,
            "width": current.input_size,
            "height": current.input_size,
            "resize": current.resize,
        }
        settled = {key: value for key, value in settled.items() if stated.get(key, True)}
    visit.before_current = {key: values[key] for key in settled}
    values.update(settled)


def reset_filters(visit: Visit, *, from_link: bool) -> None:
    """After a change of data."""
    assert visit.labels is not None
    linked = [name for name in st.query_params.get_all("class") if from_link and name in visit.labels.classes]
    st.session_state.update(classes=linked, splits=list(default_splits(visit.labels)))
    if not from_link and visit.sets_loaded > 1:
        st.session_state.update(tile=None, smallest=None, largest=None)


def write_url(visit: Visit) -> None:
    """Only what differs from the defaults, and nothing that comes from an upload."""
    values = st.session_state
    defaults = _GENERAL | {"detector": _DEFAULT_DETECTOR} | _model_defaults(values["detector"], None)
    if DETECTORS[values["detector"]].long_side_only:
        del defaults["height"]
    wanted = {key: [str(values[key]).lower()] for key in defaults if values[key] not in (defaults[key], None, "")}
    if visit.example:
        wanted = {"example": [visit.example], **wanted} | ({"class": values["classes"]} if values["classes"] else {})
    if wanted != {key: st.query_params.get_all(key) for key in st.query_params}:
        st.query_params.from_dict(wanted)


def settings(visit: Visit) -> Settings:
    values = st.session_state
    if visit.current_trouble:
        raise InputError(f"Current anchors: {visit.current_trouble}")
    stock = DETECTORS[values["detector"]]
    if not re.fullmatch(r"[\d\s,]*", values["strides"]):
        raise InputError("Strides are whole numbers, finest map first, such as 8, 16, 32.")
    limits = values["smallest"], values["largest"]
    return Settings(
        detector=stock.name,
        k=values["k"],
        input_size=(values["width"], values["width" if stock.long_side_only else "height"]),
        resize=values["resize"],
        image_size=visit.image_size,
        tile=values["tile"],
        method=values["method"],
        seed=values["seed"],
        classes=tuple(sorted(values["classes"])) or None,
        splits=tuple(sorted(values["splits"] or visit.labels.splits)) if visit.labels else None,
        size_range=(limits[0] or 0, limits[1] or math.inf) if any(limits) else None,
        include_ignored=values["flagged"],
        guard=values["guard"],
        augment=values["augment"],
        masks=values["masks"],
        strides=tuple(map(int, re.findall(r"\d{1,9}", values["strides"]))) or None,
        current=visit.current,
    )


def _model_defaults(detector: str, current: Current | None) -> dict[str, Any]:
    stock, current = DETECTORS[detector], current or Current()
    width, height = (
        min(max(side, RANGES["width"][0]), RANGES["width"][1]) for side in current.input_size or stock.input_size
    )
    k = min(default_k(stock, current, current.maps or len(stock.strides)), MAX_K)
    return {
        "k": k,
        "width": width,
        "height": height,
        "resize": current.resize or stock.resize,
        "strides": "",
        "masks": "even",
    }


def _parse(key: str, text: str) -> Any:
    if key in CHOICES:
        return text if text in CHOICES[key] else None
    if key in RANGES:
        return (
            int(text) if re.fullmatch(r"[0-9]{1,9}", text) and RANGES[key][0] <= int(text) <= RANGES[key][1] else None
        )
    if key in _SWITCHES:
        return {"true": True, "false": False}.get(text)
    return text if key == "strides" and re.fullmatch(r"[0-9, ]{1,40}", text) else None
