"""A result as tables, for the page, the report and the CSV."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from anchorviz.analysis.cautions import BANDS, TINY_SIDE, size_bands
from anchorviz.analysis.result import AnchorSet, Result
from anchorviz.analysis.run import measure
from anchorviz.analysis.settings import Settings, splits_by_size
from anchorviz.core.feature_maps import even_masks, masks_by_size
from anchorviz.core.measures import best_iou, count_matches
from anchorviz.labels import Labels
from anchorviz.labels.formats import TITLES
from anchorviz.text import count_text, listed, size_text
from anchorviz.trainers.detector import Detector
from anchorviz.types import Bools, Floats, Ints

WORSE = "▼ gets worse"
_INPUT_SIZES = (320, 416, 512, 640, 768, 1024, 1280, 1536)
_NOTICEABLE = 0.0005

TERMS = {
    "Mean IoU": "How well boxes overlap their best anchor, on average. 1 is a perfect fit.",
    "Boxes above IoU 0.5": "The share of boxes that overlap their best anchor by more than half.",
    "Best possible recall": "The share of boxes with an anchor within 4 times on both sides, as YOLOv5 and v7 need.",
    "Anchors per box": "How many anchors are within 4 times of a box on both sides, on average.",
    "Mean IoU, rescaled": "Mean IoU on the boxes as the trainer's scale augmentation leaves them.",
    "Lost to collisions": "The share of boxes whose every anchor, in their grid cell, is taken by another box.",
    "Stride": "Input pixels to one cell of the feature map.",
    "Aspect ratio": "Width divided by height.",
    "Share of boxes": "The share of boxes for which this is the best anchor.",
}
# By how a column's name ends.
_FORMATS = {
    "{:.1%}": ("Share of boxes", "under 3 px", "collisions", "Share"),
    "{:.2%}": ("recall",),
    "{:.3f}": ("IoU",),
    "{:+.3f}": ("Change",),
    "{:.2f}": ("Aspect ratio",),
    "{:,.0f}": ("Area", "Boxes"),
    "{:.5g}": ("Width", "Height", "Stride"),
}


def formats(table: pd.DataFrame) -> dict[str, str]:
    return {column: form for column in table for form, endings in _FORMATS.items() if column.endswith(endings)}


def _named(result: Result, table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: name.replace("Current", result.current_name))


def grid_text(model: Detector, stride: int) -> str:
    return size_text((model.input_size[0] // stride, model.input_size[1] // stride))


def summary(labels: Labels) -> str:
    """One line on what was read. It holds no name from the files."""
    images = f" in {count_text(len(labels.images), 'image')}" if labels.per_image else ""
    parts = [
        count_text(len(labels.boxes), "box", "boxes") + images,
        count_text(len(labels.classes), "class", "classes"),
    ]
    if flagged := int(labels.boxes["ignored"].sum()):
        parts.append(f"{flagged:,} flagged")
    if len(labels.problems):
        parts.append(count_text(len(labels.problems), "problem"))
    return f"{TITLES[labels.format]} format: {', '.join(parts)}"


def notes(labels: Labels) -> list[str]:
    """What a user must not miss about the reading, such as a whole file that was lost."""
    lost = labels.problems[labels.problems["line"] == 0]
    if lost.empty:
        return list(labels.notes)
    file, _, reason = lost.iloc[0]
    return [f"{count_text(len(lost), 'file')} could not be read, such as {file} ({reason}).", *labels.notes]


def selection_text(labels: Labels, settings: Settings, splits: Sequence[str], count: int) -> str:
    """Such as "633 boxes of the train split, filtered by class"."""
    part = f"the {listed([split or 'unassigned' for split in splits])} split{'s' * (len(splits) > 1)}"
    filters = [name for name, value in (("class", settings.classes), ("size", settings.size_range)) if value]
    text = f"{count_text(count, 'box', 'boxes')} of {'the set' if set(splits) == set(labels.splits) else part}"
    return text + f", filtered by {listed(filters)}" * bool(filters) + ", in tiles" * (settings.tile is not None)


def anchors(result: Result, which: AnchorSet) -> pd.DataFrame:
    k, best = len(which.anchors), which.matching.best
    boxes = np.bincount(best, minlength=k)
    width, height = which.anchors.T
    maps = [which.map_of(i) for i in range(k)]
    return pd.DataFrame(
        {
            "Stride": [np.nan if i is None else result.model.strides[i] for i in maps],
            "Width": width,
            "Height": height,
            "Area": width * height,
            "Aspect ratio": width / height,
            "Share of boxes": boxes / len(best),
            "Mean IoU": np.bincount(best, which.matching.iou, k) / np.where(boxes, boxes, np.nan),
        }
    )


def measures(result: Result) -> pd.DataFrame:
    def column(which: AnchorSet) -> dict[str, str]:
        values = {
            "Mean IoU": f"{which.fit.mean_iou:.3f}",
            "Mean IoU, rescaled": f"{which.rescaled_iou:.3f}",
            "Boxes above IoU 0.5": f"{which.fit.share_above_half:.1%}",
            "Best possible recall": f"{which.fit.best_possible_recall:.2%}",
            "Anchors per box": f"{which.fit.anchors_per_box:.2f}",
        }
        return values if which.lost is None else values | {"Lost to collisions": f"{which.lost:.1%}"}

    table = pd.DataFrame({name: column(which) for name, which in result.anchor_sets.items()})
    return table.assign(Meaning=table.index.map(TERMS)).rename_axis("Measure").reset_index()


def held_out(result: Result) -> pd.DataFrame:
    held = result.held_out
    low, high = result.model.scales
    gains = (
        {"As labelled": held.plain, f"Rescaled by {low:.2g} to {high:.2g}, as in training": held.rescaled}
        if held
        else {}
    )
    rows = [(name, g.current, g.learned, g.value, f"{g.low:+.3f} to {g.high:+.3f}") for name, g in gains.items()]
    return _named(
        result, pd.DataFrame(rows, columns=["Held-out boxes", "Current IoU", "Learned IoU", "Change", "95% interval"])
    )


def class_fit(result: Result) -> pd.DataFrame:
    return _fit_by(result, "Class", result.boxes.classes, result.labels.classes)


def band_fit(result: Result) -> pd.DataFrame:
    return _fit_by(result, "Size, px", size_bands(result.boxes.sizes), BANDS)


def _fit_by(result: Result, title: str, group: Ints, names: Sequence[str]) -> pd.DataFrame:
    """The worst change comes first."""
    current, learned = result.current.matching, result.learned.matching
    values: dict[str, Floats | Bools] = {"Current IoU": current.iou, "Learned IoU": learned.iou}
    if result.model.rule == "ratio":
        values |= {"Current recall": current.matches > 0, "Learned recall": learned.matches > 0}
    boxes = np.bincount(group, minlength=len(names))
    means = {name: np.bincount(group, column, len(names)) / np.maximum(boxes, 1) for name, column in values.items()}
    change = means["Learned IoU"] - means["Current IoU"]
    table = pd.DataFrame({title: names, "Boxes": boxes, **means})
    table.insert(1, "Change", change)
    table.insert(2, "Note", np.where(change < -_NOTICEABLE, WORSE, ""))
    return _named(result, table[boxes > 0].sort_values("Change", ignore_index=True))


def unmatched(result: Result) -> pd.DataFrame:
    """The boxes that no learned anchor matches by the ratio rule. Those that a current anchor matches come first."""
    where = np.flatnonzero(result.learned.matching.matches == 0)
    rows = result.labels.boxes.iloc[result.boxes.rows[where]]
    had_match = result.current.matching.matches[where] > 0
    width, height = result.boxes.sizes[where].round(1).T
    table = pd.DataFrame(
        {
            "Status": np.where(had_match, "loses its match", "no anchor matches"),
            "File": rows["file"].astype("str").array,
            "Line": rows["line"].array,
            "Class": rows["label"].astype("str").array,
            "Width": width,
            "Height": height,
        }
    )
    return table.sort_values(["Status", "File", "Line"], ignore_index=True)


def discarded(result: Result) -> pd.DataFrame:
    """Boxes that the trainer drops whatever the anchors, before any augmentation."""
    model, boxes = result.model, result.boxes
    short, long = boxes.sizes.min(axis=1), boxes.sizes.max(axis=1)
    rows = []
    if model.min_side:
        rows.append((f"A side of {model.min_side:g} px or less", (short <= model.min_side).sum(), "the input size"))
    if model.max_aspect:
        rows.append(
            (f"Aspect ratio of {model.max_aspect:g} or more", (long >= model.max_aspect * short).sum(), "ar_thr")
        )
    if model.max_boxes and result.labels.per_image:
        frames = pd.DataFrame({"image": boxes.images})
        if result.settings.tile is not None:
            frames[["column", "row"]] = np.nan_to_num(boxes.centres) // model.input_size
        extra = (frames.value_counts() - model.max_boxes).clip(lower=0).sum()
        rows.append((f"Past {model.max_boxes} in one image", extra, model.max_boxes_setting))
    table = pd.DataFrame(rows, columns=["Discarded", "Boxes", "Setting"])
    table.insert(2, "Share", table["Boxes"] / len(boxes))
    return table


def input_sizes(result: Result) -> pd.DataFrame:
    """The current anchors at other input sizes. Learned anchors scale with the input, so their fit stays as it is."""
    own, rows = max(result.model.input_size), []
    short = result.boxes.sizes.min(axis=1)
    for side in sorted({own, *_INPUT_SIZES}):
        anchors = result.current.anchors * own / side
        rows.append(
            (
                side,
                (short * side / own < TINY_SIDE).mean(),
                best_iou(result.boxes.sizes, anchors).mean(),
                result.fit.mean_iou,
                (count_matches(result.boxes.sizes, anchors) > 0).mean(),
            )
        )
    columns = ["Input size", "Boxes under 3 px", "Current IoU", "Learned IoU", "Current recall"]
    return _named(result, pd.DataFrame(rows, columns=columns))


def mask_options(result: Result) -> pd.DataFrame:
    """The even split, and the split by size where the trainer takes it, beside the current anchors."""
    found, maps = result.anchors, len(result.model.strides)
    sets = {result.current_name: result.current}
    choices = {"Learned, even": even_masks(len(found), maps)}
    if splits_by_size(result.model):
        choices["Learned, by size"] = masks_by_size(found)
    for name, masks in choices.items():
        is_measured = masks == result.learned.masks
        sets[name] = result.learned if is_measured else measure(result.labels, result.boxes, result.model, found, masks)
    rows = [(name, " / ".join(str(len(mask)) for mask in which.masks), which.lost) for name, which in sets.items()]
    return pd.DataFrame(rows, columns=["Anchors", "On each map", "Lost to collisions"]).dropna(axis="columns")
