"""CrowdHuman `.odgt`: a JSON line for each image. `fbox`, the full body, is left, top, width and height in pixels."""

from collections.abc import Iterable
from typing import Any

from anchorviz.labels.dataset.collector import Collector, Image
from anchorviz.labels.formats.records import Shape, read_records, xywh
from anchorviz.labels.parsing.documents import Json
from anchorviz.labels.parsing.values import flag, number, numbers


def recognise(document: Json) -> bool:
    return {"ID", "gtboxes"} <= document.record_keys


def read(document: Json, into: Collector) -> None:
    read_records(document.name, document.records(), _describe, _shape, into)


def _describe(file: str, record: Any) -> tuple[Image, Iterable[Any]]:
    width, height = numbers(record, "width", "height")
    return Image(file, str(record["ID"]), width, height), record["gtboxes"]


def _shape(item: Any) -> Shape:
    ignored = item.get("tag") == "mask" or flag((item.get("extra") or {}).get("ignore"))
    return Shape(item.get("tag"), xywh(map(number, item["fbox"])), ignored)
