import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import anchorviz as av
from anchorviz.core.kmeans.rounding import round_anchors
from anchorviz.core.measures import iou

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


@pytest.mark.parametrize(("side", "recall"), [(40, 0), (39.9, 1), (2.5, 0), (2.6, 1)])
def test_the_ratio_rule_is_strict(side, recall):
    assert av.evaluate([(side, 10), (10, side)], [(10, 10)]).best_possible_recall == recall


def test_the_share_above_half_is_strict():
    assert av.evaluate([(10, 4.9), (10, 5), (10, 5.1), (10, 10)], [(10, 10)]).share_above_half == 0.5


@pytest.mark.parametrize("sizes", [[], [1, 2], [(1, 0)], [(1, np.nan)], [(1, np.inf)], [(1, 2, 3)], "text"])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(av.InputError, match="sizes"):
        av.evaluate(sizes, STOCK)


def test_rounding_keeps_anchors_distinct_and_above_zero():
    assert round_anchors(np.array([(0.2, 0.3), (5.1, 5.2), (5.4, 5.0)]), 0).tolist() == [[1, 1], [5, 5], [6, 5]]
    with pytest.raises(av.InputError, match="too small or too alike"):
        round_anchors(np.linspace(0.1, 0.4, 12).reshape(6, 2), 0)
