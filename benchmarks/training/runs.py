"""Runs and their stored results. A result is kept under all that defines its run, so no run is made twice."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.training.data import load_split
from benchmarks.training.retinanet import RetinaNet
from benchmarks.training.rule import Maps
from benchmarks.training.train import mean_average_precision, train
from benchmarks.training.yolo import BestIou, BestIouWithThreshold, Ratio

RULES = {"ratio": Ratio, "best-iou": BestIou, "iou-thresh": BestIouWithThreshold, "grid": RetinaNet}


@dataclass(frozen=True)
class Run:
    dataset: str
    rule: str
    maps: Maps
    seed: int
    steps: int

    @property
    def key(self) -> str:
        anchors = [[[round(float(side), 3) for side in anchor] for anchor in anchors] for anchors in self.maps]
        digest = hashlib.sha256(json.dumps(anchors).encode()).hexdigest()[:12]
        return f"{self.dataset}-{self.rule}-{digest}-{self.seed}-{self.steps}"


@dataclass(frozen=True)
class Score:
    map50: float
    map50_95: float
    cpu_seconds: float


def stored_score(run: Run, folder: Path) -> Score | None:
    path = _path(run, folder)
    return Score(**json.loads(path.read_text())["score"]) if path.exists() else None


def train_and_store(run: Run, data: Path, folder: Path) -> Score:
    pool, val = (load_split(data, folder / "cache", run.dataset, split) for split in ("train", "val"))
    start = time.process_time()
    rule = RULES[run.rule](run.maps, pool.input_size, pool.classes)
    network = train(rule, pool, run.steps, run.seed)
    score = Score(*mean_average_precision(network, rule, val), time.process_time() - start)
    path = _path(run, folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"run": asdict(run), "score": asdict(score)}))
    return score


def _path(run: Run, folder: Path) -> Path:
    return folder / "results" / f"{run.key}.json"
