"""What the visitor has chosen. A setting that was not chosen follows the current config, or else the detector."""

from contextlib import suppress
from typing import Any

import streamlit as st

from anchorviz.analysis.boxes.selection import default_splits
from anchorviz.analysis.settings import links
from anchorviz.analysis.settings.resolver import ResolvedSettings, header_settings, resolve, resolve_leniently
from anchorviz.analysis.settings.table import SETTINGS, Settings
from anchorviz.errors import InputError
from anchorviz.labels.examples import EXAMPLES
from anchorviz.trainers.config import ModelConfig
from anchorviz.trainers.detector import Detector
from anchorviz.ui.session import Session


def settings(session: Session) -> ResolvedSettings:
    """Raises InputError if a field holds something that is not valid."""
    if session.config.error:
        raise InputError(f"Current anchors: {session.config.error}")
    for name, value in session.chosen.items():
        SETTINGS[name].kind.check(SETTINGS[name].label, value)  # so that the message names the field
    return resolve(session.chosen)


def detector(session: Session) -> Detector:
    """The model that the settings come to or, while they are refused, the preset that they start from."""
    return _nearest(session.chosen).model


def values(session: Session) -> dict[str, Any]:
    """What each field shows."""
    return unchosen(session) | session.chosen


def choose(session: Session, **changes: Any) -> None:
    """None, or the value that a setting would have anyway, leaves it to follow the config and the detector."""
    for name, value in changes.items():
        session.chosen.pop(name, None)
        session.before_config.pop(name, None)
        session.old_defaults.discard(name)
        if value is not None and value != unchosen(session)[name]:
            session.chosen[name] = value
    if changes.keys() & {"detector", "strides"}:
        _drop_refused(session, keep=set(changes))


def choose_and_run(session: Session, **changes: Any) -> None:
    choose(session, **changes)
    session.run_wanted = True


def run_button(session: Session, label: str, **changes: Any) -> None:
    """What a result suggests holds for its own settings, so the button is off once they have changed."""
    st.button(label, disabled=session.is_stale, on_click=choose_and_run, args=(session,), kwargs=changes)


def answer_for_config(session: Session, **answers: Any) -> None:
    """Choose what the current config leaves open, for as long as that config is there."""
    before = {name: session.chosen.get(name) for name in answers}
    choose(session, **answers)
    session.before_config |= before


def use_config(session: Session, config: ModelConfig | None) -> None:
    """Give back the choices that the last config replaced, and set aside those that this one states or refuses."""
    if config:
        header_settings(config)  # a header that cannot be read is refused before anything changes
    restored = session.chosen | session.before_config | {"current": None}
    session.chosen = {name: value for name, value in restored.items() if value is not None}
    session.before_config = {}
    if config is None:
        _drop_refused(session)
        return
    before = dict(session.chosen)
    for name in ("detector", "input_size", "resize"):
        if getattr(config, name):
            session.chosen.pop(name, None)
    session.chosen["current"] = config
    _drop_refused(session)
    session.before_config |= {name: value for name, value in before.items() if name not in session.chosen}


def start(session: Session) -> str | None:
    """Take the settings in the URL. Gives the URL's example."""
    session.chosen = links.read_query(_query())
    without_example = {key: values for key, values in _query().items() if key != "example"}
    session.old_defaults = session.chosen.keys() - links.read_query(without_example).keys()
    _drop_refused(session)
    return name if (name := st.query_params.get("example")) in EXAMPLES else None


def after_loading(session: Session, *, is_same_set: bool) -> None:
    """Filters belong to one set. Those of a link hold for the first set, as far as it has their names."""
    assert session.labels is not None
    if is_same_set and session.labels.images["width"].notna().all():
        session.chosen.pop("image_size", None)  # the files give it now
    if not is_same_set and session.sets_loaded > 1:
        dropped = session.old_defaults | {name for name, setting in SETTINGS.items() if setting.of_the_set}
        session.chosen = {name: value for name, value in session.chosen.items() if name not in dropped}
        session.old_defaults = set()
    for name, known in (("classes", session.labels.classes), ("splits", session.labels.splits)):
        earlier = session.chosen.pop(name, ())
        if is_same_set or session.source.example:
            choose(session, **{name: tuple(each for each in earlier if each in known) or None})


def write_url(session: Session) -> None:
    valid = vars(_valid_part(session.chosen))
    chosen = {name: valid[name] for name, value in session.chosen.items() if _is_valid(name, value)}
    if (query := links.write_query(chosen, session.source.example)) != _query():
        st.query_params.from_dict(query)


def _query() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _is_valid(name: str, value: Any) -> bool:
    try:
        SETTINGS[name].kind.check(name, value)
    except InputError:
        return False
    return True


def _valid_part(chosen: dict[str, Any]) -> Settings:
    return Settings.of({name: value for name, value in chosen.items() if _is_valid(name, value)})


def _nearest(chosen: dict[str, Any]) -> ResolvedSettings:
    with suppress(InputError):
        return resolve_leniently(chosen, keep=["detector"])[0]
    config = chosen.get("current")
    return resolve({"detector": chosen.get("detector") or (config and config.detector)})


def unchosen(session: Session) -> dict[str, Any]:
    """What each setting is while it is not chosen."""
    kept: dict[str, Any] = {
        name: session.chosen[name] for name in ("detector", "current", "strides") if name in session.chosen
    }
    resolved = _nearest(kept)
    defaults = {name: getattr(resolved, name) for name in SETTINGS} | {"current": None, "strides": None}
    defaults["detector"] = _nearest({"current": kept.get("current")}).detector
    return defaults | {"splits": default_splits(session.labels)} if session.labels else defaults


def _drop_refused(session: Session, keep: set[str] | None = None) -> None:
    """Forget each choice that the detector refuses, put by those that it has no field for, and keep the rest."""
    choices = session.unused | session.chosen
    model = _nearest(choices).model
    session.unused = {name: value for name, value in choices.items() if not SETTINGS[name].applies(model)}
    session.chosen = {name: value for name, value in choices.items() if name not in session.unused}
    with suppress(InputError):
        for name in resolve_leniently(session.chosen, ["detector", *(keep or ())])[1]:
            del session.chosen[name]
