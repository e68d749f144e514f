"""Matches files against the names in the `exclude` option."""

from collections.abc import Iterable

from anchorviz.labels.files import paths

AND = " + "
"""Joins the paths of a dataset that has no folder of its own, so that one name leaves all of it out."""
OWN_FILES = "*"
_OWN_DATASET = "."


class Exclude:
    """A set of exclusions. A plain name matches anywhere, and a name with a slash is a path from the top folder.

    `set/*` matches the files directly in `set`. `set/.` also matches its folders such as `train` and `labels`.
    Neither matches a sidecar file, which other labels may need.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._names: set[str] = set()
        self._paths: set[tuple[str, ...]] = set()
        for name in {each for joined in names for each in (joined, *joined.split(AND)) if each}:
            if "/" in name or name in (OWN_FILES, _OWN_DATASET):
                *folders, last = name.split("/")
                parts = [*(part for part in folders if part != "."), last]
                self._paths.add(tuple(filter(None, parts)))
            else:
                self._names.add(name)

    def __bool__(self) -> bool:
        return bool(self._names or self._paths)

    def matches(self, file: str) -> bool:
        parts = tuple(file.split("/"))
        if not self._names.isdisjoint(parts):
            return True
        for depth, part in enumerate(parts if self._paths else ()):
            above, is_file = parts[:depth], depth == len(parts) - 1
            if (*above, part) in self._paths:
                return True
            own_file = is_file and (*above, OWN_FILES) in self._paths
            own_dataset = (*above, _OWN_DATASET) in self._paths and (is_file or not paths.dataset_words(part))
            if (own_file or own_dataset) and not paths.is_sidecar(file):
                return True
        return False
