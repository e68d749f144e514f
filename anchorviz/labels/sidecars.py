"""Files beside the labels: class names, dataset YAMLs, image lists and image sizes."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
import yaml

from anchorviz.labels import paths
from anchorviz.labels.collector import Collector
from anchorviz.labels.fields import Fields
from anchorviz.labels.paths import ImageIndex
from anchorviz.labels.rows import TextFile
from anchorviz.labels.values import number
from anchorviz.types import Bools, Ints

T = TypeVar("T")
Names = Mapping[int, str]

_NAMES_FILE = re.compile(r"(.*(classes|class_?names|label_?list)|labels|names)\.txt|.*\.(names|labels)")
_IMAGE_PATH = re.compile(rf".*?\.({'|'.join(paths.IMAGE_SUFFIXES)})\b", re.IGNORECASE)
_LARGEST_YAML = 1 << 20


class Nearest(Generic[T]):
    """One kind of fact from sidecar files. A label folder takes it from those that share most of its path."""

    def __init__(self, what: str, notes: dict[str, None]) -> None:
        self._what, self._notes = what, notes
        self._under: dict[str, list[tuple[str, bool, T]]] = defaultdict(list)
        self._chosen: dict[str, T | None] = {}

    def add(self, file: str, value: T, *, preferred: bool = False) -> None:
        for above in paths.upwards(paths.folder(file)):
            self._under[above].append((paths.folder(file), preferred, value))

    def get(self, label_folder: str) -> T | None:
        shared = next((above for above in paths.upwards(label_folder) if above in self._under), "")
        if shared not in self._chosen:
            ranked = [((folder == shared, preferred), value) for folder, preferred, value in self._under[shared]]
            best = max((rank for rank, _ in ranked), default=None)
            values = [value for rank, value in ranked if rank == best]
            if any(value != values[0] for value in values):
                self._notes[
                    f"Several sidecar files disagree on the {self._what}, so none of them is used for that."
                ] = None
                values = []
            self._chosen[shared] = values[0] if values else None
        return self._chosen[shared]


class Sidecars:
    """What the sidecar files say. Each applies to the label files nearest to it."""

    def __init__(self) -> None:
        self.header_sizes: ImageIndex[tuple[str, float, float]] = ImageIndex()
        """Suffix, width and height of each image file."""
        self.listed_sizes: ImageIndex[tuple[str, float, float]] = ImageIndex()
        self.lists: list[TextFile] = []
        """Files that may list the images of a split."""
        self.split_paths: list[tuple[str, str, str]] = []
        """A dataset YAML's folder, a split, and a path that it gives for that split."""
        self.sequences: dict[str, dict[str, str]] = {}
        """MOT's `seqinfo.ini` by folder."""
        self.notes: dict[str, None] = {}
        self.names: Nearest[Names] = Nearest("class names", self.notes)
        self.keypoint_values: Nearest[int] = Nearest("kpt_shape", self.notes)
        """How many values follow the box in a pose row."""

    @staticmethod
    def is_names_file(name: str) -> bool:
        return bool(_NAMES_FILE.fullmatch(name.rpartition("/")[2].lower()))

    def add_names_file(self, file: TextFile) -> None:
        self.names.add(file.name, dict(enumerate(filter(None, map(str.strip, file.data.decode().split("\n"))))))

    def add_sequence(self, file: TextFile) -> None:
        pairs = (line.partition("=") for line in file.data.decode().splitlines())
        self.sequences[paths.folder(file.name)] = {key.strip().lower(): value.strip() for key, _, value in pairs}

    def add_yaml(self, file: TextFile) -> bool:
        """Take in a dataset YAML. False if it is some other YAML."""
        try:
            # BaseLoader leaves class names such as `no` and `010` as they are written.
            content = yaml.load(file.data, yaml.BaseLoader) if len(file.data) <= _LARGEST_YAML else None
        except (yaml.YAMLError, RecursionError):
            if re.search(rb"^(names|train|kpt_shape)\s*:", file.data, re.MULTILINE):
                self.notes[f"{file.name} is not valid YAML, so its class names and splits are not used."] = None
            return False
        if not isinstance(content, dict) or not {"names", "train", "kpt_shape"} & content.keys():
            return False
        names = content.get("names")
        if isinstance(names, list | dict):
            pairs = enumerate(names) if isinstance(names, list) else names.items()
            named = {int(key): name for key, name in pairs if str(key).isdecimal() and isinstance(name, str)}
            self.names.add(file.name, named, preferred=True)
        shape = [number(value) for value in _strings(content.get("kpt_shape"))]
        if len(shape) == 2 and 0 < shape[0] * shape[1] < 1e6:
            self.keypoint_values.add(file.name, int(shape[0] * shape[1]))
        for split in ("train", "val", "test"):
            for path in _strings(content.get(split)):
                self.split_paths.append((paths.folder(file.name), split, path.replace("\\", "/")))
        return True

    def class_name(self, into: Collector, label_folder: str, index: int, first: int = 0) -> str:
        """The name of a class number, where the first name stands for the number `first`."""
        names = self.names.get(label_folder) or {}
        into.numbered_classes = max(into.numbered_classes, index - first + 1, len(names))
        return names.get(index - first, str(index))

    def numbered_labels(self, into: Collector, fields: Fields, ids: Ints, first: int = 0) -> Ints:
        """Each row's label from its class number, by the names nearest to its file."""
        folder_of_file, folders = pd.factorize(np.array([paths.folder(name) for name in fields.names], object))
        codes, pairs = pd.factorize(folder_of_file[fields.file].astype(np.int64) << 32 | ids)
        numbers = [divmod(pair, 1 << 32) for pair in pairs.tolist()]
        return into.labels_of(codes, [self.class_name(into, folders[f], n, first) for f, n in numbers])


def class_numbers(fields: Fields, column: int) -> tuple[Ints, Bools]:
    """A column of class numbers, and the rows in which it is not a whole number from 0 up."""
    values = fields.number(column)
    bad = ~((values >= 0) & (values < 2**31) & (values == np.floor(values)))
    return np.where(bad, 0, values).astype(np.int64), bad


def listed_images(file: TextFile) -> list[str]:
    """The image paths or bare names in a list, one a line."""
    lines = [line for line in map(str.strip, file.data.decode().replace("\\", "/").split("\n")) if line]
    return [match[0] if (match := _IMAGE_PATH.match(line)) else line for line in lines]


def _strings(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]
