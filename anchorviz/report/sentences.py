"""What was read and what was learned from, in words."""

from anchorviz.analysis.selection import Selection
from anchorviz.analysis.settings import Settings
from anchorviz.labels import Labels
from anchorviz.labels.formats import TITLES
from anchorviz.text import count_text, listed


def summary(labels: Labels) -> str:
    """One line on what was read. It holds no name from the files."""
    images = f" in {count_text(len(labels.images), 'image')}" if labels.per_image else ""
    parts = [
        count_text(len(labels.boxes), "box", "boxes") + images,
        count_text(len(labels.classes), "class", "classes"),
    ]
    if flagged := int(labels.boxes["ignored"].sum()):
        parts.append(f"{flagged:,} flagged")
    if len(labels.problems):
        parts.append(count_text(len(labels.problems), "problem"))
    return f"{TITLES[labels.format]} format: {', '.join(parts)}"


def notes(labels: Labels) -> list[str]:
    """What a user must not miss about the reading, such as a whole file that was lost."""
    lost = labels.problems[labels.problems["line"] == 0]
    if lost.empty:
        return list(labels.notes)
    file, _, reason = lost.iloc[0]
    return [f"{count_text(len(lost), 'file')} could not be read, such as {file} ({reason}).", *labels.notes]


def selection(labels: Labels, settings: Settings, boxes: Selection) -> str:
    """Such as "633 boxes of the train split, filtered by class"."""
    part = "the set"
    if set(boxes.splits) != set(labels.splits):
        names = listed([split or "unassigned" for split in boxes.splits])
        part = f"the {names} splits" if len(boxes.splits) > 1 else f"the {names} split"
    clauses = [f"{count_text(len(boxes), 'box', 'boxes')} of {part}"]
    if filters := [name for name, value in (("class", settings.classes), ("size", settings.size_range)) if value]:
        clauses.append(f"filtered by {listed(filters)}")
    if settings.tile is not None:
        clauses.append("in tiles")
    return ", ".join(clauses)
