from dataclasses import replace

import numpy as np
import pytest

import anchorviz as av
from anchorviz.analysis.boxes.selection import select_for_learning
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.analysis.verdict.held_out import gain_of, held_out_gain
from anchorviz.core.kmeans.search import KMeansSearch
from anchorviz.core.search import Proposal
from anchorviz.types import no_progress
from tests.datasets import cloud, coco, coco_of, labels_of, read


def test_the_interval_by_hand():
    """Ten images of one box, five gaining 0.1 and five 0.3: the standard error is 1/30, and t(9) is 2.262."""
    gain = gain_of(np.array([[1] * 10, [0.5] * 10, [0.6] * 5 + [0.8] * 5]))
    assert (gain.current, gain.learned) == pytest.approx((0.5, 0.7))
    assert (gain.low, gain.high) == pytest.approx((0.2 - 2.262 / 30, 0.2 + 2.262 / 30), abs=0.0005)


def test_more_boxes_in_the_same_images_do_not_narrow_the_interval():
    sums = np.array([[1] * 10, [0.5] * 10, [0.6] * 5 + [0.8] * 5])
    assert vars(gain_of(50 * sums)) == pytest.approx(vars(gain_of(sums)))


@pytest.mark.parametrize("detector", ["yolov5", "yolov3"])
def test_the_validation_split_judges_the_anchors_that_are_exported(detector):
    val = cloud(300, (50, 40), 0.4, seed=1)
    labels = read({"train.json": coco_of(cloud(500, spread=0.4)), "val.json": coco_of(val)})
    result = av.analyze(labels, detector, input_size=640)
    gain = result.held_out.plain
    assert gain.learned == pytest.approx(av.evaluate(val, result.anchors).mean_iou)
    assert gain.current == pytest.approx(av.evaluate(val, result.model.anchors).mean_iou)
    assert gain.low < gain.value - 0.005 and gain.high > gain.value + 0.005


def test_each_fold_learns_without_a_fifth_of_the_images():
    seen = []

    class Watched(KMeansSearch):
        def learn(self, boxes, task):
            seen.append(set(boxes.images.tolist()))
            return super().learn(boxes, task)

    labels, plan = labels_of(cloud(200), images=20), resolve({})
    plan = replace(plan, model=replace(plan.model, search=Watched()))
    held_out_gain(labels, select_for_learning(labels, plan), None, Proposal(plan.model.layout), plan, no_progress)
    left_out = [set(range(20)) - images for images in seen]
    assert list(map(len, left_out)) == [4] * 5
    assert set().union(*left_out) == set(range(20))


@pytest.mark.parametrize(("boxes", "images", "is_enough"), [(100, 10, True), (99, 10, False), (100, 9, False)])
def test_how_much_data_it_takes(boxes, images, is_enough):
    assert (av.analyze(labels_of(cloud(boxes), images=images)).held_out is not None) == is_enough


def test_a_fold_weighs_as_much_as_it_has_boxes():
    """With no rescaling, copies of the boxes must give the same means as the boxes."""
    sizes = np.vstack([cloud(400, (45, 90)), cloud(40, (10, 13))])
    images = [0] * 400 + list(range(1, 21)) * 2
    boxes = [(f"{image}", 0, 0, 0, *size) for image, size in zip(images, sizes.tolist(), strict=True)]
    held = av.analyze(read({"a.json": coco(boxes, size=(640, 640))}), scale_range=(1, 1)).held_out
    assert vars(held.rescaled) == pytest.approx(vars(held.plain))
