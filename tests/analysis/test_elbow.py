import pytest

import anchorviz as av
from anchorviz.core.rules.rule import RESCALED_IOU
from tests.datasets import cloud, labels_of

NARROW = labels_of(cloud(80, spread=0.03))


def test_the_elbow_follows_learning_from_rescaled_boxes():
    result = av.analyze(NARROW, augment=True)
    assert result.elbow().mean_iou[8] == pytest.approx(result.learned.measures[RESCALED_IOU], abs=0.003)


def test_the_elbow_goes_past_the_chosen_k():
    assert av.analyze(NARROW, k=18).elbow().k[-1] == 21


@pytest.mark.parametrize(("detector", "k"), [("yolov5", 3), ("yolov3", 9), ("keras", 9), ("keras-tiny", 6)])
def test_the_suggested_k_is_one_that_the_trainer_takes(detector, k):
    """YOLOv3 learns by size range, so one map gets these boxes, and K = 3 would leave it a single anchor."""
    assert av.analyze(NARROW, detector).elbow().suggested == k


def test_suggest_refuses_no_maps():
    with pytest.raises(av.InputError, match="maps"):
        av.elbow(cloud(20), 3).suggest(0)
