"""The torchvision export, run on stand-ins that have the real models' attributes and refuse all others."""

import sys
from dataclasses import dataclass, make_dataclass
from types import SimpleNamespace

import pytest

import anchorviz as av


@dataclass
class Conv2d:
    in_channels: int
    out_channels: int
    kernel_size: int
    padding: int
    weight = SimpleNamespace(device="cpu")
    bias = None

    def to(self, device):
        return self


def part(**attributes):
    return make_dataclass("Part", attributes, slots=True)(**attributes)


@pytest.fixture
def use_anchors(monkeypatch):
    init = SimpleNamespace(normal_=lambda weight, std: None, constant_=lambda bias, value: None)
    modules = {
        "torch": SimpleNamespace(nn=SimpleNamespace(Conv2d=Conv2d, init=init)),
        "torchvision.models.detection": SimpleNamespace(RetinaNet=object, FasterRCNN=object),
        "torchvision.models.detection.anchor_utils": SimpleNamespace(AnchorGenerator=part),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)

    def run(result, model):
        names = {}
        exec(av.export(result, "torchvision"), names)
        assert names["use_anchors"](model) is model
        assert (model.transform.min_size, model.transform.max_size) == ((512,), 900)

    return run


def check_generator(generator, result):
    assert [list(row) for row in generator.sizes] == result.sizes.tolist()
    assert [list(row) for row in generator.aspect_ratios] == [result.aspect_ratios.tolist()] * 5


@pytest.mark.parametrize("count_before", [3, 15])
def test_faster_rcnn_gets_a_head_for_its_anchors_whatever_it_had(count_before, use_anchors, example):
    result = av.analyze(example, "torchvision-faster-rcnn", input_size=512, max_size=900)
    scores = Conv2d(256, count_before, 1, 0)
    head = part(cls_logits=scores, bbox_pred=Conv2d(256, count_before * 4, 1, 0))
    model = part(transform=part(min_size=0, max_size=0), rpn=part(anchor_generator=None, head=head))
    use_anchors(result, model)
    check_generator(model.rpn.anchor_generator, result)
    assert (head.cls_logits, head.bbox_pred) == (Conv2d(256, 3, 1, 0), Conv2d(256, 12, 1, 0))
    assert (head.cls_logits is scores) == (count_before == 3)


def test_retinanet_gets_a_head_for_its_anchors(use_anchors, example):
    result = av.analyze(example, "torchvision-retinanet", input_size=512, max_size=900)
    classes = part(num_anchors=4, num_classes=5, cls_logits=Conv2d(256, 20, 3, 1))
    boxes = part(bbox_reg=Conv2d(256, 16, 3, 1))
    head = part(classification_head=classes, regression_head=boxes)
    model = part(transform=part(min_size=0, max_size=0), anchor_generator=None, head=head)
    use_anchors(result, model)
    check_generator(model.anchor_generator, result)
    assert (classes.num_anchors, classes.cls_logits, boxes.bbox_reg) == (
        9,
        Conv2d(256, 45, 3, 1),
        Conv2d(256, 36, 3, 1),
    )
