"""RetinaNet's matching rule and loss, from torchvision's own parts.

A slot's outputs are four box deltas and a score for each class.
"""

import math

import torch
from torch import Tensor
from torchvision.models.detection._utils import BoxCoder, Matcher
from torchvision.ops import box_iou, sigmoid_focal_loss

from benchmarks.training.data import DEVICE
from benchmarks.training.rule import Maps, Targets, join

STRIDES = (8, 16, 32, 64, 128)
FOREGROUND_IOU, BACKGROUND_IOU = 0.5, 0.4
_PRIOR = 0.01
_IGNORED = -1
"""The class of a slot between the two thresholds."""


class RetinaNet:
    """Every anchor at IoU 0.5 with a box, where it lies on the grid, learns that box; so do each box's best anchors."""

    shared_head = True

    def __init__(self, maps: Maps, input_size: int, classes: int) -> None:
        self.anchors_per_map = [len(anchors) for anchors in maps]
        self.initial_outputs = torch.tensor([0.0] * 4 + [math.log(_PRIOR / (1 - _PRIOR))] * classes)
        grids = [_grid(torch.tensor(own), stride, input_size) for own, stride in zip(maps, STRIDES, strict=True)]
        self._anchors = torch.cat(grids).to(DEVICE)
        self._matcher = Matcher(FOREGROUND_IOU, BACKGROUND_IOU, allow_low_quality_matches=True)
        self._coder = BoxCoder((1.0, 1.0, 1.0, 1.0))

    def assign(self, boxes: Tensor) -> Targets:
        if not len(boxes):
            return torch.empty(0, dtype=torch.long), boxes
        matches = self._matcher(box_iou(boxes[:, 1:].to(DEVICE), self._anchors)).cpu()
        slots = (matches != Matcher.BELOW_LOW_THRESHOLD).nonzero()[:, 0]
        matched = boxes[matches[slots].clamp(min=0)]
        matched[matches[slots] == Matcher.BETWEEN_THRESHOLDS, 0] = _IGNORED
        return slots, matched

    def loss(self, outputs: Tensor, targets: list[Targets], boxes: list[Tensor]) -> Tensor:
        """Focal loss on the classes and L1 on the deltas, over the batch's number of foreground slots."""
        images, slots, matched = join(targets)
        is_ignored = matched[:, 0] == _IGNORED
        weights = torch.ones_like(outputs[..., :1])
        weights[images[is_ignored], slots[is_ignored]] = 0
        images, slots, matched = images[~is_ignored], slots[~is_ignored], matched[~is_ignored]
        logits = outputs[..., 4:].contiguous()
        wanted = torch.zeros_like(logits)
        wanted[images, slots, matched[:, 0].long()] = 1
        class_loss = (sigmoid_focal_loss(logits, wanted) * weights).sum()
        deltas = self._coder.encode_single(matched[:, 1:], self._anchors[slots])
        return (class_loss + (outputs[images, slots, :4] - deltas).abs().sum()) / max(len(slots), 1)

    def decode(self, outputs: Tensor, slots: Tensor) -> Tensor:
        return self._coder.decode_single(outputs[:, :4], self._anchors[slots])

    def scores(self, outputs: Tensor) -> Tensor:
        return outputs[:, 4:].sigmoid()


def _grid(sizes: Tensor, stride: int, input_size: int) -> Tensor:
    """Corners of one map's anchors, placed as torchvision does: rounded, at the stride that the map's size gives."""
    cells = math.ceil(input_size / stride)
    steps = torch.arange(cells) * (input_size // cells)
    centres = torch.cartesian_prod(steps, steps).flip(1).repeat(1, 2)
    return (centres[:, None] + (torch.cat([-sizes, sizes], 1) / 2).round()).reshape(-1, 4)
