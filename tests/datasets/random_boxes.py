"""Sets of boxes with chosen sizes, for the tests of the analysis."""

import numpy as np

from tests.datasets.reading import read
from tests.datasets.samples import NAMES, coco


def cloud(count, typical=(30, 34), spread=0.1, seed=0):
    return np.minimum(np.random.default_rng(seed).lognormal(np.log(typical), spread, (count, 2)), 640)


def coco_of(sizes, classes=None, names=NAMES, images=200):
    """Boxes of these sizes, at random places in 640x640 images."""
    sizes = np.asarray(sizes, float)
    corners = np.random.default_rng(0).random(sizes.shape) * (640 - sizes)
    classes = [0] * len(sizes) if classes is None else list(map(int, classes))
    boxes = np.hstack([corners, sizes]).tolist()
    return coco(
        [(f"photo_{i % images}", c, *box) for i, (c, box) in enumerate(zip(classes, boxes, strict=True))],
        names,
        (640, 640),
    )


def labels_of(*args, **options):
    return read({"set.json": coco_of(*args, **options)})
