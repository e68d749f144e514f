"""The one exception for input that cannot be used."""

from collections.abc import Sequence


class InputError(ValueError):
    """Input that cannot be used, or a question that needs an answer.

    For a question, `argument` names the keyword that answers it, `options` lists likely answers and `preview` holds
    a few rows of the file concerned. The message may quote users' text, so show it as plain text.
    """

    def __init__(
        self, message: str, *, argument: str | None = None, options: Sequence[str] = (), preview: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.argument = argument
        self.options = tuple(options)
        self.preview = tuple(preview)
