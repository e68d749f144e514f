"""Sets that would be counted twice, or mixed with another. Each gets a question that `exclude` answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from anchorviz.errors import InputError
from anchorviz.labels.dataset.collector import Collector
from anchorviz.labels.dataset.dataset_yaml import Located
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.dataset.table import Labels
from anchorviz.labels.files import paths
from anchorviz.text import listed

_LABEL_FOLDER = re.compile("label|annotation|dota-v", re.IGNORECASE)
_OWN_FILES = "."
"""`set/.` is the dataset that lies directly in `set`, without the datasets in its other folders."""

_MOST_OPTIONS, _PREVIEW_FILES = 20, 6

_Parts = tuple[str, ...]
_Places = dict[str, _Parts]
"""Each label file's folder. Where one folder holds several files of many images each, the file itself."""


class _Doubt(NamedTuple):
    cause: str
    options: list[str]
    preview: list[str]


def is_excluded(name: str, exclude: Collection[str]) -> bool:
    """A plain name matches a file or folder anywhere. One with a slash is a path from the top."""
    parts = name.split("/")
    return any(_is_under(parts, each) if "/" in each or each == _OWN_FILES else each in parts for each in exclude)


def _is_under(parts: list[str], path: str) -> bool:
    wanted = [part for part in path.split("/") if part not in ("", _OWN_FILES)]
    if parts[: len(wanted)] != wanted:
        return False
    if path.split("/")[-1] != _OWN_FILES:
        return True
    return _place(tuple(parts[:-1]), len(wanted)) == _OWN_FILES and not paths.is_sidecar(parts[-1])


def question(labels: Labels, rows: Collector, sidecars: Sidecars) -> InputError | None:
    doubt = next(filter(None, _doubts(labels, rows, sidecars)), None)
    if doubt is None:
        return None
    return InputError(
        doubt.cause,
        argument="exclude",
        hint=f"Name those to leave out, such as exclude={doubt.options[1:4]}, or give exclude=[] to read them all.",
        options=doubt.options if len(doubt.options) <= _MOST_OPTIONS else (),
        preview=doubt.preview[:_PREVIEW_FILES],
    )


def _doubts(labels: Labels, rows: Collector, sidecars: Sidecars) -> Iterator[_Doubt | None]:
    folders = {folder: tuple(filter(None, folder.split("/"))) for folder in set(map(paths.folder, rows.files))}
    places: _Places = {}
    if len(folders) > 1:
        yield _versions(rows.files)
        places = {file: folders[paths.folder(file)] for file in rows.files}
    elif len(rows.files) > 1 and all(image.name is not None for image in rows.images):
        places = {file: tuple(file.split("/")) for file in rows.files}
    if places:
        yield _copies(labels, rows, places)
        yield _datasets(labels, rows, sidecars, places)
    yield _yamls(rows, sidecars)


def _versions(files: Sequence[str]) -> _Doubt | None:
    """`labels/a.txt` and `labels_old/a.txt` are likely one image, unlike `train/a.txt` and `val/a.txt`."""
    places = {}
    for folder in set(map(paths.folder, files)):
        parts = folder.split("/")
        if marked := [i for i, part in enumerate(parts) if _LABEL_FOLDER.match(part)]:
            places[folder] = parts[marked[-1]], (*parts[: marked[0]], paths.split_named(*parts[marked[0] :]))
    if len({version for version, _ in places.values()}) < 2:
        return None
    namesakes: dict[object, dict[str, str]] = defaultdict(dict)
    for file in files:
        if (place := places.get(paths.folder(file))) is not None:
            namesakes[place[1], paths.stem(file)][place[0]] = file
    repeated = [copies for copies in namesakes.values() if len(copies) > 1]
    versions = sorted({version for copies in repeated for version in copies})
    if not versions:
        return None
    cause = f"The folders {', '.join(versions)} hold label files of the same names, so images may count twice."
    return _Doubt(cause, versions, list(repeated[0].values()))


def _copies(labels: Labels, rows: Collector, places: _Places) -> _Doubt | None:
    """Two places where most images have the same name, split and boxes, such as a folder and its zip."""
    boxes, images = labels.boxes, rows.images
    areas = np.bincount(boxes["image"].cat.codes, boxes["width"] * boxes["height"], len(images)).astype(np.float32)
    twins: dict[tuple[str, str, float], list[str]] = defaultdict(list)
    for image, split, area in zip(images, labels.images["split"].tolist(), areas.tolist(), strict=True):
        if area > 0:
            twins[paths.stem(image.path), split, area].append(image.file)
    shared: Counter[tuple[_Parts, _Parts]] = Counter()
    examples = {}
    for first, *others in twins.values():
        for other in others:
            if places[first] != places[other]:
                pair = _parting(places[first], places[other])
                shared[pair] += 1
                examples[pair] = [first, other]
    if not shared:
        return None
    sizes = _images_under(Counter(places[file] for files in twins.values() for file in files))

    def is_copy(pair: tuple[_Parts, _Parts], count: int) -> bool:
        beyond_chance = count > 1 or any(paths.is_archive(place[-1]) for place in pair)
        return beyond_chance and 2 * count >= min(sizes[place] for place in pair)

    pairs = [pair for pair, count in shared.items() if is_copy(pair, count)]
    if not pairs:
        return None
    options = _options({place for pair in pairs for place in pair}, places.values())
    cause = f"{listed(options)} hold the same images and boxes, which would count twice."
    return _Doubt(cause, options, examples[pairs[0]])


def _images_under(counts: Counter[_Parts]) -> Counter[_Parts]:
    """From the counts of single places, those of everything that `_parting` can name."""
    totals: Counter[_Parts] = Counter()
    for parts, count in counts.items():
        for depth in range(len(parts) + 1):
            for last in {_place(parts, depth), *parts[depth : depth + 1]}:
                totals[*parts[:depth], last] += count
    return totals


