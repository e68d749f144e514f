"""What pasted anchors or a model config say, and the ways in which a syntax can say it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from anchorviz.core.grid.layout import MAX_RATIOS, Rows
from anchorviz.core.kmeans.climb import MAX_K
from anchorviz.core.layout import consecutive_masks
from anchorviz.core.rules.rule import Rule
from anchorviz.errors import InputError
from anchorviz.trainers.header import Stated
from anchorviz.trainers.syntax import inner_lists, numbers
from anchorviz.types import Masks, Pairs, Size

_LONGEST_SIDE = 1e6
_MOST_CELLS = 20
_LONGEST_ROW = MAX_RATIOS


@dataclass(frozen=True)
class Generator:
    """An anchor generator, as far as its source states it. A single row serves every feature map."""

    sizes: Rows = ()
    scales: tuple[float, ...] = ()
    """In place of `sizes`: multiples of each map's stride."""
    ratios: Rows = ()
    offset: float = 0


@dataclass(frozen=True)
class ModelConfig:
    """Anchors in input pixels, and whatever else their source states."""

    anchors: Pairs = ()
    masks: Masks | None = None
    strides: tuple[int, ...] | None = None
    maps: int = 0
    """How many feature maps; 0 if the source does not say."""
    generator: Generator | None = None
    """In place of `anchors`, for RetinaNet and Faster R-CNN."""
    per_map: int = 0
    """Set where a model YAML gives a count in place of anchors."""
    detector: str | None = None
    """For a whole model config, the detector that is most like it."""
    input_size: Size | None = None
    max_size: int | None = None
    resize: str | None = None
    rule: Rule | None = None
    scale_range: tuple[float, float] | None = None
    jitter: float | None = None
    max_boxes: int | None = None
    classes: int | None = None
    head: str = "yolo"
    """The name of a Darknet cfg's detection sections."""
    coarsest_first: bool | None = None
    """The order in which a whole model config lists its feature maps."""
    trainer: str | None = None
    """The name of the trainer that patches `data`, if it can be patched."""
    stated: Stated = ()
    """What an export's header says that it was made for."""
    syntax_of: str | None = None
    """For a part of a config, the first detector whose trainer has this syntax."""
    data: bytes = field(default=b"", repr=False)

    @property
    def header(self) -> Stated:
        return self.stated

    @property
    def named_detector(self) -> str | None:
        """The detector that it is for, by its own lines, its header or its syntax. Plain numbers name none."""
        by_syntax = None if self.syntax_of in ("keras", "keras-tiny") else self.syntax_of
        return self.detector or dict(self.stated).get("detector") or by_syntax

    @property
    def settings(self) -> dict[str, Any]:
        """What its own lines state, by the name of the setting."""
        names = ("input_size", "max_size", "resize", "strides", "scale_range", "jitter")
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    @property
    def has_anchors(self) -> bool:
        return bool(self.anchors or self.generator)

    @property
    def description(self) -> str:
        on_maps = f" on {self.maps} feature maps" if self.maps else ""
        if self.generator:
            return f"an anchor generator{on_maps}"
        if self.per_map:
            return f"a count of {self.per_map} anchors each{on_maps}"
        return f"{len(self.anchors)} anchors{on_maps}"

    def anchor_count(self, preset: Any, maps: int) -> int:
        """The K that the model has on this many feature maps."""
        return len(self.anchors) or (self.per_map or preset.layout.counts[0]) * maps

    def check_suits(self, preset: Any) -> None:
        """Raise InputError if this config is for another kind of model."""
        preset.trainer.check_config(self, preset)

    def apply(self, preset: Any, strides: tuple[int, ...]) -> Any:
        """The preset with this config's anchors, on these strides, and its rule and limits."""
        return replace(
            preset,
            layout=preset.trainer.current_layout(self, preset, strides),
            rule=self.rule or preset.rule,
            max_boxes=self.max_boxes or preset.max_boxes,
        )


def pairs(values: Sequence[float]) -> Pairs:
    if not values or len(values) % 2:
        raise InputError(f"Anchors are pairs of a width and a height, but there are {len(values)} numbers here.")
    if len(values) > 2 * MAX_K:
        raise InputError(f"There are more than {MAX_K} anchors here, which is the limit.")
    if not all(0 < value < _LONGEST_SIDE for value in values):
        raise InputError("Every anchor's width and height must be a number of pixels above zero.")
    if max(values) <= 1:
        raise InputError("These anchors are all 1 or less, so they look normalised. Give them in input pixels.")
    return tuple(zip(values[::2], values[1::2], strict=True))


def from_list(values: Sequence[float]) -> ModelConfig:
    """Anchors with no word on feature maps."""
    return ModelConfig(anchors=tuple(sorted(pairs(values), key=lambda anchor: anchor[0] * anchor[1])))


