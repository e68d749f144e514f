"""Files beside the labels: class names, dataset YAMLs, image lists and image sizes."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import yaml

from anchorviz.labels.dataset.collector import Collector
from anchorviz.labels.dataset.dataset_yaml import DatasetYaml, Located, locate
from anchorviz.labels.dataset.notes import Notes
from anchorviz.labels.files import paths
from anchorviz.labels.files.fields import Fields
from anchorviz.labels.files.paths import ImageIndex
from anchorviz.labels.files.rows import TextFile
from anchorviz.types import Bools, Ints

T = TypeVar("T")

_IMAGE_PATH = re.compile(rf".*?\.({'|'.join(paths.IMAGE_SUFFIXES)})\b", re.IGNORECASE)
_LARGEST_YAML = 1 << 20


class Names(NamedTuple):
    by_number: Mapping[int, str]
    complete: bool = False
    """Whether any other number is a fault, as it is for a trainer that reads these names from a dataset YAML."""


_NO_NAMES = Names({})


class ImageFile(NamedTuple):
    """An image whose size is known from its header or from a table."""

    path: str
    width: float
    height: float
    may_be_rotated: bool = False
    """Whether its EXIF orientation may have swapped these sides."""


class Nearest(Generic[T]):
    """One kind of fact from sidecar files. A label folder takes it from those that share most of its path."""

    def __init__(self, what: str, notes: Notes) -> None:
        self._what, self._notes = what, notes
        self._under: dict[str, list[tuple[str, bool, T]]] = defaultdict(list)
        self._chosen: dict[str, T | None] = {}
        self._assigned: dict[str, T | None] = {}

    def __bool__(self) -> bool:
        return bool(self._under)

    def add(self, file: str, value: T, *, preferred: bool = False) -> None:
        for above in paths.upwards(paths.folder(file)):
            self._under[above].append((paths.folder(file), preferred, value))

    def assign(self, label_folder: str, values: Sequence[T]) -> None:
        """From files that are about this folder, however far from it they lie."""
        if values:
            self._assigned[label_folder] = self._agreed(values)

    def get(self, label_folder: str) -> T | None:
        if label_folder in self._assigned:
            return self._assigned[label_folder]
        shared = next((above for above in paths.upwards(label_folder) if above in self._under), "")
        if shared not in self._chosen:
            ranked = [
                ((folder == shared, preferred), value) for folder, preferred, value in self._under.get(shared, [])
            ]
            best = max((rank for rank, _ in ranked), default=None)
            self._chosen[shared] = self._agreed([value for rank, value in ranked if rank == best])
        return self._chosen[shared]

    def _agreed(self, values: Sequence[T]) -> T | None:
        if any(value != values[0] for value in values):
            self._notes.add(f"Several sidecar files disagree on the {self._what}, so none of them is used for that.")
            return None
        return values[0] if values else None


class Sidecars:
    """What the sidecar files say. Each applies to the label files nearest to it, or to those that it names."""

    def __init__(self) -> None:
        self.header_sizes: ImageIndex[ImageFile] = ImageIndex()
        self.listed_sizes: ImageIndex[ImageFile] = ImageIndex()
        self.lists: list[TextFile] = []
        """Files that may list the images of a split."""
        self.yamls: dict[str, DatasetYaml] = {}
        self.sequences: dict[str, dict[str, str]] = {}
        """MOT's `seqinfo.ini` by folder."""
        self.notes = Notes()
        self.names: Nearest[Names] = Nearest("class names", self.notes)
        self.keypoint_values: Nearest[int] = Nearest("kpt_shape", self.notes)
        """How many values follow the box in a pose row."""

    def add_names_file(self, file: TextFile) -> None:
        lines = filter(None, map(str.strip, file.data.decode().split("\n")))
        self.names.add(file.name, Names(dict(enumerate(lines))))

    def add_sequence(self, file: TextFile) -> None:
        pairs = (line.partition("=") for line in file.data.decode().splitlines())
        self.sequences[paths.folder(file.name)] = {key.strip().lower(): value.strip() for key, _, value in pairs}

    def add_yaml(self, file: TextFile, priority: int) -> bool:
        """Take in a dataset YAML. False if it is some other YAML."""
        try:
            # BaseLoader leaves class names such as `no` and `010` as they are written.
            content = yaml.load(file.data, yaml.BaseLoader) if len(file.data) <= _LARGEST_YAML else None
        except (yaml.YAMLError, RecursionError):
            if re.search(rb"^(names|train|kpt_shape)\s*:", file.data, re.MULTILINE):
                fault = "is not valid YAML, so its class names and splits are not used."
                self.notes.add(f"{file.name} {fault}", public=f"A file {fault}")
            return False
        if not isinstance(content, dict) or not {"names", "train", "kpt_shape"} & content.keys():
            return False
        self.yamls[file.name] = DatasetYaml.of(file.name, priority, content)
        return True

    def locate_yamls(self, folders: Collection[str]) -> list[Located]:
        return locate(self.yamls.values(), folders, [file.name for file in self.lists])

    def apply_yamls(self, label_folders: Collection[str]) -> None:
        """Give each folder the names and kpt_shape of the YAML whose paths lead to it, or that was added for it."""
        has_names_files = bool(self.names)

        def names(each: DatasetYaml) -> Names | None:
            numbered = {} if has_names_files else {number: str(number) for number in range(each.class_count)}
            return Names(each.names or numbered, complete=True) if each.names or numbered else None

        names_of = {file: names(each) for file, each in self.yamls.items()}
        for file, each in self.yamls.items():
            if found := names_of[file]:
                self.names.add(file, found, preferred=True)
            if each.keypoint_values:
                self.keypoint_values.add(file, each.keypoint_values)
        located = self.locate_yamls(label_folders)
        placed = {each.yaml.file for each in located}
        added = [each for file, each in self.yamls.items() if each.priority and file not in placed]
        if any(each.yaml.priority for each in located):  # of two added YAMLs, the one whose paths exist
            added = [each for each in added if not each.split_paths]
        for folder in label_folders if located or added else ():
            key = paths.folder_key(folder)
            ranked = [((0, len(each.root)), each.yaml) for each in located if key[: len(each.root)] == each.root]
            ranked += [((1, each.priority), each) for each in added]
            best = max((rank for rank, _ in ranked), default=None)
            chosen = [each for rank, each in ranked if rank == best]
            self.names.assign(folder, [found for each in chosen if (found := names_of[each.file])])
            self.keypoint_values.assign(folder, [each.keypoint_values for each in chosen if each.keypoint_values])

    def class_name(self, into: Collector, label_folder: str, index: int, first: int = 0) -> str:
        """The name of a class number, where the first name stands for the number `first`."""
        names = self.names.get(label_folder) or _NO_NAMES
        into.numbered_classes = max(into.numbered_classes, len(names.by_number))
        if not self.is_unknown_class(label_folder, index - first):
            into.numbered_classes = max(into.numbered_classes, index - first + 1)
        return names.by_number.get(index - first, str(index))

    def is_unknown_class(self, label_folder: str, index: int) -> bool:
        names = self.names.get(label_folder) or _NO_NAMES
        return names.complete and index not in names.by_number

    def unknown_classes(self, fields: Fields, ids: Ints) -> Bools:
        """The rows whose class number is beyond their dataset YAML's names."""
        if not self.yamls:
            return np.zeros(len(ids), bool)
        codes, pairs = _folders_and_numbers(fields, ids)
        return np.array([self.is_unknown_class(folder, number) for folder, number in pairs], bool)[codes]

    def numbered_labels(self, into: Collector, fields: Fields, ids: Ints, first: int = 0) -> Ints:
        """Each row's label from its class number, by the names nearest to its file."""
        codes, pairs = _folders_and_numbers(fields, ids)
        return into.labels_of(codes, [self.class_name(into, folder, number, first) for folder, number in pairs])


def _folders_and_numbers(fields: Fields, ids: Ints) -> tuple[Ints, list[tuple[str, int]]]:
    """Each row as an index into the distinct pairs of a label folder and a class number."""
    folder_of_file, folders = pd.factorize(np.array([paths.folder(name) for name in fields.names], object))
    codes, pairs = pd.factorize(folder_of_file[fields.file].astype(np.int64) << 32 | ids)
    return codes, [(folders[pair >> 32], pair & 0xFFFFFFFF) for pair in pairs.tolist()]


def class_numbers(fields: Fields, column: int) -> tuple[Ints, Bools]:
    """A column of class numbers, and the rows in which it is not a whole number from 0 up."""
    values = fields.number(column)
    bad = ~((values >= 0) & (values < 2**31) & (values == np.floor(values)))
    return np.where(bad, 0, values).astype(np.int64), bad


def listed_images(file: TextFile) -> list[str]:
    """The image paths or bare names in a list, one a line."""
    lines = [line for line in map(str.strip, file.data.decode().replace("\\", "/").split("\n")) if line]
    return [match[0] if (match := _IMAGE_PATH.match(line)) else line for line in lines]
