"""From a source to labels: which format to read, and what to ask when that is not clear."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from anchorviz.errors import InputError
from anchorviz.labels import formats
from anchorviz.labels.dataset.collector import UNKNOWN_CLASS, Collector
from anchorviz.labels.dataset.table import Labels, build_labels
from anchorviz.labels.detect import messages, pooling
from anchorviz.labels.detect.scan import ARCHIVE, EXCLUDED, UNKNOWN_FORMAT, Scan
from anchorviz.labels.files import limits, paths, sources
from anchorviz.labels.files.rows import TextFile
from anchorviz.labels.files.sources import Source
from anchorviz.labels.formats import DETECTIONS, UNKNOWN
from anchorviz.labels.formats.tabular import column_table
from anchorviz.labels.formats.tabular.column_question import WAY_OUT, question, rejected_share
from anchorviz.text import count_text
from anchorviz.types import Progress, no_progress

_SCAN_SHARE, _READ_SHARE = 0.6, 0.85
_FEW_TABLES = 20
_NOT_READ = {UNKNOWN: "rows of numbers in no known layout", DETECTIONS: "detector output"}


class _Reading(NamedTuple):
    rows: Collector
    labels: Labels


def read_labels(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    columns: str | None = None,
    exclude: str | Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Labels:
    """Read a label file, a folder, or a zip or tar archive.

    The keywords answer the questions that this raises, as `InputError`, where the files leave them open.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be the path of a file or folder; got {type(path).__name__}.")
    source = sources.from_path(Path(os.path.expanduser(path)))
    return read_source(source, format=format, columns=columns, exclude=exclude, progress=progress)


