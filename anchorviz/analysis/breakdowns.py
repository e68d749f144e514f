"""A result taken apart: by anchor, class, size and box. `report.tables` gives the columns their titles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from anchorviz.analysis.result import Findings
from anchorviz.analysis.settings import mask_choices
from anchorviz.core.layout import Layout
from anchorviz.core.rules.rule import Assessment
from anchorviz.types import Bools, Floats, Ints

TINY_SIDE = 3
"""Input pixels. YOLOv5 warns of boxes with a shorter side."""
_EDGES = (8, 16, 32, 64, 128, 256)
BANDS = (f"under {_EDGES[0]}", *(f"{edge} to {2 * edge}" for edge in _EDGES[:-1]), f"{_EDGES[-1]} and over")
_INPUT_SIZES = (320, 416, 512, 640, 768, 1024, 1280, 1536)


def is_tiny(sizes: Floats) -> Bools:
    return np.minimum(*sizes.T) < TINY_SIDE


def by_anchor(which: Assessment) -> pd.DataFrame:
    """An anchor that is in no mask has no feature map or stride."""
    layout, best = which.layout, which.matching.best
    boxes = np.bincount(best, minlength=len(layout))
    width, height = layout.anchors.T
    maps = [layout.map_of(i) for i in range(len(layout))]
    return pd.DataFrame(
        {
            "feature_map": [np.nan if i is None else i + 1 for i in maps],
            "stride": [np.nan if i is None else layout.strides[i] for i in maps],
            "width": width,
            "height": height,
            "area": width * height,
            "aspect_ratio": width / height,
            "share_of_boxes": boxes / len(best),
            "mean_iou": np.bincount(best, which.matching.iou, len(layout)) / np.where(boxes, boxes, np.nan),
        }
    )


def by_class(found: Findings) -> pd.DataFrame:
    return _by_group(found, found.boxes.classes, found.labels.classes)


def by_size(found: Findings) -> pd.DataFrame:
    """By the square root of a box's area. The index is the place in `BANDS`."""
    width, height = found.boxes.sizes.T
    return _by_group(found, np.digitize(width * height, np.square(_EDGES)), BANDS)


def _by_group(found: Findings, group: Ints, names: Sequence[str]) -> pd.DataFrame:
    """The worst change comes first."""
    values: dict[str, Floats | Bools] = {
        "current_iou": found.current.matching.iou,
        "learned_iou": found.learned.matching.iou,
        "current_recall": found.current.matched,
        "learned_recall": found.learned.matched,
    }
    boxes = np.bincount(group, minlength=len(names))
    means = {name: np.bincount(group, column, len(names)) / np.maximum(boxes, 1) for name, column in values.items()}
    table = pd.DataFrame({"group": names, "boxes": boxes, **means})
    table["change"] = table["learned_iou"] - table["current_iou"]
    return table[boxes > 0].sort_values("change")


def unmatched(found: Findings) -> pd.DataFrame:
    """The boxes that no learned anchor matches. Those that a current anchor matches come first."""
    where = np.flatnonzero(~found.learned.matched)
    rows = found.labels.boxes.iloc[found.boxes.rows[where]]
    width, height = found.boxes.sizes[where].round(1).T
    table = pd.DataFrame(
        {
            "status": np.where(found.current.matched[where], "loses its match", "no anchor matches"),
            "file": rows["file"].astype("str").array,
            "line": rows["line"].array,
            "label": rows["label"].astype("str").array,
            "width": width,
            "height": height,
        }
    )
    return table.sort_values(["status", "file", "line"], ignore_index=True)


def discarded(found: Findings) -> pd.DataFrame:
    """Boxes that the trainer drops whatever the anchors, before any augmentation."""
    model, boxes = found.model, found.boxes
    rows = []
    if min_side := model.augmentation.min_side:
        too_small = np.minimum(*boxes.sizes.T) <= min_side
        rows.append((f"A side of {min_side:g} px or less", too_small.sum(), "the input size"))
    if model.max_aspect:
        rows.append((f"Aspect ratio of {model.max_aspect:g} or more", model.too_thin(boxes.sizes).sum(), "ar_thr"))
    if model.max_boxes and boxes.per_image:
        frames = pd.DataFrame({"image": boxes.images})
        if found.settings.tile is not None:
            frames[["column", "row"]] = np.nan_to_num(boxes.centres) // model.input_size
        extra = (frames.value_counts() - model.max_boxes).clip(lower=0).sum()
        rows.append((f"Past {model.max_boxes} in one image", extra, model.trainer.max_boxes_setting))
    table = pd.DataFrame(rows, columns=["reason", "boxes", "setting"])
    return table.assign(share=table["boxes"] / len(boxes))


def by_input_size(found: Findings) -> pd.DataFrame:
    """The current anchors at other input sizes. Learned anchors scale with the input, so their fit stays as it is."""
    own, current, rows = max(found.model.input_size), found.current.layout, []
    for side in sorted({own, *_INPUT_SIZES}):
        layout = Layout.of(current.anchors * own / side, current.masks, current.strides)
        fit = found.model.rule.match(found.boxes, layout).fit
        tiny = is_tiny(found.boxes.sizes * side / own).mean()
        rows.append((side, tiny, fit.mean_iou, found.fit.mean_iou, fit.best_possible_recall))
    return pd.DataFrame(rows, columns=["input_size", "tiny_share", "current_iou", "learned_iou", "current_recall"])


def by_masks(found: Findings) -> dict[str, Assessment]:
    """What each value of the setting `masks` gives, of those that this model takes."""
    model = found.model
    rescaled, _ = model.augmentation.apply(found.boxes, model.input_size)

    def assess(masks: str) -> Assessment:
        if masks == found.settings.masks:
            return found.learned
        layout = model.search.learn(found.boxes, replace(found.plan.task, masks=masks)).layout
        return model.rule.assess(found.boxes, rescaled, layout)

    return {masks: assess(masks) for masks in mask_choices(model)}
