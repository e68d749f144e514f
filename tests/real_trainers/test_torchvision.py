"""Against torchvision itself."""

from functools import cache

import numpy as np
import pytest

import anchorviz as av
from tests.datasets import cloud, labels_of

torch = pytest.importorskip("torch")
torchvision = pytest.importorskip("torchvision")

BUILDERS = {"torchvision-retinanet": "retinanet_resnet50_fpn", "torchvision-faster-rcnn": "fasterrcnn_resnet50_fpn"}
IMAGES = 60


def build(detector, version=""):
    builder = getattr(torchvision.models.detection, BUILDERS[detector] + version)
    return builder(weights=None, weights_backbone=None, num_classes=3)


def with_export(model, result):
    names = {}
    exec(av.export(result, "torchvision"), names)
    return names["use_anchors"](model)


@cache
def empty_maps(backbone, shape):
    """The backbone runs on the meta device, which gives the shapes of its maps without computing them."""
    return [torch.empty(0, 0, *each.shape[-2:]) for each in backbone(torch.empty(shape, device="meta")).values()]


def has_foreground_anchor(model, image_size, corners):
    """For each box of one image, whether the model's own matcher gives it an anchor without its fallback."""
    owner = getattr(model, "rpn", model)
    width, height = image_size
    batch, (target,) = model.transform([torch.zeros(3, height, width)], [{"boxes": torch.tensor(corners).float()}])
    maps = empty_maps(model.backbone, batch.tensors.shape)
    ious = torchvision.ops.box_iou(target["boxes"], owner.anchor_generator(batch, maps)[0])
    owner.proposal_matcher.allow_low_quality_matches = False
    return np.isin(np.arange(len(corners)), owner.proposal_matcher(ious).unique().numpy()).tolist()


@pytest.mark.parametrize(
    ("name", "detector"),
    [
        ("datasets/coco_val2017.zip", "torchvision-retinanet"),
        ("datasets/voc2007_trainval.zip", "torchvision-faster-rcnn"),
    ],
)
@pytest.mark.parametrize("anchors", ["stock", "learned"])
def test_its_own_generator_transform_and_matcher_give_our_share(name, detector, anchors, real):
    labels, model = real(name), build(detector)
    result = av.analyze(labels, detector)
    if anchors == "learned":
        model = with_export(model, result)
    model.backbone.to("meta")
    ours = result.learned.matched if anchors == "learned" else result.current.matched
    boxes, found, expected = result.boxes, [], []
    for image in np.random.default_rng(0).choice(np.unique(boxes.images), IMAGES, replace=False):
        rows = np.flatnonzero(boxes.images == image)
        x, y, w, h = labels.boxes.iloc[boxes.rows[rows]][["x", "y", "width", "height"]].to_numpy().T
        size = labels.images.iloc[image][["width", "height"]].astype(int)
        found += has_foreground_anchor(model, size, np.stack([x, y, x + w, y + h], axis=1))
        expected += ours[rows].tolist()
    print(f"{name}, {anchors}: {len(found)} boxes, ours {np.mean(expected):.4f}, theirs {np.mean(found):.4f}")
    assert np.mean(found) == pytest.approx(np.mean(expected), abs=0.005)


@pytest.mark.parametrize("detector", BUILDERS)
def test_the_preset_is_its_default(detector):
    model, preset = build(detector), av.DETECTORS[detector]
    owner = getattr(model, "rpn", model)
    corners = torch.cat(owner.anchor_generator.cell_anchors).numpy()
    assert np.array_equal(corners[:, 2:] - corners[:, :2], preset.layout.anchors)
    assert (model.transform.min_size, model.transform.max_size) == (preset.input_size[:1], preset.resize.max_size)
    matcher = owner.proposal_matcher
    assert (matcher.high_threshold, matcher.low_threshold) == (preset.rule.foreground, preset.rule.background)


@pytest.mark.parametrize("detector", BUILDERS)
@pytest.mark.parametrize(("version", "ratio_count"), [("", 3), ("_v2", 5)])
def test_a_model_built_from_the_export_takes_a_training_step(detector, version, ratio_count):
    result = av.analyze(labels_of(cloud(90, (90, 200), 0.4)), detector, input_size=96, ratio_count=ratio_count)
    torch.manual_seed(0)
    model = with_export(build(detector, version), result)
    owner = getattr(model, "rpn", model)
    corners = torch.cat(owner.anchor_generator.cell_anchors).numpy()
    assert np.array_equal(corners[:, 2:] - corners[:, :2], result.anchors)
    assert model.transform([torch.zeros(3, 50, 50)])[0].image_sizes == [(96, 96)]

    before = [weights.clone() for weights in owner.head.parameters()]
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    target = {"boxes": torch.tensor([[10.0, 5, 30, 50]]), "labels": torch.tensor([1])}
    loss = sum(model([torch.rand(3, 64, 80)], [target]).values())
    loss.backward()
    optimizer.step()
    assert torch.isfinite(loss)
    assert not any(
        torch.equal(old, new) for old, new in zip(before[-4:], list(owner.head.parameters())[-4:], strict=True)
    )
