"""`anchorviz check`: whether the anchors in a config still fit a set of labels."""

import argparse
import sys

from anchorviz.analysis.check import Check, Limits, check, require_anchors
from anchorviz.analysis.settings.kinds import Number
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.analysis.verdict.cautions import assumed_size_cautions
from anchorviz.cli import flags, terminal
from anchorviz.cli.parsers import LIMITS
from anchorviz.report import sentences
from anchorviz.text import listed
from anchorviz.trainers.reading import read_config

_FITS_BADLY = 1
_MAX_CLASSES = 20


def run(args: argparse.Namespace) -> int:
    given = {name: text for name in LIMITS if (text := getattr(args, f"min_{name}")) is not None}
    limits = Limits(**{name: Number(0, 1).parse(flags.flag(f"min_{name}"), text) for name, text in given.items()})
    config = read_config(args.config)
    require_anchors(config)
    settings = resolve(flags.options(args) | {"current": config})  # before a long read, since it may refuse
    with terminal.progress_line() as progress:
        labels = flags.labels(args, progress)
    found = check(labels, settings.changed(**flags.names(args, labels)), limits)
    passes = found.passes(per_class=args.per_class)
    what_was_read = terminal.what_was_read(labels, found.settings, found.boxes)
    anchors = sentences.anchor_list(found.assessment.layout).splitlines()
    about = [*what_was_read, *assumed_size_cautions(found.settings), "", "The anchors, in input pixels:", *anchors]
    terminal.say([*about, "", *_figures(found), _verdict(found, passes)], sys.stdout)
    return 0 if passes else _FITS_BADLY


def _verdict(found: Check, passes: bool) -> str:
    if not passes:
        return "Fail: these anchors fit the labels badly."
    if any(figure.classes for figure in found.figures):
        return (
            "Pass: the labels as a whole meet the limits. The classes named above fail the check only with "
            "--per-class, or if they hold over two thirds of the boxes."
        )
    return "Pass: these anchors fit the labels."


def _figures(found: Check) -> list[str]:
    rows, classes = [["", "Found", "Limit", ""]], []
    for figure in found.figures:
        text = figure.format.format
        limit = text(figure.limit) if figure.limit else "none"
        fault = "too low" if figure.value < figure.limit else "too low in the main classes"
        rows.append([figure.name, text(figure.value), limit, "" if figure.passes else fault])
        if figure.classes:
            names = listed([f"{name} ({text(value)})" for name, value in figure.classes], _MAX_CLASSES)
            classes.append(f"{figure.name}, too low in: {names}.")
    return [*terminal.table(rows), "", *classes]
