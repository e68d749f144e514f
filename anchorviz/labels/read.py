"""From a source to labels: which format to read, and what to ask or say when that is not clear."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from anchorviz.errors import InputError
from anchorviz.labels import formats, limits, paths, sources
from anchorviz.labels.collector import Collector
from anchorviz.labels.formats import DETECTIONS, UNKNOWN, column_table
from anchorviz.labels.rows import TextFile
from anchorviz.labels.scan import ARCHIVE, LFS_POINTER, Scan
from anchorviz.labels.sources import Source
from anchorviz.labels.table import Labels, build_labels
from anchorviz.text import count_text
from anchorviz.types import Progress, no_progress

_SCAN_SHARE, _READ_SHARE = 0.6, 0.85
_LABEL_FOLDER = re.compile("label|annotation|dota-v", re.IGNORECASE)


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
    return read_source(
        sources.from_path(Path(path).expanduser()), format=format, columns=columns, exclude=exclude, progress=progress
    )


def read_source(
    source: Source,
    *,
    format: str | None = None,
    columns: str | None = None,
    exclude: str | Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Labels:
    if format is not None and format not in formats.TITLES:
        raise InputError(f"format must be one of {', '.join(formats.TITLES)}; got {format!r}.")
    layout = None if columns is None else column_table.parse_columns(columns)
    excluded = [exclude] if isinstance(exclude, str) else exclude or []
    try:
        scan = Scan(
            source, "columns" if layout else format, excluded, lambda share, step: progress(share * _SCAN_SHARE, step)
        )
        progress(_SCAN_SHARE, "Reading the boxes")
        if layout:
            chosen, rows = "columns", _read_columns(scan, layout, format, progress)
        else:
            chosen = _choose_format(scan, format)
            rows = (
                scan.documents.pop(chosen)
                if chosen in formats.DOCUMENTS
                else _read_tables(scan, chosen, format, progress)
            )
        if exclude is None:
            _check_one_version(rows.files)
        _account_for_the_rest(scan, rows)
        progress(_READ_SHARE, "Checking the boxes")
        labels = build_labels(chosen, rows, scan.sidecars, scan.skipped)
    except MemoryError:
        raise InputError("There is not enough memory here to read this set. Give a part of it.") from None
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
    if labels.boxes.empty:
        raise _no_boxes(labels)
    return labels


def _collector(files: Sequence[TextFile], progress: Progress) -> Collector:
    lines = sum(file.data.count(b"\n") for file in files)
    limits.check_boxes(lines - 1)  # one line may be a header
    share = (_READ_SHARE - _SCAN_SHARE) / lines
    rows = Collector(lambda count: progress(min(_SCAN_SHARE + share * count, _READ_SHARE), f"Read {count:,} boxes"))
    rows.files += (file.name for file in files)
    return rows


def _read_columns(scan: Scan, layout: column_table.Columns, format: str | None, progress: Progress) -> Collector:
    """The tables in no known layout; failing those, the ones whose layout the user overrules."""
    kinds = [kind for kind in (UNKNOWN, DETECTIONS) if kind in scan.tables and format not in scan.tables]
    files = [
        file for kind in kinds or ([format] if format else list(scan.tables)) for file in scan.tables.pop(kind, [])
    ]
    if not files:
        raise InputError("columns describes a text table, but there is none among these files.")
    rows = _collector(files, progress)
    column_table.read(files, layout, scan.sidecars, rows)
    return rows


def _read_tables(scan: Scan, kind: str, format: str | None, progress: Progress) -> Collector:
    files = scan.tables.pop(kind)
    rows = _collector(files, progress)
    if kind in formats.FILE_PER_IMAGE:
        for file in files:
            rows.image_named(file.name)
    if kind == "yolo" and format is None:
        formats.yolo.check_unambiguous(files, scan.sidecars)
    formats.TABLES[kind].read(files, scan.sidecars, rows)
    return rows


def _choose_format(scan: Scan, format: str | None) -> str:
    names = {kind: rows.files for kind, rows in scan.documents.items()}
    names |= {kind: [file.name for file in files] for kind, files in scan.tables.items() if kind in formats.TABLES}
    if not names or format == "columns":
        raise _nothing_known(scan)
    if format is None and len(names) == 1:
        return next(iter(names))
    if format in names:
        return format
    found = "; ".join(f"{formats.TITLES[kind]} ({_extent(scan, kind, len(names[kind]))})" for kind in sorted(names))
    opening = f"There are no {formats.TITLES[format]} labels here, but" if format else "There are labels in"
    answers = " or ".join(f'format="{kind}"' for kind in sorted(names))
    raise InputError(
        f"{opening} these formats: {found}. Only one is read, so that no image counts twice.",
        hint=f"Say which: {answers}.",
        argument="format",
        options=sorted(names),
        preview=[f"{kind}: {name}" for kind in sorted(names) for name in names[kind][:3]],
    )


def _extent(scan: Scan, kind: str, files: int) -> str:
    """How much a format holds, since one of two is often a partial conversion."""
    with suppress(InputError):
        rows = scan.documents[kind] if kind in formats.DOCUMENTS else _read_tables(scan, kind, kind, no_progress)
        if rows.images:
            return f"{count_text(rows.box_count, 'box', 'boxes')} in {count_text(len(rows.images), 'image')}"
    return count_text(files, "file")


def _check_one_version(files: Sequence[str]) -> None:
    """`labels/a.txt` and `labels_old/a.txt` are likely one image, unlike `train/a.txt` and `val/a.txt`."""
    places = {}
    for folder in set(map(paths.folder, files)):
        parts = folder.split("/")
        if marked := [i for i, part in enumerate(parts) if _LABEL_FOLDER.match(part)]:
            places[folder] = parts[marked[-1]], (*parts[: marked[0]], paths.split_named(*parts[marked[0] :]))
    if len({version for version, _ in places.values()}) < 2:
        return
    namesakes: dict[object, dict[str, str]] = defaultdict(dict)
    for file in files:
        if (place := places.get(paths.folder(file))) is not None:
            namesakes[place[1], paths.stem(file)][place[0]] = file
    repeated = [copies for copies in namesakes.values() if len(copies) > 1]
    if versions := sorted({version for copies in repeated for version in copies}):
        raise InputError(
            f"The folders {', '.join(versions)} hold label files of the same names, so images may count twice.",
            argument="exclude",
            hint=f"Name those to leave out, such as exclude={versions[1:]}, or give exclude=[] to read them all.",
            options=versions,
            preview=list(repeated[0].values()),
        )


def _nothing_known(scan: Scan) -> InputError:
    pointers = [name for name, _, reason in scan.unreadable if reason == LFS_POINTER]
    if pointers:
        return InputError(
            f"These are Git LFS pointers, not the label files themselves ({len(pointers):,} of them, such as "
            f"{pointers[0]}). Run `git lfs install` and `git lfs pull` in a clone of the repository to get the files."
        )
    if files := scan.tables.get(DETECTIONS):
        return column_table.question(files[0], "This looks like detector output, with a confidence on each row")
    if files := scan.tables.get(UNKNOWN):
        return column_table.question(files[0], f"The rows of {files[0].name} match no known format")
    if scan.scored_documents:
        return InputError(
            f"{scan.scored_documents[0]} looks like detector output, with a score on each box. Anchors are learned "
            "from labels.",
            hint='To read a COCO file with its images in it all the same, give format="coco".',
            argument="format",
            options=["coco"],
            preview=scan.scored_documents[:5],
        )
    if scan.unreadable:
        return InputError("No label file could be read. {0}: {2}.".format(*scan.unreadable[0]))
    if archives := [name for name, reason in scan.skipped if reason == ARCHIVE]:
        return InputError(f"There are no label files here, but there is an archive, {archives[0]}. Give that itself.")
    skipped = ", ".join(f"{reason} ({n:,})" for reason, n in Counter(reason for _, reason in scan.skipped).items())
    return InputError(
        f"No label files were found{f'. Skipped: {skipped}' if skipped else ''}. "
        f"These formats are read: {', '.join(title for kind, title in formats.TITLES.items() if kind != 'columns')}."
    )


def _account_for_the_rest(scan: Scan, rows: Collector) -> None:
    """Every file that gave no boxes is listed somewhere."""
    for name, line, reason in scan.unreadable:
        rows.problem(name, line, reason)
    reasons = {UNKNOWN: "rows of numbers in no known layout", DETECTIONS: "detector output"}
    left = [(file.name, kind) for kind, files in scan.tables.items() for file in files]
    left += [(name, kind) for kind, other in scan.documents.items() for name in other.files]
    left += [(name, DETECTIONS) for name in scan.scored_documents]
    scan.skipped += [(name, reasons.get(kind, "labels in another format")) for name, kind in left]
    for reason in (*reasons.values(), ARCHIVE):
        if names := [name for name, why in scan.skipped if why == reason]:
            scan.sidecars.notes[f"Not read ({reason}): {count_text(len(names), 'file')}, such as {names[0]}."] = None


def _no_boxes(labels: Labels) -> InputError:
    problems = labels.problems
    if problems.empty:
        return InputError(f"The {formats.TITLES[labels.format]} files hold no boxes: every image is without objects.")
    reason = problems["reason"].mode()[0]
    rows = problems[problems["reason"] == reason]
    return InputError(
        f"No box can be used. The most common cause ({len(rows):,} of {len(problems):,} problems) is: {reason}, "
        f"as in {rows['file'].iloc[0]}, line {rows['line'].iloc[0]}."
    )
