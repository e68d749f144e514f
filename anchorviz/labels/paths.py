"""What paths say: which split they name, and which of them mean the same image."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
Key = tuple[str, ...]

IMAGE_SUFFIXES = frozenset({"jpg", "jpeg", "jfif", "mpo", "png", "bmp", "gif", "tif", "tiff", "webp", "avif"})
TABLE_SUFFIXES = frozenset({"txt", "csv", "tsv"})
SIDE_SUFFIXES = frozenset({"yaml", "yml", "names", "labels", "ini"})
TEXT_SUFFIXES = TABLE_SUFFIXES | SIDE_SUFFIXES | {"xml", "json"}
ARCHIVE_SUFFIXES = frozenset({"zip", "tar", "tgz", "gz", "bz2", "xz", "7z", "rar"})

SPLITS = ("train", "val", "test", "trainval", "")
"""In order of precedence, for an image that is listed in several. The empty name is no split."""

_SPLIT_WORDS = {
    "train": "train", "training": "train", "trainset": "train", "trainval": "trainval",
    "val": "val", "valid": "val", "validation": "val", "valset": "val", "minival": "val",
    "test": "test", "testing": "test", "testset": "test",
}  # fmt: skip
# Folders that say what kind of file they hold, not which images.
_KIND_FOLDER = re.compile(r"(jpeg)?(images?|imgs?|labels?|labeltxt|annotations?|anns?|xmls?|gt)(_?[12])?|\.{0,2}")
_MOST_NAMESAKES = 64


def suffix(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def stem(path: str) -> str:
    """The last part of `path`, case folded, without a label or image suffix. Other dots belong to the name."""
    name = unicodedata.normalize("NFC", path.rpartition("/")[2]).casefold()  # macOS decomposes accents
    for known in (TEXT_SUFFIXES, IMAGE_SUFFIXES):
        start, dot, ending = name.rpartition(".")
        if dot and ending in known:
            name = start
    return name


def folder_key(path: str) -> Key:
    """The parts of a folder's path that `set/images/a` and `set/labels/a` have in common."""
    return tuple(part for part in path.casefold().split("/") if not _KIND_FOLDER.fullmatch(part))


def split_named(*names: str) -> str:
    """The split that the last telling one of `names` stands for: `instances_val2017` gives `val`."""
    for name in reversed(names):
        found = {_SPLIT_WORDS[word] for word in re.findall("[a-z]+", name.lower()) if word in _SPLIT_WORDS}
        if found:
            return found.pop() if len(found) == 1 else "trainval" if found == {"train", "val"} else ""
    return ""


def common_length(a: Sequence[str], b: Sequence[str]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


class FolderKeys(dict[str, Key]):
    """`folder_key`, worked out once a folder."""

    def __missing__(self, path: str) -> Key:
        self[path] = folder_key(path)
        return self[path]


class ImageIndex(Generic[T]):
    """Facts about images, found again from the paths that labels give, with namesakes in other folders kept apart."""

    def __init__(self) -> None:
        self._by_stem: dict[str, dict[Key, list[T]]] = defaultdict(dict)
        self._keys = FolderKeys()

    def __bool__(self) -> bool:
        return bool(self._by_stem)

    def add(self, path: str, value: T) -> None:
        self._by_stem[stem(path)].setdefault(self._keys[folder(path)], []).append(value)

    def find(self, paths: Sequence[str], splits: Sequence[str] = ()) -> list[list[T]]:
        """For each path, the values of its closest entries. `splits` tells paths apart where their folders do not."""
        if not self:
            return [[]] * len(paths)
        wanted = [(stem(path), self._keys[folder(path)]) for path in paths]
        taken = set(wanted)
        found = []
        for i, (name, key) in enumerate(wanted):
            entries = self._by_stem.get(name, {})
            if key in entries or len(entries) > _MOST_NAMESAKES:
                found.append(entries.get(key, []))
                continue
            told = (*key, splits[i]) if splits and splits[i] else key
            scores = {other: _closeness(told, other) for other in entries if (name, other) not in taken}
            best = max([0, *scores.values()])
            found.append([value for other, score in scores.items() if score == best for value in entries[other]])
        return found


def _closeness(a: Key, b: Key) -> int:
    """How many parts two folders share, or -1 if they part ways into different splits."""
    shared = common_length(a, b)
    split_a, split_b = split_named(*a[shared:]), split_named(*b[shared:])
    if split_a and split_b and split_a != split_b and "trainval" not in (split_a, split_b):
        return -1
    return len(set(a) & set(b)) + bool(split_a and split_a == split_b)
