"""Files that are added to a dataset: class names, a dataset YAML, image sizes or lists of a split's images."""

import io
from functools import partial

from anchorviz.errors import InputError
from anchorviz.labels import formats
from anchorviz.labels.dataset.collector import Collector
from anchorviz.labels.dataset.sidecars import NAMES_EFFECT
from anchorviz.labels.dataset.table import AddedFile, Labels
from anchorviz.labels.detect.scan import Scan
from anchorviz.labels.files import limits, paths
from anchorviz.labels.files.entries import FIRST_ADDED, Entry, Source
from anchorviz.labels.files.sources import Files, from_uploads
from anchorviz.text import count_text, listed
from anchorviz.types import no_progress

_MAX_FILES = 10
_SUFFIXES = paths.TABLE_SUFFIXES | paths.SIDECAR_SUFFIXES


class AddedFileError(InputError):
    """An added file that cannot be used. The labels can be read without it."""

    file = ""


def as_additions(uploads: Files) -> tuple[tuple[str, bytes], ...]:
    """The uploaded files if they are just a few sidecar files. Empty for any other upload."""
    if not _is_addition(from_uploads(uploads)):
        return ()
    return tuple((entry.name, entry.open().read()) for entry in from_uploads(uploads))


def _is_addition(source: Source) -> bool:
    try:
        scan = Scan(_limit_to_sidecars(source), None, (), no_progress)
    except InputError:
        return False
    if any(scan.tables.values()) or scan.documents:
        return False
    sidecars = scan.sidecars
    bad_size_table = any(paths.is_size_table(name) for name, _, _ in scan.unreadable)
    return bad_size_table or any(
        (sidecars.listed_sizes, sidecars.yamls, sidecars.names_files, sidecars.lists, sidecars.rejected)
    )


def _limit_to_sidecars(source: Source) -> Source:
    """The entries of the source. Raises at the first sign of a whole dataset, so that it is not read twice."""
    for count, entry in enumerate(source, 1):
        if count > _MAX_FILES or paths.suffix(entry.name) not in _SUFFIXES or entry.size > limits.MAX_UPLOAD_BYTES:
            raise InputError("These are not a few sidecar files.")
        yield entry


def added_entries(files: Files) -> Source:
    """The added files as entries. Later files override earlier ones, and all override the source's own."""
    for priority, (name, data) in enumerate(files, FIRST_ADDED):
        yield Entry(name, len(data), partial(io.BytesIO, data), position=1, priority=priority)


def check_added(files: Files, labels: Labels, rows: Collector, scan: Scan) -> tuple[AddedFile, ...]:
    """The effect of each added file. Raises AddedFileError for the newest file that has none."""
    effects = rows.effects
    if rows.class_numbers.keys().isdisjoint(labels.classes):
        for each in effects.values():
            each.discard(NAMES_EFFECT)
    for name, _ in reversed(files):
        if labels.numbered_classes and (yaml := scan.sidecars.yamls.get(name)) and yaml.keypoint_values:
            effects[name].add("kpt_shape")
        cause = (
            _too_few_names_reason(name, labels, rows, scan)
            if effects[name]
            else _no_effect_reason(name, labels, rows, scan)
        )
        if cause:
            error = AddedFileError(f"{name} was not added. {cause}")
            error.file = name
            raise error
    return tuple(AddedFile(name, listed(sorted(effects[name]))) for name, _ in files)


def _too_few_names_reason(name: str, labels: Labels, rows: Collector, scan: Scan) -> str:
    names = scan.sidecars.names_files.get(name)
    highest = max(rows.class_numbers.get(label, 0) for label in labels.classes)
    if names is None or highest < len(names.by_number):
        return ""
    return f"It has {count_text(len(names.by_number), 'class name')}, but the labels need {highest + 1:,}."


def _no_effect_reason(name: str, labels: Labels, rows: Collector, scan: Scan) -> str:
    sidecars = scan.sidecars
    if name in sidecars.rejected:
        return f"It {sidecars.rejected[name]}."
    if any(each.table == name for each in sidecars.listed_sizes.values):
        if (labels.images["size_from"] == "unknown").any():
            return "It names none of the images whose size is missing."
        return "The size of every image is already known."
    if faults := [reason for file, _, reason in scan.unreadable if file == name]:
        return f"It cannot be read: {faults[0]}."
    yaml = sidecars.yamls.get(name)
    causes = []
    if name in sidecars.names_files or (yaml and yaml.names):
        if any(NAMES_EFFECT in rows.effects[file] for file in sidecars.priorities):
            causes.append("The class names now come from another added file.")
        elif not labels.numbered_classes:
            causes.append(f"These {formats.TITLES[labels.format]} labels already contain class names.")
    if yaml and yaml.split_paths:
        causes.append("Its paths match none of the label folders.")
    if any(file.name == name for file in sidecars.lists):
        causes.append("It sets the split of none of these images. A list needs a split's name, such as train.txt.")
    if labels.numbered_classes and not (yaml or paths.is_names_file(name) or paths.split_named(name)):
        causes.append("If it lists the classes, save it as classes.txt with one name on each line.")
    return " ".join(causes) or "It has no class names, image sizes or splits for these labels."
