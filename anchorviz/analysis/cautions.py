"""What a user should know beside the verdict."""

from collections.abc import Iterator

import numpy as np

from anchorviz.analysis.result import Findings
from anchorviz.analysis.scaling import reach
from anchorviz.analysis.verdict import MIN_RECALL, always_discarded
from anchorviz.core.measures import nearest
from anchorviz.core.rules.guard import MIN_MATCHED
from anchorviz.text import count_text, listed, size_text
from anchorviz.trainers.detector import DETECTORS
from anchorviz.types import Floats, Ints

TINY_SIDE = 3
_EDGES = (8, 16, 32, 64, 128, 256)
BANDS = (f"under {_EDGES[0]}", *(f"{edge} to {2 * edge}" for edge in _EDGES[:-1]), f"{_EDGES[-1]} and over")
SMALL_PRINT = (
    "Mean IoU is not mAP: only a training run shows what anchors are worth. "
    "Anchor-free models (YOLOX, YOLOv6, YOLOv8 and later, the ultralytics package) take no anchors."
)

_MANY_TINY, _MANY_DISCARDED, _MANY_WORSE = 0.05, 0.02, 0.05
_MUCH_WORSE = 0.05
_PLAUSIBLE_REACH = (0.75, 1.02)


def cautions(found: Findings) -> tuple[str, ...]:
    return (*_on_image_size(found), *_on_matching(found), *_on_fit(found), *_on_boxes(found))


def size_bands(sizes: Floats) -> Ints:
    """Each box's place in `BANDS`, by the square root of its area."""
    return np.digitize(sizes[:, 0] * sizes[:, 1], np.square(_EDGES))


def _on_image_size(found: Findings) -> Iterator[str]:
    given = found.settings.image_size
    if given is not None and (extent := reach(found.labels)):
        filled = np.divide(extent, given)
        if filled.max() > _PLAUSIBLE_REACH[1] or (found.held_out and filled.min() < _PLAUSIBLE_REACH[0]):
            yield (
                f"Check the image size: you gave {size_text(given)}, "
                f"but the boxes reach to {size_text(np.round(extent).tolist())}."
            )
    if outside := len(found.boxes.outside):
        yield f"Left out, as outside an image of the size given: {count_text(outside, 'box', 'boxes')}."


def _on_matching(found: Findings) -> Iterator[str]:
    if guard := found.guard:
        stepped_in = f"The guard moved anchors to keep {listed(guard.protected)} learnable, at a cost of "
        stepped_in += f"{guard.cost:.4f} mean IoU." if guard.cost >= 0.0001 else "under 0.0001 mean IoU."
        left = f"{len(found.anchors)} anchors cannot also cover {listed(guard.unprotected, 20)}: try a larger K."
        yield " ".join([stepped_in] * bool(guard.protected) + [left] * bool(guard.unprotected))
    elif found.learned.uncovered:
        groups = listed(found.learned.uncovered)
        yield f"The learned anchors match under {MIN_MATCHED:.0%} of {groups}; the rest is never learned."
    if found.model.rule == "ratio" and found.fit.best_possible_recall <= MIN_RECALL:
        yield f"The learned anchors leave {1 - found.fit.best_possible_recall:.1%} of boxes unmatched: try a larger K."
    if found.model.trainer == "yaml":
        if found.settings.current and found.settings.current.per_map:
            yield (
                "This model file gives a count of anchors, so the trainer fits its own before training and the gain "
                "over a default run is small. The comparison here is with the COCO default."
            )
        elif found.current.fit.best_possible_recall <= MIN_RECALL:
            yield (
                f"At a recall of {MIN_RECALL} or less {found.model.title} refits anchors by itself unless given "
                "--noautoanchor, so the gain over a default run is small."
            )


def _on_fit(found: Findings) -> Iterator[str]:
    bands = size_bands(found.boxes.sizes)
    boxes = np.bincount(bands)
    change = np.bincount(bands, found.learned.matching.iou - found.current.matching.iou) / np.maximum(boxes, 1)
    worse = np.flatnonzero(change <= -_MUCH_WORSE)
    if (share := boxes[worse].sum() / len(bands)) >= _MANY_WORSE:
        names = listed([BANDS[i] for i in worse])
        yield f"Some sizes fit clearly worse: {names} input pixels, which is {share:.0%} of the boxes."
    if (stride := _only_stride(found)) is not None:
        yield (
            f"All learned anchors fall in the size range of the stride-{stride} feature map, yet they are spread over "
            "every map. This is where users most often report losses."
        )


def _on_boxes(found: Findings) -> Iterator[str]:
    if (tiny := float((found.boxes.sizes.min(axis=1) < TINY_SIDE).mean())) >= _MANY_TINY:
        yield (
            f"{tiny:.1%} of the boxes have a side under {TINY_SIDE} input pixels. For those, a larger input or tiles "
            "matter more than anchors."
        )
    if (discarded := float(always_discarded(found).mean())) >= _MANY_DISCARDED:
        yield f"The trainer discards {discarded:.1%} of the boxes as too small or too thin, whatever the anchors."


def _only_stride(found: Findings) -> int | None:
    """A map's size range is the sizes whose closest stock anchor is on that map."""
    stock = DETECTORS[found.model.name]
    if stock.strides != found.model.strides:
        return None
    closest = set(nearest(found.anchors, np.array(stock.anchors)).tolist())
    return next((stride for stride, mask in zip(stock.strides, stock.masks, strict=True) if closest <= set(mask)), None)
