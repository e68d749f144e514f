"""Settings as the query of a link, and back. `docs/sharing.md` describes the format."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from anchorviz.analysis.settings.kinds import Names
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.analysis.settings.table import SETTINGS
from anchorviz.analysis.verdict.policy import policy_for
from anchorviz.errors import InputError
from anchorviz.trainers import DETECTORS

Query = Mapping[str, Sequence[str]]

VERSION = "2"
_VERSION_KEY = "v"
_RENAMED_SINCE_1 = {"flagged": "include_ignored", "class": "classes"}
_SCALE_RANGES_IN_1 = {
    **dict.fromkeys(("yolov7", "yolov7-p6"), "0.1,2"),
    **dict.fromkeys(("yolov3", "yolov3-tiny", "yolov4"), "0.7,1.4"),
}


def write_query(chosen: Mapping[str, Any], example: str | None) -> dict[str, list[str]]:
    """The example and the settings that were chosen, but nothing that comes from an upload."""
    query = {"example": [example]} if example else {}
    for name, setting in SETTINGS.items():
        if name not in chosen:
            continue
        if isinstance(setting.kind, Names):
            if example:
                query[name] = list(chosen[name])
        elif not setting.private:
            query[name] = [setting.kind.text(chosen[name])]
    return query | {_VERSION_KEY: [VERSION]} if query else {}


def read_query(query: Query) -> dict[str, Any]:
    """The settings in a link of any version. A value that is not valid is passed over."""
    if _VERSION_KEY not in query:
        query = _from_version_1(query)
    if list(query.get("masks", ()))[-1:] == ["size"]:
        query = {**query, "masks": ["even"]}
    chosen: dict[str, Any] = {}
    for name, setting in SETTINGS.items():
        if not query.get(name):
            continue
        if isinstance(setting.kind, Names):
            if "example" in query:
                chosen[name] = setting.kind.check(name, query[name])
        elif not setting.private:
            with suppress(InputError):
                chosen[name] = setting.kind.parse(name, query[name][-1])
    return chosen


def _from_version_1(old: Query) -> Query:
    """Version 1 has no version key, other names, and a key of its own for each side and each end of a range."""
    query = {_RENAMED_SINCE_1.get(key, key): values for key, values in old.items()}
    last = {key: values[-1] for key, values in old.items() if values}
    detector = read_query({_VERSION_KEY: [VERSION], "detector": old.get("detector", [])})
    model = resolve(detector).model
    if last.keys() & {"width", "height"}:
        width, height = map(str, model.input_size)
        width = last.get("width", width)
        height = width if model.trainer.one_input_side else last.get("height", height)
        query["input_size"] = [f"{width}x{height}"]
    if last.keys() & {"smallest", "largest"}:
        query["size_range"] = [f"{last.get('smallest', 0)},{last.get('largest', 'inf')}"]
    if "example" in query:
        return _defaults_in_1(model.name, last.get("augment") == "true") | query
    return query


def _defaults_in_1(detector: str, augment: bool) -> dict[str, Sequence[str]]:
    """A link to an example stands for its anchors, so it keeps those defaults of its time that decide them."""
    defaults = {}
    if policy_for(DETECTORS[detector].rule).default_masks != "even":
        defaults["masks"] = "even"
    if detector in ("keras", "keras-tiny"):
        defaults["resize"] = "letterbox"
    if augment:
        defaults["jitter"] = "0"
        if detector in _SCALE_RANGES_IN_1:
            defaults["scale_range"] = _SCALE_RANGES_IN_1[detector]
    return {name: [value] for name, value in defaults.items()}
