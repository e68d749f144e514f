"""The training runs that a visitor dropped on the page, and their comparison."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from anchorviz.analysis.history import HistoryEntry
from anchorviz.errors import InputError
from anchorviz.labels.files import sources
from anchorviz.training.comparison import Comparison, compare_by_name, compare_runs
from anchorviz.training.runs import Run, find_runs
from anchorviz.ui.state.request import Files


@dataclass(frozen=True)
class TrainingRuns:
    files: dict[str, bytes] = field(default_factory=dict)
    """Results and settings files, by path."""
    runs: tuple[Run, ...] = ()
    dropped_on: HistoryEntry | None = None
    """The result that was shown when the runs were dropped."""
    comparison: Comparison | None = None
    error: str = ""
    needs_sides: bool = False
    """Whether the names of the runs do not tell which of them are the baseline."""
    baseline: tuple[str, ...] = ()
    """The visitor's answer to that."""

    def with_upload(self, upload: Files, shown: HistoryEntry | None) -> "TrainingRuns":
        """Runs add up, so the two sides can be picked one after the other. A file replaces one of the same path."""
        earlier = self.files if shown is self.dropped_on else {}
        try:
            added = {entry.name: entry.open().read() for entry in sources.from_uploads(upload)}
            if not any("/" in path for path in added):  # loose files of different runs have the same names
                added = {f"run {len(self.runs) + 1}/{path}": data for path, data in added.items()}
            runs = tuple(find_runs(earlier | added))
        except InputError as error:
            return replace(self, error=error.problem)
        found = TrainingRuns(earlier | added, runs, shown)
        try:
            return replace(found, comparison=compare_by_name(runs))
        except InputError as error:
            if error.argument == "baseline":
                return replace(found, needs_sides=True)
            return replace(found, error=error.problem)

    def with_baseline(self, names: Collection[str]) -> "TrainingRuns":
        baseline = [run for run in self.runs if run.name in names]
        learned = [run for run in self.runs if run.name not in names]
        answered = replace(self, baseline=tuple(names), comparison=None, error="")
        if not (baseline and learned):
            return answered
        try:
            return replace(answered, comparison=compare_runs(baseline, learned))
        except InputError as error:
            return replace(answered, error=error.problem)

    def measuring(self, entry: HistoryEntry) -> Comparison | None:
        """The comparison, if it is about this result. Runs that do not record their anchors are taken on trust."""
        if self.comparison is None or not self.comparison.is_for(np.vstack(entry.layout.rows)):
            return None
        records_anchors = any(run.kit_anchors is not None for run in self.comparison.learned)
        return self.comparison if records_anchors or entry is self.dropped_on else None
