"""The kit's scripts, run with a stand-in for the trainer. `tests/real_trainers` runs them with real ones."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml

import anchorviz as av
from anchorviz.kit import has_kit, kit_files, kit_steps, kit_zip
from tests.datasets import write
from tests.kits import run_kit, tiny_dataset
from tests.model_files import DARKNET, FOUR_ROWS, model_yaml

RECORDER = "import json, sys\nprint(json.dumps(sys.argv[1:]), file=open('calls', 'a'))\n"
NET = "[net]\nmax_batches=1000\nsteps=800,900\nbatch=1\nmosaic=1\n"


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return tiny_dataset(tmp_path_factory.mktemp("data") / "set")


@pytest.fixture(scope="module")
def labels(dataset):
    return av.read_labels(dataset)


@pytest.fixture
def trainer(tmp_path):
    files = {
        "train.py": RECORDER,
        "models/yolov5s.yaml": model_yaml(),
        "cfg/training/yolov7.yaml": model_yaml(),
        "data/hyps/hyp.scratch-low.yaml": "lr0: 0.01\nanchors: 3\nanchor_t: 4\n",
        "data/hyp.scratch.custom.yaml": "lr0: 0.01\n",
        "cfg/yolov4-tiny.cfg": DARKNET["yolov4-tiny"].replace("[net]\n", NET).replace("classes=2", "classes=80"),
    }
    return write(tmp_path / "trainer", files)


def calls(trainer):
    return [json.loads(line) for line in (trainer / "calls").read_text().splitlines()]


def value(call, flag):
    return call[call.index(flag) + 1]


def rows(config):
    return [[list(config.anchors[i]) for i in mask] for mask in config.masks]


def learned_rows(result):
    return [row.tolist() for row in result.learned.layout.rows]


def test_yolov5_trains_both_sides_over_two_seeds(labels, dataset, trainer, tmp_path):
    result, kit = av.analyze(labels, input_size=320), tmp_path / "kit"
    av.write_kit(result, kit)
    assert run_kit(kit, trainer, "--device", "0", DATA=dataset / "data.yaml", EPOCHS=7).returncode == 0
    assert [(value(call, "--name"), value(call, "--seed"), "--noautoanchor" in call) for call in calls(trainer)] == [
        ("baseline-0", "0", False),
        ("learned-0", "0", True),
        ("baseline-1", "1", False),
        ("learned-1", "1", True),
    ]
    for call in calls(trainer):
        assert [value(call, flag) for flag in ("--img", "--epochs", "--device")] == ["320", "7", "0"]
        assert value(call, "--data") == str(dataset / "data.yaml")
    baseline, learned = (yaml.safe_load((kit / f"{side}.yaml").read_text()) for side in ("baseline", "learned"))
    assert baseline == yaml.safe_load(model_yaml())
    assert learned == baseline | {"anchors": np.reshape(learned_rows(result), (3, -1)).tolist()}
    assert (kit / "learned-hyp.yaml").read_text() == "lr0: 0.01\nanchor_t: 4\n"

    assert "already trained" in run_kit(kit, trainer, DATA=dataset / "data.yaml", EPOCHS=7).stdout
    longer = run_kit(kit, trainer, DATA=dataset / "data.yaml", EPOCHS=30)
    assert longer.returncode == 2 and "other values" in longer.stderr and "EPOCHS=7 " in longer.stderr
    assert len(calls(trainer)) == 4
    with pytest.raises(av.InputError, match="not an empty folder"):
        av.write_kit(result, kit, force=True)


@pytest.mark.parametrize(
    "paths",
    [
        "train: images/train\nval: [images/val]",
        "train: ../images/train\nval: ../images/val",
        "path: images\ntrain: train\nval: val",
    ],
)
def test_paths_that_start_at_the_dataset_yaml_reach_the_trainer(paths, labels, trainer, tmp_path):
    dataset = tiny_dataset(tmp_path / "data" / "set")
    (dataset / "data.yaml").write_text(f"{paths}\nnames: [red, green]\n")
    av.write_kit(av.analyze(labels), tmp_path / "kit")
    assert run_kit(tmp_path / "kit", trainer, DATA=dataset / "data.yaml", SEEDS=0).returncode == 0
    given = yaml.safe_load(Path(value(calls(trainer)[0], "--data")).read_text())
    splits = {split: [str(dataset / "images" / split)] for split in ("train", "val")}
    assert given == {**splits, "names": ["red", "green"]}


def test_yolov7_has_no_seeds(labels, dataset, trainer, tmp_path):
    av.write_kit(av.analyze(labels, "yolov7"), tmp_path / "kit")
    assert run_kit(tmp_path / "kit", trainer, DATA=dataset / "data.yaml").returncode == 0
    assert [(value(call, "--img-size"), "--seed" in call) for call in calls(trainer)] == [("640", False)] * 2


def test_the_users_model_yaml_is_the_baseline_as_it_is(labels):
    result = av.analyze(labels, current=av.parse_current(model_yaml() + "width_multiple: 0.75\n"))
    files = kit_files(result)
    assert (files["baseline.yaml"].decode(), files["learned.yaml"]) == (
        model_yaml() + "width_multiple: 0.75\n",
        av.patch_config(result),
    )
    assert b"yolov5m.pt" in files["train.sh"]


def test_pasted_anchors_are_the_baseline(labels, dataset, trainer, tmp_path):
    pasted = "anchors:\n- [5,6, 7,8, 9,10]\n- [15,16, 17,18, 19,20]\n- [45,46, 47,48, 49,50]"
    av.write_kit(av.analyze(labels, current=av.parse_current(pasted)), tmp_path / "kit")
    run_kit(tmp_path / "kit", trainer, DATA=dataset / "data.yaml", SEEDS="")
    assert rows(av.read_config(tmp_path / "kit" / "baseline.yaml")) == rows(av.parse_current(pasted))


@pytest.mark.parametrize("has_config", [False, True])
def test_darknets_cfgs_differ_in_the_anchors_alone(has_config, labels, dataset, trainer, tmp_path):
    current = av.parse_current(DARKNET["yolov4-tiny"].replace("[net]\n", NET)) if has_config else None
    result, kit = (
        av.analyze(labels, "yolov4-tiny", input_size=128, resize="letterbox", current=current),
        tmp_path / "kit",
    )
    av.write_kit(result, kit)
    done = run_kit(kit, trainer, DARKNET="echo", DATA=dataset.parent / "obj.data", WEIGHTS="", ITERATIONS=100, BATCH=8)
    assert (done.returncode, done.stdout.count("-dont_show -map -clear")) == (0, 4)
    baseline, learned = ((kit / "runs" / run / "model.cfg").read_text() for run in ("baseline-0", "learned-1"))
    assert rows(av.parse_current(baseline)) == rows(av.parse_current(DARKNET["yolov4-tiny"]))
    assert rows(av.parse_current(learned)) == learned_rows(result)
    different = set(baseline.splitlines()) ^ set(learned.splitlines())
    assert {line.split("=")[0] for line in different} <= {"anchors", "mask", "num", "filters"}
    shared = {"width=128", "letter_box=1", "mosaic=0", "max_batches=100", "steps=80,90", "batch=8", "classes=2"}
    assert shared <= set(baseline.splitlines())
    assert "backup=../kit/runs/learned-1\n" in (kit / "runs" / "learned-1" / "obj.data").read_text()


def test_darknet_does_not_train_a_cfg_with_other_classes(labels, dataset, trainer, tmp_path):
    av.write_kit(av.analyze(labels, current=av.read_config(trainer / "cfg/yolov4-tiny.cfg")), tmp_path / "kit")
    done = run_kit(tmp_path / "kit", trainer, DARKNET="echo", DATA=dataset.parent / "obj.data", WEIGHTS="")
    assert (done.stdout, "has classes=80" in done.stderr) == ("", True)


def test_the_script_stops_before_training_where_a_value_is_wrong(labels, dataset, trainer, tmp_path):
    kit = tmp_path / "kit"
    av.write_kit(av.analyze(labels), kit)
    (trainer / "four.yaml").write_text(model_yaml(FOUR_ROWS, (2, 3, 4, 5)))
    assert "from the folder of YOLOv5" in run_kit(kit, tmp_path).stderr
    assert "Set DATA at the top" in run_kit(kit, trainer, DATA="").stderr
    assert "has 4 feature maps" in run_kit(kit, trainer, DATA=dataset / "data.yaml", MODEL="four.yaml").stderr
    av.write_kit(av.analyze(labels, strides=(4, 8, 16)), kit, force=True)
    assert "Set MODEL at the top" in run_kit(kit, trainer, DATA=dataset / "data.yaml").stderr
    assert not (trainer / "calls").exists()


@pytest.mark.parametrize(
    ("detector", "values"),
    [
        ("yolov5", lambda root: {"DATA": root / "set" / "data.yaml"}),
        ("yolov4-tiny", lambda root: {"DATA": root / "obj.data", "DARKNET": "echo", "WEIGHTS": ""}),
        (
            "detectron2-retinanet",
            lambda root: dict.fromkeys(
                ["MODEL", "TRAIN_JSON", "TRAIN_IMAGES", "VAL_JSON", "VAL_IMAGES"], root / "val.json"
            ),
        ),
    ],
)
def test_a_kit_for_tiles_does_not_train_on_whole_images(detector, values, labels, dataset, trainer, tmp_path):
    av.write_kit(av.analyze(labels, detector, input_size=64, tile=64), tmp_path / "kit")
    done = run_kit(tmp_path / "kit", trainer, **values(dataset.parent))
    assert "has 96x96 pixels, but these anchors are for tiles of 64x64" in done.stderr
    assert not (tmp_path / "kit" / "runs").exists()
    if detector != "detectron2-retinanet":
        tiles = tiny_dataset(tmp_path / "tiles" / "set", side=64)
        assert run_kit(tmp_path / "kit", trainer, **values(tiles.parent)).returncode == 0


def test_a_path_stays_text_in_the_script(trainer, tmp_path):
    dataset = tiny_dataset(tmp_path / "it's $(touch made) `touch made` } {{ 1 }}\n\"行")
    kit = tmp_path / "a $kit"
    av.write_kit(av.analyze(av.read_labels(dataset)), kit)
    assert run_kit(kit, trainer).returncode == 0
    assert value(calls(trainer)[0], "--data") == str(dataset / "data.yaml")
    assert not (trainer / "made").exists()


@pytest.mark.parametrize("detector", av.DETECTORS)
def test_every_detector_has_a_kit_or_steps_in_words(detector, labels):
    result = av.analyze(labels, detector)
    assert has_kit(result) != detector.startswith(("torchvision", "paddle", "keras"))
    if has_kit(result):
        archive = zipfile.ZipFile(io.BytesIO(kit_zip(result)))
        assert archive.read("anchorviz-kit/train.sh").startswith(b"#!/usr/bin/env bash")
        assert "bash anchorviz-kit/train.sh" in kit_steps(result)[1]
    else:
        with pytest.raises(av.InputError, match=r"Kits exist only.*Train with your current anchors"):
            kit_zip(result)