def _datasets(labels: Labels, rows: Collector, sidecars: Sidecars, places: _Places) -> _Doubt | None:
    """Places that each have their own YAML, class names, training images or classes."""
    distinct = set(places.values())
    top = paths.common_length(min(distinct), max(distinct))
    root_of_place = {place: _root(place, top) for place in distinct}
    if len(set(root_of_place.values())) < 2:
        return None
    roots = {file: root_of_place[place] for file, place in places.items()}
    folders = set(map(paths.folder, places))
    yamls = [each for each in sidecars.locate_yamls(folders) if each.training]
    own_yamls = len({each.root for each in yamls}) > 1
    if not own_yamls and any(_covers_all(each, top) for each in yamls):
        return None
    names = [found.by_number for found in map(sidecars.names.get, folders) if found]
    names_differ = any(each != names[0] for each in names)
    # A folder for each class, as in `car/1.xml` and `bus/1.xml`, is one dataset.
    by_class = all(image.name is None for image in rows.images) and roots == places
    # So is a folder of exports from one labelling tool, whose images are each file's own.
    by_project = len(folders) == 1 and any(image.local for image in rows.images)
    own_classes = not (by_class or by_project) and _have_own_classes(
        labels, [roots[image.file] for image in rows.images]
    )
    if not (own_yamls or names_differ or own_classes or len(_with_own_training(roots, sidecars)) > 1):
        return None
    options = _options(_shortest(set(roots.values())), distinct)
    examples = {root: file for file, root in reversed(roots.items())}
    return _Doubt(f"{listed(options)} look like different datasets.", options, sorted(examples.values()))


def _covers_all(located: Located, top: int) -> bool:
    """Whether a YAML lies above all the labels, and leaves no doubt about which of them are training data."""
    exists, _ = located.targets[0].evidence
    return located.yaml.file.count("/") <= top and (exists or len(located.training) > 1)


def _with_own_training(roots: dict[str, _Parts], sidecars: Sidecars) -> set[_Parts]:
    """The roots that hold a `train` folder, label file or list of images."""
    known = set(roots.values())
    holders = dict(roots)
    for file in sidecars.lists:
        parts = tuple(file.name.split("/"))
        holders[file.name] = next((parts[:n] for n in reversed(range(len(parts))) if parts[:n] in known), parts)
    found = {(root, paths.folder(file), paths.stem(file)) for file, root in holders.items() if "train" in file.lower()}
    return known & {
        root for root, folder, name in found if paths.split_named(*folder.split("/")[len(root) :], name) == "train"
    }


def _have_own_classes(labels: Labels, root_of_image: Sequence[_Parts]) -> bool:
    """Whether boxes lie under several roots, and no class under two."""
    numbers = {root: i for i, root in enumerate(set(root_of_image))}
    root = np.array([numbers[each] for each in root_of_image])[labels.boxes["image"].cat.codes]
    pairs = pd.unique(root * len(labels.classes) + labels.boxes["label"].cat.codes.to_numpy())
    return len(pairs) == len(labels.classes) and len(set(pairs // len(labels.classes))) > 1


def _yamls(rows: Collector, sidecars: Sidecars) -> _Doubt | None:
    if len(sidecars.yamls) < 2:
        return None
    located = sidecars.locate_yamls({paths.folder(image.path) for image in rows.images})
    if all(each.training == located[0].training for each in located):
        return None
    files = [each.yaml.file for each in located]
    options = _options({tuple(file.split("/")) for file in files}, [tuple(file.split("/")) for file in sidecars.yamls])
    return _Doubt(f"{listed(options)} name different training images.", options, files)


def _is_inside_a_dataset(folder: str) -> bool:
    return paths.is_kind_folder(folder) or bool(paths.split_named(folder))


def _place(folder: _Parts, depth: int) -> str:
    """The folder's part at this depth, unless that belongs to the dataset above it, as `train` and `labels` do."""
    if depth >= len(folder) or (_is_inside_a_dataset(folder[depth]) and not paths.is_archive(folder[depth])):
        return _OWN_FILES
    return folder[depth]


def _parting(a: _Parts, b: _Parts) -> tuple[_Parts, _Parts]:
    depth = paths.common_length(a, b)
    ends = [_place(a, depth), _place(b, depth)]
    if ends[0] == ends[1]:
        ends = [folder[depth] if depth < len(folder) else _OWN_FILES for folder in (a, b)]
    return (*a[:depth], min(ends)), (*a[:depth], max(ends))


def _root(folder: _Parts, top: int) -> _Parts:
    return folder[: next((i for i in range(top, len(folder)) if _is_inside_a_dataset(folder[i])), len(folder))]


def _shortest(roots: Collection[_Parts]) -> set[_Parts]:
    """Each root as the highest folder that holds no other."""
    below = Counter(root[:length] for root in roots for length in range(len(root) + 1))
    return {
        next((root[:n] for n in range(1, len(root) + 1) if below[root[:n]] == 1), (*root, _OWN_FILES)) for root in roots
    }


def _options(places: Collection[_Parts], everything: Collection[_Parts]) -> list[str]:
    """Each place as `exclude` names it: by its last part, unless that also names something else."""
    uses = Counter(path[-1] for path in {parts[: i + 1] for parts in set(everything) for i in range(len(parts))})
    return sorted(place[-1] if uses[place[-1]] == 1 else _from_the_top(place) for place in places)


def _from_the_top(place: _Parts) -> str:
    return "/".join(place) if len(place) > 1 or place == (_OWN_FILES,) else f"{place[0]}/"
