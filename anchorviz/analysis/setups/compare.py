"""What comes before anchors: the input size, the head and the tiling. `docs/page.md` gives the method."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from anchorviz.analysis.boxes.scaling import image_sizes_of, place
from anchorviz.analysis.boxes.selection import select_for_learning
from anchorviz.analysis.details.breakdowns import is_tiny
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.core.boxes import Boxes
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.trainers import DETECTORS
from anchorviz.trainers.detector import Detector
from anchorviz.types import Bools, Floats, Ints, Progress, Size, no_progress

FEW_TINY = 0.01
"""A setup is good enough if it leaves a smaller share of the boxes tiny."""
OVERLAP = 0.2
"""The share of a tile's side that it has in common with the next tile."""

_INPUT_SIZES = (320, 416, 512, 640, 768, 960, 1024, 1280, 1536, 1920)
_TILE_SIZES = (320, 512, 640, 1024, 1280)
_SLACK = 1e-6  # pixels: a box that ends on a tile's edge is not cut


@dataclass(frozen=True)
class _Scaling:
    input_size: Size
    max_size: int | None
    tile: Size | None = None


@dataclass(frozen=True)
class _Tiling:
    tiles: float
    """For each image, on average."""
    cut_share: float


def compare_setups(labels: Labels, settings: ResolvedSettings, progress: Progress = no_progress) -> pd.DataFrame:
    """Every row is measured on the boxes that `settings` selects."""
    own, heads = settings.model, _heads(settings)
    chosen = np.zeros(len(labels.boxes), bool)
    chosen[select_for_learning(labels, settings).rows] = True
    images = image_sizes_of(labels, settings.image_size)
    used = np.unique(labels.boxes["image"].cat.codes.to_numpy()[chosen])
    scalings = _scalings(settings, images[used])
    tilings = {tile: _tiling(labels, chosen, images, used, tile) for tile in {each.tile for each in scalings}}

    rows = []
    for i, scaling in enumerate(scalings):
        progress(i / len(scalings), "Comparing setups")
        fitting = [head for head in heads if _takes(head, scaling)]
        boxes = _scaled(labels, chosen, settings, scaling) if fitting else None
        if boxes is None:
            continue
        tiling, area = tilings[scaling.tile], boxes.sizes[:, 0] * boxes.sizes[:, 1]
        shared = {
            "input_size": max(scaling.input_size),
            "input_shape": scaling.input_size,
            "max_size": scaling.max_size,
            "tile": scaling.tile and max(scaling.tile),
            "tile_shape": scaling.tile,
            "tiles": tiling.tiles,
            "tiny_share": is_tiny(boxes.sizes).mean(),
            "cut_share": tiling.cut_share,
            "pixels": tiling.tiles * _input_pixels(boxes, used, scaling),
        }
        rows += [
            {
                "detector": head.name,
                "strides": head.strides,
                **shared,
                "under_cell_share": (area < head.strides[0] ** 2).mean(),
                "unmatched_share": 1 - head.rule.matched(boxes, head.layout).mean(),
                "in_use": head is own and scaling is scalings[0],
            }
            for head in fitting
        ]
    return _ranked(pd.DataFrame(rows).astype({"tile": "Int64"}), own.name)


def _ranked(table: pd.DataFrame, own_head: str) -> pd.DataFrame:
    """Of setups that cost the same, the one that changes least comes first."""
    pixels = table.pop("pixels")
    table["cost"] = (pixels / pixels[table["in_use"]].iloc[0]).mask(table["in_use"], 1.0)
    order = np.lexsort((table["detector"] != own_head, table["tile"].notna(), table["cost"].round(9)))
    table = table.iloc[order].reset_index(drop=True)
    good = table["tiny_share"] < FEW_TINY
    return table.assign(recommended=good & (good.cumsum() == 1))


def _heads(settings: ResolvedSettings) -> list[Detector]:
    """The user's own anchors or strides describe one model, which has no other head."""
    own = settings.model
    if own.family is None or settings.current or own.strides != DETECTORS[own.name].strides:
        return [own]
    others = [each for each in DETECTORS.values() if each.family == own.family and each.name != own.name]
    return [own, *(replace(each, resize=own.resize) for each in others)]


