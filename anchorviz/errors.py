"""The one exception for input that cannot be used."""

from collections.abc import Sequence


class InputError(ValueError):
    """Input that cannot be used, or a question that needs an answer.

    For a question, `argument` names the keyword that answers it and `hint` says how; `options` lists likely answers
    and `preview` holds a few rows of the file concerned. The message may quote users' text: show it as plain text.
    """

    def __init__(
        self,
        problem: str,
        *,
        argument: str | None = None,
        hint: str = "",
        options: Sequence[str] = (),
        preview: Sequence[str] = (),
    ) -> None:
        super().__init__(f"{problem} {hint}".strip())
        self.problem = problem
        self.argument = argument
        self.options = tuple(options)
        self.preview = tuple(preview)
