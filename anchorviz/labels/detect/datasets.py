"""Groups the parts of an upload into datasets. A part is a label file or a folder of label files (see `Part`).

Two parts are in different datasets if they have different classes, label the same images, or belong to different
training sets.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from anchorviz.labels.dataset.collector import Collector
from anchorviz.labels.dataset.dataset_yaml import Located
from anchorviz.labels.dataset.parts import Part
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.dataset.splits import training_lists
from anchorviz.labels.dataset.table import Labels
from anchorviz.labels.files import paths
from anchorviz.labels.files.paths import Key
from anchorviz.labels.formats import TRAITS

_LABEL_FOLDER = re.compile("label|annotation|dota-v", re.IGNORECASE)
_CLASS_OVERLAP, _FEW_FAMILIES = 0.5, 10
_BOXES_FOR_A_CLASS = 5
"""A small part cannot show every class, so at most one class is expected for this many boxes."""
_COPIED_SHARE = 0.1
_MAX_COPIES = 20
"""If more parts than this share an image name and its boxes, they were made from a template and are not copies."""
_MAX_GROUPS_COMPARED = 200


@dataclass
class _Group:
    """Parts that belong together."""

    members: list[int]
    """Positions in `Labels.parts`."""
    family: Key
    """The first part's path without words such as `train` or `labels`, so `a/train` and `a/val` are one family."""
    class_list: tuple[str, ...]
    """The declared classes, from a names file, a YAML or the label files. Empty if none are declared."""
    classes: set[str]
    """The classes that have boxes."""
    boxes: int
    splits: set[str]
    training_sets: set[Key]
    listed_in: set[Key]
    """The folders of the YAMLs and image lists that cover these parts."""
    classes_may_differ: bool
    """True for a folder that holds one class, and for one of several project files that a labelling tool exported."""
    copies: set[int] = field(default_factory=set)
    """The parts that hold the same images as a member."""

    def absorb(self, other: "_Group") -> None:
        self.members += other.members
        self.class_list = max(self.class_list, other.class_list, key=len)
        self.classes |= other.classes
        self.boxes += other.boxes
        self.splits |= other.splits
        self.training_sets |= other.training_sets
        self.listed_in |= other.listed_in
        self.copies |= other.copies


def find_datasets(labels: Labels, rows: Collector, sidecars: Sidecars) -> tuple[list[list[Part]], bool]:
    """The parts of each dataset, and whether some of them hold the same images."""
    parts = labels.parts
    if len(parts) < 2:
        return [list(parts)], False
    located = sidecars.yamls_for(rows.images)
    groups = list(_initial_groups(labels, rows, sidecars, located))
    copies = {
        *_version_pairs(parts),
        *_same_path_pairs(labels, rows),
        *_copy_pairs(labels, rows, has_yaml=bool(located)),
    }
    for a, b in copies:
        groups[a].copies.add(b)
        groups[b].copies.add(a)
    numbered = labels.numbered_classes > 0
    families = defaultdict(list)
    for group in groups:
        families[group.family].append(group)
    groups = [merged for family in families.values() for merged in _merge(family, numbered, 0)]
    # Do not require shared classes if classes are only numbers, or if there are many families (videos or batches),
    # because each of those has only a few of the classes.
    overlap = 0 if numbered or len(families) > _FEW_FAMILIES else _CLASS_OVERLAP
    datasets = [[parts[i] for i in sorted(group.members)] for group in _merge(groups, numbered, overlap)]
    return datasets, bool(copies)


def _merge(groups: list[_Group], numbered: bool, overlap: float) -> list[_Group]:
    """Merge each group into the compatible group with the most similar path. Groups with more classes go first."""
    merged: list[_Group] = []
    for group in sorted(groups, key=lambda group: (not group.classes, -len(group.class_list), -len(group.classes))):
        compatible = [other for other in merged[:_MAX_GROUPS_COMPARED] if _can_merge(group, other, numbered, overlap)]
        if compatible:
            max(compatible, key=lambda other: paths.common_length(group.family, other.family)).absorb(group)
        else:
            merged.append(group)
    return merged


