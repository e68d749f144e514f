"""Writes model.cfg and obj.data for one Darknet run."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cfg", type=Path)
    parser.add_argument("--anchors", choices=["baseline", "learned"], help="also set the anchors, input and classes")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--run", type=Path, required=True)
    for name in ("--iterations", "--batch", "--subdivisions"):
        parser.add_argument(name, default="")
    args = parser.parse_args()

    data = read_sections(args.data)[0][1]
    if "valid" not in data or "classes" not in data:
        sys.exit(f"{args.data} needs a classes= line, and a valid= line for the images to measure mAP on.")
    data["backup"] = os.path.relpath(args.run)
    if " " in data["backup"]:
        sys.exit("Darknet cannot save to a path with a space in it. Move the kit to a folder without one.")

    sections = read_sections(args.cfg)[1:]
    net = sections[0][1]
    if args.anchors:
        kit = json.loads(Path(__file__).with_name("kit.json").read_text())
        net.update(kit["net"])
        set_heads(sections, kit[args.anchors], len(kit["strides"]), int(data["classes"]))
    for _, values in sections:
        if values.get("classes", data["classes"]) != data["classes"] and not args.anchors:
            sys.exit(
                f"Your cfg has classes={values['classes']}, but {args.data} has {data['classes']}. Make them agree, "
                "and write the kit again if you change the cfg."
            )
    if args.iterations:
        factor = int(args.iterations) / int(net["max_batches"])
        net["max_batches"] = args.iterations
        if "steps" in net:
            net["steps"] = joined(round(float(step) * factor) for step in net["steps"].split(","))
    net.update({key: getattr(args, key) for key in ("batch", "subdivisions") if getattr(args, key)})

    (args.run / "obj.data").write_text(lines(data), "utf-8")
    text = "".join(f"\n{title}\n{lines(values)}" for title, values in sections)
    (args.run / "model.cfg").write_text(f"# data = {data.get('train')}, {data['valid']}\n{text}", "utf-8")


def read_sections(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each section's title and values. The first has no title. Of two lines with one key, Darknet takes the first."""
    sections: list[tuple[str, dict[str, Any]]] = [("", {})]
    for line in map(str.strip, path.read_text("utf-8-sig", "replace").splitlines()):
        if line.startswith("["):
            sections.append((line, {}))
        elif "=" in line and line[0] not in "#;":
            key, _, value = line.partition("=")
            sections[-1][1].setdefault(key.strip(), value.partition("#")[0].strip())
    return sections


def set_heads(sections: list[tuple[str, dict[str, Any]]], layout: Any, maps: int, classes: int) -> None:
    """Without a layout, the cfg keeps its own anchors."""
    places = [i for i, (title, _) in enumerate(sections) if title == "[yolo]"]
    if len(places) != maps:
        sys.exit(f"The cfg has {len(places)} [yolo] sections, but the anchors are for {maps}.")
    # In the cfgs that Darknet ships, the finest feature map has the first anchors.
    places.sort(key=lambda i: int(sections[i][1]["mask"].split(",")[0]))
    for feature_map, place in enumerate(places):
        head, convolution = sections[place][1], sections[place - 1][1]
        if layout:
            head["anchors"] = joined(f"{width:g},{height:g}" for width, height in layout["list"])
            head["num"] = len(layout["list"])
            head["mask"] = joined(layout["masks"][feature_map])
        head["classes"] = classes
        convolution["filters"] = (classes + 5) * len(head["mask"].split(","))


def joined(values: Iterable[Any]) -> str:
    return ",".join(map(str, values))


def lines(values: dict[str, Any]) -> str:
    return "".join(f"{key}={value}\n" for key, value in values.items())


if __name__ == "__main__":
    main()
