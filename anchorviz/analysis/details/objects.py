"""Picks a small, a medium and a large typical object, each with its best current and best learned anchor."""

from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.result import Findings
from anchorviz.core.rules.rule import Assessment
from anchorviz.types import Bools, Floats, Ints

_OBJECTS = 3
_CANDIDATES = 25
_SIMILAR_FIT = 0.06
"""A candidate's distance from the median IoUs may exceed the smallest distance by this much."""
_MANY_FIXED = 0.02  # of the boxes


@dataclass(frozen=True, eq=False)
class NearestAnchor:
    size: Floats
    shift: Floats
    """The offset from the object's centre to the anchor's. Zero for detectors that match by size alone."""
    iou: float


@dataclass(frozen=True, eq=False)
class ImagePlace:
    """An object's image, and where the object is in it, in the image's pixels."""

    file: str
    size: tuple[float, float]
    centre: Floats
    scale: Floats
    """Image pixels per input pixel, in x and y."""


@dataclass(frozen=True, eq=False)
class TypicalObject:
    """An object with its best anchors. Sizes are in input pixels."""

    label: str
    size: Floats
    current: NearestAnchor
    learned: NearestAnchor
    image: ImagePlace | None


def typical_objects(found: Findings) -> list[TypicalObject]:
    """The typical objects, from small to large. They come from the bad fits if only those gain.

    Boxes that have an image are preferred.
    """
    shown = has_image(found)
    wanted = _fit_badly(found, found.current) if gain_is_in_bad_fits(found) else np.ones_like(shown)
    rows = np.flatnonzero(wanted & shown if (wanted & shown).sum() >= _OBJECTS else wanted)
    return [
        TypicalObject(
            label=found.labels.classes[found.boxes.classes[row]],
            size=found.boxes.sizes[row],
            current=_nearest_anchor(found, found.current, row),
            learned=_nearest_anchor(found, found.learned, row),
            image=image_place(found, row) if shown[row] else None,
        )
        for row in typical_rows(found, rows)
    ]


def gain_is_in_bad_fits(found: Findings) -> bool:
    """Whether the learned anchors help the boxes that fit badly, but not the median box."""
    fixed = _fit_badly(found, found.current).sum() - _fit_badly(found, found.learned).sum()
    before, after = np.median(found.current.matching.iou), np.median(found.learned.matching.iou)
    return bool(fixed >= max(_OBJECTS, _MANY_FIXED * len(found.boxes)) and after <= before)


def _fit_badly(found: Findings, which: Assessment) -> Bools:
    return which.matching.iou < found.model.rule.good_iou


def typical_rows(found: Findings, rows: Ints) -> list[int]:
    """One row from each third by area: a box whose current and learned IoU are near that third's medians."""
    by_area = rows[np.argsort(found.boxes.sizes[rows].prod(axis=1), kind="stable")]
    chosen: list[int] = []
    classes, shown = found.boxes.classes, has_image(found)
    for third in np.array_split(by_area, min(_OBJECTS, len(rows))):
        in_new_image = ~np.isin(found.boxes.images[third], found.boxes.images[chosen])
        if in_new_image.any():
            third = third[in_new_image]
        ious = np.array([found.current.matching.iou[third], found.learned.matching.iou[third]])
        distance = np.abs(ious - np.median(ious, axis=1, keepdims=True)).sum(axis=0)
        order = np.argsort(distance, kind="stable")[:_CANDIDATES]
        candidates = third[order[distance[order] <= distance.min() + _SIMILAR_FIT]].tolist()
        # Among equally typical boxes, prefer one that is easy to see (not crowded), then one of a new class.
        ranks = [(shown[row] and _is_crowded(found, row), classes[row] in classes[chosen]) for row in candidates]
        chosen.append(candidates[ranks.index(min(ranks))])
    return chosen


def has_image(found: Findings) -> Bools:
    """For each box, whether it can be drawn on its image."""
    images = found.labels.images
    usable = ((images["image_file"] != "") & images["width"].notna()).to_numpy() | found.labels.synthetic
    return usable[found.boxes.images] & ~np.isnan(found.boxes.centres[:, 0])


def image_place(found: Findings, row: int) -> ImagePlace:
    image = found.labels.images.iloc[found.boxes.images[row]]
    box = found.labels.boxes.iloc[found.boxes.rows[row]]
    size = float(image["width"]), float(image["height"])
    corner, sides = np.array([[box["x"], box["y"]], [box["width"], box["height"]]]) * (size if box["normalised"] else 1)
    assert found.boxes.image_sizes is not None
    scale = np.divide(found.settings.tile or size, found.boxes.image_sizes[found.boxes.images[row]])
    return ImagePlace(image["image_file"] or image["image"], size, corner + sides / 2, scale)


def _is_crowded(found: Findings, row: int) -> bool:
    """Whether the box overlaps another one, or is near its image's edge."""
    boxes, place = found.boxes, image_place(found, row)
    if (np.minimum(place.centre, place.size - place.centre) < boxes.sizes[row].max() * place.scale).any():
        return True
    others = np.flatnonzero(boxes.images == boxes.images[row])
    gaps = np.abs(boxes.centres[others] - boxes.centres[row]) - (boxes.sizes[others] + boxes.sizes[row]) / 2
    return bool((gaps < 0).all(axis=1).sum() > 1)


def _nearest_anchor(found: Findings, which: Assessment, row: int) -> NearestAnchor:
    anchor = int(which.matching.best[row])
    shift = which.layout.shift(found.boxes, row, anchor)
    return NearestAnchor(which.anchors[anchor], shift, float(which.matching.iou[row]))
