"""`anchorviz compare`: whether the learned anchors gained mAP in training."""

import argparse
import os
import sys

import numpy as np

from anchorviz.cli import terminal
from anchorviz.errors import InputError
from anchorviz.training.comparison import Comparison, compare_by_name, compare_runs
from anchorviz.training.runs import runs_at

_CURVE_POINTS = 6


def run(args: argparse.Namespace) -> int:
    if args.folder and not (args.baseline or args.learned):
        found = compare_by_name(runs_at(args.folder))
    elif args.baseline and args.learned and not args.folder:
        found = compare_runs(args.baseline, args.learned)
    else:
        raise InputError("Give either a folder with all the runs, or both --baseline RUN... and --learned RUN...")
    notes = [f"Note: {note}" for note in found.notes]
    terminal.say([*_curves(found), "", *notes, found.sentence], sys.stdout)
    return 0


def _curves(found: Comparison) -> list[str]:
    """The learning curves as a table, at a few evenly spaced evaluations."""
    all_steps = np.unique(found.curves["step"])
    places = np.ceil(np.arange(1, _CURVE_POINTS + 1) * len(all_steps) / _CURVE_POINTS).astype(int) - 1
    steps = np.unique(all_steps[places])
    rows = [[f"{found.metric_name} at {found.step_name}", *map(str, steps), "Best"]]
    folders = {os.path.dirname(each.name) for each in (*found.baseline, *found.learned)}
    for side, runs in found.sides.items():
        for each in runs:
            scores = each.table.set_index("step")[found.metric].reindex(steps)
            cells = ["" if np.isnan(score) else f"{score * 100:.1f}" for score in scores]
            name = os.path.basename(each.name) if len(folders) == 1 else each.name
            rows.append([f"{side.capitalize()}: {name}", *cells, f"{found.best(each):.1f}"])
    return terminal.table(rows)
