"""Trains each layout under each rule, and prints the tables of `docs/training.md`. Run it again to resume."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from statistics import mean

import torch

import anchorviz as av
from benchmarks.training import yolov5
from benchmarks.training.data import INPUT_SIZES
from benchmarks.training.layouts import layouts
from benchmarks.training.runs import DEFAULT_STEPS, RULES, Run, Score, stored_score, train_and_store

_ROOT = Path(__file__).parents[2]

Table = dict[str, dict[str, Run]]
"""For each set and layout, the run of seed 0."""


def main() -> None:
    options = _parse_arguments()
    torch.set_num_threads(options.threads)
    for rule in options.rules:
        table = _plan(rule, options)
        if not options.no_train:
            _train(table, options)
        _print(rule, table, options)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with NAME.zip for each of --sets")
    parser.add_argument("--yolov5", type=Path, help=f"a folder with {yolov5.SOURCE} and {yolov5.WEIGHTS}")
    parser.add_argument("--out", type=Path, default=_ROOT / "build/training", help="for results and cached files")
    parser.add_argument("--sets", nargs="+", choices=INPUT_SIZES, default=list(INPUT_SIZES))
    parser.add_argument("--rules", nargs="+", choices=RULES, default=RULES)
    parser.add_argument("--seeds", type=int, default=2, help="how many")
    parser.add_argument("--steps", type=int, help="for each run, in place of the rule's own number")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--no-train", action="store_true", help="print the stored results only")
    options = parser.parse_args()
    needed = [options.data / f"{name}.zip" for name in options.sets]
    if "ratio" in options.rules and not options.no_train:
        if options.yolov5 is None:
            parser.error("the ratio rule trains YOLOv5: give its folder with --yolov5, or choose other --rules")
        needed += [options.yolov5 / yolov5.SOURCE, options.yolov5 / yolov5.WEIGHTS]
    if missing := [str(path) for path in needed if not path.exists()]:
        parser.error(f"not found: {', '.join(missing)}")
    if any(count is not None and count < 1 for count in (options.seeds, options.steps, options.threads)):
        parser.error("--seeds, --steps and --threads must be 1 or more")
    return options


def _plan(rule: str, options: argparse.Namespace) -> Table:
    steps = options.steps or DEFAULT_STEPS[rule]
    table = {}
    for dataset in options.sets:
        by_name = layouts(av.read_labels(options.data / f"{dataset}.zip"), rule, INPUT_SIZES[dataset])
        table[dataset] = {name: Run(dataset, rule, maps, 0, steps) for name, maps in by_name.items()}
    return table


def _train(table: Table, options: argparse.Namespace) -> None:
    """Seed by seed, so that a benchmark that is stopped early still covers every set."""
    runs = [replace(run, seed=seed) for seed in range(options.seeds) for row in table.values() for run in row.values()]
    for run in runs:
        if stored_score(run, options.out) is None:
            print(f"Training {run.key}", file=sys.stderr)
            train_and_store(run, options.data, options.out, options.yolov5)


def _print(rule: str, table: Table, options: argparse.Namespace) -> None:
    columns = list(table[options.sets[0]])
    print(f"\n| {rule} | {' | '.join(columns)} |")
    print("|---" * (len(columns) + 1) + "|")
    for dataset, row in table.items():
        cells = []
        for run in row.values():
            scores = [stored_score(replace(run, seed=seed), options.out) for seed in range(options.seeds)]
            cells.append(_cell([score for score in scores if score]))
        print(f"| {dataset} | {' | '.join(cells)} |", flush=True)


def _cell(scores: list[Score]) -> str:
    """In points: the mean mAP@0.5:0.95, and the highest seed's less the lowest's."""
    if not scores:
        return "not run"
    points = [100 * score.map50_95 for score in scores]
    spread = f"{max(points) - min(points):.1f}" if len(scores) > 1 else "one seed"
    return f"{mean(points):.1f} ({spread})"


if __name__ == "__main__":
    main()
