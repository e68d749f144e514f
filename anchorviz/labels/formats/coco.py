"""COCO JSON: `bbox` is left, top, width and height in pixels. Ids mean something only within their file."""

from collections.abc import Iterator
from typing import Any

import msgspec

from anchorviz.labels import limits
from anchorviz.labels.collector import BAD_RECORD, NOT_A_NUMBER, Collector, Image, flag, number
from anchorviz.labels.documents import Json, Xml

_Id = int | str | float | None
_SAMPLE_BYTES = 1 << 20


class _Annotation(msgspec.Struct, gc=False):
    image_id: _Id = None
    category_id: _Id = None
    bbox: tuple[float, float, float, float] | None = None
    iscrowd: Any = None
    ignore: Any = None


_ONE = msgspec.json.Decoder(_Annotation, strict=False)
_ALL = msgspec.json.Decoder(list[_Annotation], strict=False)


def recognise(document: Json) -> bool:
    if not {"images", "annotations"} <= document.keys.keys():
        return False
    start = _start(document)
    return b'"caption"' not in start and b'"segments_info"' not in start


def has_scores(document: Json | Xml) -> bool:
    if not isinstance(document, Json) or b'"score"' not in _start(document):
        return False
    first = [msgspec.json.decode(record) for record in document.records("annotations")[:100]]
    return any(isinstance(record, dict) and 0 < number(record.get("score")) < 1 for record in first)


def bare_categories(document: Json | Xml) -> dict[int, str]:
    """Class names from a file of categories alone, such as Label Studio's `notes.json`."""
    if not isinstance(document, Json) or "images" in document.keys:
        return {}
    return {int(key): name for key, name in _categories(document).items() if key.isdecimal()}


def read(document: Json, into: Collector) -> None:
    file, names = document.name, _categories(document)
    images: dict[str, int | None] = {}
    for item in _objects(document, "images"):
        key = _key(item.get("id"))
        image = Image(file, str(item.get("file_name") or key), number(item.get("width")), number(item.get("height")))
        if key not in images:
            images[key] = into.add_image(image)
        elif (first := images[key]) is not None and _size(into.images[first]) != _size(image):
            images[key] = None
    for position, annotation in enumerate(_annotations(document), 1):
        if isinstance(annotation, str) or annotation.bbox is None:
            into.problem(file, position, annotation if isinstance(annotation, str) else "no bbox")
            continue
        key, category = _key(annotation.image_id), _key(annotation.category_id)
        found = images.get(key)
        if found is None:
            into.problem(
                file, position, f"image_id names {'images of different sizes' if key in images else 'no image'}"
            )
            continue
        ignored = bool(annotation.iscrowd or annotation.ignore) and (
            flag(annotation.iscrowd) or flag(annotation.ignore)
        )
        into.add(found, position, names.get(category, category), annotation.bbox, ignored)


def _annotations(document: Json) -> Iterator[_Annotation | str]:
    """Each annotation, or the reason why it cannot be read. One bad record does not cost the others."""
    try:
        whole = _ALL.decode(document.keys["annotations"])
    except msgspec.ValidationError:
        records = document.records("annotations")
        limits.check_boxes(len(records))
        for record in records:
            try:
                yield _ONE.decode(record)
            except msgspec.ValidationError as error:
                yield NOT_A_NUMBER if "$.bbox[" in str(error) else BAD_RECORD
    else:
        limits.check_boxes(len(whole))
        yield from whole


def _start(document: Json) -> bytes:
    return bytes(memoryview(document.keys["annotations"])[:_SAMPLE_BYTES])


def _objects(document: Json, key: str) -> list[dict[str, Any]]:
    items = document.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _categories(document: Json) -> dict[str, str]:
    return {_key(item.get("id")): str(item["name"]) for item in _objects(document, "categories") if "name" in item}


def _size(image: Image) -> str:
    return f"{image.width}x{image.height}"  # as text, so that two unknown sizes are equal


def _key(value: object) -> str:
    """1, 1.0 and "1" are the same id."""
    return "" if value is None else str(value).removesuffix(".0")
