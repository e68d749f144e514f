"""Generated label sets."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image


def yolo_rows(rng: np.random.Generator, count: int, typical: float, spread: float) -> str:
    classes = rng.integers(5, size=count)
    size = typical * rng.lognormal(0.3 * (classes - 2), spread)
    aspect = rng.lognormal(0.2 * (classes % 3 - 1), spread / 3)
    sides = np.clip(np.stack([size * aspect, size / aspect], axis=1), 0.001, 0.98)
    rows = np.hstack([sides / 2 + rng.random((count, 2)) * (1 - sides), sides]).tolist()
    return "".join(f"{label} {' '.join(map(str, row))}\n" for label, row in zip(classes, rows, strict=True))


def label_sets(folder: Path) -> list[Path]:
    """Many tiny boxes, boxes of all sizes, and boxes much alike."""
    specs = {"tiny": (6500, 53, 0.02, 0.6), "wide": (3000, 7, 0.12, 0.9), "narrow": (300, 10, 0.08, 0.08)}
    for name, (images, boxes, typical, spread) in specs.items():
        rng = np.random.default_rng(0)
        with zipfile.ZipFile(folder / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for i in range(images):
                archive.writestr(f"labels/{i}.txt", yolo_rows(rng, boxes, typical, spread))
            sizes = "".join(f"{i}.jpg,1920,1080\n" for i in range(images))
            archive.writestr("image_sizes.csv", "filename,width,height\n" + sizes)
    return [folder / f"{name}.zip" for name in specs]


def ten_times(source: Path, target: Path) -> Path:
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            for copy in range(10):
                new.writestr(f"copy{copy}/{name}", old.read(name))
    return target


def coco_json(target: Path, megabytes: int = 450) -> Path:
    """About as many images, annotations and polygon points for its size as COCO's own training file has."""
    rng, images = np.random.default_rng(0), 260 * megabytes
    polygons = [json.dumps([(rng.random(2 * n) * 480).round(2).tolist()]) for n in rng.integers(6, 44, 1000)]
    listed = [{"id": i, "file_name": f"{i:012d}.jpg", "width": 640, "height": 480, "license": 1} for i in range(images)]
    with target.open("w") as out:
        out.write(f'{{"images": {json.dumps(listed)}, "annotations": [')
        written = count = 0
        while written < megabytes * 1e6 - 90 * images:
            for i, box in enumerate((rng.random((1000, 4)) * 230 + 1).round(2).tolist()):
                written += out.write(
                    f'{", " * bool(count)}{{"segmentation": {polygons[i]}, "area": {box[2] * box[3]}, "iscrowd": 0, '
                    f'"image_id": {count % images}, "bbox": {box}, "category_id": {i % 80}, "id": {count}}}'
                )
                count += 1
        out.write(f'], "categories": {json.dumps([{"id": i, "name": f"class {i}"} for i in range(80)])}}}')
    return target


def box_csv(target: Path, rows: int = 1_000_000) -> Path:
    """TensorFlow's columns, with ten boxes an image."""
    rng = np.random.default_rng(0)
    (x, y), (width, height) = rng.integers(900, size=(2, rows)), rng.integers(5, 170, size=(2, rows))
    images = {"filename": [f"{i // 10:07d}.jpg" for i in range(rows)], "width": 1920, "height": 1080}
    classes = rng.choice(["car", "person", "bus", "traffic light"], rows)
    boxes = {"class": classes, "xmin": x, "ymin": y, "xmax": x + width, "ymax": y + height}
    pd.DataFrame(images | boxes).to_csv(target, index=False)
    return target


def folder_with_images(folder: Path, count: int) -> Path:
    rng, jpeg = np.random.default_rng(0), io.BytesIO()
    Image.fromarray(rng.integers(256, size=(360, 640, 3), dtype=np.uint8)).save(jpeg, "JPEG")
    for kind in ("images", "labels"):
        (folder / kind).mkdir(parents=True)
    for i in range(count):
        (folder / f"images/{i}.jpg").write_bytes(jpeg.getvalue())
        (folder / f"labels/{i}.txt").write_text(yolo_rows(rng, 10, 0.1, 0.6))
    return folder
