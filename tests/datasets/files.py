"""Files as a folder, a zip or an upload, and images to put in them."""

import io
import json
import zipfile
from pathlib import Path

from PIL import Image

from anchorviz.labels.files import paths
from anchorviz.labels.files.images import image_size
from anchorviz.labels.files.sources import PACK_SUFFIX

SHARED = Path(__file__).parents[3] / "shared" / "data"


def as_bytes(content):
    return (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def packed(files):
    """An upload as the page's picker makes it: of other files than label files, only the names and images' sizes."""
    index, content = [], b""
    for name, value in files.items():
        data = as_bytes(value) if paths.suffix(name) in paths.TEXT_SUFFIXES else b""
        size = image_size(io.BytesIO(value)) if paths.suffix(name) in paths.IMAGE_SUFFIXES else None
        index.append([name, len(data), size])
        content += data
    return f"{next(iter(files)).split('/')[0]}.{PACK_SUFFIX}", json.dumps(index).encode() + b"\n" + content


def picture(width, height, format="JPEG", orientation=None, **options):
    data, exif = io.BytesIO(), Image.Exif()
    if orientation:
        exif[0x0112] = orientation
        options["exif"] = exif
    Image.new("RGB", (width, height)).save(data, format, **options)
    return data.getvalue()
