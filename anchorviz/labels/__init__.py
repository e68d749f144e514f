"""From label files to one table of boxes."""

from anchorviz.labels.read import read_labels, read_source
from anchorviz.labels.table import Labels

__all__ = ["Labels", "read_labels", "read_source"]
