"""Labels to read, and the answers that they need."""

import re
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from anchorviz.labels import Labels, read_source
from anchorviz.labels.examples import EXAMPLES, example
from anchorviz.labels.files import paths, sources
from anchorviz.labels.formats import TITLES
from anchorviz.text import listed
from anchorviz.types import Progress

Files = tuple[tuple[str, bytes], ...]

_LONGEST_NAME = 40


@dataclass(frozen=True)
class Request:
    """Uploaded files, the path that the server was started with, or an example."""

    files: Files = ()
    pick: int = 0
    """The picker's number for `files`, under which the browser holds their images."""
    path: Path | None = None
    example: str | None = None
    added: Files = ()
    """Files that came later, such as a table of image sizes."""
    format: str | None = None
    columns: str | None = None
    exclude: tuple[str, ...] | None = None

    @property
    def title(self) -> str:
        if self.example:
            return f"{EXAMPLES[self.example].title} (synthetic example)"
        title = listed(self._names, 2)
        return f"{title} with {listed(_names(self.added), 2)}" if self.added else title

    @property
    def slug(self) -> str:
        """The set's part of a download's name."""
        name = self.example or self._names[0]
        while paths.suffix(name) in paths.ARCHIVE_SUFFIXES | paths.TEXT_SUFFIXES:
            name = name.rpartition(".")[0]
        return re.sub(r"[^\w-]+", "-", name)[:_LONGEST_NAME].strip("-") or "labels"

    @property
    def _names(self) -> list[str]:
        return [self.path.resolve().name] if self.path else _names(self.files)

    @property
    def unanswered(self) -> "Request":
        return replace(self, format=None, columns=None, exclude=None)

    @property
    def is_answered(self) -> bool:
        return (self.format, self.columns, self.exclude) != (None, None, None)

    @property
    def answers(self) -> list[str]:
        """In words, with no file's name."""
        said = []
        if self.columns:
            said.append(f"Columns read as: {self.columns}")
        elif self.format:
            said.append(f"Read as {TITLES[self.format]}")
        if self.exclude is not None:
            said.append("Some folders or files left out" if self.exclude else "All folders read together")
        return said

    def has_labels_of(self, other: "Request") -> bool:
        """Whether the two differ only in their answers and added files."""
        return (self.pick, self.path, self.example) == (other.pick, other.path, other.example)

    def with_added(self, files: Files) -> "Request":
        """A file replaces one of its name that was added before."""
        return replace(self, added=tuple((dict(self.added) | dict(files)).items()))

    def entries(self) -> sources.Source:
        uploads = sources.from_uploads([*self.files, *self.added])
        return chain(sources.from_path(self.path), uploads) if self.path else uploads

    def read(self, progress: Progress) -> Labels:
        if self.example:
            return example(self.example)
        return read_source(
            self.entries(), format=self.format, columns=self.columns, exclude=self.exclude, progress=progress
        )


def _names(files: Files) -> list[str]:
    return [name.removesuffix(f".{sources.PACK_SUFFIX}") for name, _ in files]
