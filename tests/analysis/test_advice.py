"""Advice that must not stop short: AutoAnchor, the split of a grid's anchors, the elbow's K, and the largest boxes."""

import numpy as np
import pytest

import anchorviz as av
from anchorviz.core.measures import ratio
from tests.datasets import cloud, labels_of

UNMATCHED = np.vstack([cloud(300, (40, 40), 0.3), cloud(100, (300, 17), 0.03)])
CURRENT = av.parse_current("10,10 20,20 30,30 40,40 50,50 60,60 70,70 80,80 90,90")


@pytest.mark.parametrize("detector", ["yolov5", "yolov7"])
def test_nobody_is_told_to_retrain_where_autoanchor_steps_in(detector):
    result = av.analyze(labels_of(UNMATCHED), detector, current=CURRENT)
    assert result.verdict == "trial"
    assert "AutoAnchor" in result.reason and "same every time" in result.reason
    assert "needs no retraining" in result.next_step and "train again" not in result.next_step


def test_a_trainer_without_autoanchor_must_switch():
    result = av.analyze(labels_of(UNMATCHED), "mmyolo", current=CURRENT)
    assert (result.verdict, result.autoanchor_steps_in) == ("switch", False)


def test_p2_has_no_coco_default_and_no_run_without():
    result = av.analyze(labels_of(cloud(200, (40, 40), 0.3)), "yolov5-p2")
    assert result.current_name != "COCO default"
    assert "AutoAnchor" in result.next_step and "without" not in result.next_step


def test_square_targets_get_more_sizes_and_fewer_ratios(shared):
    labels = av.read_labels(shared / "data/images/sirst.zip")
    result, three = (av.analyze(labels, "torchvision-faster-rcnn", ratio_count=count) for count in (None, 3))
    assert (result.sizes.shape, len(result.aspect_ratios), three.sizes.shape) == ((5, 3), 1, (5, 1))
    assert result.fit.best_possible_recall > three.fit.best_possible_recall + 0.08
    assert any("only 4" in caution and result.setup.name in caution for caution in result.cautions)


@pytest.mark.parametrize("detector", ["torchvision-retinanet", "mmdetection-retinanet", "torchvision-faster-rcnn"])
@pytest.mark.parametrize(("size", "spread"), [((20, 20), 0), ((50, 50), 0.01), ((120, 60), 0.02)])
def test_nearly_uniform_boxes_get_no_odd_ratio_and_no_anchor_twice(detector, size, spread):
    result = av.analyze(labels_of(cloud(90, size, spread)), detector)
    assert 0.2 < result.aspect_ratios.min() <= result.aspect_ratios.max() < 3
    assert len(np.unique(result.anchors, axis=0)) == len(result.anchors)


def test_the_suggested_k_holds_for_anchors_learned_by_size_range(real, expected):
    labels, options = real("datasets/deeppcb.zip"), {"detector": "yolov3", "image_size": (640, 640)}
    curve = av.analyze(labels, **options).elbow()
    result = av.analyze(labels, k=curve.suggested, **options)
    assert curve.suggested > 6 and result.fit.mean_iou >= result.stock_fit.mean_iou
    assert curve.distance_at(curve.suggested) == pytest.approx(1 - result.learned.measures[curve.measure])


def test_the_largest_boxes_keep_the_match_that_they_had(real):
    result = av.analyze(real("datasets/visdrone_train_yolo.zip"), input_size=1280)
    largest = np.argsort(result.boxes.sizes.prod(axis=1))[-344:]
    assert not (result.current.matched & ~result.learned.matched)[largest].any()
    assert not any("move an anchor" in caution for caution in result.cautions)


def test_the_ratio_limit_of_a_config_decides_the_matches_and_the_guard():
    rows = "[[(10, 10)], [(40, 40)], [(80, 80)]]"
    text = f"model = dict(bbox_head=dict(prior_match_thr=2, prior_generator=dict(base_sizes={rows})))"
    sizes = np.vstack([cloud(3000, (30, 30), 0.25), cloud(10, (200, 200), 0.01)])
    result = av.analyze(labels_of(sizes), current=av.parse_current(text))
    assert not result.current.matched[
        result.boxes.sizes[:, 0] > 150
    ].any()  # 200 is within 4 times of 80, but not within 2
    assert result.current_fit.best_possible_recall == result.current.matched.mean()
    assert (ratio(result.anchors, result.boxes.sizes[result.boxes.sizes[:, 0] > 150]) < 2).any(axis=0).mean() >= 0.8
