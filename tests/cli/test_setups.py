"""`anchorviz setups`, and the commands that it prints."""

import json
import shlex

import pytest

from anchorviz.cli import main
from tests.datasets import coco


@pytest.fixture
def setups(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(image_size, side, *words):
        rows = [(f"image{i % 20}", 0, i, i, side, side) for i in range(100)]
        (tmp_path / "my set.json").write_text(json.dumps(coco(rows, size=image_size)))
        assert main(["setups", "my set.json", *words]) == 0
        return capsys.readouterr().out.splitlines()

    return run


def test_the_printed_command_adopts_the_recommended_setup(setups, capsys):
    lines = setups((640, 640), 5, "--all")
    assert "Recommended: YOLOv5 P2 at input size 640." in lines
    assert "The median image is 640×640 pixels." in lines
    assert main(shlex.split(lines[-1])[1:]) == 0
    out = capsys.readouterr().out
    assert "for YOLOv5 P2 at input size 640x640" in out and "First change to" not in out


def test_an_anchor_free_model_gets_its_training_command(setups):
    lines = setups((640, 640), 5, "--detector", "yolov8")
    assert "YOLOv8 P2 is anchor-free, so there are no anchors to learn." in lines
    assert lines[-1] == "yolo detect train model=yolov8s-p2.yaml pretrained=yolov8s.pt data=data.yaml imgsz=640"


def test_tiles_are_sliced_split_by_split_trained_on_and_predicted_on(setups):
    commands = [line for line in setups((6000, 4000), 9, "--detector", "yolo11") if line.startswith(("sahi", "yolo "))]
    train, val, _, _, training, predict = map(shlex.split, commands)
    tile = train[train.index("--slice_size") + 1]
    assert "train.json" in train and "val.json" in val and train[train.index("--overlap_ratio") + 1] == "0.2"
    assert "data=tiles/data.yaml" in training
    assert predict[predict.index("--slice_width") + 1] == tile
