import numpy as np
import pytest

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.boxes import Boxes
from anchorviz.core.layout import Layout, even_masks
from anchorviz.core.rules.best_iou import COLLISIONS, BestIouRule
from anchorviz.core.rules.ratio import RatioRule
from anchorviz.core.rules.rule import MEAN_IOU, RESCALED_IOU


def boxes_of(sizes, centres=None, images=None):
    count = len(sizes)
    return Boxes(
        sizes=np.array(sizes, float),
        centres=np.zeros((count, 2)) if centres is None else np.array(centres, float),
        images=np.arange(count) if images is None else np.array(images),
        classes=np.zeros(count, int),
        class_names=["a"],
        per_image=True,
    )


def assess(rule, boxes, layout):
    return rule.assess(boxes, boxes, layout)


SQUARES = boxes_of([(10, 10), (10, 10), (30, 30), (100, 100), (500, 500)])
# Neither in order of area nor with consecutive masks: 10 and 20 are on stride 8, and 100 on stride 16.
SHUFFLED = Layout(((20, 20), (100, 100), (10, 10)), ((2, 0), (1,)), (8, 16))


@pytest.mark.parametrize(
    ("rule", "shares", "matched"),
    [
        (RatioRule(), (0.6, 0.4), [True, True, True, True, False]),  # 30 is within 4 times of both 20 and 100
        (BestIouRule(), (0.6, 0.4), [True] * 5),
        (BestIouRule(iou_thresh=0.08), (0.6, 0.6), [True] * 5),  # 30 against 100 is 0.09
    ],
)
def test_map_shares_by_hand(rule, shares, matched):
    found = assess(rule, SQUARES, SHUFFLED)
    assert (found.map_shares, found.matched.tolist()) == (shares, matched)
    assert rule.matched(SQUARES, SHUFFLED).tolist() == matched
    assert found.matching.best.tolist() == [2, 2, 0, 1, 1]
    assert found.measures[MEAN_IOU] == pytest.approx((1 + 1 + 4 / 9 + 1 + 1 / 25) / 5)


def test_a_box_whose_best_anchor_is_in_no_mask_is_unmatched():
    layout = Layout(SHUFFLED.pairs, ((0,), (1,)), (8, 16))
    assert assess(BestIouRule(), SQUARES, layout).matched.tolist() == [False, False, True, True, True]


def test_the_rescaled_iou_is_that_of_the_rescaled_boxes():
    assert RatioRule().assess(SQUARES, boxes_of([(5, 5)]), SHUFFLED).measures[RESCALED_IOU] == 0.25


def test_collisions_by_hand():
    """Four equal boxes: two share a cell of stride 8, one is beside them, and one is in another image."""
    boxes = boxes_of([(10, 10)] * 4, [(1, 1), (7, 7), (17, 1), (1, 1)], [0, 0, 0, 1])

    def lost(masks, strides, iou_thresh=None):
        return assess(BestIouRule(iou_thresh), boxes, Layout(((10, 10), (15, 15)), masks, strides)).measures[COLLISIONS]

    assert lost([(0,), (1,)], (8, 16)) == 0.25
    assert lost([(0,), (1,)], (32, 64)) == 0.5
    assert lost([(1,), (0,)], (2, 32), iou_thresh=0.213) == 0
    assert lost([(1,)], (8,)) == 1


def test_collisions_need_positions():
    assert COLLISIONS not in assess(BestIouRule(), boxes_of([(10, 10)], [(np.nan, np.nan)]), SHUFFLED).measures


def test_the_largest_box_is_four_times_the_largest_anchor():
    assert RatioRule().largest_box(SHUFFLED) == (400, 400)


def test_a_layout_in_map_order():
    assert SHUFFLED.in_map_order() == Layout(((10, 10), (20, 20), (100, 100)), ((0, 1), (2,)), (8, 16))
    assert [SHUFFLED.map_of(anchor) for anchor in range(4)] == [0, 1, 0, None]


def test_masks():
    assert even_masks(7, 3) == ((0, 1, 2), (3, 4), (5, 6))


def test_augmentation_covers_its_range_evenly_cuts_to_the_input_and_drops_small_boxes():
    copies, source = Augmentation((0.5, 1.5), min_side=2).apply(boxes_of([(2, 10), (100, 600)]), (640, 640))
    small, large = copies.sizes[source == 0], copies.sizes[source == 1]
    assert len(small) / len(large) == pytest.approx(0.5, abs=0.001)
    assert np.quantile(large[:, 0], [0, 0.25, 1]) == pytest.approx([50, 75, 150], abs=0.1)
    assert large[:, 1].max() == 640


def test_boxes_in_other_rows_of_the_grid_do_not_collide():
    boxes = boxes_of([(10, 10)] * 3, [(1, 1), (1, 9), (9, 1)], [0, 0, 0])
    assert assess(BestIouRule(), boxes, SHUFFLED).measures[COLLISIONS] == 0


def test_augmentation_drops_a_box_for_either_side():
    _, source = Augmentation((1, 1), min_side=2).apply(boxes_of([(2, 9), (9, 2), (3, 3)]), (640, 640))
    assert set(source) == {2}
