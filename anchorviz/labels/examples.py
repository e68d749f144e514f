"""Three synthetic example sets, generated from a fixed seed."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from anchorviz.errors import InputError
from anchorviz.labels import Labels, read_source
from anchorviz.labels.files.sources import from_uploads

_IMAGE_SIDE = 640
_IMAGES = 400


@dataclass(frozen=True)
class Example:
    title: str
    aspects: tuple[float, float]
    sides: tuple[float, float]
    """The range of widths and heights, in pixels."""
    classes: dict[str, tuple[int, float, float]]
    """Each class's count, typical size (the square root of its area) and typical aspect ratio."""
    spread: float
    """The standard deviation of a class's log size."""


EXAMPLES = {
    "everyday": Example(
        "Everyday objects", (0.5, 2.0), (32, 512),
        {"person": (1500, 90, 0.55), "car": (800, 90, 1.5), "animal": (700, 130, 1.0)}, 0.9,
    ),
    "remote-sensing": Example(
        "Remote sensing", (0.3, 4.0), (8, 256),
        {"vehicle": (2000, 12, 1.7), "building": (500, 70, 2.0), "aircraft": (500, 40, 1.0)}, 0.45,
    ),
    "industrial": Example(
        "Industrial inspection", (0.2, 1.5), (4, 64),
        {"screw": (1500, 6, 0.9), "chip": (700, 22, 1.1), "scratch": (800, 11, 0.25)}, 0.45,
    ),
}  # fmt: skip


def example(name: str) -> Labels:
    """The synthetic set "everyday", "remote-sensing" or "industrial", on 640x640 images."""
    if name not in EXAMPLES:
        raise InputError(f"The examples are {', '.join(EXAMPLES)}, not {name!r}.")
    spec, rng = EXAMPLES[name], np.random.default_rng(0)
    annotations: list[dict[str, Any]] = []
    for category, (count, *typical) in enumerate(spec.classes.values()):
        size, aspect = rng.lognormal(np.log(typical), (spec.spread, 0.35), (20 * count, 2)).T
        sizes = np.stack([size * np.sqrt(aspect), size / np.sqrt(aspect)], axis=1).round(1)
        aspect = sizes[:, 0] / sizes[:, 1]
        fits = (sizes.min(axis=1) >= spec.sides[0]) & (sizes.max(axis=1) <= spec.sides[1])
        sizes = sizes[fits & (aspect >= spec.aspects[0]) & (aspect <= spec.aspects[1])][:count]
        boxes = np.hstack([np.floor(rng.random(sizes.shape) * (_IMAGE_SIDE - sizes)), sizes]).tolist()
        for box, image in zip(boxes, rng.integers(_IMAGES, size=len(boxes)).tolist(), strict=True):
            annotations.append({"image_id": image, "category_id": category, "bbox": box})
    document = {
        "images": [
            {"id": i, "file_name": f"synthetic_{i:03d}.jpg", "width": _IMAGE_SIDE, "height": _IMAGE_SIDE}
            for i in range(_IMAGES)
        ],
        "categories": [{"id": i, "name": label} for i, label in enumerate(spec.classes)],
        "annotations": annotations,
    }
    return replace(read_source(from_uploads([(f"{name}.json", msgspec.json.encode(document))])), synthetic=True)
