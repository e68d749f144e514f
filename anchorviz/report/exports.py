"""A result as text: a table, each trainer's syntax, or a report."""

from collections.abc import Callable

from anchorviz.analysis.result import Result
from anchorviz.errors import InputError
from anchorviz.report.html_report import html_report
from anchorviz.report.patch import patch_config
from anchorviz.report.spreadsheet import anchors_csv
from anchorviz.report.writers import TRAINERS

__all__ = ["export", "patch_config"]

_EXPORTS: dict[str, Callable[[Result], str]] = {
    "csv": anchors_csv,
    **{name: trainer.write for name, trainer in TRAINERS.items()},
    "html": html_report,
}


def export(result: Result, name: str) -> str:
    """The result as "csv", "html", or for a trainer: "yaml", "darknet", "mmdetection", "mmyolo", "paddle", "keras"."""
    if name not in _EXPORTS:
        raise InputError(f"The export must be one of {', '.join(_EXPORTS)}; got {name!r}.")
    return _EXPORTS[name](result)