def _takes(head: Detector, scaling: _Scaling) -> bool:
    try:
        head.trainer.check_model(
            replace(head, resize=replace(head.resize, size=scaling.input_size, max_size=scaling.max_size))
        )
    except InputError:
        return False
    return True


def _scalings(settings: ResolvedSettings, image_sizes: Floats) -> list[_Scaling]:
    """The one in use; whole images at each input size; and tiles, at the input size in use and pixel for pixel."""
    model = settings.model
    own = _Scaling(model.input_size, model.resize.max_size)
    sides = [*_INPUT_SIZES, max(DETECTORS[model.name].input_size)]
    found = [replace(own, tile=settings.tile), own, *(_resized(model, side) for side in sides)]
    if not np.isnan(image_sizes).any():
        usual_side = np.median(image_sizes.max(axis=1))
        for side in _TILE_SIZES:
            if side < usual_side:
                same_size = _resized(model, side)
                found += [replace(each, tile=same_size.input_size) for each in (own, same_size)]
    return list(dict.fromkeys(found))


def _resized(model: Detector, side: int) -> _Scaling:
    """An input of the model's shape, as nearly as its largest stride allows."""
    stride, longest = model.strides[-1], max(model.input_size)
    width, height = (
        side if own == longest else max(1, round(own * side / longest / stride)) * stride for own in model.input_size
    )
    return _Scaling((width, height), model.resize.max_size and round(model.resize.max_size * side / longest))


def _scaled(labels: Labels, chosen: Bools, settings: ResolvedSettings, scaling: _Scaling) -> Boxes | None:
    """None if that needs an image size which is not known."""
    assert settings.resize
    try:
        placed = place(
            labels,
            chosen,
            replace(settings.model.resize, size=scaling.input_size, max_size=scaling.max_size),
            settings.image_size,
            scaling.tile,
        )
    except InputError:
        return None
    images, classes = (labels.boxes[name].cat.codes.to_numpy()[placed.rows] for name in ("image", "label"))
    return Boxes(
        placed.sizes, placed.centres, images, classes, labels.classes, labels.per_image, image_sizes=placed.image_sizes
    )


def _input_pixels(boxes: Boxes, used: Ints, scaling: _Scaling) -> float:
    """Scaled by its short side, each image has an input of its own shape."""
    if scaling.max_size is None or boxes.image_sizes is None:
        return scaling.input_size[0] * scaling.input_size[1]
    return float(boxes.image_sizes[used].prod(axis=1).mean())


def _tiling(labels: Labels, rows: Bools, images: Floats, used: Ints, tile: Size | None) -> _Tiling:
    if tile is None:
        return _Tiling(1.0, 0.0)
    used_images = images[used]
    if np.isnan(used_images).any():  # only the tiling in use gets here, and there is no other cost to compare it with
        return _Tiling(np.nan, np.nan)
    tiles = float((_tile_count(used_images[:, 0], tile[0]) * _tile_count(used_images[:, 1], tile[1])).mean())
    boxes = labels.boxes
    image, normalised = boxes["image"].cat.codes.to_numpy()[rows], boxes["normalised"].to_numpy()[rows]
    cut = np.zeros(len(image), bool)
    for axis, names in enumerate((("x", "width"), ("y", "height"))):
        extent = images[image, axis]
        start, length = (boxes[name].to_numpy()[rows] * np.where(normalised, extent, 1) for name in names)
        if np.isnan(start).any():
            return _Tiling(tiles, np.nan)
        cut |= _is_cut(start, np.minimum(start + length, extent), extent, tile[axis])
    return _Tiling(tiles, float(cut.mean()))


def _tile_count(extent: Floats, tile: int) -> Floats:
    """Along one axis."""
    return 1 + np.ceil(np.maximum(extent - tile, 0) / (tile * (1 - OVERLAP)) - _SLACK)


def _is_cut(start: Floats, end: Floats, extent: Floats, tile: int) -> Bools:
    """Whether no tile holds the whole span. The last tile is moved back to end at the image's edge."""
    step, last = tile * (1 - OVERLAP), np.maximum(extent - tile, 0)
    latest_start = np.where(start + _SLACK >= last, last, (start + _SLACK) // step * step)
    return end > latest_start + tile + _SLACK
