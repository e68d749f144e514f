import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import anchorviz as av
from anchorviz.core.elbow import suggest_k
from anchorviz.core.measures import iou
from tests.datasets import cloud

METHODS = ["refined", "classic"]
seeds = st.integers(0, 1000)
sets = st.builds(cloud, st.sampled_from([12, 60, 400, 5000]), spread=st.sampled_from([0.02, 0.3, 1]), seed=seeds)


def score(sizes, anchors):
    return av.evaluate(sizes, anchors).mean_iou


@given(sets, st.integers(1, 9), seeds)
def test_refined_is_never_worse_than_classic(sizes, k, seed):
    refined, classic = (score(sizes, av.learn_anchors(sizes, k, method, seed)) for method in METHODS)
    assert refined >= classic - 1e-9


@given(sets, st.sampled_from([0.003, 0.7, 13]), st.sampled_from(METHODS))
def test_scaling_the_boxes_scales_the_anchors(sizes, factor, method):
    assert av.learn_anchors(sizes * factor, 4, method) == pytest.approx(av.learn_anchors(sizes, 4, method) * factor)


@given(sets, seeds, st.sampled_from(METHODS))
def test_row_order_changes_nothing(sizes, seed, method):
    shuffled = np.random.default_rng(seed).permutation(sizes)
    assert np.array_equal(av.learn_anchors(shuffled, 5, method), av.learn_anchors(sizes, 5, method))


@given(st.integers(1, 12), seeds, st.sampled_from(METHODS))
def test_k_distinct_sizes_are_found_exactly(k, seed, method):
    distinct = cloud(k, spread=0.8, seed=seed)
    sizes = distinct.repeat(np.random.default_rng(seed).integers(1, 300, k), axis=0)
    assert np.array_equal(av.learn_anchors(sizes, k, method, seed), distinct[distinct.prod(axis=1).argsort()])


def test_classic_ends_with_each_anchor_at_the_mean_of_its_boxes():
    sizes = cloud(500, spread=0.7)
    anchors = av.learn_anchors(sizes, 5, "classic", input_size=1)
    owner = iou(anchors, sizes).argmax(axis=0)
    assert anchors == pytest.approx(np.array([sizes[owner == i].mean(axis=0) for i in range(5)]))


SIDES = np.linspace(5, 300, 500)
DEGENERATE = {
    "one height": np.stack([SIDES, np.full(500, 20)], axis=1),
    "squares": np.stack([SIDES, SIDES], axis=1),
    "two tight clumps": np.vstack([cloud(9000, (10, 10), 1e-5), cloud(9000, (300, 200), 1e-5)]),
    "one huge outlier": np.vstack([cloud(9000), [(1e9, 1e9)]]),
    "under one pixel": cloud(500, (0.01, 0.02), 0.5),
    "nearly identical": np.vstack([np.full((5000, 2), 20), cloud(9)]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_sets_give_valid_anchors(name, method):
    anchors = av.learn_anchors(DEGENERATE[name], 9, method)
    assert len(np.unique(anchors, axis=0)) == 9
    assert (anchors > 0).all()
    assert (np.diff(anchors.prod(axis=1)) >= 0).all()


@pytest.mark.parametrize("name", DEGENERATE)
def test_the_elbow_never_gets_worse_and_agrees_with_learn_anchors(name):
    sizes = DEGENERATE[name]
    curve = av.elbow(sizes, 9)
    assert (curve.gain[1:] >= 0).all()
    assert curve.mean_iou[8] == pytest.approx(score(sizes, av.learn_anchors(sizes)), abs=0.002)


@pytest.mark.parametrize(("sizes", "most"), [([(3, 4)], 1), ([(3, 4)] * 50, 1), ([(3, 4), (5, 6), (3, 4)], 2)])
def test_too_few_sizes_name_the_largest_k(sizes, most):
    with pytest.raises(av.InputError, match=f"largest K that works is {most}"):
        av.learn_anchors(sizes)
    assert av.elbow(sizes).k[-1] == most


def test_the_elbow_uses_the_chosen_method():
    sizes = cloud(300, spread=0.8)
    classic = score(sizes, av.learn_anchors(sizes, 4, "classic"))
    assert av.elbow(sizes, 4, "classic").mean_iou[3] == pytest.approx(classic)


def test_the_suggested_k():
    assert suggest_k([3, 6, 9, 12], [0.35, 0.22, 0.18, 0.16]) == 9
    assert suggest_k([3, 6], [0.5, 0.2]) == 6
    assert suggest_k([], []) is None


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 65}, {"k": 2.5}, {"method": "mean"}, {"seed": -1}])
def test_bad_options_are_refused(options):
    with pytest.raises(av.InputError, match="must be"):
        av.learn_anchors(cloud(99), **options)
