"""A detector: what it ships with, and how its trainer treats boxes. `docs/trainers.md` gives the sources."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.boxes import Boxes
from anchorviz.core.kmeans.search import KMeansSearch
from anchorviz.core.layout import Layout, even_masks
from anchorviz.core.measures import Fit
from anchorviz.core.resize import Resize
from anchorviz.core.rules.rule import Assessment, Rule
from anchorviz.core.search import AnchorSearch
from anchorviz.errors import InputError
from anchorviz.trainers import header
from anchorviz.trainers.config import ModelConfig
from anchorviz.types import Bools, Floats, Pairs, Size


@dataclass(frozen=True)
class Detector:
    name: str
    title: str
    trainer: "Trainer"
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
class Handover:
    """What a trainer is given to write."""

    model: Detector
    """The detector that the anchors were learned for."""
    layout: Layout
    classes: int
    """How many classes the labels need."""
    current_fit: Fit
    config: ModelConfig
    """The user's own, or an empty one."""
    stated: header.Stated
    """The set, the settings and the fit, for the header."""

    def comment(self, mark: str = "#") -> str:
        return header.write(self.model.resize.text, self.stated, mark)


class Trainer(ABC):
    """A training code base: its constraints, and how its config is read, written and patched."""

    name: ClassVar[str]
    """The name of its export."""
    title: ClassVar[str]
    file_name: ClassVar[str]
    language: ClassVar[str]
    advice: ClassVar[str]
    """Where the text goes, and what would silently override it."""
    layout_type: ClassVar[type[Layout]] = Layout
    """The kind of anchors that its syntax holds."""
    resizes: ClassVar[tuple[str, ...]] = ("letterbox", "stretch")
    other_exports: ClassVar[tuple[str, ...]] = ()
    """The syntaxes that the page offers beside its own."""
    decimals: ClassVar[int] = 1
    takes_uneven_masks: ClassVar[bool] = False
    one_input_side: ClassVar[bool] = False
    """Whether the input size is one number."""
    max_boxes_setting: ClassVar[str] = ""
    config_suffix: ClassVar[str | None] = None
    """How the name of a model config ends, if `patch` takes one."""

    def preset_for(self, preset: Detector, k: int) -> Detector:
        """The model that the trainer builds when it is given K anchors."""
        return preset

    def current_layout(self, config: ModelConfig, preset: Detector, strides: tuple[int, ...]) -> Layout:
        """The config's anchors, or else the preset's, on these strides."""
        if not config.anchors and strides == preset.strides:
            return preset.layout
        anchors = config.anchors or preset.anchors
        if len(anchors) < len(strides):
            raise InputError(f"There are {len(anchors)} current anchors, too few for {len(strides)} feature maps.")
        return Layout(anchors, config.masks or even_masks(len(anchors), len(strides)), strides)

    def check_config(self, config: ModelConfig, preset: Detector) -> None:
        """Raise InputError if the current anchors are of another kind than this trainer's."""
        if config.generator:
            raise InputError(
                f"The current anchors are sizes and aspect ratios, which {preset.title} does not take. "
                "Choose a RetinaNet or a Faster R-CNN as the detector."
            )

    def check_model(self, model: Detector) -> None:
        """Raise InputError unless the trainer can train at this input size and resize."""
        width, height = model.input_size
        if self.one_input_side and width != height:
            raise InputError(f"{model.title} trains on one input size, the long side; got {width}x{height}.")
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
            raise InputError(
                f"{model.title} needs the same number of anchors on each of its {maps} feature maps, so K must be a "
                f"multiple of {maps}, such as {k - k % maps} or {k - k % maps + maps}; got {k}."
            )

    def check_layout(self, layout: Layout) -> None:
        """Raise InputError unless this trainer's syntax can hold the layout, which may be another trainer's."""
        if len(set(layout.counts)) > 1 and not self.takes_uneven_masks:
            raise InputError(
                f"{self.title} takes the same number of anchors on each feature map, not "
                f"{' / '.join(map(str, layout.counts))}. "
                f"Use the even split and a K that is a multiple of {len(layout.counts)}."
            )

    def notes(self, handover: Handover) -> Iterator[str]:
        """What to know, beyond `advice`, when this config is handed over."""
        return iter(())

    def read(self, text: str, data: bytes) -> ModelConfig | None:
        """What a config says, or None if the text is not in this trainer's syntax. `data` is the file as saved."""
        return None

    @abstractmethod
    def write(self, handover: Handover) -> str:
        """The text to paste."""

    def patch(self, handover: Handover) -> bytes:
        """The user's config with the new layout in it, and every other byte as it was."""
        raise InputError(f"A config of {self.title} cannot be patched. Paste the anchors in by hand.")
