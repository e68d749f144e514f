import re
from pathlib import Path

import pytest

import anchorviz as av
from anchorviz.labels.formats import TITLES
from tests.datasets import cloud, coco_of, write
from tests.model_files import model_yaml

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_code_in_the_docs_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"dataset/a.json": coco_of(cloud(300, spread=0.5)), "model.yaml": model_yaml()}))
    names = {}
    for page in PAGES:
        for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            exec(code, names)
    assert av.read_config("patched.yaml").anchors == tuple(map(tuple, names["result"].anchors))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_detector_and_format_is_listed():
    trainers, formats = ((ROOT / "docs" / name).read_text("utf-8") for name in ("trainers.md", "formats.md"))
    for name, detector in av.DETECTORS.items():
        assert f"| `{name}` | {detector.input_size[0]} | {detector.resize.name} |" in trainers
    assert all(f"`{name}`" in formats for name in TITLES)
