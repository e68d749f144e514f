"""What a user should know beside the verdict."""

from collections.abc import Iterator

import numpy as np

from anchorviz.analysis.breakdowns import TINY_SIDE, by_size, is_tiny
from anchorviz.analysis.result import Findings
from anchorviz.analysis.scaling import reach
from anchorviz.core.measures import nearest
from anchorviz.core.rules.guard import MIN_MATCHED
from anchorviz.text import count_text, listed, size_text
from anchorviz.trainers import DETECTORS

SMALL_PRINT = (
    "Mean IoU is not mAP: only a training run shows what anchors are worth. "
    "Anchor-free models (YOLOX, YOLOv6, YOLOv8 and later, the ultralytics package) take no anchors."
)

_MANY_TINY, _MANY_DISCARDED, _MANY_WORSE = 0.05, 0.02, 0.05
_MUCH_WORSE = 0.05
_PLAUSIBLE_REACH = (0.75, 1.02)


def cautions(found: Findings) -> tuple[str, ...]:
    return (*_on_image_size(found), *_on_matching(found), *_on_fit(found), *_on_boxes(found))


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
        sentences = []
        if guard.protected:
            cost = f"{guard.cost:.4f}" if guard.cost >= 0.0001 else "under 0.0001"
            sentences.append(
                f"The guard moved anchors to keep {listed(guard.protected)} learnable, at a cost of {cost} mean IoU."
            )
        if guard.unprotected:
            sentences.append(
                f"{len(found.anchors)} anchors cannot also cover {listed(guard.unprotected, 20)}: try a larger K."
            )
        yield " ".join(sentences)
    elif found.learned.uncovered:
        groups = listed(found.learned.uncovered)
        yield f"The learned anchors match under {MIN_MATCHED:.0%} of {groups}; the rest is never learned."
    yield from found.model.rule.cautions(found.learned)
    yield from found.model.trainer.cautions(found.model, found.settings.config, found.current.fit)


def _on_fit(found: Findings) -> Iterator[str]:
    bands = by_size(found).sort_index()
    worse = bands[bands["change"] <= -_MUCH_WORSE]
    if (share := worse["boxes"].sum() / len(found.boxes)) >= _MANY_WORSE:
        names = listed(worse["group"].tolist())
        yield f"Some sizes fit clearly worse: {names} input pixels, which is {share:.0%} of the boxes."
    if (stride := _only_stride(found)) is not None:
        yield (
            f"All learned anchors fall in the size range of the stride-{stride} feature map, yet they are spread over "
            "every map. This is where users most often report losses."
        )


def _on_boxes(found: Findings) -> Iterator[str]:
    if (tiny := float(is_tiny(found.boxes.sizes).mean())) >= _MANY_TINY:
        yield (
            f"{tiny:.1%} of the boxes have a side under {TINY_SIDE} input pixels. For those, a larger input or tiles "
            "matter more than anchors."
        )
    if (discarded := float(found.model.always_discards(found.boxes.sizes).mean())) >= _MANY_DISCARDED:
        yield f"The trainer discards {discarded:.1%} of the boxes as too small or too thin, whatever the anchors."


def _only_stride(found: Findings) -> int | None:
    """A map's size range is the sizes whose closest stock anchor is on that map."""
    stock = DETECTORS[found.model.name].layout
    if stock.strides != found.model.strides:
        return None
    closest = set(nearest(found.anchors, stock.anchors).tolist())
    return next((stride for stride, mask in zip(stock.strides, stock.masks, strict=True) if closest <= set(mask)), None)
