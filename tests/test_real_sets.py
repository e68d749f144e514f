"""The public sets beside the checkout give their known results. Skipped where they are absent."""

import json

import numpy as np
import pytest

import anchorviz as av
from anchorviz.core.measures import ratio
from anchorviz.core.rules.best_iou import COLLISIONS
from anchorviz.core.rules.rule import RESCALED_IOU
from tests.datasets import SHARED

ENTRIES = json.loads((SHARED / "expected.json").read_text()) if (SHARED / "expected.json").exists() else {}
STOCK = av.DETECTORS["yolov5"].anchors


def with_ties(sizes):
    matches = (ratio(np.array(STOCK), sizes) <= 4).sum(axis=0)
    return {"anchors_per_box": matches.mean(), "best_possible_recall": (matches > 0).mean()}


@pytest.mark.parametrize("name", ENTRIES)
def test_counts_sizes_and_stock_figures(name, real):
    entry, labels = ENTRIES[name], real(name)
    counts = labels.format, len(labels.boxes), labels.boxes["ignored"].sum(), len(labels.problems)
    assert counts == (entry["format"], entry["boxes"], entry["ignored"], entry["dropped"])
    sizes = av.input_sizes(labels, image_size=entry.get("image_size"))
    if "mean_size" in entry:
        assert sizes.mean(axis=0) == pytest.approx(entry["mean_size"], rel=0.005)
    for measure, value in entry.get("stock", {}).items():
        # A side of exactly 4 times an anchor's does not match. In the reference, rounding noise decides such ties,
        # so its figure lies between matching none of them and matching all.
        least, most = (getattr(av.evaluate(sizes, STOCK), measure), with_ties(sizes).get(measure))
        half_digit = 0.0005 if measure == "anchors_per_box" else 0.0001
        assert least - half_digit <= value <= (most or least) + half_digit
    if "image_size" in entry:
        with pytest.raises(av.InputError, match="image_size"):
            av.input_sizes(labels)


@pytest.mark.parametrize("name", [name for name, entry in ENTRIES.items() if "best_known" in entry])
def test_anchors_reach_the_best_known(name, real):
    entry = ENTRIES[name]
    sizes = av.input_sizes(real(name), image_size=entry.get("image_size"))
    curve = av.elbow(sizes)
    assert (np.diff(curve.distance) <= 0).all()
    for k, best in entry["best_known"].items():
        scores = [av.evaluate(sizes, av.learn_anchors(sizes, int(k), seed=seed)).mean_iou for seed in (0, 1, 77)]
        assert scores[0] >= best - 0.001
        assert min(scores) >= best - 0.002
        assert curve.mean_iou[int(k) - 1] == pytest.approx(scores[0], abs=0.002)
        assert k != "9" or scores[0] > max(entry["mean_iou_k9"].values())


def test_classic_is_worse_than_stock_on_coco(real):
    sizes = av.input_sizes(real("datasets/coco_val2017.zip"))
    assert av.evaluate(sizes, av.learn_anchors(sizes, method="classic")).mean_iou == pytest.approx(0.5645, abs=0.01)


@pytest.mark.parametrize(("name", "k"), [("voc2007_trainval", 9), ("chess", 6)])
def test_suggested_k(name, k, real):
    assert av.elbow(av.input_sizes(real(f"datasets/{name}.zip"))).suggest(3) == k


@pytest.mark.parametrize(
    ("name", "detector", "verdict", "rescaled"),
    [
        ("visdrone_train_yolo", "yolov5", "trial", None),
        ("bccd", "yolov5", "trial", (0.70, 0.75)),
        ("voc2007_trainval", "yolov5", "trial", (0.62, 0.67)),
        ("coco_val2017", "yolov5", "keep", None),
        ("chess", "mmyolo-yolov7", "keep", (0.65, 0.65)),
    ],
)
def test_verdicts(name, detector, verdict, rescaled, real):
    result = av.analyze(real(f"datasets/{name}.zip"), detector)
    assert result.verdict == verdict
    if rescaled:
        assert [each.measures[RESCALED_IOU] for each in (result.current, result.learned)] == pytest.approx(
            rescaled, abs=0.01
        )
    if name == "visdrone_train_yolo":
        assert result.autoanchor_steps_in
        assert result.guard.protected == ("the largest boxes",)
        assert result.guard.matched == {"the largest boxes": (344, 344)}
        assert result.guard.cost == pytest.approx(0.0054, abs=0.0005)
        assert len(av.export(result, "html").encode()) < 8e6


def test_collisions_on_visdrone(real):
    labels = real("datasets/visdrone_val.zip")
    default, even = (
        av.analyze(labels, "yolov3", input_size=640, resize="letterbox", masks=masks) for masks in (None, "even")
    )
    stock = default.current.measures[COLLISIONS]
    assert stock == pytest.approx(0.119, abs=0.003)
    assert default.learned.measures[COLLISIONS] <= stock
    assert stock < even.learned.measures[COLLISIONS]
    assert "collisions" in even.reason


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("datasets/deeppcb", "columns="),
        ("exports/keras_and_darknet", 'format="keras" or format="yolo"'),
        ("exports/visdrone_and_yolo", 'format="visdrone" or format="yolo"'),
        ("exports/git_lfs_pointers", "Git LFS.*git lfs pull"),
        ("exports/predictions", "detector output.*columns="),
    ],
)
def test_questions(name, message, expected):
    with pytest.raises(av.InputError, match=message):
        av.read_labels(SHARED / f"{name}.zip")


def test_the_guard_gives_the_real_figure(real):
    result = av.analyze(real("datasets/visdrone_val.zip"))
    largest = result.boxes.sizes[np.argsort(result.boxes.sizes.prod(axis=1))[-39:]]
    missed = int((ratio(result.anchors, largest) >= 4).all(axis=0).sum())
    assert missed == 0
    assert "39 of the 39 largest boxes" in result.guard.sentence
    assert not any("largest boxes" in caution for caution in result.cautions)


@pytest.mark.parametrize(
    ("name", "detector", "stock", "at_least"),
    [
        ("visdrone_val", "torchvision-retinanet", 0.52, 0.83),
        ("neu_det", "torchvision-retinanet", 0.85, 0.95),
        ("coco_val2017", "torchvision-retinanet", 0.86, 0.92),
        ("deeppcb", "torchvision-faster-rcnn", 0.33, 0.72),
        ("voc2007_trainval", "torchvision-faster-rcnn", 0.39, 0.47),
    ],
)
def test_sizes_and_ratios_bring_boxes_to_the_foreground_threshold(name, detector, stock, at_least, real):
    labels, entry = real(f"datasets/{name}.zip"), ENTRIES[f"datasets/{name}.zip"]
    result = av.analyze(labels, detector, image_size=entry.get("image_size"), splits=labels.splits)
    assert result.stock_fit.best_possible_recall == pytest.approx(stock, abs=0.01)
    assert result.fit.best_possible_recall >= at_least
