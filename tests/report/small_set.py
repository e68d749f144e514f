"""Ten boxes on one 640x640 image, with figures that can be worked out by hand.

class   boxes  size      current anchor  IoU    learned anchor  IoU
bolt    1      8x10      20x20           0.2    10x10           0.8
bolt    3      10x10     20x20           0.25   10x10           1
nut     3      40x40     50x50           0.64   40x40           1
plate   1      200x80    150x80          0.75   200x100         0.8
plate   2      200x100   150x80          0.6    200x100         1
mean                                     0.482                  0.96
"""

import json

import anchorviz as av
from tests.datasets import read

BOXES = [
    ("bolt", 8, 10),
    *[("bolt", 10, 10)] * 3,
    *[("nut", 40, 40)] * 3,
    ("plate", 200, 80),
    *[("plate", 200, 100)] * 2,
]
CURRENT = [[20, 20], [50, 50], [150, 80]]
LEARNED = [[10, 10], [40, 40], [200, 100]]


def document(boxes=BOXES):
    names = sorted({name for name, _, _ in boxes})
    content = {
        "images": [{"id": 1, "file_name": "secret.png", "width": 640, "height": 640}],
        "categories": [{"id": i, "name": name} for i, name in enumerate(names)],
        "annotations": [
            {"image_id": 1, "category_id": names.index(name), "bbox": [20 + 205 * (i % 3), 20 + 110 * (i // 3), w, h]}
            for i, (name, w, h) in enumerate(boxes)
        ],
    }
    return json.dumps(content)


def labels(boxes=BOXES, files=None):
    return read({"labels.json": document(boxes), **(files or {})})


def result(boxes=BOXES, files=None, current=CURRENT, **options):
    return av.analyze(labels(boxes, files), current=av.parse_current(str(current)), **{"k": 3, **options})
