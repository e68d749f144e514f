import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import anchorviz as av
from anchorviz.core import feature_maps
from anchorviz.core.measures import iou
from anchorviz.core.rounding import round_anchors

STOCK = np.array(av.DETECTORS["yolov5"].anchors)
side = st.floats(0.01, 5000)
box = st.tuples(side, side).map(lambda pair: np.array([pair]))


@pytest.mark.parametrize(
    ("a", "b", "value"), [((100, 100), (110, 110), 100 / 121), ((10, 10), (20, 20), 0.25), ((10, 20), (20, 10), 1 / 3)]
)
def test_iou_by_hand(a, b, value):
    assert av.evaluate([a], [b]).mean_iou == pytest.approx(value)


@given(box, box)
def test_iou_is_symmetric_and_in_range(a, b):
    assert iou(a, b) == iou(b, a)
    assert 0 < iou(a, b).item() <= 1
    assert iou(a, a) == 1


@pytest.mark.parametrize(("size", "count"), [((40, 40), 6), ((10, 10), 3), ((213, 5), 0)])
def test_ratio_matches_by_hand(size, count):
    fit = av.evaluate([size], STOCK)
    assert (fit.anchors_per_box, fit.best_possible_recall) == (count, count > 0)


def test_the_ratio_rule_is_strict():
    assert av.evaluate([(40, 10), (39.9, 10), (10, 2.5), (10, 2.6)], [(10, 10)]).best_possible_recall == 0.5


@pytest.mark.parametrize("sizes", [[], [1, 2], [(1, 0)], [(1, np.nan)], [(1, np.inf)], [(1, 2, 3)], "text"])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(av.InputError, match="sizes"):
        av.evaluate(sizes, STOCK)


def test_rounding_keeps_anchors_distinct_and_above_zero():
    assert round_anchors(np.array([(0.2, 0.3), (5.1, 5.2), (5.4, 5.0)]), 0).tolist() == [[1, 1], [5, 5], [6, 5]]
    with pytest.raises(av.InputError, match="too small or too alike"):
        round_anchors(np.linspace(0.1, 0.4, 12).reshape(6, 2), 0)


def test_masks():
    assert feature_maps.even_masks(7, 3) == ((0, 1, 2), (3, 4), (5, 6))
    assert feature_maps.masks_by_size(STOCK) == ((0, 1, 2), (3, 4), (5, 6, 7, 8))
    assert list(map(len, feature_maps.masks_by_size(STOCK / 100))) == [7, 1, 1]
    assert list(map(len, feature_maps.masks_by_size(STOCK * 100))) == [1, 1, 7]


def test_collisions_by_hand():
    """Four equal boxes: two share a cell of stride 8, one is beside them, and one is in another image."""
    anchors, sizes = np.array([(10.0, 10), (15, 15)]), np.full((4, 2), 10.0)
    centres, image = np.array([(1, 1), (7, 7), (17, 1), (1, 1)]), np.array([0, 0, 0, 1])

    def lost(masks, strides, iou_thresh=None):
        positive = feature_maps.positives(sizes, anchors, "best-iou", iou_thresh)
        return feature_maps.lost_to_collisions(positive, masks, strides, centres, image)

    assert lost([(0,), (1,)], (8, 16)) == 0.25
    assert lost([(0,), (1,)], (32, 64)) == 0.5
    assert lost([(1,), (0,)], (2, 32), iou_thresh=0.213) == 0
    assert lost([(1,)], (8,)) == 1
