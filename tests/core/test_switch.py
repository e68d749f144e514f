"""The guard's groups, and when the ratio rule calls the current anchors broken."""

from dataclasses import replace

import numpy as np
import pytest

from anchorviz.analysis.verdict.policy import reason_to_switch
from anchorviz.core.layout import Layout
from anchorviz.core.rules.groups import find_groups, uncovered
from anchorviz.core.rules.ratio import RatioRule
from tests.core.test_rules import assess, boxes_of

COMMON, THIN, FLAT = (40, 40), (3, 30), (30, 3)


def test_the_groups_are_classes_of_ten_and_the_largest_thousandth():
    sides = np.arange(1, 20_001)
    boxes = replace(
        boxes_of(np.stack([sides, sides], axis=1)), classes=np.repeat([0, 1, 2], [9, 10, 19_981]), class_names="abc"
    )
    groups = {group.name: sorted(group.rows) for group in find_groups(boxes)}
    assert list(groups) == ["class b", "class c", "the largest boxes"]
    assert groups["the largest boxes"] == list(range(19_980, 20_000))


@pytest.mark.parametrize(("matched", "count"), [(8, 0), (7, 2)])
def test_a_group_needs_four_in_five_matched(matched, count):
    assert len(uncovered(find_groups(boxes_of([COMMON] * 10)), np.arange(10) < matched)) == count


def reason(thin, flat, *, thin_class=0):
    """Among 1,000 boxes, where the current anchors match the common ones, and the learned anchors the thin ones too."""
    sizes = [THIN] * thin + [FLAT] * flat + [COMMON] * (1000 - thin - flat)
    boxes = replace(boxes_of(sizes), classes=np.repeat([thin_class, 0], [thin, 1000 - thin]), class_names="ab")
    current, learned = (assess(RatioRule(), boxes, Layout.even(pairs, (8,))) for pairs in ((COMMON,), (THIN, COMMON)))
    return reason_to_switch(current, learned, np.ones(1000, bool), 1)


def test_recall_must_go_from_at_most_98_percent_to_above():
    assert "2.5%" in reason(thin=25, flat=0)
    assert reason(thin=15, flat=0) is None
    assert reason(thin=25, flat=25) is None


def test_a_class_that_becomes_learnable_is_a_reason():
    assert "class b" in reason(thin=15, flat=0, thin_class=1)
