"""An image's size, from its header alone."""

import struct
from typing import IO, Any

from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from anchorviz.types import Size

# Image.open refuses satellite-sized images as too large to decode. Nothing is decoded here.
_READERS: tuple[Any, ...] = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    BmpImagePlugin.BmpImageFile,
    GifImagePlugin.GifImageFile,
    TiffImagePlugin.TiffImageFile,
    WebPImagePlugin.WebPImageFile,
    AvifImagePlugin.AvifImageFile,
)
_ROTATED_90_DEGREES = (5, 6, 7, 8)
_NOT_READABLE = (SyntaxError, OSError, ValueError, EOFError, RuntimeError, struct.error, Image.DecompressionBombError)


def image_size(stream: IO[bytes]) -> Size | None:
    """Width and height as a trainer sees them, with the EXIF orientation applied; None if this is no image."""
    return measure(stream)[0]


def measure(stream: IO[bytes]) -> tuple[Size | None, bool]:
    """The size, and whether the EXIF orientation has swapped its sides."""
    for reader in _READERS:
        stream.seek(0)
        try:
            image = reader(stream)
        except _NOT_READABLE:
            continue
        width, height = image.size  # Pillow has already rotated a TIFF, which has no "exif" entry
        is_rotated = _orientation(image.info.get("exif")) in _ROTATED_90_DEGREES
        return ((height, width) if is_rotated else (width, height)), is_rotated
    return None, False


def _orientation(data: bytes | None) -> int | None:
    if not data:
        return None
    exif = Image.Exif()
    try:
        exif.load(data)
        return exif.get(ExifTags.Base.Orientation)
    except _NOT_READABLE:
        return None
