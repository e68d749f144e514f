"""CreateML JSON: a list of images, each with boxes by their centre, in pixels. It holds no image size."""

import msgspec

from anchorviz.labels.collector import BAD_RECORD, Collector, from_centre, number
from anchorviz.labels.documents import MALFORMED, Json


def recognise(document: Json) -> bool:
    keys = document.item_keys()
    return bool(keys & {"image", "imagefilename"} and keys & {"annotations", "annotation"})


def read(document: Json, into: Collector) -> None:
    for position, record in enumerate(document.items, 1):
        item = msgspec.json.decode(record)
        try:
            image = into.image_named(document.name, str(item.get("image") or item["imagefilename"]))
            annotations = list(item.get("annotations") or item.get("annotation") or [])
        except MALFORMED:
            into.problem(document.name, position, BAD_RECORD)
            continue
        for annotation in annotations:
            try:
                values = (number(annotation["coordinates"][key]) for key in ("x", "y", "width", "height"))
                into.add(image, position, annotation.get("label"), from_centre(*values))
            except MALFORMED:
                into.problem(document.name, position, BAD_RECORD)
