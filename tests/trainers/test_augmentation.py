"""Each trainer's boxes are rescaled as it rescales them."""

import numpy as np
import pytest

import anchorviz as av
from anchorviz.core.augmentation import AspectJitter, CropJitter, rescale
from anchorviz.core.rules.rule import RESCALED_IOU
from tests.datasets import cloud, coco, labels_of, read
from tests.model_files import DARKNET

QUANTILES = [0.02, 0.25, 0.5, 0.75, 0.98]
BOX = np.array([(100.0, 100.0)])


def test_crop_jitter_against_random_crops():
    left, right = np.random.default_rng(0).uniform(-0.3, 0.3, (2, 100_000))
    right_sides = np.quantile(100 / (1 - left - right), QUANTILES)
    sizes, _ = rescale(BOX, (1, 1), (640, 640), 0, CropJitter(0.3))
    for sides in sizes.T:
        assert np.quantile(sides, QUANTILES) == pytest.approx(right_sides, rel=0.01)
    assert abs(np.corrcoef(*sizes.T)[0, 1]) < 0.01
    assert CropJitter(0.3).largest_factor == pytest.approx(2.5)


def test_aspect_jitter_shrinks_one_side():
    a, b = np.random.default_rng(0).uniform(0.7, 1.3, (2, 100_000))
    sizes, _ = rescale(BOX, (1, 1), (640, 640), 0, AspectJitter(0.3))
    assert (sizes.max(axis=1) == 100).all()
    assert np.quantile(sizes[:, 0] / sizes[:, 1], QUANTILES) == pytest.approx(np.quantile(a / b, QUANTILES), rel=0.01)


@pytest.mark.parametrize(
    ("lines", "scale_range", "jitter"),
    [
        ("", (1, 1), 0.2),
        ("random=1\njitter=.3", (0.71, 1.4), 0.3),
        ("random=2\njitter=0", (0.5, 2), 0),
        ("random=0\nresize=1.5", (0.67, 1.5), 0.2),
        ("resize=0.5", (0.5, 1), 0.2),
        ("random=1\nresize=1.5\njitter=.1", (0.59, 1.69), 0.1),
    ],
)
def test_a_cfg_gives_its_own_augmentation(lines, scale_range, jitter):
    result = av.analyze(labels_of(cloud(50)), current=av.parse_current(DARKNET["yolov3"] + lines))
    assert result.model.augmentation.scale_range == scale_range
    assert result.model.augmentation.jitter == CropJitter(jitter)


def test_jitter_lowers_the_rescaled_fit():
    labels = labels_of(cloud(50))
    with_it, without = (av.analyze(labels, "yolov3", masks="even", jitter=jitter) for jitter in (None, 0))
    assert with_it.learned.measures[RESCALED_IOU] < without.learned.measures[RESCALED_IOU] - 0.05


def test_keras_learns_from_stretched_boxes():
    labels = read({"a.json": coco([(f"{i}", 0, 0, 0, 96 + 30 * i, 108) for i in range(9)], size=(1920, 1080))})
    assert av.analyze(labels, "keras").boxes.sizes[:, 1] == pytest.approx(41.6)
