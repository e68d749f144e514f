"""Anchors drawn on images. The images of a picked folder are never sent, so the browser draws those itself."""

from typing import Any

from anchorviz.analysis.details.pictures import Picture, pictures
from anchorviz.analysis.result import Analysis
from anchorviz.report.pictures import objects
from anchorviz.report.pictures.images import image_urls
from anchorviz.text import count_text
from anchorviz.ui import widgets
from anchorviz.ui.state.request import Request
from anchorviz.ui.state.session import Session

_TITLES = {"typical": "Typical boxes, small to large", "worst": "The boxes that fit worst"}


def typical_objects(session: Session, result: Analysis) -> None:
    request = session.dataset.request

    def draw() -> str:
        return objects.html(result, image_urls(result.labels, request.entries(), objects.files(result)))

    data = {"pick": request.pick, "html": session.memo("typical objects", draw)}
    widgets.component("objects", "picked_images.js")(data=data, key="objects")


def gallery(session: Session, result: Analysis) -> bool:
    """False if no images came with the labels."""
    data = session.memo("gallery", lambda: gallery_data(session.dataset.request, result))
    if data["groups"]:
        widgets.component("pictures", "picked_images.js")(data=data, key="pictures")
    return bool(data["groups"])


def gallery_data(request: Request, result: Analysis) -> dict[str, Any]:
    kinds = pictures(result)
    urls = image_urls(result.labels, request.entries(), {each.file for group in kinds.values() for each in group})
    groups = [
        {"title": _TITLES[kind], "pictures": [_picture(result, each, urls[each.file]) for each in group]}
        for kind, group in kinds.items()
    ]
    return {"pick": request.pick, "currentName": result.current_name, "groups": groups}


def _picture(result: Analysis, picture: Picture, url: str | None) -> dict[str, Any]:
    classes, before, after = result.labels.classes, result.current.matching.iou, result.learned.matching.iou
    boxes = [
        {
            "centre": picture.centres[i].tolist(),
            "box": picture.sizes[i].tolist(),
            "current": picture.current[i].tolist(),
            "learned": picture.learned[i].tolist(),
            "text": f"{classes[result.boxes.classes[row]]}: IoU {before[row]:.2f} → {after[row]:.2f}",
        }
        for i, row in enumerate(picture.rows)
    ]
    count = count_text(picture.box_count, "box", "boxes")
    drawn = count if len(boxes) == picture.box_count else f"{len(boxes)} of {count}"
    name = "Synthetic image" if result.labels.synthetic else picture.file
    return {"file": picture.file, "text": f"{name}, {drawn}", "size": picture.size, "url": url, "boxes": boxes}
