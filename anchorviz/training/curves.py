"""A trainer's results file or log, parsed into a learning curve."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from anchorviz.errors import InputError

EPOCH, ITERATION = "epoch", "iteration"
_MAX_LINE = 100_000
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass
class Curve:
    step_name: str
    first_step: int = 1
    """The number that the trainer gives its first epoch or iteration."""
    scores: list[tuple[int, float, float]] = field(default_factory=list)
    """Each evaluation's step, mAP@0.5 and mAP@0.5:0.95, from 0 to 1. NaN where the trainer has none."""
    last_step: int = 0
    planned_length: int | None = None
    """How many steps the run was set to take, if the file says."""

    @property
    def length(self) -> int:
        """How many steps were trained."""
        return self.last_step + 1 - self.first_step

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.scores, columns=["step", "map50", "map"])
        return table.astype({"step": "int64", "map50": "float64", "map": "float64"})

    def add(self, step: int, map50: float, map_all: float) -> None:
        """A resumed or restarted run writes to the same file, and replaces what it had from this step on."""
        if not 0 <= step < 1e12 or any(score < 0 or score > 1 for score in (map50, map_all)):
            raise ValueError("The step or the mAP is out of range.")
        self.go_to(step)
        if self.scores and self.scores[-1][0] == step:
            self.scores.pop()
        if not (math.isnan(map50) and math.isnan(map_all)):
            self.scores.append((step, map50, map_all))

    def go_to(self, step: int) -> None:
        while self.scores and self.scores[-1][0] > step:
            self.scores.pop()
        self.last_step = step


def parse(text: str) -> Curve | None:
    """None if the text is not from a trainer that is known here."""
    text = text.lstrip()
    first_line = re.split(r"[\r\n]", text[:_MAX_LINE], maxsplit=1)[0]
    if "metrics/map" in first_line.lower():
        return _results_csv(text, first_line)
    if re.match(r"\d+/\d+\s+[\d.]+G\s", first_line):
        return _results_txt(text)
    if first_line.startswith("{") and '"iteration"' in first_line:
        return _detectron2(text)
    if first_line.startswith("{") and re.search(r'"(step|env_info|mode)"', first_line):
        return _openmmlab(text)
    return _darknet(text)


def _for_each_line(text: str, read: Callable[[str], None], skip: int = 0) -> None:
    """The last line may be half written, since the trainer may be running or may have been stopped."""
    lines = text.rstrip().splitlines()
    for number, line in enumerate(lines[skip:], skip + 1):
        try:
            if line.strip(" \t,;"):
                read(line)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            if number < len(lines):
                raise InputError(f"Line {number} is not a line of results: {line.strip()[:80]}") from error


def _results_csv(text: str, header: str) -> Curve:
    """YOLOv5 and Ultralytics. A spreadsheet may have saved the file again, with its own separators."""
    separator = max(",;\t", key=header.count)

    def cells(line: str) -> list[str]:
        return [cell.strip(' "') for cell in line.split(separator)]

    names = cells(header)

    def column(pattern: str) -> int:
        for index, name in enumerate(names):
            if re.fullmatch(pattern, name, re.IGNORECASE):
                return index
        raise InputError("This table needs a column for the epoch, one for mAP@0.5 and one for mAP@0.5:0.95.")

    columns = [
        column("epoch"),
        column(r"metrics/mAP(_0\.5|50)(\(B\))?"),
        column(r"metrics/mAP(_0\.5:0\.95|50-95)(\(B\))?"),
    ]
    curve = Curve(EPOCH, first_step=0 if "map_0.5" in header.lower() else 1)

    def read(line: str) -> None:
        row = cells(line)
        if len(row) < len(names):
            raise ValueError("The row is too short.")
        step, map50, map_all = (float(row[index].replace(",", ".")) for index in columns)
        curve.add(int(step), map50, map_all)

    _for_each_line(text, read, skip=1)
    return curve


def _results_txt(text: str) -> Curve:
    """YOLOv7 and older versions of YOLOv5: 15 fields and no header."""
    curve = Curve(EPOCH, first_step=0)

    def read(line: str) -> None:
        fields = line.split()
        if len(fields) != 15:
            raise ValueError("The row does not have 15 fields.")
        step, last = map(int, fields[0].split("/"))
        curve.add(step, float(fields[10]), float(fields[11]))
        curve.planned_length = last + 1

    _for_each_line(text, read)
    return curve


def _detectron2(text: str) -> Curve:
    """Its scores run from 0 to 100. It counts from 0, but gives the last evaluation the number of iterations."""
    curve = Curve(ITERATION, first_step=0)

    def read(line: str) -> None:
        record = json.loads(line)
        step = int(record["iteration"])
        curve.add(step, _score(record, "bbox/AP50") / 100, _score(record, "bbox/AP") / 100)
        if not any("loss" in key for key in record):
            curve.last_step = step - 1

    _for_each_line(text, read)
    return curve


def _openmmlab(text: str) -> Curve:
    """MMEngine's `scalars.json`, and MMDetection 2's `.log.json`."""
    curve = Curve(EPOCH)

    def read(line: str) -> None:
        record = json.loads(line)
        if "env_info" in record:
            return
        scores = _score(record, "bbox_mAP_50", "AP50"), _score(record, "bbox_mAP")
        if "loss" not in record:
            curve.add(int(record["step" if "step" in record else "epoch"]), *scores)
        elif "epoch" in record:
            curve.last_step = int(record["epoch"])
        else:
            curve.step_name = ITERATION
            curve.last_step = int(record["step"])

    _for_each_line(text, read)
    return curve


def _score(record: dict[str, Any], *names: str) -> float:
    """A key may start with the name of its dataset; of several, the first counts. COCO's code gives -1 for none."""
    for key in record:
        if isinstance(key, str) and any(key == name or key.endswith(f"/{name}") for name in names):
            return math.nan if record[key] is None or float(record[key]) < 0 else float(record[key])
    return math.nan


def _darknet(text: str) -> Curve | None:
    """The log of AlexeyAB's or hank-ai's fork. It can be very long, so only the lines around a score are parsed."""
    last_step = _iteration_before(text, 0, len(text))
    if last_step is None:
        return None
    curve, start = Curve(ITERATION), 0
    for line in re.finditer(r"mean average precision \(mAP@0\.50?\)([^\r\n%]{1,80})%", text):
        # Either " = 0.612000, or 61.20 " or "=61.20".
        found = re.match(r"\s*=\s*(?:(\d\.\d+), or|(\d+\.?\d*))", _TERMINAL_ESCAPE.sub("", line[1]))
        step, start = _iteration_before(text, start, line.start()), line.end()
        if found and step is not None:
            curve.add(step, min(1, float(found[1]) if found[1] else float(found[2]) / 100), math.nan)
    curve.go_to(last_step)
    # Newer versions also print "1000/6000: loss=" before each iteration's line.
    end = text.rfind("avg loss")
    if planned := re.findall(r"\d/(\d{1,9}): loss=", text[max(0, end - 2000) : end]):
        curve.planned_length = int(planned[-1])
    return curve


def _iteration_before(text: str, start: int, stop: int) -> int | None:
    """From "1000: 1.21, 1.34 avg loss" or "1000: loss=1.21, avg loss=1.34"."""
    end = text.rfind("avg loss", start, stop)
    line = _TERMINAL_ESCAPE.sub("", text[max(0, end - 120) : max(0, end)])
    found = re.search(r"(\d{1,9}): (?:loss=)?[^\s,]+, (?:[^\s,]+ )?$", line)
    return int(found[1]) if found else None
