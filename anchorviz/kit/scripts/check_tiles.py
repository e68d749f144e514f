"""Stops unless a dataset's images are tiles. Usage: check_tiles.py WIDTH HEIGHT DATA...

DATA is a COCO JSON, a YOLO dataset YAML, or Darknet's .data file.
"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

SAMPLE = 500
IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")


def main(width: int, height: int, paths: list[Path]) -> None:
    for path in paths:
        sizes = image_sizes(path)
        if not sizes:
            sys.exit(f"No images were found for {path}. Check the paths in it.")
        for name, (image_width, image_height) in sizes.items():
            if image_width > width or image_height > height:
                sys.exit(
                    f"{name} has {image_width}x{image_height} pixels, but these anchors are for tiles of "
                    f"{width}x{height}. Slice the images as README.txt says, and give the sliced dataset."
                )


def image_sizes(data: Path) -> dict[str, tuple[int, int]]:
    text = data.read_text("utf-8-sig")
    if data.suffix == ".json":
        return {image["file_name"]: (image["width"], image["height"]) for image in json.loads(text)["images"]}

    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # only the header is read
    if data.suffix in (".yaml", ".yml"):
        images = yolo_images(text)
    else:
        lists = re.findall(r"^\s*(?:train|valid)\s*=\s*(\S+)", text, re.MULTILINE)
        images = [image for name in lists for image in listed_images(Path(name), Path())]
    sizes = {}
    for path in images[:: len(images) // SAMPLE + 1]:
        with Image.open(path) as image:
            sizes[str(path)] = image.size
    return sizes


def yolo_images(text: str) -> list[Path]:
    import yaml

    content = yaml.safe_load(text)
    root, images = Path(content.get("path") or ""), []
    for split in (content["train"], content["val"]):
        for name in split if isinstance(split, list) else [split]:
            source = root / name
            if not source.exists() and name.startswith("../"):  # as YOLOv5 does
                source = root / name[3:]
            if source.is_file():
                images += listed_images(source, source.parent)
            else:
                images += sorted(path for path in source.rglob("*") if path.suffix.lower() in IMAGE_SUFFIXES)
    return images


def listed_images(path: Path, folder: Path) -> list[Path]:
    """A line that starts with ./ is relative to `folder`."""
    lines = filter(None, map(str.strip, path.read_text("utf-8").splitlines()))
    return [folder / line if line.startswith("./") else Path(line) for line in lines]


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
