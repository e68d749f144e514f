"""SageMaker Ground Truth's output manifest: a JSON line for each image, with each job's boxes under its name."""

from collections.abc import Iterable
from typing import Any

from anchorviz.labels.dataset.collector import Collector, Image
from anchorviz.labels.formats.records import Shape, read_records, xywh
from anchorviz.labels.parsing.documents import Json
from anchorviz.labels.parsing.values import identifier, numbers


def recognise(document: Json) -> bool:
    is_draft = "manifests/intermediate/" in document.name
    return "source-ref" in document.record_keys and b'"image_size"' in document.data and not is_draft


def read(document: Json, into: Collector) -> None:
    read_records(document.name, document.records(), _describe, _shape, into)


def _describe(file: str, record: Any) -> tuple[Image, Iterable[Any]]:
    image = Image(file, record["source-ref"])
    jobs = [
        (job, record.get(f"{name}-metadata") or {})
        for name, job in record.items()
        if isinstance(job, dict) and "annotations" in job
    ]
    items: list[Any] = []
    for job, metadata in sorted(jobs, key=lambda pair: str(pair[1].get("creation-date", ""))):
        if "adjustment-status" in metadata:  # a later job that corrects the boxes of the earlier ones
            items = []
        items += [(box, metadata.get("class-map") or {}) for box in job["annotations"]]
        for size in job.get("image_size") or []:
            image.width, image.height = numbers(size, "width", "height")
    return image, items


def _shape(item: Any) -> Shape:
    box, names = item
    class_id = identifier(box.get("class_id"))
    return Shape(names.get(class_id, class_id), xywh(numbers(box, "left", "top", "width", "height")))
