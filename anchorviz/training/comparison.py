"""Did the learned anchors gain mAP, by more than chance?"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import mean

import numpy as np
import pandas as pd

from anchorviz.errors import InputError
from anchorviz.text import count_text, listed
from anchorviz.training.runs import BASELINE, LEARNED, Run, runs_at
from anchorviz.types import Floats

BENCHMARK_SPREAD = 2.0
"""How far two seeds lie apart in the training benchmark (`docs/training.md`), rounded to whole points of mAP."""
MIN_SPREAD = 0.5
"""Two seeds can agree by luck, so a smaller spread is not believed."""
METRIC_NAMES = {"map": "mAP@0.5:0.95", "map50": "mAP@0.5"}
_MUST_AGREE = {"data": "data", "input_size": "input size"}
_SHOULD_AGREE = {"batch_size": "batch size", "weights": "starting weights", "hyperparameters": "hyperparameters"}
_HALF_PRECISION = 2e-3
_LEAST_MAP = 0.01

RunSource = Run | str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    baseline: tuple[Run, ...]
    learned: tuple[Run, ...]
    metric: str
    """The column that is compared: "map" if every run has it, else "map50"."""
    notes: tuple[str, ...]
    """Runs that were left out, and other differences between the runs. Unlike `sentence`, these hold paths."""

    def __repr__(self) -> str:
        return "\n".join([self.sentence, *self.notes])

    @property
    def sides(self) -> dict[str, tuple[Run, ...]]:
        return {BASELINE: self.baseline, LEARNED: self.learned}

    @property
    def metric_name(self) -> str:
        return METRIC_NAMES[self.metric]

    @property
    def step_name(self) -> str:
        """Either "epoch" or "iteration"."""
        return self.baseline[0].curve.step_name

    @property
    def curves(self) -> pd.DataFrame:
        """A row for each evaluation: `side`, `run` (its number on that side, from 1), `step`, and `points` of mAP."""
        tables = [
            pd.DataFrame(
                {"side": side, "run": number, "step": run.table["step"], "points": run.table[self.metric] * 100}
            )
            for side, runs in self.sides.items()
            for number, run in enumerate(runs, 1)
        ]
        return pd.concat(tables, ignore_index=True).dropna()

    def is_for(self, anchors: Floats) -> bool:
        """False if the learned runs are known to have had other anchors than these, given finest map first."""
        known = [each for run in self.learned for each in (run.kit_anchors, run.trained_anchors)]
        return not any(_both_known_and_differ(each, anchors) for each in known)

    def best(self, run: Run) -> float:
        """In points."""
        return float(run.table[self.metric].max()) * 100

    def mean_best(self, side: str) -> float:
        return mean(map(self.best, self.sides[side]))

    @property
    def gain(self) -> float:
        """The learned runs' mean best mAP minus the baseline's, in points."""
        return round(self.mean_best(LEARNED) - self.mean_best(BASELINE), 6)

    @property
    def has_several_seeds(self) -> bool:
        """Whether both sides have runs with different seeds. Unknown seeds count as different."""
        return all(len({run.settings.seed or run for run in runs}) > 1 for runs in self.sides.values())

    @property
    def spread(self) -> float:
        """In points: the larger of the two sides' ranges of mAP."""
        found = max(float(np.ptp([self.best(run) for run in runs])) for runs in self.sides.values())
        return round(max(found, MIN_SPREAD if self.has_several_seeds else BENCHMARK_SPREAD), 6)

    @property
    def verdict(self) -> str:
        """One of "switch", "keep" and "tie"."""
        if abs(self.gain) <= self.spread:
            return "tie"
        return "switch" if self.gain > 0 else "keep"

    @property
    def sentence(self) -> str:
        change = (
            f"the learned anchors {'lost' if self.gain <= -0.05 else 'gained'} {abs(self.gain):.1f} points of "
            f"{self.metric_name} ({self.mean_best(BASELINE):.1f} to {self.mean_best(LEARNED):.1f})"
        )
        if not self.has_several_seeds and self.spread == BENCHMARK_SPREAD:
            chance = f"with one seed on a side, the spread of our benchmark is used, {self.spread:.1f} points"
        elif self.spread == MIN_SPREAD:
            chance = f"seeds differ by {self.spread:.1f} points or less"
        else:
            chance = f"seeds differ by {self.spread:.1f} points"
        return {
            "switch": f"Switch: {change}, more than chance ({chance}).",
            "keep": f"Keep the current anchors: {change}, more than chance ({chance}).",
            "tie": f"A tie: {change}, which may be chance ({chance}).",
        }[self.verdict]


