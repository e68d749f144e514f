"""Should the anchors change? One rule for every set; `docs/method.md` states it."""

from collections.abc import Iterator, Sequence

import numpy as np

from anchorviz.core.guard import MIN_GROUP, MIN_MATCHED
from anchorviz.core.measures import nearest
from anchorviz.detectors import DETECTORS
from anchorviz.held_out import MIN_BOXES, MIN_IMAGES, Gain
from anchorviz.result import Findings
from anchorviz.types import Bools

MIN_RECALL = 0.98
CLEAR_GAIN = 0.02
"""Mean IoU that the whole interval of a gain must reach."""
TINY_SIDE = 3
_NOTICEABLE_LOSS = 0.001
_MANY_TINY, _MANY_DISCARDED = 0.05, 0.02

HEADLINES = {
    "switch": "Switch to the learned anchors",
    "trial": "Worth one comparison run",
    "keep": "Keep your anchors",
}
SMALL_PRINT = (
    "Mean IoU is not mAP: only a training run shows what anchors are worth. "
    "Anchor-free models (YOLOX, YOLOv6, YOLOv8 and later, the ultralytics package) take no anchors."
)


def decide(found: Findings) -> tuple[str, str]:
    """The verdict, and its reason in one sentence."""
    verdict, because = _switch(found) or _trial_or_keep(found)
    current, learned = found.current.lost, found.learned.lost
    if current is not None and learned is not None and learned > current + _NOTICEABLE_LOSS:
        because += f"; {'but ' * (verdict != 'keep')}the learned anchors lose more boxes to collisions"
        because += f", {learned:.1%} against {current:.1%}"
    return verdict, f"{HEADLINES[verdict]}: {because}."


def _switch(found: Findings) -> tuple[str, str] | None:
    if found.model.rule != "ratio":
        return None
    before, after = found.current.fit.best_possible_recall, found.fit.best_possible_recall
    # No anchor mends a box that the trainer discards.
    kept = ~_always_discarded(found)
    unmatched = kept & (found.current.matching.matches == 0)
    if np.count_nonzero(unmatched & (found.learned.matching.matches > 0)) < (1 if found.held_out else MIN_GROUP):
        return None
    if before <= MIN_RECALL < after and 1 - unmatched.sum() / kept.sum() <= MIN_RECALL:
        return "switch", (
            f"the current ones leave {1 - before:.1%} of the boxes with no matching anchor, so those are never "
            f"learned, and the learned ones leave {1 - after:.1%}"
        )
    if found.current.uncovered and not found.learned.uncovered and (after > MIN_RECALL or after >= before):
        return "switch", (
            f"the current ones match under {MIN_MATCHED:.0%} of {listed(found.current.uncovered)}, so the rest is "
            "never learned, and the learned ones mend that"
        )
    return None


def _trial_or_keep(found: Findings) -> tuple[str, str]:
    held = found.held_out
    if held is None:
        return "keep", (
            f"there is too little data to tell a real gain from chance, which takes {MIN_BOXES} boxes of varied sizes "
            f"in {MIN_IMAGES} images"
        )
    unseen = f"on held-out {'images' if found.labels.per_image else 'boxes'}"
    if held.plain.value <= 0:
        return "keep", f"the learned anchors fit no better {unseen} (mean IoU {_change(held.plain)})"
    if held.plain.low < CLEAR_GAIN:
        return "keep", f"the learned anchors show no clear gain {unseen} (mean IoU {_change(held.plain)})"
    gain = f"the learned anchors raise mean IoU {unseen} from {_change(held.plain)}"
    if held.rescaled.low < CLEAR_GAIN:
        return "keep", f"{gain}, but no clear gain is left once training rescales the boxes ({_change(held.rescaled)})"
    return "trial", f"{gain}, and from {_change(held.rescaled)} once training rescales the boxes"


def cautions(found: Findings) -> Iterator[str]:
    if guard := found.guard:
        stepped_in = f"The guard moved anchors to keep {listed(guard.protected)} learnable, at a cost of "
        stepped_in += f"{max(guard.cost, 0):.4f} mean IoU."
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
    if (stride := _only_stride(found)) is not None:
        yield (
            f"All learned anchors fall in the size range of the stride-{stride} feature map, yet they are spread over "
            "every map. This is where users most often report losses."
        )
    if (tiny := float((found.boxes.sizes.min(axis=1) < TINY_SIDE).mean())) >= _MANY_TINY:
        yield (
            f"{tiny:.1%} of the boxes have a side under {TINY_SIDE} input pixels. For those, a larger input or tiles "
            "matter more than anchors."
        )
    if (discarded := float(_always_discarded(found).mean())) >= _MANY_DISCARDED:
        yield f"The trainer discards {discarded:.1%} of the boxes as too small or too thin, whatever the anchors."
    if len(found.boxes.outside):
        yield f"{len(found.boxes.outside):,} boxes lie outside an image of the size given, and are left out."


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _always_discarded(found: Findings) -> Bools:
    """Too small even at the largest scale of training, or too thin."""
    model, (width, height) = found.model, found.boxes.sizes.T
    short, long = np.minimum(width, height), np.maximum(width, height)
    return (short * model.scales[1] <= model.min_side) | (long >= (model.max_aspect or np.inf) * short)


def _change(gain: Gain) -> str:
    return f"{gain.current:.2f} to {gain.learned:.2f}"


def _only_stride(found: Findings) -> int | None:
    """A map's size range is the sizes whose closest stock anchor is on that map."""
    stock = DETECTORS[found.model.name]
    if stock.strides != found.model.strides:
        return None
    closest = set(nearest(found.anchors, np.array(stock.anchors)).tolist())
    return next((stride for stride, mask in zip(stock.strides, stock.masks, strict=True) if closest <= set(mask)), None)
