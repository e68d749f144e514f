"""A detector: what it ships with, and what its trainer accepts. `docs/trainers.md` gives the sources."""

from dataclasses import dataclass, field
from typing import Any, Generic

import numpy as np

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.boxes import Boxes
from anchorviz.core.kmeans.climb import MAX_K
from anchorviz.core.kmeans.search import KMeansSearch
from anchorviz.core.layout import AnyLayout, Layout
from anchorviz.core.resize import Resize
from anchorviz.core.rules.rule import Assessment, Rule
from anchorviz.core.search import AnchorSearch
from anchorviz.errors import InputError
from anchorviz.trainers.export import ExportFormat
from anchorviz.types import Bools, Floats, Pairs, Size


@dataclass(frozen=True)
class Detector:
    name: str
    title: str
    trainer: "Trainer[Any]"
    rule: Rule
    layout: Layout
    """In a preset, the COCO default. In a result, the current anchors on the strides that were used."""
    resize: Resize
    augmentation: Augmentation
    max_aspect: float | None = None
    """Boxes of this aspect ratio or more are discarded."""
    max_boxes: int | None = None
    """Boxes past this many in one image are discarded."""
    architecture: str | None = None
    """RetinaNet or Faster R-CNN, whose anchors mean the same in each of their trainers. None for a YOLO."""
    family: str | None = None
    """Presets of one family are the same model with other heads."""
    relative_cost: float = 1
    """Its GFLOPs against those of the family's usual head, at the same input size and for the "s" model."""
    has_autoanchor: bool = False
    """Whether the trainer replaces anchors that fit badly, unless it is told not to."""
    ships_anchors: bool = True
    """False where the model's config holds only a count. `layout` is then ours, and not a COCO default."""
    search: AnchorSearch[Any] = field(default_factory=KMeansSearch)
    has_default_anchors: bool = True
    """Whether `layout` holds a model's default anchors, and not the user's own."""

    @property
    def anchors(self) -> Pairs:
        return self.layout.pairs

    @property
    def has_anchors(self) -> bool:
        return bool(self.layout.pairs)

    @property
    def strides(self) -> tuple[int, ...]:
        return self.layout.strides

    @property
    def input_size(self) -> Size:
        return self.resize.size

    def assess(self, boxes: Boxes, *layouts: Layout) -> list[Assessment]:
        """Each layout, measured on the boxes as labelled and as training rescales them."""
        rescaled, _ = self.augmentation.apply(boxes, self.input_size)
        return [self.rule.assess(boxes, rescaled, layout) for layout in layouts]

    def too_thin(self, sizes: Floats) -> Bools:
        width, height = sizes.T
        return np.maximum(width, height) >= (self.max_aspect or np.inf) * np.minimum(width, height)

    def always_discards(self, sizes: Floats) -> Bools:
        """Too small even at the largest scale of training, or too thin."""
        largest = np.minimum(*sizes.T) * self.augmentation.largest_scale
        return (largest <= self.augmentation.min_side) | self.too_thin(sizes)


@dataclass(frozen=True)
class Trainer(Generic[AnyLayout]):
    """A training code base, and the settings that it accepts. The defaults are those of a YOLO."""

    export: ExportFormat[AnyLayout]
    resizes: tuple[str, ...] = ("letterbox", "stretch")
    decimals: int = 1
    """Anchors are rounded to this many."""
    takes_uneven_masks: bool = False
    one_input_side: bool = False
    """Whether the input size is one number."""
    max_boxes_setting: str = ""
    """The trainer's name for `Detector.max_boxes`."""

    @property
    def name(self) -> str:
        return self.export.name

    def preset_for(self, preset: Detector, k: int) -> Detector:
        """The model that the trainer builds when it is given K anchors."""
        return preset

    def on_strides(self, default: AnyLayout, strides: tuple[int, ...]) -> Layout:
        """A preset's anchors, for a model with other feature maps."""
        return split_evenly(default.pairs, strides)

    def check_model(self, model: Detector) -> None:
        """Raise InputError unless the trainer can train at this input size."""
        width, height = model.input_size
        if self.one_input_side and width != height:
            raise InputError(
                f"{model.title} takes one input size, the long side. In place of {width}x{height}, "
                f"use {max(width, height)}."
            )
        stride = model.strides[-1]
        for side in (width, height):
            if side % stride:
                below = side - side % stride
                nearest = f"{below + stride} or {below}" if below else f"{stride}"
                raise InputError(
                    f"The input size must be a multiple of the largest stride, {stride}. "
                    f"In place of {side}, use {nearest}."
                )

    def check_k(self, model: Detector, k: int) -> None:
        """Raise InputError unless the trainer takes K anchors on this model's feature maps."""
        maps = len(model.strides)
        if k < maps:
            raise InputError(
                f"K = {k} leaves one of the {maps} feature maps without an anchor. K must be at least {maps}."
            )
        if k % maps and not self.takes_uneven_masks:
            nearest = [str(each) for each in (k - k % maps, k - k % maps + maps) if each <= MAX_K]
            raise InputError(
                f"{model.title} needs the same number of anchors on each of its {maps} feature maps, so K must be a "
                f"multiple of {maps}. In place of {k}, use {' or '.join(nearest)}."
            )


def split_evenly(anchors: Pairs, strides: tuple[int, ...]) -> Layout:
    if len(anchors) < len(strides):
        raise InputError(f"There are too few current anchors for {len(strides)} feature maps: only {len(anchors)}.")
    return Layout.even(anchors, strides)
