"""COCO JSON: `bbox` is left, top, width and height in pixels. Ids mean something only within their file."""

import math
import re
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from anchorviz.labels import limits
from anchorviz.labels.collector import BAD_RECORD, NOT_A_NUMBER, Collector, Image, flag, number
from anchorviz.labels.documents import Json, Xml
from anchorviz.labels.fields import Places
from anchorviz.types import Ints

_Id = int | str | float | None
_STUFF = re.compile(r"(^|/)stuff_(train|val)2017\.json$")
_SAMPLE_BYTES = 1 << 20
_MISSING, _AMBIGUOUS = -1, -2


# With a million of these in memory, the garbage collector would cost as much as the parsing.
class _Box(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    x: float
    y: float
    width: float
    height: float


class _Annotation(msgspec.Struct, gc=False):
    image_id: _Id = None
    category_id: _Id = None
    bbox: _Box | None = None
    iscrowd: Any = None
    ignore: Any = None


_NO_BOX = _Box(math.nan, math.nan, math.nan, math.nan)
_MALFORMED = _Annotation()
_ONE = msgspec.json.Decoder(_Annotation, strict=False)
_ALL = msgspec.json.Decoder(list[_Annotation], strict=False)


def recognise(document: Json) -> bool:
    if not {"images", "annotations"} <= document.keys.keys():
        return False
    start = _start(document)
    only_captions = b'"caption"' in start and b'"bbox"' not in start
    is_regions = b'"segments_info"' in start or _STUFF.search(document.name)  # sky and grass, beside the objects
    return not only_captions and not is_regions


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
    images: dict[str, int] = {}
    for item in _objects(document, "images"):
        key = _key(item.get("id"))
        image = Image(file, str(item.get("file_name") or key), number(item.get("width")), number(item.get("height")))
        if key not in images:
            images[key] = into.add_image(image)
        elif images[key] >= 0 and _size(into.images[images[key]]) != _size(image):
            images[key] = _AMBIGUOUS
    annotations = _annotations(document)
    count = len(annotations)
    limits.check_boxes(count)
    found = [a.bbox or _NO_BOX for a in annotations]
    box = [np.fromiter(map(attrgetter(name), found), float, count) for name in _Box.__struct_fields__]
    image_of = _looked_up([a.image_id for a in annotations], lambda key: images.get(key, _MISSING))
    into.add_rows(
        Places([file], np.zeros(count, np.int32), np.arange(1, count + 1)),
        image=image_of,
        label=_looked_up([a.category_id for a in annotations], lambda key: into.label(names.get(key, key))),
        box=box,
        ignored=np.array(
            [bool(a.iscrowd or a.ignore) and (flag(a.iscrowd) or flag(a.ignore)) for a in annotations], bool
        ),
        faults=[
            (np.array([a is _MALFORMED for a in annotations], bool), BAD_RECORD),
            (np.array([a.bbox is None for a in annotations], bool), "no bbox"),
            (~np.isfinite(sum(box)), NOT_A_NUMBER),
            (image_of == _MISSING, "image_id names no image"),
            (image_of == _AMBIGUOUS, "image_id names images of different sizes"),
        ],
    )


def _annotations(document: Json) -> list[_Annotation]:
    """One bad record does not cost the others."""
    try:
        return _ALL.decode(document.keys["annotations"])
    except msgspec.ValidationError:
        return list(map(_annotation, document.records("annotations")))


def _annotation(record: msgspec.Raw) -> _Annotation:
    try:
        return _ONE.decode(record)
    except msgspec.ValidationError as error:
        return _Annotation(bbox=_NO_BOX) if "$.bbox[" in str(error) else _MALFORMED


def _looked_up(ids: list[_Id], find: Callable[[str], int]) -> Ints:
    found = {value: find(_key(value)) for value in set(ids)}
    return np.fromiter(map(found.__getitem__, ids), np.int32, len(ids))


def _start(document: Json) -> bytes:
    return bytes(memoryview(document.keys["annotations"])[:_SAMPLE_BYTES])


def _objects(document: Json, key: str) -> list[dict[str, Any]]:
    items = document.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _categories(document: Json) -> dict[str, str]:
    return {_key(item.get("id")): str(item["name"]) for item in _objects(document, "categories") if item.get("name")}


def _size(image: Image) -> str:
    return f"{image.width}x{image.height}"  # as text, so that two unknown sizes are equal


def _key(value: object) -> str:
    """1, 1.0 and "1" are the same id."""
    return "" if value is None else str(value).removesuffix(".0")