def from_rows(rows: Sequence[Sequence[float]], strides: Sequence[int] | None) -> ModelConfig:
    """One flat row for each feature map. Without strides, the rows run from small to large or the other way round."""
    pairs([value for row in rows for value in row])
    groups = [pairs(row) for row in rows]
    if strides is not None and len(strides) != len(groups):
        raise InputError(f"There are {len(groups)} rows of anchors but {len(strides)} strides.")
    if strides is not None:
        groups = [group for _, group in sorted(zip(strides, groups, strict=True))]
    elif mean_area(groups[0]) > mean_area(groups[-1]):
        groups.reverse()
    return ModelConfig(
        anchors=tuple(anchor for group in groups for anchor in group),
        masks=consecutive_masks(map(len, groups)),
        strides=None if strides is None else tuple(sorted(strides)),
        maps=len(groups),
    )


def from_nested(text: str, strides: Sequence[int] | None) -> ModelConfig:
    """A list with a list for each feature map; or a list of pairs or of numbers, which says nothing of maps."""
    rows = inner_lists(text)
    if strides or (len(rows) > 1 and min(map(len, rows)) > 2):
        return from_rows(rows or [[]], strides)
    return from_list(numbers(text))


def from_masks(values: Sequence[float], masks: Sequence[Sequence[float]], strides: Sequence[float]) -> ModelConfig:
    """One list of anchors, and masks that name them. The mask with the smallest anchors is the finest map's."""
    if not masks:
        return from_list(values)
    anchors = pairs(values)
    rising = sorted(checked_masks(masks, anchors), key=lambda mask: mean_area(anchors[i] for i in mask))
    return ModelConfig(anchors, tuple(rising), tuple(sorted(map(int, strides))) or None, len(rising))


def look_like_grid_cells(anchors: Pairs) -> bool:
    """A trained YOLOv5 or v7 keeps its anchors divided by their strides.

    Those are all small and have fractions. Unlike small anchors in pixels, they have more than one decimal, or do not
    grow from one feature map to the next.
    """
    sides, areas = [side for anchor in anchors for side in anchor], [w * h for w, h in anchors]
    if max(sides) >= _MOST_CELLS or all(side % 1 == 0 for side in sides):
        return False
    return areas != sorted(areas) or any(round(side, 1) != side for side in sides)


def from_generator(
    *,
    sizes: Any,
    ratios: Any,
    scales: Any = None,
    offset: Any = None,
    strides: Any = None,
    one_row_is_one_map: bool = False,
) -> ModelConfig:
    """From values as they were read, where None is one that is not stated. A flat list is a single row."""
    if offset is not None and not (isinstance(offset, int | float) and 0 <= offset < 1):
        raise InputError("The anchors' offset must be a number from 0 to below 1.")
    generator = Generator(
        sizes=_number_rows(sizes, "The sizes"),
        scales=() if scales is None else number_row(scales, "The scales"),
        ratios=_number_rows(ratios, "The aspect ratios"),
        offset=offset or 0,
    )
    if generator.sizes and max(map(max, generator.sizes)) <= 1:
        raise InputError("These sizes are all 1 or less, so they look normalised. Give them in input pixels.")
    if strides is not None:
        whole = tuple(map(int, number_row(strides, "The strides")))
        return ModelConfig(generator=generator, strides=whole, maps=len(whole))
    rows = max(len(generator.sizes), len(generator.ratios))
    return ModelConfig(generator=generator, maps=rows if rows > 1 or one_row_is_one_map else 0)


def number_row(values: Any, what: str) -> tuple[float, ...]:
    is_row = isinstance(values, list) and 0 < len(values) <= _LONGEST_ROW
    if not (is_row and all(isinstance(value, int | float) and 1e-6 < value < _LONGEST_SIDE for value in values)):
        raise InputError(f"{what} must be a list of 1 to {_LONGEST_ROW} numbers above zero.")
    return tuple(map(float, values))


def _number_rows(values: Any, what: str) -> Rows:
    if values is None:
        return ()
    is_nested = isinstance(values, list) and values and isinstance(values[0], list)
    if is_nested and len(values) > _LONGEST_ROW:
        raise InputError(f"{what} are on more than {_LONGEST_ROW} feature maps, which is the limit.")
    return tuple(number_row(row, what) for row in (values if is_nested else [values]))


def checked_masks(masks: Iterable[Sequence[float]], anchors: Pairs) -> list[tuple[int, ...]]:
    found = [tuple(map(int, mask)) for mask in masks]
    if not all(mask and min(mask) >= 0 and max(mask) < len(anchors) for mask in found):
        raise InputError(f"A mask is empty or names an anchor that is not among the {len(anchors)} in the list.")
    return found


def mean_area(anchors: Iterable[tuple[float, float]]) -> float:
    areas = [w * h for w, h in anchors]
    return sum(areas) / len(areas)


def plausible_strides(strides: Sequence[float | None]) -> list[int] | None:
    """The strides that walking a model's layers gave, if they can be right."""
    whole = [int(stride) for stride in strides if stride and 2 <= stride <= _LONGEST_SIDE and stride % 1 == 0]
    return whole if len(set(whole)) == len(strides) else None
