import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchorviz.core.kmeans.clustering import learn_anchors
from anchorviz.core.kmeans.size_ranges import MIN_SIDE, learn_by_range, range_limits
from anchorviz.core.layout import Layout, even_masks
from anchorviz.core.measures import box_sides
from anchorviz.trainers.coco_defaults import YOLOV3
from tests.datasets import cloud

STRIDES = (8, 16, 32)
STOCK = YOLOV3
SMALL = cloud(500, (14, 14), 0.2)


def test_the_ranges_by_hand():
    assert range_limits(STRIDES).tolist() == [64, 128, np.inf]
    assert range_limits((16, 32)).tolist() == [128, np.inf]


def test_maps_without_boxes_keep_their_anchors():
    layout = learn_by_range(SMALL, STOCK, 9, 0)
    assert layout.pairs[3:] == STOCK.pairs[3:]
    assert layout.rows[0].tolist() == learn_anchors(SMALL, 3).round().tolist()
    assert [layout.origin(i) for i in range(9)] == ["learned"] * 3 + ["kept"] * 6


def test_each_map_learns_from_its_own_boxes_however_few_they_are_beside_the_others():
    groups = [SMALL, cloud(30, (90, 90), 0.05), cloud(30, (300, 200), 0.05)]
    layout = learn_by_range(np.vstack(groups), STOCK, 9, 1)
    for row, own in zip(layout.rows, groups, strict=True):
        assert row == pytest.approx(learn_anchors(own, 3), abs=0.051)
    assert layout.kept == layout.spare == ()


@pytest.mark.parametrize(("large", "kept"), [(9, (3, 4, 5, 6, 7, 8)), (11, (3, 4, 5))])
def test_a_map_learns_from_two_percent_of_the_boxes(large, kept):
    assert learn_by_range(np.vstack([SMALL, cloud(large, (300, 300), 0.1)]), STOCK, 9, 0).kept == kept


def test_current_anchors_that_would_take_the_small_boxes_are_replaced():
    layout = learn_by_range(SMALL, Layout.even(learn_anchors(SMALL, 9), STRIDES), 9, 0)
    assert layout.spare == (3, 4, 5, 6, 7, 8)
    assert layout.anchors[3:, 0].tolist() == [72, 91, 114, 144, 181, 228]


def test_a_range_with_too_few_sizes_is_filled_with_spares():
    layout = learn_by_range(np.array([[10.0, 12]] * 50), STOCK, 9, 0)
    assert layout.pairs[0] == (10, 12)
    assert [layout.origin(i) for i in range(3)] == ["learned", "spare", "spare"]


def test_no_anchor_is_a_pixel_thin():
    assert learn_by_range(cloud(500, (1, 30), 0.2), STOCK, 9, 0).anchors.min() == MIN_SIDE


@given(
    strides=st.sampled_from([(32,), (16, 32), STRIDES, (4, 8, 16, 32)]),
    k=st.integers(4, 13),
    side=st.floats(4, 400),
    current_side=st.floats(4, 400),
    decimals=st.integers(0, 1),
)
def test_any_model_gets_k_distinct_rising_anchors_in_even_masks(strides, k, side, current_side, decimals):
    current = Layout.even(cloud(3 * len(strides), (current_side, current_side), 0.8).round() + 1, strides)
    layout = learn_by_range(cloud(60, (side, side), 0.5), current, k, decimals)
    assert len(set(layout.pairs)) == k
    assert layout.masks == even_masks(k, len(strides))
    assert (np.diff(box_sides(layout.anchors)) >= 0).all()
    assert {layout.pairs[i] for i in layout.kept} <= set(current.pairs)
