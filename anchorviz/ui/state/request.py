"""Labels to read, and the visitor's answers about them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from anchorviz.labels import Labels, read_source
from anchorviz.labels.examples import EXAMPLES, example
from anchorviz.labels.files import paths, sources
from anchorviz.labels.formats import TITLES
from anchorviz.text import listed
from anchorviz.types import Progress

Files = tuple[tuple[str, bytes], ...]

_LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Request:
    """Uploaded files, the path that the server was started with, or an example."""

    files: Files = ()
    pick: int = 0
    """The number that the browser gave this pick. It keeps a folder's images under that number."""
    after: int = 0
    """The pick that was still loading when this one was made."""
    path: Path | None = None
    example: str | None = None
    added: Files = ()
    """Files that were picked later, such as a table of image sizes."""
    format: str | None = None
    columns: str | None = None
    exclude: tuple[str, ...] | None = None

    @property
    def title(self) -> str:
        return f"{EXAMPLES[self.example].title} (synthetic example)" if self.example else listed(self._names, 2)

    @property
    def slug(self) -> str:
        """The set's part of a download's name."""
        name = self.example or self._names[0]
        while paths.suffix(name) in paths.ARCHIVE_SUFFIXES | paths.TEXT_SUFFIXES:
            name = name.rpartition(".")[0]
        return re.sub(r"[^\w-]+", "-", name)[:_LONGEST_NAME].strip("-") or "labels"

    @property
    def _names(self) -> list[str]:
        if self.path:
            return [self.path.resolve().name]
        return [name.removesuffix(f".{sources.PACK_SUFFIX}") for name, _ in self.files]

    @property
    def answers(self) -> list[str]:
        """In words, with no file name."""
        answers = []
        if self.columns:
            answers.append(f"Columns read as: {self.columns}")
        elif self.format:
            answers.append(f"Read as {TITLES[self.format]}")
        if self.exclude is not None:
            answers.append("Some folders or files left out" if self.exclude else "All folders read together")
        return answers

    def has_files_of(self, other: "Request") -> bool:
        """Whether the two differ only in their answers and added files."""
        return (self.pick, self.path, self.example) == (other.pick, other.path, other.example)

    def with_added(self, files: Files) -> "Request":
        """A file replaces an earlier one of the same name."""
        kept = tuple(file for file in self.added if file[0] not in dict(files))
        return replace(self, added=(*kept, *files))

    def without_added(self, name: str) -> "Request":
        return replace(self, added=tuple(file for file in self.added if file[0] != name))

    def entries(self) -> sources.Source:
        return sources.from_path(self.path) if self.path else sources.from_uploads(self.files)

    def read(self, progress: Progress) -> Labels:
        if self.example:
            return example(self.example)
        return read_source(
            self.entries(),
            format=self.format,
            columns=self.columns,
            exclude=self.exclude,
            added=self.added,
            progress=progress,
        )
