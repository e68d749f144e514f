"""A widget for each kind of setting.

Number fields have no limits of their own: Streamlit would keep a value past them in the browser, and the page would go
on as if nothing had changed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from anchorviz.analysis import kinds
from anchorviz.analysis.plan import valid_ks
from anchorviz.analysis.settings import SETTINGS, Setting
from anchorviz.errors import InputError
from anchorviz.trainers.detector import Detector
from anchorviz.ui import options
from anchorviz.ui.session import Session

_MOST_BUTTONS = 3
_LARGEST_IN_A_BROWSER = 2**53 - 1


@dataclass(frozen=True)
class Field:
    session: Session
    name: str
    value: Any
    detector: Detector

    @property
    def setting(self) -> Setting:
        return SETTINGS[self.name]

    def bind(self, shown: Any, to_value: Callable[[Any], Any] = lambda shown: shown, part: str = "") -> dict[str, Any]:
        """The arguments that make a widget show `shown` and choose what is entered."""
        key = self.name + part
        if key not in st.session_state or st.session_state[key] != shown:
            st.session_state[key] = shown

        def take() -> None:
            options.choose(self.session, **{self.name: to_value(st.session_state[key])})

        return {"key": key, "on_change": take, "help": self.setting.help}

    def bind_pair(self, shown: tuple[Any, Any], to_value: Callable[[Any, Any], Any]) -> list[dict[str, Any]]:
        def both(_: Any) -> Any:
            return to_value(*(st.session_state[f"{self.name}-{i}"] for i in (0, 1)))

        return [self.bind(each, both, f"-{i}") for i, each in enumerate(shown)]


def draw(field: Field) -> None:
    by_kind = next(widget for kind, widget in _BY_KIND.items() if isinstance(field.setting.kind, kind))
    _BY_NAME.get(field.name, by_kind)(field)


def _switch(field: Field) -> None:
    st.toggle(field.setting.label, **field.bind(field.value))


def _choice(field: Field) -> None:
    setting = field.setting
    assert isinstance(setting.kind, kinds.Choice)
    titles = setting.choices(field.detector) if setting.choices else {name: name for name in setting.kind.options}
    titles = {**titles, field.value: titles.get(field.value, field.value)}  # a refused value needs a field to change it
    if len(titles) > _MOST_BUTTONS:
        st.selectbox(setting.label, list(titles), format_func=titles.__getitem__, **field.bind(field.value))
    elif len(titles) > 1:
        st.segmented_control(
            setting.label,
            list(titles),
            format_func=titles.__getitem__,
            required=True,
            width="stretch",
            **field.bind(field.value),
        )


def _whole(field: Field) -> None:
    shown = field.value and min(field.value, _LARGEST_IN_A_BROWSER)
    st.number_input(field.setting.label, step=1, **field.bind(shown))


def _k(field: Field) -> None:
    """The + and − buttons step from one K that the trainer takes to the next."""
    valid = valid_ks(field.detector)
    step = valid[1] - valid[0] if len(valid) > 1 else 1
    if len(valid) <= _MOST_BUTTONS and field.value in valid:
        st.segmented_control(field.setting.label, valid, required=True, **field.bind(field.value, part="-buttons"))
        return

    def stepped(k: int) -> int:
        if k == field.value + step:
            return next((each for each in valid if each > field.value), valid[-1])
        if k == field.value - step:
            return next((each for each in reversed(valid) if each < field.value), valid[0])
        return k

    st.number_input(field.setting.label, step=step, **field.bind(field.value, stepped))


def _side(field: Field, step: int = 32) -> None:
    """A square, by its side."""
    bound = field.bind(field.value and field.value[0], lambda side: None if side is None else (side, side))
    is_optional = field.setting.fallback is None
    st.number_input(field.setting.label, value=None if is_optional else "min", step=step, placeholder="None", **bound)


def _input_size(field: Field) -> None:
    step = field.detector.strides[-1]
    if field.detector.trainer.long_side_only:
        _side(field, step)
        return
    parts = field.bind_pair(field.value, lambda width, height: (width, height))
    for column, side, part in zip(st.columns(2), ("width", "height"), parts, strict=True):
        column.number_input(f"Input {side}", step=step, **part)


def _span(field: Field) -> None:
    kind = field.setting.kind
    assert isinstance(kind, kinds.Span)
    open_ends = (kind.low, kind.high) if math.isinf(kind.high) else (None, None)

    def to_value(*ends: float | None) -> tuple[float | None, ...] | None:
        span = tuple(open_end if end is None else end for end, open_end in zip(ends, open_ends, strict=True))
        return None if span == open_ends or None in span else span

    least, most = field.value or open_ends
    shown = None if least == open_ends[0] else least, None if most == open_ends[1] else most
    parts = field.bind_pair(shown, to_value)
    for column, end, part in zip(st.columns(2), ("from", "to"), parts, strict=True):
        column.number_input(f"{field.setting.label} {end}", value=None, format="%g", placeholder="Any", **part)


def _names(field: Field) -> None:
    """Among the labels' own list of the same name. Choosing none means all."""
    known = getattr(field.session.labels, field.name)
    if len(known) > 1:

        def to_value(names: list[str]) -> tuple[str, ...] | None:
            if names:
                return tuple(names)
            return tuple(known) if field.name == "splits" else None  # left open, splits means the training split

        bound = field.bind(list(field.value or ()), to_value)
        st.multiselect(
            field.setting.label, known, format_func=lambda name: name or "unassigned", placeholder="All", **bound
        )


def _text(field: Field) -> None:
    """Text that cannot be read is chosen as it is, so that it stays in the field and the page says what is wrong."""
    kind = field.setting.kind

    def to_value(text: str) -> Any:
        try:
            return kind.parse(field.name, text) if text.strip() else None
        except InputError:
            return text

    shown = field.value if isinstance(field.value, str) else "" if field.value is None else kind.shown(field.value)
    in_use = getattr(field.detector, field.name, None)
    st.text_input(field.setting.label, placeholder=in_use and kind.shown(in_use), **field.bind(shown, to_value))


_BY_KIND: dict[type, Callable[[Field], None]] = {
    kinds.Switch: _switch,
    kinds.Choice: _choice,
    kinds.Whole: _whole,
    kinds.PixelSize: _side,
    kinds.Span: _span,
    kinds.Names: _names,
    kinds.Kind: _text,
}
_BY_NAME: dict[str, Callable[[Field], None]] = {"k": _k, "input_size": _input_size}
