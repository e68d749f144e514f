"""Runs and their stored results. A result is kept under all that defines its run, so no run is made twice."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.training import train, yolov5
from benchmarks.training.best_iou import BestIou, BestIouWithThreshold
from benchmarks.training.data import INPUT_SIZES, load_split
from benchmarks.training.retinanet import RetinaNet
from benchmarks.training.rule import Maps

_SMALL_DETECTOR_RULES = {"best-iou": BestIou, "iou-thresh": BestIouWithThreshold, "grid": RetinaNet}
DEFAULT_STEPS = {"ratio": yolov5.STEPS, **dict.fromkeys(_SMALL_DETECTOR_RULES, train.STEPS)}
RULES = list(DEFAULT_STEPS)


@dataclass(frozen=True)
class Run:
    dataset: str
    rule: str
    maps: Maps | None
    """None leaves the anchors to YOLOv5: the COCO default, or AutoAnchor's where that fits badly."""
    seed: int
    steps: int

    @property
    def key(self) -> str:
        layout = "auto"
        if self.maps is not None:
            anchors = [[[round(float(side), 3) for side in anchor] for anchor in anchors] for anchors in self.maps]
            layout = hashlib.sha256(json.dumps(anchors).encode()).hexdigest()[:12]
        return f"{self.dataset}-{self.rule}-{layout}-{self.seed}-{self.steps}"


@dataclass(frozen=True)
class Score:
    map50: float
    map50_95: float
    anchors: Maps
    """Those that the run trained with."""
    cpu_seconds: float


def stored_score(run: Run, folder: Path) -> Score | None:
    path = _path(run, folder)
    return Score(**json.loads(path.read_text())["score"]) if path.exists() else None


def train_and_store(run: Run, data: Path, folder: Path, yolov5_folder: Path) -> None:
    start = time.process_time()
    if run.rule == "ratio":
        root = yolov5.install(yolov5_folder, folder / "cache")
        archive, input_size = data / f"{run.dataset}.zip", INPUT_SIZES[run.dataset]
        figures = yolov5.train_and_score(root, archive, input_size, run.maps, run.steps, run.seed)
    else:
        pool, val = (load_split(data, folder / "cache", run.dataset, split) for split in ("train", "val"))
        rule = _SMALL_DETECTOR_RULES[run.rule](run.maps, pool.input_size, pool.classes)
        network = train.train(rule, pool, run.steps, run.seed)
        figures = (*train.mean_average_precision(network, rule, val), run.maps)
    score = Score(*figures, time.process_time() - start)
    path = _path(run, folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"run": asdict(run), "score": asdict(score)}))


def _path(run: Run, folder: Path) -> Path:
    return folder / "results" / f"{run.key}.json"
