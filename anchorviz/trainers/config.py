"""What pasted anchors or a config say, and the pieces that their readers share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from anchorviz.core.climb import MAX_K
from anchorviz.errors import InputError
from anchorviz.trainers.detector import Anchors
from anchorviz.types import Masks, Size

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
Edit = tuple[int, int, str]
"""Replace the characters from start to stop with the text."""


@dataclass(frozen=True)
class Current:
    """Anchors in input pixels, and whatever else their source settles."""

    anchors: Anchors = ()
    masks: Masks | None = None
    strides: tuple[int, ...] | None = None
    maps: int = 0
    """How many feature maps; 0 if the source does not say."""
    per_map: int = 0
    """Set where a model YAML gives a count in place of anchors."""
    detector: str | None = None
    """For a whole model config, the detector that is most like it."""
    input_size: Size | None = None
    resize: str | None = None
    iou_thresh: float | None = None
    max_boxes: int | None = None
    classes: int | None = None
    coarsest_first: bool = False
    """The order of a Darknet cfg's [yolo] sections."""
    syntax: str | None = None
    """The name of the export that patches `data`, if it can be patched."""
    data: bytes = field(default=b"", repr=False)


def pairs(values: Sequence[float]) -> Anchors:
    if not values or len(values) % 2:
        raise InputError(f"Anchors are pairs of a width and a height, but there are {len(values)} numbers here.")
    if len(values) > 2 * MAX_K:
        raise InputError(f"There are more than {MAX_K} anchors here, which is the limit.")
    if not all(0 < value < 1e6 for value in values):
        raise InputError("Every anchor's width and height must be a number of pixels above zero.")
    if max(values) <= 1:
        raise InputError("These anchors are all 1 or less, so they look normalised. Give them in input pixels.")
    return tuple(zip(values[::2], values[1::2], strict=True))


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text)]


def from_list(values: Sequence[float]) -> Current:
    """Anchors with no word on feature maps."""
    return Current(anchors=tuple(sorted(pairs(values), key=lambda anchor: anchor[0] * anchor[1])))


def from_rows(rows: Sequence[Sequence[float]], strides: Sequence[int] | None) -> Current:
    """One flat row for each feature map. Without strides, the rows run from small to large or the other way round."""
    groups = [pairs(row) for row in rows]
    pairs([value for row in rows for value in row])
    if strides is not None and len(strides) != len(groups):
        raise InputError(f"There are {len(groups)} rows of anchors but {len(strides)} strides.")
    if strides is not None:
        groups = [group for _, group in sorted(zip(strides, groups, strict=True))]
    elif mean_area(groups[0]) > mean_area(groups[-1]):
        groups.reverse()
    starts = [sum(map(len, groups[:i])) for i in range(len(groups) + 1)]
    return Current(
        anchors=tuple(anchor for group in groups for anchor in group),
        masks=tuple(tuple(range(start, stop)) for start, stop in pairwise(starts)),
        strides=None if strides is None else tuple(sorted(strides)),
        maps=len(groups),
    )


def checked_masks(masks: Iterable[Sequence[float]], anchors: Anchors) -> list[tuple[int, ...]]:
    found = [tuple(map(int, mask)) for mask in masks]
    if not all(mask and min(mask) >= 0 and max(mask) < len(anchors) for mask in found):
        raise InputError(f"A mask is empty or names an anchor that is not among the {len(anchors)} in the list.")
    return found


def mean_area(anchors: Iterable[tuple[float, float]]) -> float:
    areas = [w * h for w, h in anchors]
    return sum(areas) / len(areas)


def settled(strides: Sequence[float | None]) -> list[int] | None:
    """The strides that walking a model's layers gave, if they can be right."""
    whole = [int(stride) for stride in strides if stride and stride >= 2 and stride == int(stride)]
    return whole if len(set(whole)) == len(strides) else None


def as_characters(data: bytes) -> str:
    """One character for each byte, so that an edit leaves every other byte as it is, whatever the encoding."""
    if b"\0" in data:
        raise InputError("This config is saved as UTF-16, which its trainer cannot read either. Save it as UTF-8.")
    start = 3 if data.startswith(b"\xef\xbb\xbf") else 0
    return "\n" * start + re.sub(rb"[\x7f-\xff]", b"_", data[start:]).decode()


def apply(data: bytes, edits: Iterable[Edit]) -> bytes:
    for start, stop, text in sorted(edits, reverse=True):
        data = data[:start] + text.encode() + data[stop:]
    return data


def plain(value: float) -> str:
    """A side as configs write it: 13 or 13.5."""
    return f"{value:.10g}"


def flat(anchors: Iterable[Sequence[float]]) -> str:
    return ", ".join(f"{plain(w)},{plain(h)}" for w, h in anchors)
