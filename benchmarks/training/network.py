"""The part of the detector that trains: a feature pyramid and its heads, on the frozen backbone's features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.training.data import BACKBONE_CHANNELS

WIDTH = 64


def conv(inputs: int = WIDTH, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, WIDTH, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(WIDTH), nn.ReLU(inplace=True)
    )


class Pyramid(nn.Module):
    """Maps from stride 8 up. A path from fine to coarse stands in for a backbone that trains; then one leads back."""

    def __init__(self, maps: int) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(conv(channels, kernel=1) for channels in BACKBONE_CHANNELS)
        self.down = nn.ModuleList(conv(stride=2) for _ in range(maps - 1))
        self.mix = nn.ModuleList(conv() for _ in range(maps))
        self.merge = nn.ModuleList(conv() for _ in range(maps))

    def forward(self, features: list[Tensor]) -> list[Tensor]:
        maps = [self.mix[0](self.lateral[0](features[0]))]
        for level, down in enumerate(self.down, start=1):
            coarser = down(maps[-1])
            if level < len(features):
                coarser = coarser + self.lateral[level](features[level])
            maps.append(self.mix[level](coarser))
        maps[-1] = self.merge[-1](maps[-1])
        for level in reversed(range(len(maps) - 1)):
            above = functional.interpolate(maps[level + 1], maps[level].shape[2:])
            maps[level] = self.merge[level](maps[level] + above)
        return maps


class Network(nn.Module):
    """Gives (images, slots, outputs), the slots in order of map, row, column and anchor."""

    def __init__(self, anchors_per_map: Sequence[int], initial_outputs: Tensor, shared_head: bool) -> None:
        super().__init__()
        self.outputs = len(initial_outputs)
        self.pyramid = Pyramid(len(anchors_per_map))
        heads = [nn.Conv2d(WIDTH, count * self.outputs, 1) for count in anchors_per_map]
        for head, count in zip(heads, anchors_per_map, strict=True):
            nn.init.normal_(head.weight, std=0.01)
            head.bias = nn.Parameter(initial_outputs.repeat(count))
        self.heads = nn.ModuleList(heads[0] if shared_head else head for head in heads)

    def forward(self, features: list[Tensor]) -> Tensor:
        maps = [head(level) for head, level in zip(self.heads, self.pyramid(features), strict=True)]
        return torch.cat([level.permute(0, 2, 3, 1).reshape(len(level), -1, self.outputs) for level in maps], 1).float()
