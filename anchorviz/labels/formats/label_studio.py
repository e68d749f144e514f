"""Label Studio JSON and JSON-MIN: tasks with regions in percent of the image."""

import math
from typing import Any

import msgspec

from anchorviz.labels.collector import BAD_RECORD, NOT_A_BOX, Collector, Image, enclosing, number, rotated
from anchorviz.labels.documents import MALFORMED, Json


def recognise(document: Json) -> bool:
    keys = document.item_keys() or set(document.keys)
    return ("data" in keys and bool(keys & {"annotations", "completions"})) or {"annotation_id", "annotator"} <= keys


def read(document: Json, into: Collector) -> None:
    tasks = (
        map(msgspec.json.decode, document.items) if document.items else [{k: document.get(k) for k in document.keys}]
    )
    for position, task in enumerate(tasks, 1):
        try:
            data = task.get("data", task)
            name = data.get("image") or next((v for v in data.values() if isinstance(v, str)), f"task {position}")
            regions = _regions(task)
        except MALFORMED:
            into.problem(document.name, position, BAD_RECORD)
            continue
        image = into.add_image(Image(document.name, str(name)[-300:], local=True))
        for region in regions:
            try:
                _add(region, image, position, into)
            except MALFORMED:
                into.problem(document.name, position, BAD_RECORD)


def _regions(task: dict[str, Any]) -> list[dict[str, Any]]:
    """Every drawn region of the annotations that are not cancelled, with its image's size and its labels."""
    if "data" not in task:
        lists = (value for value in task.values() if isinstance(value, list))
        return [item for value in lists for item in value if isinstance(item, dict) and "original_width" in item]
    regions: dict[tuple[int, str], dict[str, Any]] = {}
    for a, annotation in enumerate(task.get("annotations") or task.get("completions") or []):
        for r, result in enumerate([] if annotation.get("was_cancelled") else annotation.get("result") or []):
            # A region's shape, labels and choices are separate results with one id.
            if "original_width" in result or {"x", "points", "sequence"} & result.get("value", {}).keys():
                regions.setdefault((a, str(result.get("id", r))), {}).update({**result, **result["value"]})
    return list(regions.values())


def _add(region: dict[str, Any], image: int, position: int, into: Collector) -> None:
    found = into.images[image]
    width, height = number(region.get("original_width")), number(region.get("original_height"))
    if width > 0 and height > 0:
        found.width, found.height = width, height
    if "points" in region:
        x, y, w, h = enclosing(region["points"])
    elif "height" in region:
        x, y, w, h = (number(region[key]) for key in ("x", "y", "width", "height"))
        if degrees := number(region.get("rotation") or 0):
            aspect = width / height if height > 0 else math.nan  # the angle holds in pixels, not in percent
            x, y, w, h = rotated((x * aspect, y, w * aspect, h), degrees, (x * aspect, y))
            x, w = x / (aspect or math.nan), w / (aspect or math.nan)
    else:
        into.problem(found.file, position, NOT_A_BOX)
        return
    label = next((str(value[0]) for key, value in region.items() if key.endswith("labels") and value), "")
    into.add(image, position, label, (x / 100, y / 100, w / 100, h / 100), normalised=True)
