"""A result as text: a table, a trainer's syntax, or a report."""

from collections.abc import Callable

from anchorviz.analysis.result import Analysis
from anchorviz.errors import InputError
from anchorviz.report.deployment import anchors_c, anchors_json
from anchorviz.report.html_report import html_report
from anchorviz.report.spreadsheet import anchors_csv
from anchorviz.report.trainer_export import trainer_text
from anchorviz.trainers import TRAINER_EXPORTS

_OWN_FORMATS: dict[str, Callable[[Analysis, str], str]] = {
    "csv": anchors_csv,
    "json": anchors_json,
    "c": anchors_c,
    "html": lambda result, dataset: html_report(result),
}
EXPORTS = tuple(dict.fromkeys([*_OWN_FORMATS, *(each.name for each in TRAINER_EXPORTS)]))


def export(result: Analysis, name: str, *, dataset: str = "") -> str:
    """The result as "csv", "json", "c", "html", or in a trainer's syntax. `dataset` names the set in its header."""
    if name not in EXPORTS:
        raise InputError(f"The export must be one of {', '.join(EXPORTS)}, not {name!r}.")
    return _OWN_FORMATS[name](result, dataset) if name in _OWN_FORMATS else trainer_text(result, name, dataset)
