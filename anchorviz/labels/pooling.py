"""Sets that would be counted twice, or mixed with another. Each gets a question that `exclude` answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from anchorviz.errors import InputError
from anchorviz.labels import paths
from anchorviz.labels.collector import Collector
from anchorviz.labels.sidecars import Sidecars
from anchorviz.labels.table import Labels
from anchorviz.text import listed

_LABEL_FOLDER = re.compile("label|annotation|dota-v", re.IGNORECASE)
_OWN_FILES = "."
"""`set/.` is the dataset that lies directly in `set`, without the datasets in its other folders."""

_Parts = tuple[str, ...]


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
    for doubt in _doubts(labels, rows, sidecars):
        if doubt:
            return InputError(
                doubt.cause,
                argument="exclude",
                hint=f"Name those to leave out, such as exclude={doubt.options[1:]}, or give exclude=[] to read all.",
                options=doubt.options,
                preview=doubt.preview[:6],
            )
    return None


def _doubts(labels: Labels, rows: Collector, sidecars: Sidecars) -> Iterator[_Doubt | None]:
    folders = {folder: tuple(folder.split("/")) if folder else () for folder in map(paths.folder, rows.files)}
    if len(folders) > 1:
        yield _versions(rows.files)
        yield _copies(labels, rows, folders)
        yield _datasets(labels, rows, sidecars, folders)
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


def _copies(labels: Labels, rows: Collector, folders: dict[str, _Parts]) -> _Doubt | None:
    """Two places where most images have the same name, split and boxes, such as a folder and its zip."""
    boxes, images = labels.boxes, rows.images
    codes = boxes["image"].cat.codes.to_numpy()
    areas = np.bincount(codes, boxes["width"].to_numpy() * boxes["height"].to_numpy(), len(images)).astype(np.float32)
    twins: dict[tuple[str, str, float], list[int]] = defaultdict(list)
    for i, (split, area) in enumerate(zip(labels.images["split"].tolist(), areas.tolist(), strict=True)):
        if area > 0:
            twins[paths.stem(images[i].path), split, area].append(i)
    shared: Counter[tuple[_Parts, _Parts]] = Counter()
    examples = {}
    for first, *others in twins.values():
        for other in others:
            a, b = (folders[paths.folder(images[i].file)] for i in (first, other))
            if a != b:
                shared[pair := _parting(a, b)] += 1
                examples[pair] = [images[first].file, images[other].file]
    if not shared:
        return None
    per_folder = Counter(paths.folder(images[i].file) for group in twins.values() for i in group)
    sizes: Counter[_Parts] = Counter()
    for folder, count in per_folder.items():
        parts = folders[folder]
        for depth in range(len(parts) + 1):
            for place in {_place(parts, depth), *parts[depth : depth + 1]}:
                sizes[*parts[:depth], place] += count
    pairs = [
        pair
        for pair, count in shared.items()
        if 2 * count >= min(sizes[place] for place in pair)
        and (count > 1 or any(paths.is_archive(p[-1]) for p in pair))
    ]
    if not pairs:
        return None
    options = _options({place for pair in pairs for place in pair}, folders.values())
    return _Doubt(
        f"{listed(options)} hold the same images and boxes, which would count twice.", options, examples[pairs[0]]
    )


def _datasets(labels: Labels, rows: Collector, sidecars: Sidecars, folders: dict[str, _Parts]) -> _Doubt | None:
    """Folders that each have their own class names, their own training and validation images, or their own classes."""
    top = paths.common_length(min(folders.values()), max(folders.values()))
    root_of = {folder: _root(parts, top) for folder, parts in folders.items()}
    roots = sorted(set(root_of.values()))
    if len(roots) < 2:
        return None
    number = {root: i for i, root in enumerate(roots)}
    root_of_image = np.array([number[root_of[paths.folder(image.file)]] for image in rows.images])

    names = {root_of[folder]: found for folder in folders if (found := sidecars.names.get(folder))}
    names_differ = any(found.by_number != next(iter(names.values())).by_number for found in names.values())
    splits = labels.images["split"].to_numpy(object)
    has_training, has_others = (set(root_of_image[np.isin(splits, kinds)]) for kinds in (["train"], ["val", "test"]))
    boxes = labels.boxes
    classes = boxes["label"].cat.codes.to_numpy()
    used = np.unique(
        root_of_image[boxes["image"].cat.codes.to_numpy()].astype(np.int64) * len(labels.classes) + classes
    )
    # A folder for each class, as in `car/1.xml` and `bus/1.xml`, is one dataset.
    by_class = all(image.name is None for image in rows.images) and all(
        root_of[f] == parts for f, parts in folders.items()
    )
    own_classes = len(used) == len(labels.classes) and len(set(used // len(labels.classes))) > 1 and not by_class
    own_yamls = len({each.root for each in sidecars.locate_yamls(folders)}) > 1
    if not (names_differ or len(has_training & has_others) > 1 or own_classes or own_yamls):
        return None
    options = _options(_shortest(roots), folders.values())
    examples = {root_of[paths.folder(file)]: file for file in reversed(rows.files)}
    return _Doubt(f"{listed(options)} look like different datasets.", options, sorted(examples.values()))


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
    uses = Counter(path[-1] for path in {parts[: i + 1] for parts in everything for i in range(len(parts))})
    return sorted(place[-1] if uses[place[-1]] == 1 else _from_the_top(place) for place in places)


def _from_the_top(place: _Parts) -> str:
    return "/".join(place) if len(place) > 1 or place == (_OWN_FILES,) else f"{place[0]}/"
