"""Selects the boxes that pass the filters in the settings, and scales them to input pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from anchorviz.analysis.boxes.scaling import scale_boxes
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.core.boxes import Boxes
from anchorviz.core.measures import box_sides
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.types import Bools, Ints


@dataclass(frozen=True, eq=False)
class Selection(Boxes):
    """Boxes sorted by size and position, so that no result depends on the order of files or rows.

    `images` are positions in `labels.images`.
    """

    rows: Ints
    """Positions in `labels.boxes`."""
    splits: tuple[str, ...]
    outside: Ints
    """The rows that were dropped because they lie outside the image size that the user gave."""


def default_splits(labels: Labels) -> tuple[str, ...]:
    """The training split if there is one, else everything."""
    return next(((split,) for split in ("train", "trainval") if split in labels.splits), tuple(labels.splits))


def chosen_rows(labels: Labels, settings: ResolvedSettings, splits: Sequence[str]) -> Bools:
    boxes = labels.boxes
    chosen = _is_in(boxes["split"], splits, "split") & (~boxes["ignored"].to_numpy() | settings.include_ignored)
    return chosen if settings.classes is None else chosen & _is_in(boxes["label"], settings.classes, "class")


def select(labels: Labels, settings: ResolvedSettings, splits: tuple[str, ...]) -> Selection:
    chosen = chosen_rows(labels, settings, splits)
    scaled_boxes = scale_boxes(labels, chosen, settings.model.resize, settings.image_size, settings.tile)
    order = np.lexsort(
        [each.astype(np.float32).view(np.uint64).ravel() for each in (scaled_boxes.centres, scaled_boxes.sizes)]
    )
    if settings.size_range is not None:
        side = box_sides(scaled_boxes.sizes)[order]
        order = order[(side >= settings.size_range[0]) & (side <= settings.size_range[1])]
    rows = scaled_boxes.rows[order]
    classes, images = (labels.boxes[column].cat.codes.to_numpy()[rows] for column in ("label", "image"))
    sizes, centres = (values.take(order, axis=0) for values in (scaled_boxes.sizes, scaled_boxes.centres))
    return Selection(
        sizes,
        centres,
        images,
        classes,
        labels.classes,
        labels.per_image,
        rows,
        splits,
        scaled_boxes.outside,
        image_sizes=scaled_boxes.image_sizes,
    )


def select_for_learning(labels: Labels, settings: ResolvedSettings) -> Selection:
    splits = default_splits(labels) if settings.splits is None else settings.splits
    boxes = select(labels, settings, splits)
    if not len(boxes):
        flagged = labels.boxes["ignored"].all() and not settings.include_ignored
        raise InputError(
            "Every box is flagged as difficult, crowd or ignore. Include flagged boxes to learn from them."
            if flagged
            else "No box is left after the filters on class, split, size and flags. Remove a filter."
        )
    return boxes


def select_for_validation(labels: Labels, settings: ResolvedSettings, learned_from: Selection) -> Selection | None:
    if learned_from.splits != ("train",) or "val" not in labels.splits:
        return None
    try:
        return select(labels, settings, ("val",))
    except InputError:  # the validation images have no known size, so use cross-validation instead of asking
        return None


def _is_in(column: pd.Series, names: Sequence[str], what: str) -> Bools:
    known = column.cat.categories
    if missing := [name for name in names if name not in known]:
        raise InputError(f"No box has the {what} {missing[0]!r}. There are: {', '.join(map(repr, known[:20]))}.")
    return known.isin(names)[column.cat.codes.to_numpy()]
