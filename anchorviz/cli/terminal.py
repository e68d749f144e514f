"""Text for a terminal or a log: progress, messages and what was read."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from anchorviz.analysis.boxes.selection import Selection
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.cli.flags import flag
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.labels.formats import TITLES
from anchorviz.labels.formats.tabular.column_table import COLUMN_WORDS
from anchorviz.report import sentences
from anchorviz.types import Progress, no_progress

_CLEAR_LINE = "\r\x1b[K"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_ANSWERS = {
    "baseline": "Or give --baseline RUN... and --learned RUN...",
    "image_size": "Give --image-size WIDTHxHEIGHT, or add the images or an image_sizes.csv (filename,width,height).",
    "columns": f'Give --columns "WORD WORD ...", from left to right. The words are {COLUMN_WORDS}.',
    "exclude": 'Give --exclude PATH for each one to leave out, or --exclude "" to read them all.',
}


def say(lines: Iterable[str], stream: TextIO) -> None:
    """Names come from users' files, so control characters are spelled out and cannot steer the terminal."""
    for line in lines:
        shown = _CONTROL.sub(lambda found: repr(found[0])[1:-1], line)
        print(shown.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


def write(content: bytes) -> None:
    """To standard output. Where that is unbuffered, one call may write only a part, with no error."""
    sys.stdout.flush()
    rest = memoryview(content)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]


@contextmanager
def progress_line() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return

    def show(share: float, step: str) -> None:
        print(f"{_CLEAR_LINE}{share:4.0%} {_CONTROL.sub(' ', step)}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


def message(error: InputError) -> list[str]:
    """A question names the flag that answers it."""
    if error.argument is None:
        return [f"anchorviz: {error}"]
    lines = [f"anchorviz: {error.problem}", *(f"    {row.expandtabs()}" for row in error.preview)]
    lines.append(_ANSWERS.get(error.argument, f"Give {flag(error.argument)}."))
    for option in error.options:
        argument = "format" if error.argument == "columns" and option in TITLES else error.argument
        lines.append(f"    {flag(argument)} {shlex.quote(option)}")
    return lines


def what_was_read(labels: Labels, settings: ResolvedSettings, boxes: Selection) -> list[str]:
    model = settings.model
    return [
        f"{sentences.summary(labels)}.",
        *sentences.notes(labels),
        f"Using {sentences.selection(labels, settings, boxes)}, for {model.title} at {model.resize.text}.",
    ]


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the figures to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows]
