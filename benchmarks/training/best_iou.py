"""The best-IoU rule, with Darknet's decoding and loss.

A slot's outputs are x, y, width, height, objectness, and a score for each class.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import one_hot
from torchvision.ops import box_convert, box_iou, complete_box_iou_loss

from benchmarks.training.data import DEVICE
from benchmarks.training.rule import Maps, Targets, join

STRIDES = (8, 16, 32)
_OBJECTNESS = 4
_INITIAL_OBJECTNESS = -5.0
_INITIAL_CLASS_SCORE = -2.0


class BestIou:
    """YOLOv3: the anchor of highest IoU learns the box, in one cell. A slot holds one box."""

    IOU_THRESH = 1.0
    """Anchors above this IoU learn the box too."""
    IGNORE_THRESH = 0.7
    BOX_GAIN = 3.0
    _MAX_LOG_FACTOR = 6.0
    _NEGLIGIBLE_OBJECTNESS = -4.0
    shared_head = False

    def __init__(self, maps: Maps, input_size: int, classes: int) -> None:
        self.anchors_per_map = [len(anchors) for anchors in maps]
        self.classes = classes
        self.input_size = input_size
        self.initial_outputs = torch.tensor([0, 0, 0, 0, _INITIAL_OBJECTNESS] + [_INITIAL_CLASS_SCORE] * classes)
        self.anchors = torch.tensor([anchor for anchors in maps for anchor in anchors], dtype=torch.float32)
        slots, per_anchor = [], []
        for anchors, stride in zip(maps, STRIDES, strict=True):
            per_anchor += [(stride, len(anchors), len(slots) + i) for i in range(len(anchors))]
            cells = range(input_size // stride)
            slots += [(x, y, stride, *anchor) for y in cells for x in cells for anchor in anchors]
        self.anchor_stride, self._slots_per_cell, self._first_slot = torch.tensor(per_anchor).T
        table = torch.tensor(slots, dtype=torch.float32, device=DEVICE)
        self.slot_cell, self.slot_stride, self.slot_anchor = table[:, :2], table[:, 2:3], table[:, 3:5]

    def decode(self, outputs: Tensor, slots: Tensor) -> Tensor:
        offsets, factors = outputs[:, :2].sigmoid(), outputs[:, 2:4].clamp(max=self._MAX_LOG_FACTOR).exp()
        centres = (self.slot_cell[slots] + offsets) * self.slot_stride[slots]
        sides = self.slot_anchor[slots] * factors
        return torch.cat([centres - sides / 2, centres + sides / 2], 1)

    def scores(self, outputs: Tensor) -> Tensor:
        return outputs[:, _OBJECTNESS, None].sigmoid() * outputs[:, _OBJECTNESS + 1 :].sigmoid()

    def slot_at(self, anchor: Tensor, cell: Tensor) -> Tensor:
        columns = self.input_size // self.anchor_stride[anchor]
        return self._first_slot[anchor] + (cell[:, 1] * columns + cell[:, 0]) * self._slots_per_cell[anchor]

    def positive_losses(self, outputs: Tensor, images: Tensor, slots: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """For each slot that learns a box, 1 - CIoU and the cross-entropy of each class."""
        chosen = outputs[images, slots]
        wanted = one_hot(boxes[:, 0].long(), self.classes).float()
        class_loss = cross_entropy(chosen[:, _OBJECTNESS + 1 :], wanted, reduction="none")
        return complete_box_iou_loss(self.decode(chosen, slots), boxes[:, 1:]), class_loss

    def assign(self, boxes: Tensor) -> Targets:
        centres, sides = box_convert(boxes[:, 1:], "xyxy", "cxcywh").split(2, dim=1)
        shared = torch.minimum(sides[:, None], self.anchors).prod(2)
        iou = shared / (sides.prod(1, keepdim=True) + self.anchors.prod(1) - shared)
        is_best = torch.arange(len(self.anchors)) == iou.argmax(1, keepdim=True)
        box, anchor = (is_best | (iou > self.IOU_THRESH)).nonzero().T
        slots = self.slot_at(anchor, (centres[box] / self.anchor_stride[anchor, None]).long())
        slots, claims = slots.unique(return_inverse=True)
        last_box = torch.zeros_like(slots).scatter_reduce(0, claims, box, "amax")
        return slots, boxes[last_box]

    def loss(self, outputs: Tensor, targets: list[Targets], boxes: list[Tensor]) -> Tensor:
        """A sum over the slots, as in Darknet."""
        images, slots, matched = join(targets)
        box_loss, class_loss = self.positive_losses(outputs, images, slots, matched)
        weights = (~self._ignored(outputs.detach(), boxes)).float()
        wanted = torch.zeros_like(weights)
        weights[images, slots] = wanted[images, slots] = 1
        objectness = cross_entropy(outputs[..., _OBJECTNESS], wanted, weights, reduction="sum")
        return (self.BOX_GAIN * box_loss.sum() + class_loss.sum() + objectness) / len(outputs)

    def _ignored(self, outputs: Tensor, boxes: list[Tensor]) -> Tensor:
        """Slots that already predict a box well. To save time, those with next to no loss are not looked at."""
        ignored = torch.zeros(outputs.shape[:2], dtype=torch.bool, device=DEVICE)
        images, slots = (outputs[..., _OBJECTNESS] > self._NEGLIGIBLE_OBJECTNESS).nonzero().T
        predicted = self.decode(outputs[images, slots], slots).split(images.bincount(minlength=len(boxes)).tolist())
        overlaps = [box_iou(own, truth[:, 1:].to(DEVICE)) for own, truth in zip(predicted, boxes, strict=True)]
        ignored[images, slots] = torch.cat([(iou > self.IGNORE_THRESH).any(1) for iou in overlaps])
        return ignored


class BestIouWithThreshold(BestIou):
    """YOLOv4: the best anchor, and every other one above its `iou_thresh`."""

    IOU_THRESH = 0.213
