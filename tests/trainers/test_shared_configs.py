"""Every entry of the shared `configs/expected.json`. Its README explains the keys."""

import json
import re

import pytest

import anchorviz as av
from anchorviz.analysis.settings.resolver import resolve
from tests.datasets import SHARED

FOLDER = SHARED.parent / "configs"
EXPECTED = json.loads((FOLDER / "expected.json").read_text()) if FOLDER.exists() else {}


def settings_of(name):
    return resolve({"current": av.read_config(FOLDER / name)})


@pytest.mark.parametrize(("name", "right"), EXPECTED.items(), ids=EXPECTED)
def test_a_config_is_read_right_or_refused(name, right, real):
    try:
        settings = settings_of(name)
    except av.InputError as error:
        assert right.get("may_refuse") or right.get("must_refuse"), error
        assert not re.search(right.get("never_says", "^$"), str(error))
        return
    assert not right.get("must_refuse")
    if "same_as" in right:
        other = settings_of(right["same_as"])
        assert (settings.model, settings.in_effect.keys()) == (other.model, other.in_effect.keys())
    assert settings.detector == right.get("detector", settings.detector)
    assert settings.input_size[0] == right.get("input_size", settings.input_size[0])
    if "verdict" in right:
        labels = real(f"datasets/{right['set']}.zip")
        assert av.analyze(labels, current=settings.current).verdict == right["verdict"]
