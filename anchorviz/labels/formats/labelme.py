"""LabelMe JSON: one file an image, with shapes as points in pixels."""

import math

from anchorviz.labels.collector import BAD_RECORD, NOT_A_BOX, Collector, Image, enclosing, flag, from_centre, number
from anchorviz.labels.documents import MALFORMED, Json


def recognise(document: Json) -> bool:
    return isinstance(document.get("shapes"), list)


def read(document: Json, into: Collector) -> None:
    size = number(document.get("imageWidth")), number(document.get("imageHeight"))
    image = into.add_image(Image(document.name, None, *size, alias=str(document.get("imagePath") or "")))
    for position, shape in enumerate(document.get("shapes"), 1):
        try:
            kind, points = shape.get("shape_type") or "polygon", shape["points"]
            if kind in ("point", "points", "line", "linestrip"):
                into.problem(document.name, position, NOT_A_BOX)
                continue
            box = enclosing(points)
            if kind == "circle":  # its centre and a point on its edge
                diameter = 2 * math.hypot(box[2], box[3])
                box = from_centre(number(points[0][0]), number(points[0][1]), diameter, diameter)
            into.add(image, position, shape.get("label"), box, flag(shape.get("difficult")))
        except MALFORMED:
            into.problem(document.name, position, BAD_RECORD)
