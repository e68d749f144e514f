"""Notes for the user on how the labels were read."""

from dataclasses import dataclass, field


@dataclass
class Notes:
    by_text: dict[str, str] = field(default_factory=dict)
    """Maps each note to its public version, for shared reports, which names no file, folder or image."""

    def add(self, text: str, *, public: str | None = None) -> None:
        """Add a note. Give `public` if the text contains the name of a file, folder or image."""
        self.by_text[text] = public or text

    def add_with_example(self, start: str, example: str, more: str = "") -> None:
        self.add(f"{start}, such as {example}.{more}", public=f"{start}.{more}")
