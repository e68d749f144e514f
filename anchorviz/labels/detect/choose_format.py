"""Chooses the format to read the scanned files in, or asks the user if that is not clear."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from anchorviz.errors import InputError
from anchorviz.labels import formats
from anchorviz.labels.dataset.collector import UNKNOWN_CLASS, Collector
from anchorviz.labels.dataset.table import Labels, build_labels
from anchorviz.labels.detect import messages
from anchorviz.labels.detect.scan import Scan
from anchorviz.labels.files import limits, paths
from anchorviz.labels.formats import DETECTIONS, UNKNOWN
from anchorviz.labels.formats.tabular import column_table
from anchorviz.labels.formats.tabular.column_question import question, rejected_share
from anchorviz.labels.parsing.rows import TextFile
from anchorviz.text import count_text
from anchorviz.types import Progress, no_progress

SCAN_SHARE, _READ_SHARE = 0.6, 0.85
"""The progress, from 0 to 1, after the scan and after the rows are read."""
_FEW_TABLES = 20


class Reading(NamedTuple):
    rows: Collector
    labels: Labels


def read_columns(scan: Scan, layout: column_table.Columns, format: str | None, progress: Progress) -> Reading:
    """Read the first kind of table that the columns fit. Tables in no known format are tried first."""
    kinds = sorted(scan.tables, key=lambda kind: (kind != UNKNOWN, kind != DETECTIONS))
    groups = [scan.tables[kind] for kind in kinds if format not in kinds or kind == format]
    if not groups:
        raise InputError("columns describes a table, but there is none among these files.")
    files = next(filter(None, (list(_files_that_fit(group, layout)) for group in groups)), groups[0])
    rows = _collector(files, progress)
    scan.place_sidecars(rows.files)
    column_table.read([replace(file) for file in files], layout, scan.sidecars, rows)
    labels = _build("columns", rows, scan, progress)
    if labels.boxes.empty or (format != "columns" and messages.rejects_most(labels)):
        raise messages.bad_rows(labels, question(files, messages.failure(labels)))
    return Reading(rows, labels)


def _files_that_fit(files: Sequence[TextFile], layout: column_table.Columns) -> Iterator[TextFile]:
    """The files that the columns fit.

    The .txt files are tested together. Other tables, if few, are tested one by one, because one may be a log.
    """
    texts = [file for file in files if paths.suffix(file.name) == "txt"]
    others = [file for file in files if paths.suffix(file.name) != "txt"]
    groups = [[file] for file in others] if len(others) <= _FEW_TABLES else [others]
    for group in filter(None, [texts, *groups]):
        if rejected_share(group, layout) <= 0.5:
            yield from group


def read_format(scan: Scan, format: str | None, progress: Progress) -> Reading:
    kinds = sorted([*scan.documents, *(kind for kind in scan.tables if kind in formats.TABLES)])
    if not kinds or format == "columns":
        raise messages.nothing_known(scan)
    if format is not None and format not in kinds:
        extents = {kind: count_text(len(scan.files_of(kind)), "file") for kind in kinds}
        raise _ask_format(scan, f"There are no {formats.TITLES[format]} labels here, but", extents)
    if format is not None or len(kinds) == 1:
        return _read(scan, format or kinds[0], format is not None, progress)
    readings: dict[str, Reading] = {}
    errors: dict[str, InputError] = {}
    for kind in kinds:
        try:
            readings[kind] = _read(scan, kind, False, no_progress)
        except InputError as error:
            errors[kind] = error
    # One of two formats is often a partial conversion, so the question says how much each holds.
    extents = {kind: count_text(len(scan.files_of(kind)), "file") for kind, error in errors.items() if error.options}
    for kind, (rows, _) in readings.items():
        extents[kind] = f"{count_text(rows.box_count, 'box', 'boxes')} in {count_text(len(rows.images), 'image')}"
    if len(extents) > 1:
        raise _ask_format(scan, "There are labels in", extents)
    if not readings:
        raise errors[next(iter(extents), kinds[0])]
    for kind, failed in errors.items():
        unused = f"The {formats.TITLES[kind]} files are not used."
        scan.sidecars.notes.add(f"{unused} {failed.problem}", public=unused)
    return next(iter(readings.values()))


def _read(scan: Scan, kind: str, chosen: bool, progress: Progress) -> Reading:
    """Read the files in one format. Unless the user chose it, the files must be unambiguous and most rows must fit."""
    files = scan.tables.get(kind, [])
    if kind in formats.DOCUMENTS:
        rows = scan.documents[kind]
    else:
        table, rows = formats.TABLES[kind], _collector(files, progress)
        if table.check_unambiguous and not chosen:
            table.check_unambiguous(files, scan.sidecars)
        if kind in formats.FILE_PER_IMAGE:
            for file in files:
                rows.image_named(file.name)
            table.read(files, scan.sidecars, rows)
        else:  # pass copies: these readers erase the headers, which a question may still need
            table.read([replace(file) for file in files], scan.sidecars, rows)
    labels = _build(kind, rows, scan, progress)
    if labels.boxes.empty and labels.problems.empty and UNKNOWN in scan.tables:
        raise messages.nothing_known(scan)
    if labels.boxes.empty or (not chosen and messages.rejects_most(labels)):
        raise _unreadable_error(labels, files)
    return Reading(rows, labels)


def _unreadable_error(labels: Labels, files: Sequence[TextFile]) -> InputError:
    """The error for files that cannot be read. It offers other columns, unless only the class numbers are wrong."""
    cause = messages.failure(labels)
    if files and len(labels.problems) and UNKNOWN_CLASS not in cause and (asked := question(files, cause)).options:
        return messages.bad_rows(labels, asked)
    return messages.bad_rows(labels, InputError(f"{cause}."))


def _collector(files: Sequence[TextFile], progress: Progress) -> Collector:
    lines = sum(file.line_count for file in files)
    limits.check_boxes(lines - 1)  # one line may be a header
    share = (_READ_SHARE - SCAN_SHARE) / lines
    rows = Collector(lambda count: progress(min(SCAN_SHARE + share * count, _READ_SHARE), f"Read {count:,} boxes"))
    rows.files += (file.name for file in files)
    return rows


def _build(kind: str, rows: Collector, scan: Scan, progress: Progress) -> Labels:
    for name, line, reason in scan.unreadable:
        rows.problem(name, line, reason)
    progress(_READ_SHARE, "Checking the boxes")
    return build_labels(kind, rows, scan.sidecars, formats.TRAITS[kind])


def _ask_format(scan: Scan, opening: str, extents: dict[str, str]) -> InputError:
    kinds = sorted(extents)
    found = "; ".join(f"{formats.TITLES[kind]} ({extents[kind]})" for kind in kinds)
    answers = " or ".join(f'format="{kind}"' for kind in kinds)
    return InputError(
        f"{opening} these formats: {found}. Only one is read, so that no image counts twice.",
        hint=f"Say which: {answers}.",
        argument="format",
        options=kinds,
        preview=[f"{kind}: {name}" for kind in kinds for name in scan.files_of(kind)[:3]],
    )
