"""Trains each layout under each rule, and prints the table of `docs/training.md`. Run it again to resume."""

import argparse
import sys
from pathlib import Path
from statistics import mean

import torch

import anchorviz as av
from benchmarks.training.data import INPUT_SIZES
from benchmarks.training.layouts import candidates
from benchmarks.training.runs import RULES, Run, Score, stored_score, train_and_store

_ROOT = Path(__file__).parents[2]
_COLUMNS = ("COCO default", "K-means", "Default")


def main() -> None:
    options = _parse_arguments()
    torch.set_num_threads(options.threads)
    print(f"| Rule | Set | {' | '.join(_COLUMNS)} | Verdicts |")
    print("|---|---|---|---|---|---|")
    for rule in options.rules:
        for dataset in options.sets:
            layouts = candidates(av.read_labels(options.data / f"{dataset}.zip"), rule, INPUT_SIZES[dataset])
            cells = dict.fromkeys(_COLUMNS, "")
            for name, layout in layouts.items():
                runs = [Run(dataset, rule, layout.maps, seed, options.steps) for seed in range(options.seeds)]
                cells[name] = _cell([score for run in runs if (score := _score(run, options))])
            verdicts = ", ".join(layout.verdict for layout in layouts.values() if layout.verdict)
            print(f"| {rule} | {dataset} | {' | '.join(cells.values())} | {verdicts} |", flush=True)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training", description=__doc__)
    parser.add_argument("--data", type=Path, default=_ROOT.parent / "shared/data/images", help="holds a zip a set")
    parser.add_argument("--out", type=Path, default=_ROOT / "build/training", help="for results and cached features")
    parser.add_argument("--sets", nargs="+", choices=INPUT_SIZES, default=list(INPUT_SIZES))
    parser.add_argument("--rules", nargs="+", choices=RULES, default=list(RULES))
    parser.add_argument("--seeds", type=int, default=2, help="how many")
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--no-train", action="store_true", help="print the stored results only")
    options = parser.parse_args()
    if missing := [f"{name}.zip" for name in options.sets if not (options.data / f"{name}.zip").exists()]:
        parser.error(f"{options.data} lacks {', '.join(missing)}")
    if min(options.seeds, options.steps, options.threads) < 1:
        parser.error("--seeds, --steps and --threads must be 1 or more")
    return options


def _score(run: Run, options: argparse.Namespace) -> Score | None:
    score = stored_score(run, options.out)
    if score or options.no_train:
        return score
    print(f"Training {run.key}", file=sys.stderr)
    return train_and_store(run, options.data, options.out)


def _cell(scores: list[Score]) -> str:
    """In points: mean mAP@0.5 / mean mAP@0.5:0.95 (the latter's highest seed less its lowest)."""
    if not scores:
        return "not run"
    strict = [100 * score.map50_95 for score in scores]
    spread = f"{max(strict) - min(strict):.1f}" if len(scores) > 1 else "one seed"
    return f"{mean(100 * score.map50 for score in scores):.1f} / {mean(strict):.1f} ({spread})"


if __name__ == "__main__":
    main()
