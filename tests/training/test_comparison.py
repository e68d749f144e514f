import json

import numpy as np
import pytest

import anchorviz as av
from anchorviz.training.comparison import BENCHMARK_SPREAD, compare_by_name
from anchorviz.training.runs import runs_at
from tests.checkpoints import COCO_ROWS
from tests.run_folders import yolov5_run

OUR_ROWS = (np.array(COCO_ROWS) * 0.7).round(1).tolist()


def side(folder, name, scores, **options):
    return [yolov5_run(folder / f"{name}-{i}", best, **{"seed": i} | options) for i, best in enumerate(scores)]


@pytest.mark.parametrize(
    ("baseline", "learned", "gain", "spread", "verdict"),
    [
        ([0.30, 0.31], [0.35, 0.356], 4.8, 1.0, "switch"),
        ([0.35, 0.356], [0.30, 0.31], -4.8, 1.0, "keep"),
        ([0.30, 0.31], [0.31, 0.36], 3.0, 5.0, "tie"),
        ([0.30, 0.31], [0.31, 0.32], 1.0, 1.0, "tie"),
        ([0.300, 0.3001], [0.302, 0.3021], 0.2, 0.5, "tie"),
        ([0.30], [0.31], 1.0, BENCHMARK_SPREAD, "tie"),
        ([0.30], [0.31, 0.31], 1.0, BENCHMARK_SPREAD, "tie"),
        ([0.30], [0.40], 10.0, BENCHMARK_SPREAD, "switch"),
    ],
)
def test_the_gain_is_judged_against_the_spread(baseline, learned, gain, spread, verdict, tmp_path):
    found = av.compare_runs(baseline=side(tmp_path, "a", baseline), learned=side(tmp_path, "b", learned))
    assert (found.gain, found.spread, found.verdict, found.notes) == (gain, spread, verdict, ())
    assert ("our benchmark" in found.sentence) == (len(baseline) == 1)
    assert len(found.curves) == 10 * len(baseline + learned)


def test_runs_that_learned_nothing_are_named(tmp_path):
    found = av.compare_runs(side(tmp_path, "a", [0.001, 0.002]), side(tmp_path, "b", [0.001, 0.004]))
    assert found.verdict == "tie" and found.notes[0].startswith("No run reached 1 point of mAP")


def test_the_sentence(tmp_path):
    side(tmp_path, "baseline", [0.30, 0.31]), side(tmp_path, "learned", [0.35, 0.356])
    assert compare_by_name(runs_at(tmp_path)).sentence == (
        "Switch: the learned anchors gained 4.8 points of mAP@0.5:0.95 (30.5 to 35.3), more than chance "
        "(seeds differ by 1.0 points)."
    )


def test_runs_with_one_seed_give_no_spread(tmp_path):
    found = av.compare_runs(side(tmp_path, "a", [0.3, 0.3], seed=0), side(tmp_path, "b", [0.31, 0.31], seed=0))
    assert (found.verdict, found.spread) == ("tie", BENCHMARK_SPREAD)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": "other.yaml"}, r"differ in data: .*old has data\.yaml; .*new has other\.yaml"),
        ({"imgsz": 1280}, "differ in input size: .*old has 640; .*new has 1280"),
        ({"epochs": 20, "done": 20}, "differ in length.*old has 10 epochs; .*new has 20 epochs"),
        ({"done": 4}, "no learned run.*new stopped early, after 4 of 10 epochs"),
        ({"rows": COCO_ROWS}, "hold the same anchors"),
    ],
)
def test_runs_that_cannot_be_compared_are_named(options, message, tmp_path):
    with pytest.raises(av.InputError, match=message):
        av.compare_runs(yolov5_run(tmp_path / "old", rows=COCO_ROWS), yolov5_run(tmp_path / "new", **options))


def test_darknet_is_compared_by_map50_and_needs_an_evaluation(tmp_path):
    line = " 100: 1.2, 1.3 avg loss, 0.002 rate\n"
    for name, score in ("baseline", 0.5), ("learned", 0.6):
        (tmp_path / f"{name}.log").write_text(f"{line} mean average precision (mAP@0.50) = {score}, or 0 %\n")
    (tmp_path / "learned2.log").write_text(line)
    found = compare_by_name(runs_at(tmp_path))
    assert (found.gain, found.metric_name, found.step_name) == (10, "mAP@0.5", "iteration")
    assert "learned2.log is left out: it has no evaluation" in found.notes[0]


def test_other_differences_and_other_runs_are_noted(tmp_path):
    yolov5_run(tmp_path / "baseline"), yolov5_run(tmp_path / "learned", batch_size=8), yolov5_run(tmp_path / "exp")
    batch, other = compare_by_name(runs_at(tmp_path)).notes
    assert "differ in their batch size" in batch
    assert other.endswith("exp.")


def test_sides_are_never_guessed(tmp_path):
    runs = side(tmp_path / "learned", "exp", [0.3, 0.4])
    with pytest.raises(av.InputError, match="do not say which runs"):
        compare_by_name(runs_at(tmp_path / "learned"))
    with pytest.raises(av.InputError, match="given twice"):
        av.compare_runs(runs, runs[1:])


def test_a_run_that_ignored_the_kits_anchors_is_caught(tmp_path):
    old = yolov5_run(tmp_path / "baseline", rows=COCO_ROWS)
    good = yolov5_run(tmp_path / "learned-0", rows=OUR_ROWS)
    bad = yolov5_run(tmp_path / "learned-1", rows=(np.array(OUR_ROWS) + 1).tolist())
    for run in old, good, bad:
        (run / "kit.json").write_text(json.dumps({"learned": {"anchors": OUR_ROWS}}))
    found = av.compare_runs(old, [good, bad])
    assert "learned-1 is left out: it did not train with the learned anchors" in found.notes[0]
    assert found.is_for(np.vstack(OUR_ROWS))
    assert not found.is_for(np.vstack(COCO_ROWS))
