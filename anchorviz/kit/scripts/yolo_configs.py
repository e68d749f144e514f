"""Writes baseline.yaml and learned.yaml beside this file: a YOLOv5 or YOLOv7 model YAML with the kit's anchors."""

import json
import sys
from pathlib import Path

import yaml

KIT = Path(__file__).parent


def main(model_path: str) -> None:
    kit = json.loads((KIT / "kit.json").read_text())
    for side in ("baseline", "learned"):
        model = yaml.safe_load(Path(model_path).read_text("utf-8"))
        inputs, _, head, _ = model["head"][-1]
        maps = len(inputs) // 2 if head == "IAuxDetect" else len(inputs)
        if maps != len(kit["strides"]):
            sys.exit(f"{model_path} has {maps} feature maps, but the anchors are for the strides {kit['strides']}.")
        if kit[side]:  # otherwise the baseline is the file's own anchors
            model["anchors"] = [[length for anchor in row for length in anchor] for row in kit[side]["anchors"]]
        (KIT / f"{side}.yaml").write_text(yaml.safe_dump(model, sort_keys=False, default_flow_style=None))


if __name__ == "__main__":
    main(sys.argv[1])
