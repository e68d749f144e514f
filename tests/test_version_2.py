"""Exports of format version 2 open whole. Release 0.2.0 wrote `version_2/`; its report is kept without the charts."""

import json
from pathlib import Path

import pytest

import anchorviz as av
from anchorviz.analysis.settings.resolver import resolve

FOLDER = Path(__file__).parent / "version_2"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize(("detector", "name"), [(key, name) for key in EXPECTED for name in EXPECTED[key]["files"]])
def test_an_export_brings_its_anchors_and_setup(detector, name):
    settings, right = resolve({"current": av.read_config(FOLDER / name)}), EXPECTED[detector]
    assert settings.detector == detector
    assert [row.tolist() for row in settings.model.layout.rows] == right["rows"]
    assert json.loads(json.dumps({key: getattr(settings, key) for key in right["settings"]})) == right["settings"]
