"""A dataset's images as data URLs that a browser can show."""

import base64
import io
from collections.abc import Collection
from contextlib import suppress
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.labels.example_images import example_image
from anchorviz.labels.files.entries import DAMAGE, Source

_LONGEST_SIDE = 1600
_MOST_PIXELS = 60_000_000  # decoding takes up to 4 bytes for each
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "AVIF")


def image_urls(labels: Labels, entries: Source, names: Collection[str]) -> dict[str, str | None]:
    """A URL for each named image. None where the image cannot be read, or only the browser has it."""
    if labels.synthetic:
        return example_urls(labels, names)
    urls: dict[str, str | None] = dict.fromkeys(names)
    wanted = set(names)
    with suppress(InputError, *DAMAGE):  # the files may have changed since the labels were read
        while wanted and (entry := next(entries, None)):
            if entry.name in wanted and entry.image_size is None:
                with entry.open() as stream:
                    urls[entry.name] = _jpeg_url(stream)
            wanted.discard(entry.name)
    return urls


def example_urls(labels: Labels, names: Collection[str]) -> dict[str, str | None]:
    """A URL for each named image of a synthetic example. Empty for a user's own set."""
    if not labels.synthetic:
        return {}
    return {name: _url("image/svg+xml", example_image(labels, name).encode()) for name in names}


def _jpeg_url(stream: IO[bytes]) -> str | None:
    try:
        image = Image.open(stream, formats=_FORMATS)
        image.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
        if image.width * image.height > _MOST_PIXELS:
            return None
        small = _to_rgb(ImageOps.exif_transpose(image))
    except (*DAMAGE, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    small.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return _url("image/jpeg", encoded.getvalue())


def _to_rgb(image: Image.Image) -> Image.Image:
    """Pillow clips 16-bit and float pixels at 255, so stretch their own range to 8 bits first."""
    if image.mode.startswith(("I", "F")):
        pixels = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
        pixels -= pixels.min()
        pixels *= 255 / (pixels.max() or 1)
        image = Image.fromarray(pixels.round().astype(np.uint8))
    return image.convert("RGB")


def _url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
