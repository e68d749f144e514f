"""What the trainer needs of a matching rule. A slot is one anchor in one cell of one feature map."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

from benchmarks.training.data import DEVICE

Maps = Sequence[Sequence[Sequence[float]]]
"""Each feature map's anchors as (width, height), finest map first."""
Targets = tuple[Tensor, Tensor]
"""For one image, the slots that are matched to a box, and that box for each: class, x1, y1, x2, y2."""


class Rule(Protocol):
    anchors_per_map: list[int]
    initial_outputs: Tensor
    """The bias of one slot's outputs before training."""
    shared_head: bool

    def assign(self, boxes: Tensor) -> Targets:
        """The targets for one image's boxes."""

    def loss(self, outputs: Tensor, targets: list[Targets], boxes: list[Tensor]) -> Tensor:
        """Of a batch's (images, slots, outputs)."""

    def decode(self, outputs: Tensor, slots: Tensor) -> Tensor:
        """(N, 4) corners in input pixels, from the outputs of N slots."""

    def scores(self, outputs: Tensor) -> Tensor:
        """(N, classes) confidences, from the outputs of N slots."""


def join(targets: list[Targets]) -> tuple[Tensor, Tensor, Tensor]:
    """A batch's targets as three columns: image, slot and box."""
    slots, boxes = zip(*targets, strict=True)
    images = torch.repeat_interleave(torch.tensor([len(own) for own in slots]))
    return images.to(DEVICE), torch.cat(slots).to(DEVICE), torch.cat(boxes).to(DEVICE)