def read_source(
    source: Source,
    *,
    format: str | None = None,
    columns: str | None = None,
    exclude: str | Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Labels:
    if format not in (None, *formats.TITLES):
        raise InputError(f"format must be one of {', '.join(formats.TITLES)}; got {format!r}.")
    layout = None if columns is None else column_table.parse_columns(columns)
    excluded = [exclude] if isinstance(exclude, str) else exclude or []
    if not isinstance(excluded, Collection) or not all(isinstance(name, str) for name in excluded):
        raise InputError(f"exclude must be a name or a list of names; got {exclude!r}.")
    try:
        scan = Scan(
            source, "columns" if layout else format, excluded, lambda share, step: progress(share * _SCAN_SHARE, step)
        )
        progress(_SCAN_SHARE, "Reading the boxes")
        rows, labels = _read_columns(scan, layout, format, progress) if layout else _read_format(scan, format, progress)
        wants_all = exclude is not None and not excluded
        if not wants_all and (asked := pooling.question(labels, rows, scan.sidecars)):
            if not any(reason == EXCLUDED for _, reason in scan.skipped):
                raise asked
            # The user has left out some, and may well want the others.
            scan.sidecars.notes.add(asked.problem, public="The files may hold more than one dataset, or one twice.")
        return _with_the_rest(labels, rows, scan)
    except MemoryError:
        raise InputError("There is not enough memory here to read this set. Give a part of it.") from None
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error


def _read_columns(scan: Scan, layout: column_table.Columns, format: str | None, progress: Progress) -> _Reading:
    """The first kind of table that the columns fit. Those in no known layout come before those that they overrule."""
    kinds = sorted(scan.tables, key=lambda kind: (kind != UNKNOWN, kind != DETECTIONS))
    groups = [scan.tables[kind] for kind in kinds if format not in kinds or kind == format]
    if not groups:
        raise InputError("columns describes a table, but there is none among these files.")
    files = next(filter(None, (list(_fitting(group, layout)) for group in groups)), groups[0])
    rows = _collector(files, progress)
    column_table.read([replace(file) for file in files], layout, scan.sidecars, rows)
    labels = _build("columns", rows, scan, progress)
    if labels.boxes.empty or (format != "columns" and messages.rejects_most(labels)):
        raise question(files, messages.failure(labels))
    return _Reading(rows, labels)


def _fitting(files: Sequence[TextFile], layout: column_table.Columns) -> Iterator[TextFile]:
    """Text files are one set. A few other tables are tried one by one, since one may be a log."""
    texts = [file for file in files if paths.suffix(file.name) == "txt"]
    others = [file for file in files if paths.suffix(file.name) != "txt"]
    groups = [[file] for file in others] if len(others) <= _FEW_TABLES else [others]
    for group in filter(None, [texts, *groups]):
        if rejected_share(group, layout) <= 0.5:
            yield from group


def _read_format(scan: Scan, format: str | None, progress: Progress) -> _Reading:
    kinds = sorted([*scan.documents, *(kind for kind in scan.tables if kind in formats.TABLES)])
    if not kinds or format == "columns":
        raise messages.nothing_known(scan)
    if format is not None and format not in kinds:
        extents = {kind: count_text(len(_files(scan, kind)), "file") for kind in kinds}
        raise _ask_format(scan, f"There are no {formats.TITLES[format]} labels here, but", extents)
    if format is not None or len(kinds) == 1:
        return _read(scan, format or kinds[0], format is not None, progress)
    readings: dict[str, _Reading] = {}
    errors: dict[str, InputError] = {}
    for kind in kinds:
        try:
            readings[kind] = _read(scan, kind, False, no_progress)
        except InputError as error:
            errors[kind] = error
    # One of two formats is often a partial conversion, so the question says how much each holds.
    extents = {kind: count_text(len(_files(scan, kind)), "file") for kind, error in errors.items() if error.options}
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


def _read(scan: Scan, kind: str, chosen: bool, progress: Progress) -> _Reading:
    """Unless the user has chosen the format, it must be the files' only meaning, and explain most of their rows."""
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
        else:  # these blank their headers, which a question may still need
            table.read([replace(file) for file in files], scan.sidecars, rows)
    labels = _build(kind, rows, scan, progress)
    if labels.boxes.empty and labels.problems.empty and UNKNOWN in scan.tables:
        raise messages.nothing_known(scan)
    if labels.boxes.empty or (not chosen and messages.rejects_most(labels)):
        raise _no_reading(labels, files)
    return _Reading(rows, labels)


def _no_reading(labels: Labels, files: Sequence[TextFile]) -> InputError:
    cause = messages.failure(labels)
    if files and len(labels.problems) and UNKNOWN_CLASS not in cause and (asked := question(files, cause)).options:
        return asked
    hint = f'To read the rest all the same, give format="{labels.format}".' if len(labels.boxes) else ""
    return InputError(f"{cause}.", hint=hint)


def _files(scan: Scan, kind: str) -> list[str]:
    return scan.documents[kind].files if kind in scan.documents else [file.name for file in scan.tables[kind]]


def _collector(files: Sequence[TextFile], progress: Progress) -> Collector:
    lines = sum(file.data.count(b"\n") for file in files)
    limits.check_boxes(lines - 1)  # one line may be a header
    share = (_READ_SHARE - _SCAN_SHARE) / lines
    rows = Collector(lambda count: progress(min(_SCAN_SHARE + share * count, _READ_SHARE), f"Read {count:,} boxes"))
    rows.files += (file.name for file in files)
    return rows


def _build(kind: str, rows: Collector, scan: Scan, progress: Progress) -> Labels:
    for name, line, reason in scan.unreadable:
        rows.problem(name, line, reason)
    progress(_READ_SHARE, "Checking the boxes")
    return build_labels(kind, rows, scan.sidecars)


def _ask_format(scan: Scan, opening: str, extents: dict[str, str]) -> InputError:
    kinds = sorted(extents)
    found = "; ".join(f"{formats.TITLES[kind]} ({extents[kind]})" for kind in kinds)
    answers = " or ".join(f'format="{kind}"' for kind in kinds)
    return InputError(
        f"{opening} these formats: {found}. Only one is read, so that no image counts twice.",
        hint=f"Say which: {answers}.",
        argument="format",
        options=kinds,
        preview=[f"{kind}: {name}" for kind in kinds for name in _files(scan, kind)[:3]],
    )


def _with_the_rest(labels: Labels, rows: Collector, scan: Scan) -> Labels:
    """Every file that gave no boxes is listed somewhere."""
    used = set(rows.files)
    left = [(name, kind) for kind in (*scan.tables, *scan.documents) for name in _files(scan, kind) if name not in used]
    left += [(name, DETECTIONS) for name in scan.scored_documents]
    skipped = scan.skipped + [(name, _NOT_READ.get(kind, "labels in another format")) for name, kind in left]
    notes = scan.sidecars.notes
    for reason in (*_NOT_READ.values(), UNKNOWN_FORMAT, ARCHIVE):
        if names := [name for name, why in skipped if why == reason]:
            way_out = f" {WAY_OUT}" if reason == UNKNOWN_FORMAT else ""
            notes.add_with_example(f"Not read ({reason}): {count_text(len(names), 'file')}", names[0], way_out)
    return replace(
        labels,
        skipped=pd.DataFrame(skipped, columns=["file", "reason"]),
        notes=(*notes.by_text, *labels.notes),
        public_notes=(*notes.by_text.values(), *labels.public_notes),
    )
