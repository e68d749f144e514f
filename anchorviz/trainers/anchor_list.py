"""The anchors of a YOLO config: a list of widths and heights, or only a count."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from anchorviz.core.kmeans.climb import MAX_K
from anchorviz.core.layout import Layout, consecutive_masks
from anchorviz.errors import InputError
from anchorviz.text import count_text
from anchorviz.trainers import coco_defaults
from anchorviz.trainers.config import ModelConfig, positive_numbers, whole_strides
from anchorviz.trainers.detector import Detector, split_evenly
from anchorviz.trainers.parsing.number_list import flatten, rows_of
from anchorviz.types import Masks, Pairs

_MAX_CELLS = 20
_USUAL_PER_MAP = 3


@dataclass(frozen=True, kw_only=True)
class _YoloConfig(ModelConfig):
    def check_suits(self, preset: Detector) -> None:
        super().check_suits(preset)
        if preset.layout.made_of != Layout.made_of:
            raise InputError(
                f"{preset.title} takes sizes and aspect ratios, but the current anchors are widths and heights, as "
                "YOLO has. Paste your anchor generator, or choose a YOLO detector."
            )


@dataclass(frozen=True, kw_only=True)
class AnchorCount(_YoloConfig):
    """`anchors: 3` in a model YAML. The comparison is then with the preset's anchors."""

    per_map: int

    @property
    def _contents(self) -> str:
        return f"a count of {count_text(self.per_map, 'anchor')} each"

    def anchor_count(self, preset: Detector, maps: int) -> int:
        return self.per_map * maps


@dataclass(frozen=True, kw_only=True)
class AnchorList(_YoloConfig):
    has_anchors = True

    anchors: Pairs
    masks: Masks | None = None

    @property
    def _contents(self) -> str:
        return count_text(len(self.anchors), "anchor")

    def anchor_count(self, preset: Detector, maps: int) -> int:
        return len(self.anchors)

    def check_unit(self) -> None:
        sides, areas = flatten(list(map(list, self.anchors))), [w * h for w, h in self.anchors]
        if max(sides) <= 1:
            raise unit_error("These anchors are all 1 or less, so they look normalised. Multiply by the input size.")
        # A trained YOLOv5 or v7 keeps its anchors divided by their strides. Unlike small anchors in pixels, those have
        # more than one decimal, or do not grow from one feature map to the next.
        are_small_fractions = max(sides) < _MAX_CELLS and any(side % 1 for side in sides)
        if are_small_fractions and (areas != sorted(areas) or any(round(side, 1) != side for side in sides)):
            raise unit_error("These look like a model's anchors in grid cells. Multiply each map's by its stride.")

    def most_like(self, presets: Sequence[Detector]) -> "AnchorList":
        """For a part of a config: with the preset that has the same strides; else the tiny one, if that fits."""
        alike = [preset for preset in presets if preset.strides == self.strides]
        if self.maps == 2 or (not self.maps and len(self.anchors) == 2 * _USUAL_PER_MAP):
            alike += [preset for preset in presets if len(preset.strides) == 2]
        return replace(self, likely_model=(alike or presets)[0])

    def _layout(self, preset: Detector, strides: tuple[int, ...]) -> Layout:
        return Layout(self.anchors, self.masks, strides) if self.masks else split_evenly(self.anchors, strides)

    def _is_shipped(self, layout: Layout) -> bool:
        is_config = self.model is not None or "input_size" in self.settings
        return is_config and coco_defaults.is_shipped(self.anchors)


def unit_error(problem: str) -> InputError:
    return InputError(f"{problem} If they are input pixels already, add the line: # pixels")


def pairs(values: Sequence[Any]) -> Pairs:
    if not values or len(values) % 2:
        raise InputError(
            f"Anchors are pairs of a width and a height, but this list has {count_text(len(values), 'number')}."
        )
    if len(values) > 2 * MAX_K:
        raise InputError(f"There are more than {MAX_K} anchors here, which is the limit.")
    sides = positive_numbers(values, "The anchors")
    return tuple(zip(sides[::2], sides[1::2], strict=True))


def from_list(values: Sequence[Any]) -> AnchorList:
    """Anchors that name no feature maps. They are sorted by area, unless they already rise in groups of three."""
    anchors = pairs(values)
    groups = [anchors[start : start + _USUAL_PER_MAP] for start in range(0, len(anchors), _USUAL_PER_MAP)]
    if len(groups) > 1 and len(groups[-1]) == _USUAL_PER_MAP and groups == sorted(groups, key=mean_area):
        return AnchorList(anchors=anchors)
    return AnchorList(anchors=tuple(sorted(anchors, key=lambda anchor: anchor[0] * anchor[1])))


def from_rows(rows: Sequence[Sequence[Any]], strides: Any = None) -> AnchorList:
    """One flat row for each feature map. Without strides, the rows run from small to large or from large to small."""
    pairs([value for row in rows for value in row])
    groups = [pairs(row) for row in rows]
    if strides is not None:
        groups = _in_stride_order(groups, strides)
    elif mean_area(groups[0]) > mean_area(groups[-1]):
        groups.reverse()
    anchors = tuple(anchor for group in groups for anchor in group)
    config = AnchorList(anchors=anchors, masks=consecutive_masks(map(len, groups)), maps=len(groups))
    return config.with_settings(strides=strides and tuple(sorted(whole_strides(strides))))


def from_nested(values: Any, strides: Any = None) -> AnchorList:
    """A list that holds a list for each feature map; or a list of pairs or of numbers, which names no maps."""
    rows = rows_of(values if isinstance(values, list) else [values])
    if len(rows) > 1 and min(map(len, rows)) > 2:
        return from_rows(rows, strides)
    if isinstance(strides, list) and len(strides) == len(rows):
        return from_rows(rows, strides)
    for row in rows:
        pairs(row)
    return from_list(flatten(rows)).with_settings(strides=strides and tuple(sorted(whole_strides(strides))))


def from_masks(values: Any, masks: Any, strides: Any = None) -> AnchorList:
    """One list of anchors, and a mask for each feature map. Without strides, small anchors go to the finest map."""
    anchors = pairs(flatten(values))
    found = checked_masks(masks, anchors)
    if strides is None:
        found.sort(key=lambda mask: mean_area(anchors[i] for i in mask))
    else:
        found = _in_stride_order(found, strides)
    config = AnchorList(anchors=anchors, masks=tuple(found), maps=len(found))
    return config.with_settings(strides=strides and tuple(sorted(whole_strides(strides))))


def checked_masks(masks: Any, anchors: Pairs) -> list[tuple[int, ...]]:
    is_nested = isinstance(masks, list) and masks and all(isinstance(mask, list) and mask for mask in masks)
    if not (is_nested and all(index in range(len(anchors)) for mask in masks for index in mask)):
        raise InputError(f"Each mask must list anchors by their numbers, from 0 to {len(anchors) - 1}.")
    return [tuple(map(int, mask)) for mask in masks]


def mean_area(anchors: Iterable[tuple[float, float]]) -> float:
    areas = [w * h for w, h in anchors]
    return sum(areas) / len(areas)


def _in_stride_order(groups: list[Any], strides: Any) -> list[Any]:
    whole = whole_strides(strides)
    if len(whole) != len(groups):
        raise InputError(
            f"The anchors are on {count_text(len(groups), 'feature map')}, but the text gives "
            f"{count_text(len(whole), 'stride')}."
        )
    return [group for _, group in sorted(zip(whole, groups, strict=True))]
