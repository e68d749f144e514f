"""From picks to a loaded set. The last pick that can be used wins, and one that cannot be used changes nothing."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from anchorviz.analysis.history import fingerprint
from anchorviz.errors import InputError
from anchorviz.labels import AddedFileError, BadRowsError, Labels, as_additions
from anchorviz.labels.files import paths, sources
from anchorviz.trainers.reading import MAX_CONFIG_BYTES, parse_current
from anchorviz.types import Progress
from anchorviz.ui.state.request import Files, Request


@dataclass(frozen=True, eq=False)
class LoadedSet:
    request: Request
    """It is read again for another answer, an added file, or its images."""
    labels: Labels
    fingerprint: bytes

    def is_same_dataset(self, other: "LoadedSet") -> bool:
        if not self.request.has_files_of(other.request):
            return False
        return bool(self.request.example) or self.labels.is_same_dataset(other.labels)


@dataclass(frozen=True)
class Question:
    """What must be answered before a request can be read."""

    request: Request
    error: InputError


@dataclass
class Loader:
    queue: list[Request] = field(default_factory=list)
    loaded: LoadedSet | None = None
    question: Question | None = None
    messages: list[str] = field(default_factory=list)
    """Why a pick or an added file was not used."""
    failed_picks: set[int] = field(default_factory=set)

    @property
    def latest(self) -> Request | None:
        """The set that an added file is for."""
        if self.question:
            return self.question.request
        return self.loaded.request if self.loaded else None

    def take_pick(self, request: Request) -> None:
        """Uploads can arrive out of order. One that a later pick has replaced is not read."""
        if self.latest and request.pick < self.latest.pick:
            return
        if not request.after:
            self.messages = []
        if self.queue and not request.after:
            request = replace(request, after=self.queue[-1].pick)
        self.queue = sorted([*self.queue, request], key=lambda each: each.pick)

    def ask_for(self, request: Request) -> None:
        self.queue, self.messages = [request], []

    def read_again(self, **answers: Any) -> None:
        """The latest set, with these fields of its request changed."""
        if self.latest:
            self.ask_for(replace(self.latest, **answers))

    def remove_added(self, name: str) -> None:
        if self.latest:
            self.ask_for(self.latest.without_added(name))

    def stop(self) -> None:
        self.failed_picks |= {request.pick for request in self.queue}
        self.queue = []

    def read_next(self, progress: Progress) -> None:
        """Streamlit can interrupt this in `progress`, so the request stays in the queue until it is read."""
        waiting = self.queue[0]
        request, added, dropped = waiting, self._files_to_add(waiting), list[str]()
        loaded, error = None, None
        try:
            if added:
                request = self._target_of(waiting).with_added(added)
            loaded = _read(request, added, progress, dropped)
        except InputError as refusal:
            error = refusal.with_traceback(None)  # the traceback holds all that was read
        if not self.queue or self.queue[0] is not waiting:
            return
        self.queue = self.queue[1:]
        if error is None:
            self.loaded, self.question = loaded, None
            self.messages += dropped
        elif isinstance(error, AddedFileError):
            self.messages.append(error.problem if len(added) == 1 else f"No file was added. {error.problem}")
        elif error.argument or isinstance(error, BadRowsError):
            self.question = Question(request, error)
        else:
            if request is waiting:
                self.failed_picks.add(waiting.pick)
            self.messages.append(_failure(waiting, error))

    def _files_to_add(self, request: Request) -> Files:
        """The pick's files, if they hold only class names, image sizes or the like for the latest set."""
        if self.latest is None or request.has_files_of(self.latest):
            return ()
        return as_additions(request.files)

    def _target_of(self, addition: Request) -> Request:
        assert self.latest is not None
        if addition.after and addition.after in self.failed_picks:
            raise InputError("It belongs to the set that was picked before it, which was not loaded.")
        if self.latest.example:
            raise InputError("Files cannot be added to an example. Load your own labels first.")
        return self.latest


def _read(request: Request, just_added: Files, progress: Progress, dropped: list[str]) -> LoadedSet:
    """A file that was added earlier and has lost its effect is left out, with the reason in `dropped`."""
    try:
        labels = request.read(progress)
    except AddedFileError as error:
        if error.file in dict(just_added) or error.file not in dict(request.added):
            raise
        dropped.append(error.problem)
        return _read(request.without_added(error.file), just_added, progress, dropped)
    return LoadedSet(request, labels, fingerprint(labels))


def _failure(request: Request, error: InputError) -> str:
    if _is_model_file(request):
        return f"{request.title} is a model file. Load labels, then give it under Current anchors in the sidebar."
    return f"{request.title} was not loaded. {error.problem}"


def _is_model_file(request: Request) -> bool:
    with suppress(InputError, *sources.DAMAGE):
        entries = sources.from_uploads(request.files)
        if len(request.files) == 1 and (entry := next(entries, None)):
            content = entry.open().read(MAX_CONFIG_BYTES + 1)
            if next(entries, None) is None:
                return paths.suffix(entry.name) in ("cfg", "pt") or parse_current(content).model is not None
    return False
