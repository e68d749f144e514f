"""Writes dataset.yaml beside this file if the trainer would not find a dataset's images. Usage: yolo_dataset.py DATA

YOLOv5 and v7 start relative paths in their own folder, but most dataset YAMLs mean the YAML's folder.
"""

from __future__ import annotations

import sys
from pathlib import Path

import yaml

COPY = Path(__file__).with_name("dataset.yaml")


def main(data: Path) -> None:
    COPY.unlink(missing_ok=True)
    content = yaml.safe_load(data.read_text("utf-8-sig"))
    root = Path(content.get("path") or "")
    splits = {key: content[key] for key in ("train", "val") if content.get(key)}
    names = {key: value if isinstance(value, list) else [value] for key, value in splits.items()}
    if all(find(root, name) for each in names.values() for name in each):
        return
    found = {key: [find(data.parent / root, name) for name in each] for key, each in names.items()}
    if all(map(all, found.values())):  # otherwise the trainer downloads the set, or says what is missing
        others = {key: value for key, value in content.items() if key not in ("path", "test")}
        COPY.write_text(yaml.safe_dump({**others, **found}))


def find(root: Path, name: str) -> str | None:
    """Roboflow writes `../train/images` for a folder beside the YAML."""
    for path in (root / name, root / name.replace("../", "", 1)):
        if path.exists():
            return str(path.resolve())
    return None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
