"""What was read, as tables. Only `by_reason` holds the name of a file."""

import pandas as pd

from anchorviz.labels import Labels
from anchorviz.labels.formats import TITLES
from anchorviz.report.tables.table import COUNT, SHARE, Column, Table
from anchorviz.text import size_text
from anchorviz.types import Size


def facts(labels: Labels, given_size: Size | None) -> Table:
    def counted(column: pd.Series) -> str:
        return ", ".join(f"{name or 'unassigned'} ({count:,})" for name, count in column.value_counts().items())

    size_from = labels.images["size_from"].replace("unknown", "your answer" if given_size else "unknown")
    found = {
        "Format": TITLES[labels.format],
        "Label files": f"{labels.file_count:,}",
        "Other files skipped": f"{len(labels.skipped):,}",
        "Images": f"{len(labels.images):,}" if labels.per_image else "not known: a file may hold many images' boxes",
        "Images with no label file": f"{len(labels.unlabelled_images):,}",
        "Boxes": f"{len(labels.boxes):,} ({labels.boxes['ignored'].sum():,} flagged)",
        "Boxes by split": counted(labels.boxes["split"]) if any(labels.splits) else "no splits",
        "Image sizes from": counted(size_from),
        "Problems": f"{len(labels.problems):,}",
    }
    return Table(pd.DataFrame(found.items(), columns=["Item", "Found"]))


def resolutions(labels: Labels, given_size: Size | None) -> Table:
    """The image sizes, the most common first."""
    counts = labels.images[["width", "height"]].value_counts(dropna=False)
    unknown = f"{size_text(given_size)}, as you gave it" if given_size else "unknown"
    names = [unknown if pd.isna(size[0]) else size_text(size) for size in counts.index]
    rows = pd.DataFrame({"size": names, "images": counts.array, "share": counts.array / counts.sum()})
    columns = {"size": Column("Resolution"), "images": Column("Images", COUNT), "share": Column("Share", SHARE)}
    return Table.of(rows, columns)


def classes(labels: Labels) -> Table:
    """Every class, the most common first."""
    groups = labels.boxes.groupby("label", observed=True)
    rows = groups.agg(boxes=("image", "size"), images=("image", "nunique"), flagged=("ignored", "sum"))
    rows = rows.sort_values("boxes", ascending=False, kind="stable").reset_index().astype({"label": "str"})
    columns = {"label": Column("Class"), "boxes": Column("Boxes", COUNT), "share": Column("Share", SHARE)}
    if labels.per_image:
        columns["images"] = Column("Images", COUNT)
    if rows["flagged"].any():
        columns["flagged"] = Column("Flagged", COUNT, "Marked in the set as difficult, crowd or ignore.")
    return Table.of(rows.assign(share=rows["boxes"] / len(labels.boxes)), columns)


def reasons(rows: pd.DataFrame) -> Table:
    """How many problems or skipped files there are for each reason."""
    counts = rows["reason"].value_counts()
    return Table(pd.DataFrame({"Reason": counts.index, "Count": counts.array}), (Column("Count", COUNT),))


def by_reason(rows: pd.DataFrame) -> Table:
    """Like `reasons`, with the file and line where each first occurs."""
    first = rows.drop_duplicates("reason").set_index("reason")
    place = first["file"]
    if "line" in first:
        place = place.where(first["line"] == 0, place + ", line " + first["line"].astype("str"))
    counted = reasons(rows)
    return Table(counted.rows.assign(First=place[counted.rows["Reason"]].array), counted.columns)