def _can_merge(a: _Group, b: _Group, numbered: bool, overlap: float) -> bool:
    """Whether two groups can belong to one dataset.

    Unrelated groups without class lists must share more than `overlap` of their classes.
    """
    if not b.copies.isdisjoint(a.members):
        return False
    if not a.classes or not b.classes:  # only images without objects
        return True
    if a.training_sets and b.training_sets and a.training_sets != b.training_sets:
        return False
    related = a.family == b.family or not a.listed_in.isdisjoint(b.listed_in)
    if a.class_list and b.class_list:
        fewer, more = sorted((set(a.class_list), set(b.class_list)), key=len)
        # LabelImg adds to a list as classes come up, and some converters list only the classes that a split has.
        is_other_split = not numbered and a.splits.isdisjoint(b.splits)
        is_alike = fewer < more or (is_other_split and len(fewer & more) > _CLASS_OVERLAP * len(fewer))
        return fewer == more or (related and is_alike)
    if numbered and (a.class_list or b.class_list):
        return False
    shared = len(a.classes & b.classes)
    fewest, most = sorted((len(a.classes), len(b.classes)))
    if numbered and not shared:  # two datasets would start at the same number
        return True
    if related:
        return shared > 0 or fewest == 1 or a.classes_may_differ or a.splits != b.splits
    expected = max(fewest, min(most, min(a.boxes, b.boxes) // _BOXES_FOR_A_CLASS))
    return shared > overlap * expected


def _initial_groups(labels: Labels, rows: Collector, sidecars: Sidecars, located: list[Located]) -> Iterator[_Group]:
    """One group for each part."""
    with_lists = training_lists(sidecars)
    parts = labels.parts
    folders = sorted(tuple(part.path.split("/")) for part in parts)
    top = paths.common_length(folders[0], folders[-1])
    projects = {image.file for image in rows.images if image.local}
    for i, part in enumerate(parts):
        class_list: tuple[str, ...]
        if TRAITS[labels.format].fixed_classes:
            class_list = tuple(labels.classes)
        elif labels.numbered_classes:
            names = sidecars.names.own(part.folder)
            class_list = tuple(f"{number} {name}" for number, name in sorted(names.by_number.items())) if names else ()
        else:
            class_list = tuple({name for file in part.files for name in rows.class_lists.get(file, ())})
        classes_may_differ = _is_class_folder(part) or part.files[0] in projects
        path = paths.folder(part.path) if classes_may_differ else part.path
        key = paths.folder_key(part.folder)
        covering = [key[:length] for length in range(len(key) + 1) if key[:length] in with_lists]
        covering += (each.top for each in located if each.training and each.covers(part.folder))
        listed_in = sorted(covering, key=len)[-1:]
        is_unnamed = labels.numbered_classes > 0 and not class_list
        training = listed_in or _named_training_set(part, top, is_unnamed)
        family, classes, splits = paths.family(path), set(part.classes), set(part.splits)
        yield _Group(
            [i], family, class_list, classes, part.boxes, splits, set(training), set(listed_in), classes_may_differ
        )


def _is_class_folder(part: Part) -> bool:
    """Such as `Fire_truck/` for the class `fire truck`, or any folder with one class in `Annotations/`."""
    above, _, name = part.path.rpartition("/")
    if len(part.classes) == 1 and part.path == part.folder and above and paths.is_kind_folder(above.split("/")[-1]):
        return True
    return bool(part.classes) and _without_separators(part.classes[0]) == _without_separators(name)


def _without_separators(name: str) -> str:
    return re.sub("[ _-]", "", name.casefold())


def _named_training_set(part: Part, top: int, is_unnamed: bool) -> list[Key]:
    """A key for the part's training set: the folder above `train` or `labels`.

    Empty unless the path names the training split after the first `top` folders, which all parts share.
    """
    names = part.path.split("/")
    if paths.split_named(*names[top:]) != "train":
        return []
    depth = next(i for i in range(top, len(names)) if paths.is_kind_folder(names[i]) or paths.split_named(names[i]))
    root = paths.folder_key("/".join(names[:depth]))
    # If classes have no names, only the folder name separates `chess_training` from `blood_training`.
    start = re.split("train", names[depth].casefold())[0] if is_unnamed else ""
    return [(*root, *paths.dataset_words(f"{start} train"))]


def _version_pairs(parts: Sequence[Part]) -> Iterator[tuple[int, int]]:
    """Pairs of parts in folders such as `labels` and `labels_old` that have files with the same names."""
    places: dict[object, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for i, part in enumerate(parts):
        names = part.folder.split("/")
        if marked := [depth for depth, name in enumerate(names) if _LABEL_FOLDER.match(name)]:
            place = *names[: marked[0]], paths.split_named(*names[marked[0] :])
            places[place][names[marked[-1]]].append(i)
    for versions in places.values():
        parts_with: dict[object, dict[str, int]] = defaultdict(dict)
        for version, members in versions.items() if len(versions) > 1 else ():
            for i in members:
                below = paths.family(parts[i].folder.rpartition(version)[2])
                for file in parts[i].files:
                    parts_with[below, paths.stem(file)][version] = i
        for sharing in {tuple(each.values()) for each in parts_with.values()}:
            yield from _pairs(sharing)


def _same_path_pairs(labels: Labels, rows: Collector) -> Iterator[tuple[int, int]]:
    """Pairs of label files that list mostly the same images for the same split, such as `v1.json` and `v2.json`."""
    part_of_file = {part.path: i for i, part in enumerate(labels.parts) if part.path in part.files}
    parts_with = defaultdict(set)
    for image, split, boxes in zip(rows.images, labels.images["split"].tolist(), rows.image_boxes, strict=True):
        if boxes and rows.per_image and image.name is not None and not image.local and image.file in part_of_file:
            parts_with[image.path, split].add(part_of_file[image.file])
    shared = Counter(pair for each in parts_with.values() if len(each) > 1 for pair in _pairs(sorted(each)))
    for (a, b), count in shared.items():
        if count > 1 and 2 * count >= min(labels.parts[a].images, labels.parts[b].images):
            yield a, b


def _copy_pairs(labels: Labels, rows: Collector, has_yaml: bool) -> Iterator[tuple[int, int]]:
    """Pairs of parts in which many images have the same name and boxes, such as a folder and its zip."""
    part_of_file = {file: i for i, part in enumerate(labels.parts) for file in part.files}
    images, splits = rows.images, labels.images["split"].tolist()
    same_name_and_area = defaultdict(list)
    is_repeated = pd.Series(rows.image_areas).duplicated(keep=False).to_numpy() & (rows.image_areas > 0)
    for i in np.flatnonzero(is_repeated).tolist():
        same_name_and_area[paths.stem(images[i].path), rows.image_areas[i]].append(i)
    # Where a YAML decides the splits, images in no split are left out on purpose.
    whole_splits = {"trainval"} if has_yaml else {"trainval", ""}
    shared: Counter[tuple[int, int]] = Counter()
    for same in same_name_and_area.values():
        for a, b in _pairs(same):
            # A table of all boxes may be stored next to its split files. If the image paths are equal too, the
            # duplicate boxes are dropped elsewhere, so they do not count here.
            is_whole = not whole_splits.isdisjoint((splits[a], splits[b])) and images[a].path != images[b].path
            if splits[a] == splits[b] or is_whole:
                pair = part_of_file[images[a].file], part_of_file[images[b].file]
                shared[min(pair), max(pair)] += int(rows.image_boxes[a])
    for (a, b), boxes in shared.items():
        if a != b and boxes >= max(2, _COPIED_SHARE * min(labels.parts[a].boxes, labels.parts[b].boxes)):
            yield a, b


def _pairs(items: Collection[int]) -> Iterator[tuple[int, int]]:
    return combinations(items if len(items) <= _MAX_COPIES else (), 2)
