"""The verdict against what the training benchmark shows."""

import numpy as np
import pytest

import anchorviz as av
from anchorviz.core.rules.best_iou import COLLISIONS, TOO_COARSE
from tests.datasets import cloud, labels_of

SMALL = cloud(600, (13, 13), 0.15)


def as_current(result):
    return av.parse_current(" ".join(f"{w:g},{h:g}" for w, h in result.anchors))


@pytest.mark.parametrize(("detector", "masks"), [("yolov5", "even"), ("yolov3", "range"), ("yolov4", "range")])
def test_the_default_is_the_scheme_that_trains_best_under_the_rule(detector, masks):
    assert av.analyze(labels_of(SMALL), detector).settings.masks == masks


@pytest.mark.parametrize("detector", ["yolov3", "yolov4"])
def test_plain_k_means_is_never_advised_under_the_best_iou_rule(detector):
    result = av.analyze(labels_of(SMALL), detector, masks="even")
    assert result.held_out.rescaled.low > result.policy.clear_gain
    assert result.verdict == "keep"
    assert "by size range" in result.reason


def test_current_anchors_from_plain_k_means_are_worth_replacing_although_they_fit_better():
    labels = labels_of(SMALL)
    result = av.analyze(labels, "yolov3", current=as_current(av.analyze(labels, "yolov3", masks="even")))
    assert result.fit.mean_iou < result.current_fit.mean_iou
    assert result.current.measures[TOO_COARSE] > 0.5
    assert result.learned.measures[TOO_COARSE] == 0
    assert result.verdict == "trial"
    assert "too coarse" in result.reason


def test_with_iou_thresh_a_better_fit_is_no_reason_to_leave_the_coco_default_but_is_to_leave_other_anchors():
    labels = labels_of(SMALL)
    result = av.analyze(labels, "yolov4")
    assert result.held_out.rescaled.low > result.policy.clear_gain
    assert result.verdict == "keep"
    too_large = av.parse_current(" ".join(f"{side},{side}" for side in range(60, 330, 30)))
    assert av.analyze(labels, "yolov4", current=too_large).verdict == "trial"


@pytest.mark.parametrize(
    ("name", "input_size", "verdict"), [("bccd", 256, "trial"), ("deeppcb", 256, "trial"), ("neu_det", 224, "keep")]
)
def test_the_best_iou_verdict_tells_the_gains_in_training_from_the_loss(name, input_size, verdict, shared):
    labels = av.read_labels(shared / f"data/images/{name}.zip")
    result = av.analyze(labels, "yolov3", input_size=input_size, resize="letterbox", scale_range=(0.5, 1.5), jitter=0)
    assert result.verdict == verdict


def test_the_default_is_content_with_its_own_anchors():
    labels = labels_of(SMALL)
    first = av.analyze(labels, "yolov3")
    second = av.analyze(labels, "yolov3", current=as_current(first))
    assert (first.verdict, second.verdict) == ("trial", "keep")
    assert np.array_equal(first.anchors, second.anchors)


@pytest.mark.parametrize(("count", "verdict"), [(19, "keep"), (50, "trial")])
def test_a_plainly_bad_fit_needs_nothing_held_out(count, verdict):
    result = av.analyze(labels_of(cloud(count, (50, 400), 0.1)), "yolov5")
    assert result.held_out is None
    assert result.current_fit.share_above_half < 0.5
    assert result.verdict == verdict


def test_the_grid_rule_is_judged_by_the_share_of_foreground_boxes():
    result = av.analyze(labels_of(SMALL), "torchvision-retinanet")
    assert result.held_out.plain.current == pytest.approx(result.current_fit.best_possible_recall)
    assert "boxes at IoU 0.5 or more" in result.reason


def test_the_guard_also_protects_anchors_learned_by_range():
    sizes = np.vstack([SMALL, cloud(10, (300, 4), 0.05)])
    guarded, unguarded = (av.analyze(labels_of(sizes), masks="range", guard=guard) for guard in (True, False))
    assert unguarded.learned.uncovered
    assert not guarded.learned.uncovered


@pytest.mark.parametrize(
    "options",
    [
        {"detector": "yolov3", "input_size": 640, "resize": "letterbox"},
        *({"detector": name} for name in ("yolov3", "yolov3-tiny", "yolov4", "mmdetection", "paddle", "keras")),
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_the_default_loses_no_more_boxes_to_collisions_on_a_dense_set(options, real):
    result = av.analyze(real("datasets/visdrone_val.zip"), **options)
    assert result.learned.measures[COLLISIONS] <= result.current.measures[COLLISIONS]
    assert result.anchors.min() >= 2
