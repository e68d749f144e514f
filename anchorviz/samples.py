"""Three synthetic example sets, generated from a fixed seed."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from anchorviz.errors import InputError
from anchorviz.labels import Labels, read_source
from anchorviz.labels.sources import from_uploads

_IMAGE_SIDE = 640
_IMAGES = 400
_BOXES_PER_CLASS = 1000


@dataclass(frozen=True)
class Example:
    title: str
    aspects: tuple[float, float]
    sides: tuple[float, float]
    """The range of widths and heights, in pixels."""
    classes: dict[str, tuple[float, float]]
    """Each class's typical size (the square root of its area) and aspect ratio."""


EXAMPLES = {
    "everyday": Example(
        "Everyday objects", (0.5, 2.0), (32, 512), {"person": (120, 0.6), "car": (150, 1.6), "animal": (90, 1.1)}
    ),
    "remote-sensing": Example(
        "Remote sensing", (0.3, 4.0), (8, 256), {"vehicle": (14, 1.3), "building": (80, 1.5), "aircraft": (42, 1.0)}
    ),
    "industrial": Example(
        "Industrial inspection", (0.2, 1.5), (4, 64), {"screw": (9, 0.8), "chip": (26, 1.1), "scratch": (16, 0.25)}
    ),
}


def example(name: str) -> Labels:
    """The synthetic set "everyday", "remote-sensing" or "industrial", on 640x640 images."""
    if name not in EXAMPLES:
        raise InputError(f"The examples are {', '.join(EXAMPLES)}; got {name!r}.")
    spec, rng = EXAMPLES[name], np.random.default_rng(0)
    annotations: list[dict[str, Any]] = []
    for category, typical in enumerate(spec.classes.values()):
        size, aspect = rng.lognormal(np.log(typical), (0.5, 0.35), (20 * _BOXES_PER_CLASS, 2)).T
        sizes = np.stack([size * np.sqrt(aspect), size / np.sqrt(aspect)], axis=1).round(1)
        aspect = sizes[:, 0] / sizes[:, 1]
        fits = (sizes.min(axis=1) >= spec.sides[0]) & (sizes.max(axis=1) <= spec.sides[1])
        sizes = sizes[fits & (aspect >= spec.aspects[0]) & (aspect <= spec.aspects[1])][:_BOXES_PER_CLASS]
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
    return read_source(from_uploads([(f"{name}.json", msgspec.json.encode(document))]))
