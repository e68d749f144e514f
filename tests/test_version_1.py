"""Exports and links of format version 1 open whole. Release 0.1.0 wrote `version_1/`, from the industrial example."""

import json
from pathlib import Path
from urllib.parse import parse_qs

import pytest

import anchorviz as av
from anchorviz.analysis.settings.links import read_query
from anchorviz.analysis.settings.resolver import resolve

FOLDER = Path(__file__).parent / "version_1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize(("name", "right"), EXPECTED["exports"].items(), ids=EXPECTED["exports"])
def test_an_export_is_read_back(name, right):
    config = av.read_config(FOLDER / name)
    layout = resolve({"detector": right["detector"], "current": config}).model.layout
    assert [row.tolist() for row in layout.rows] == right["rows"]
    stated = dict(config.header)
    assert name == "keras.txt" or stated["input_size"] == "{}x{}".format(*right["input_size"])
    assert config.detector == right["detector"]


@pytest.mark.parametrize(("link", "rows"), EXPECTED["links"].items(), ids=EXPECTED["links"])
def test_a_link_to_an_example_gives_the_same_anchors(link, rows):
    result = av.analyze(av.example("industrial"), **read_query(parse_qs(link)).options)
    if "masks=size" in link:  # the same anchors, dealt out evenly
        anchors = [anchor for row in rows for anchor in row]
        rows = [anchors[:3], anchors[3:6], anchors[6:]]
    assert [row.tolist() for row in result.learned.layout.rows] == rows
