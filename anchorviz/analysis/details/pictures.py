"""Picks a few of the user's images, and gives each box its best current and best learned anchor."""

from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.details.objects import has_image, image_place, typical_rows
from anchorviz.analysis.result import Findings
from anchorviz.types import Floats, Ints

_PICTURES_PER_KIND = 3
_MAX_BOXES = 150


@dataclass(frozen=True, eq=False)
class Picture:
    """One image and its boxes, in image pixels. The box that the image was chosen for comes first."""

    file: str
    size: tuple[float, float]
    box_count: int
    """The number of boxes in the image. The fields below hold at most `_MAX_BOXES` of them."""
    rows: Ints
    """Positions in `result.boxes`."""
    centres: Floats
    sizes: Floats
    current: Floats
    learned: Floats
    """The size of each box's best anchor."""


def pictures(found: Findings) -> dict[str, list[Picture]]:
    """The images of the boxes that fit worst, and of typical ones. Empty if the set has no images."""
    boxes, iou = found.boxes, found.learned.matching.iou
    rows = np.flatnonzero(has_image(found))
    if not len(rows):
        return {}
    worst = _first_of_images(boxes.images, rows[np.argsort(iou[rows], kind="stable")])
    others = rows[~np.isin(boxes.images[rows], boxes.images[worst])]
    typical = typical_rows(found, others) if len(others) else []
    kinds = {"typical": typical, "worst": worst.tolist()}
    return {kind: [_picture(found, row) for row in chosen] for kind, chosen in kinds.items() if len(chosen)}


def _first_of_images(images: Ints, rows: Ints) -> Ints:
    """The first few rows, with at most one row per image."""
    return rows[np.sort(np.unique(images[rows], return_index=True)[1])[:_PICTURES_PER_KIND]]


def _picture(found: Findings, first: int) -> Picture:
    boxes, current, learned = found.boxes, found.current, found.learned
    image = image_place(found, first)
    others = np.flatnonzero(boxes.images == boxes.images[first])
    others = others[(others != first) & ~np.isnan(boxes.centres[others, 0])]
    rows = np.array([first, *others[np.argsort(learned.matching.iou[others], kind="stable")]])[:_MAX_BOXES]

    labelled = found.labels.boxes.iloc[boxes.rows[rows]]
    to_pixels = np.where(labelled[["normalised"]].to_numpy(), image.size, 1)
    corners, sizes = (labelled[names].to_numpy(float) * to_pixels for names in (["x", "y"], ["width", "height"]))
    return Picture(
        file=image.file,
        size=image.size,
        box_count=len(others) + 1,
        rows=rows,
        centres=corners + sizes / 2,
        sizes=sizes,
        current=current.anchors[current.matching.best[rows]] * image.scale,
        learned=learned.anchors[learned.matching.best[rows]] * image.scale,
    )
