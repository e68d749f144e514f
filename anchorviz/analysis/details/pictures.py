"""A few of the user's images, each box with its best current and learned anchor."""

from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.result import Findings
from anchorviz.types import Floats, Ints

_EACH_KIND = 3
_MOST_BOXES = 150


@dataclass(frozen=True, eq=False)
class Picture:
    """Lengths are in the image's pixels. The box to look at comes first."""

    file: str
    size: tuple[float, float]
    box_count: int
    """Of which only the first `_MOST_BOXES` are given."""
    rows: Ints
    """Positions in `result.boxes`."""
    centres: Floats
    sizes: Floats
    current: Floats
    learned: Floats
    """The size of each box's best anchor."""


def pictures(found: Findings) -> dict[str, list[Picture]]:
    """The images of the boxes that fit worst, and of typical ones. Empty without image files."""
    boxes, iou = found.boxes, found.learned.matching.iou
    has_file = (found.labels.images["image_file"] != "").to_numpy()
    rows = np.flatnonzero(has_file[boxes.images] & ~np.isnan(boxes.centres[:, 0]))
    if not len(rows):
        return {}
    worst = _first_of_images(boxes.images, rows[np.argsort(iou[rows], kind="stable")])
    typical = _typical(found, rows, boxes.images[worst].tolist())
    kinds = {"typical": typical, "worst": worst}
    return {kind: [_picture(found, row) for row in chosen] for kind, chosen in kinds.items() if len(chosen)}


def _typical(found: Findings, rows: Ints, images_used: list[int]) -> Ints:
    """Of the small, the medium and the large boxes, the one nearest their median fit, both before and after."""
    images, chosen = found.boxes.images, []
    by_area = rows[np.argsort(found.boxes.sizes[rows].prod(axis=1), kind="stable")]
    for part in np.array_split(by_area, _EACH_KIND):
        free = ~np.isin(images[part], images_used)
        if free.any():
            fits = np.array([found.current.matching.iou[part], found.learned.matching.iou[part]])
            from_median = np.abs(fits - np.median(fits, axis=1, keepdims=True)).sum(axis=0)
            chosen.append(part[free][from_median[free].argmin()])
            images_used = [*images_used, images[chosen[-1]]]
    return np.array(chosen, int)


def _first_of_images(images: Ints, rows: Ints) -> Ints:
    """The first few of the rows, each from another image."""
    return rows[np.sort(np.unique(images[rows], return_index=True)[1])[:_EACH_KIND]]


def _picture(found: Findings, first: int) -> Picture:
    boxes, current, learned = found.boxes, found.current, found.learned
    image = found.labels.images.iloc[boxes.images[first]]
    others = np.flatnonzero(boxes.images == boxes.images[first])
    others = others[(others != first) & ~np.isnan(boxes.centres[others, 0])]
    rows = np.array([first, *others[np.argsort(learned.matching.iou[others], kind="stable")]])[:_MOST_BOXES]

    labelled = found.labels.boxes.iloc[boxes.rows[rows]]
    size = float(image["width"]), float(image["height"])
    to_pixels = np.where(labelled[["normalised"]].to_numpy(), size, 1)
    corners, sizes = (labelled[names].to_numpy(float) * to_pixels for names in (["x", "y"], ["width", "height"]))
    # A box that is larger than a tile was cut to it, so the least ratio is the image's scale.
    scale = (sizes / boxes.sizes[rows]).min(axis=0)
    return Picture(
        file=image["image_file"],
        size=size,
        box_count=len(others) + 1,
        rows=rows,
        centres=corners + sizes / 2,
        sizes=sizes,
        current=current.anchors[current.matching.best[rows]] * scale,
        learned=learned.anchors[learned.matching.best[rows]] * scale,
    )
