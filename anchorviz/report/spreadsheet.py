"""CSV files, safe to open in a spreadsheet."""

import pandas as pd

from anchorviz.analysis.result import Result
from anchorviz.report import tables


def anchors_csv(result: Result) -> str:
    table, model = tables.anchors(result, result.learned), result.model
    columns = {
        "feature_map": [model.strides.index(stride) + 1 for stride in table["Stride"]],
        "stride": table["Stride"],
        "width": table["Width"],
        "height": table["Height"],
        "width_normalised": (table["Width"] / model.input_size[0]).round(6),
        "height_normalised": (table["Height"] / model.input_size[1]).round(6),
        "share_of_boxes": table["Share of boxes"].round(6),
        "mean_iou": table["Mean IoU"].fillna(0).round(4),
    }
    return pd.DataFrame(columns).to_csv(index=False, lineterminator="\n", float_format="%.10g")


def text_csv(table: pd.DataFrame) -> bytes:
    """A table with users' text in it. A leading apostrophe keeps a formula as text; the BOM tells Excel it is UTF-8."""
    texts = table.select_dtypes(exclude="number").astype("str")
    safe = {name: column.str.replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True) for name, column in texts.items()}
    return table.assign(**safe).to_csv(index=False).encode("utf-8-sig")
