"""Which anchors go on which feature map, and which boxes each map then trains on."""

from collections.abc import Sequence

import numpy as np

from anchorviz.core.measures import blocks, iou, ratio_matches
from anchorviz.types import Bools, Floats, Ints, Masks

_SIZE_LIMITS = (30 * 30, 60 * 60)


def even_masks(k: int, maps: int) -> Masks:
    """Anchors sorted by area, dealt out as evenly as can be. The finer maps take what is over."""
    return tuple(tuple(part.tolist()) for part in np.array_split(np.arange(k), maps))


def masks_by_size(anchors: Floats) -> Masks:
    """Darknet's rule of thumb for three maps, bent so that none is left empty."""
    k = len(anchors)
    first, second = np.searchsorted(anchors.prod(axis=1), _SIZE_LIMITS).tolist()
    first = min(max(first, 1), k - 2)
    second = min(max(second, first + 1), k - 1)
    return tuple(range(first)), tuple(range(first, second)), tuple(range(second, k))


def positives(sizes: Floats, anchors: Floats, rule: str, iou_thresh: float | None) -> Bools:
    """(K, N) whether the trainer makes each anchor learn each box."""
    parts = []
    for _, block in blocks(sizes):
        if rule == "ratio":
            parts.append(ratio_matches(anchors, block))
            continue
        ious = iou(anchors, block)
        parts.append((np.arange(len(anchors))[:, None] == ious.argmax(axis=0)) | (ious > (iou_thresh or 1)))
    return np.concatenate(parts, axis=1)


def map_shares(positive: Bools, masks: Masks) -> tuple[float, ...]:
    """The share of boxes that each map trains on. A box can count on several."""
    return tuple(float(positive[list(mask)].any(axis=0).mean()) for mask in masks)


def lost_to_collisions(positive: Bools, masks: Masks, strides: Sequence[int], centres: Floats, image: Ints) -> float:
    """The share of boxes left with no slot. A slot is one anchor in one cell of one image, and holds one box.

    The trainer keeps whichever box comes last. Here a fixed shuffle decides, so no size or class is favoured.
    """
    order = np.random.default_rng(0).permutation(len(image))
    has_slot = np.zeros(len(image), bool)
    for mask, stride in zip(masks, strides, strict=True):
        cells = np.maximum(centres // stride, 0).astype(np.int64)
        columns, rows = cells.max(axis=0) + 1
        cell = (image.astype(np.int64) * rows + cells[:, 1]) * columns + cells[:, 0]
        for anchor in mask:
            claims = order[positive[anchor, order]]
            has_slot[claims[np.unique(cell[claims], return_index=True)[1]]] = True
    return float(1 - has_slot.mean())