def compare_runs(baseline: RunSource | Iterable[RunSource], learned: RunSource | Iterable[RunSource]) -> Comparison:
    """Compare runs with the current anchors and runs with the learned ones. Give their folders or results files.

    A run that stopped early or has no evaluation is left out and named in `notes`. Raises InputError if that leaves a
    side empty, or if the runs differ in data, input size or length.
    """
    given = {BASELINE: _runs(baseline), LEARNED: _runs(learned)}
    _check_distinct([*given[BASELINE], *given[LEARNED]])
    notes, sides = [], {}
    for side, runs in given.items():
        faults = {run: fault for run in runs if (fault := _fault(run, side))}
        sides[side] = tuple(run for run in runs if run not in faults)
        if not sides[side]:
            reasons = [f"{run.name} {fault}." for run, fault in faults.items()]
            raise InputError(" ".join([f"There is no {side} run to compare.", *reasons]))
        notes += [f"{run.name} is left out: it {fault}." for run, fault in faults.items()]
    runs = [*sides[BASELINE], *sides[LEARNED]]
    _check_comparable(runs)
    _check_anchors_differ(sides[BASELINE], sides[LEARNED])
    for name, title in _SHOULD_AGREE.items():
        if pair := _differing(runs, name):
            notes.append(f"{pair[0].name} and {pair[1].name} differ in their {title} too, which can change the mAP.")
    for metric in METRIC_NAMES:
        if all(run.table[metric].notna().any() for run in runs):
            if all(run.table[metric].max() < _LEAST_MAP for run in runs):
                notes.append("No run reached 1 point of mAP, so this says little about the anchors. Train for longer.")
            return Comparison(sides[BASELINE], sides[LEARNED], metric, tuple(notes))
    raise InputError("These runs cannot be compared: some have only mAP@0.5, and others only mAP@0.5:0.95.")


def compare_by_name(runs: Sequence[Run]) -> Comparison:
    """Compare runs whose paths say "baseline" or "learned", as those of a kit do."""
    baseline, learned = ([run for run in runs if run.side == side] for side in (BASELINE, LEARNED))
    others = [run.name for run in runs if run.side is None]
    if others and not (baseline and learned):
        raise InputError(
            f'The names do not say which runs had which anchors: {listed(others)}. Put "baseline" or "learned" in '
            "each folder's name.",
            argument="baseline",
        )
    found = compare_runs(baseline, learned)
    if not others:
        return found
    note = f'Left out, since the name has neither "baseline" nor "learned": {listed(others)}.'
    return replace(found, notes=(*found.notes, note))


def same_anchors(first: Floats, second: Floats) -> bool:
    """Equal within float16 precision, in which checkpoints store them."""
    return first.shape == second.shape and np.allclose(first, second, rtol=_HALF_PRECISION, atol=0)


def _runs(sources: RunSource | Iterable[RunSource]) -> list[Run]:
    several = sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    return [run for source in several for run in ([source] if isinstance(source, Run) else runs_at(source))]


def _fault(run: Run, side: str) -> str | None:
    """Why this run says nothing about its anchors."""
    curve = run.curve
    if run.planned_length and curve.length < run.planned_length:
        return f"stopped early, after {curve.length:,} of {count_text(run.planned_length, curve.step_name)}"
    if not curve.scores:
        return "has no evaluation with a mAP (that needs a validation set, some detections, and in Darknet -map)"
    if side == LEARNED and _both_known_and_differ(run.trained_anchors, run.kit_anchors):
        return "did not train with the learned anchors: its checkpoint has different anchors"
    return None


def _check_distinct(runs: list[Run]) -> None:
    names = [os.path.normpath(run.name) for run in runs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice. Give each run once, on one side.")


def _differing(runs: list[Run], setting: str) -> tuple[Run, Run] | None:
    known = [run for run in runs if getattr(run.settings, setting)]
    for run in known[1:]:
        if getattr(run.settings, setting) != getattr(known[0].settings, setting):
            return known[0], run
    return None


def _check_comparable(runs: list[Run]) -> None:
    def refusal(what: str, values: Iterable[tuple[Run, str]]) -> InputError:
        found = "; ".join(f"{run.name} has {value}" for run, value in values)
        return InputError(f"These runs cannot be compared, since they differ in {what}: {found}.")

    for name, title in _MUST_AGREE.items():
        if pair := _differing(runs, name):
            raise refusal(title, [(run, getattr(run.settings, name)) for run in pair])
    lengths = {run: count_text(run.planned_length or run.curve.length, run.curve.step_name) for run in runs}
    for run in runs:
        if lengths[run] != lengths[runs[0]]:
            raise refusal("length, or one stopped early", [(each, lengths[each]) for each in (runs[0], run)])
    for first, second in combinations(runs, 2):
        if _both_known_and_differ(first.kit_anchors, second.kit_anchors):
            raise InputError(f"{first.name} and {second.name} come from different kits. Give the runs of one kit.")


def _both_known_and_differ(first: Floats | None, second: Floats | None) -> bool:
    return first is not None and second is not None and not same_anchors(first, second)


def _check_anchors_differ(baseline: Iterable[Run], learned: Sequence[Run]) -> None:
    for old in baseline:
        for new in learned:
            if old.trained_anchors is None or new.trained_anchors is None:
                continue
            if same_anchors(old.trained_anchors, new.trained_anchors):
                raise InputError(
                    f"The weights of {old.name} and {new.name} hold the same anchors, so one run ignored its anchors. "
                    "Train with --cfg and --noautoanchor, and with no anchors: line in the hyp file."
                )
