"""Edge Impulse's `bounding_boxes.labels` and `info.labels`: JSON with left, top, width and height in pixels."""

from collections.abc import Iterable
from typing import Any

from anchorviz.labels.dataset.collector import Collector, Image
from anchorviz.labels.files import paths
from anchorviz.labels.formats.records import Shape, read_records, xywh
from anchorviz.labels.parsing.documents import Json, keys_of, parse
from anchorviz.labels.parsing.values import numbers


def recognise(document: Json) -> bool:
    if "files" in document.keys:
        return b'"boundingBoxes"' in document.data
    return {"version", "boundingBoxes"} <= document.keys.keys()


def read(document: Json, into: Collector) -> None:
    records: Iterable[Any] = (parse(document.name, record) for record in document.list_at("files"))
    if "boundingBoxes" in document.keys:
        by_image = keys_of(document.keys["boundingBoxes"])
        records = ({"path": path, "boundingBoxes": parse(document.name, boxes)} for path, boxes in by_image.items())
    # An export lists each image up to three times: in both kinds of file in its folder, and in the folder above.
    seen, folder = {image.path for image in into.images}, paths.folder(document.name)
    new = (
        (position, record)
        for position, record in enumerate(records, 1)
        if not isinstance(record, dict) or paths.join(folder, str(record.get("path"))) not in seen
    )
    read_records(document.name, new, _describe, _shape, into)


def _describe(file: str, record: Any) -> tuple[Image, Iterable[Any]]:
    return Image(file, record["path"], split=str(record.get("category") or "")), record.get("boundingBoxes") or []


def _shape(item: Any) -> Shape:
    return Shape(item.get("label"), xywh(numbers(item, "x", "y", "width", "height")))
