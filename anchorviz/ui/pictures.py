"""Anchors on the user's own images. Those of a picked folder are never sent: the browser draws them itself."""

import base64
import io
from contextlib import suppress
from typing import IO, Any

import streamlit as st
from PIL import Image, ImageOps

from anchorviz.analysis.details.pictures import Picture, pictures
from anchorviz.analysis.result import Analysis
from anchorviz.errors import InputError
from anchorviz.labels.files.sources import DAMAGE
from anchorviz.text import count_text
from anchorviz.ui import widgets
from anchorviz.ui.request import Request
from anchorviz.ui.session import Session

_TITLES = {"typical": "Typical boxes, small to large", "worst": "The boxes that fit worst"}
_LONGEST_SIDE = 1600
_MOST_PIXELS = 60_000_000  # decoding takes up to 4 bytes for each
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "AVIF")


def render(session: Session, result: Analysis) -> bool:
    """False if no images came with the labels."""
    data = session.memo("pictures", lambda: _data(session.source, result))
    if not data["groups"]:
        return False
    st.markdown("**Anchors on your images**", help="Each anchor is centred on its box. Click a box to enlarge it.")
    widgets.component("pictures")(data=data, key="pictures")
    return True


def _data(source: Request, result: Analysis) -> dict[str, Any]:
    kinds = pictures(result)
    urls = _urls(source, {picture.file for group in kinds.values() for picture in group})
    groups = [
        {"title": _TITLES[kind], "pictures": [_picture(result, each, urls.get(each.file)) for each in group]}
        for kind, group in kinds.items()
    ]
    return {"pick": source.pick, "currentName": "COCO default" if result.uses_stock else "current", "groups": groups}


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
    return {"file": picture.file, "text": f"{picture.file}, {drawn}", "size": picture.size, "url": url, "boxes": boxes}


def _urls(source: Request, names: set[str]) -> dict[str, str | None]:
    """Of those images that the server has: in an archive, or under the path that it was started with."""
    urls: dict[str, str | None] = {}
    with suppress(InputError, *DAMAGE):  # the files under a path may have changed since
        for entry in source.entries() if names else ():
            if entry.name in names:
                urls[entry.name] = None
                if entry.image_size is None:
                    with entry.open() as stream:
                        urls[entry.name] = _data_url(stream)
            if len(urls) == len(names):
                break
    return urls


def _data_url(stream: IO[bytes]) -> str | None:
    try:
        image = Image.open(stream, formats=_FORMATS)
        image.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
        if image.width * image.height > _MOST_PIXELS:
            return None
        small = ImageOps.exif_transpose(image).convert("RGB")
    except (*DAMAGE, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    small.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
