"""Notes for the user on how the labels were read."""

from dataclasses import dataclass, field


@dataclass
class Notes:
    by_text: dict[str, str] = field(default_factory=dict)
    """Each note, and the same with no name of a file, folder or image, for a report that is shared."""

    def add(self, text: str, *, public: str | None = None) -> None:
        """`public` is needed if the text holds a name."""
        self.by_text[text] = public or text

    def add_with_example(self, start: str, example: str, more: str = "") -> None:
        self.add(f"{start}, such as {example}.{more}", public=f"{start}.{more}")
