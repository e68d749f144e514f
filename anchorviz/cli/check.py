"""`anchorviz check`: whether the anchors in a config still fit a set of labels."""

import argparse
import sys
from pathlib import Path

from anchorviz.analysis.check import MIN_ABOVE_HALF, Check, Limits, check, require_anchors
from anchorviz.analysis.settings.kinds import Number
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.analysis.settings.table import MORE, SETTINGS
from anchorviz.cli import flags, terminal
from anchorviz.text import listed
from anchorviz.trainers import read_config

_FITS_BADLY = 1
_MOST_CLASSES = 20
_LIMITS = {
    "above_half": f"the share of boxes with an anchor above IoU 0.5 (default: {MIN_ABOVE_HALF})",
    "matched": "the share of boxes that some anchor trains on (default: 0.98 for the YOLO detectors)",
    "mean_iou": "the mean IoU (default: no limit)",
}


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    given = {name: text for name in _LIMITS if (text := getattr(args, f"min_{name}")) is not None}
    limits = Limits(**{name: Number(0, 1).parse(flags.flag(f"min_{name}"), text) for name, text in given.items()})
    config = read_config(args.config)
    require_anchors(config)
    settings = resolve(flags.options(args) | {"current": config})  # before a long read, since it may refuse
    with terminal.progress_line() as progress:
        labels = flags.labels(args, progress)
    found = check(labels, settings.changed(**flags.names(args, labels)), limits)
    passes = found.passes(per_class=args.per_class)
    verdict = "Pass: these anchors fit the labels." if passes else "Fail: these anchors fit the labels badly."
    terminal.say(
        [*terminal.what_was_read(labels, found.settings, found.boxes), "", *_figures(found), verdict], sys.stdout
    )
    return 0 if passes else _FITS_BADLY


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="anchorviz check",
        usage="%(prog)s PATH --config FILE [options]",
        description="Measure the anchors in a config against labels. Exits with 1 if they fit badly.",
    )
    parser.add_argument("--config", type=Path, required=True, metavar="FILE", help="a model config, or any export")
    group = parser.add_argument_group("limits", "The least values that pass, from 0 to 1.")
    for name, about in _LIMITS.items():
        group.add_argument(flags.flag(f"min_{name}"), metavar="X", help=about)
    group.add_argument("--per-class", action="store_true", help="also fail when a single class falls short")
    of_the_search = [name for name, setting in SETTINGS.items() if setting.group == MORE]
    flags.add_settings(parser, leave_out=["k", *of_the_search])
    flags.add_labels(parser)
    return parser


def _figures(found: Check) -> list[str]:
    rows, classes = [["", "Found", "Least", ""]], []
    for figure in found.figures:
        text = figure.format.format
        least = text(figure.limit) if figure.limit else "any"
        rows.append([figure.name, text(figure.value), least, "" if figure.passes else "too low"])
        if figure.classes:
            names = listed([f"{name} ({text(value)})" for name, value in figure.classes], _MOST_CLASSES)
            classes.append(f"{figure.name}, too low in: {names}.")
    return [*terminal.table(rows), "", *classes]
