"""The `anchorviz` command: `learn`, `check`, or with neither word, the page."""

import sys

from anchorviz.cli import check, learn, serve, terminal
from anchorviz.errors import InputError

_COMMANDS = {"learn": learn.main, "check": check.main}
_CANNOT_BE_USED = 2


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if not words or words[0] not in _COMMANDS:
        return serve.main(words)
    try:
        return _COMMANDS[words[0]](words[1:])
    except InputError as error:
        terminal.say(terminal.message(error), sys.stderr)
        return _CANNOT_BE_USED
