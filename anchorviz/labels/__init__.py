"""From label files to one table of boxes."""

from anchorviz.labels.additions import is_addition
from anchorviz.labels.read import read_labels, read_source
from anchorviz.labels.table import Labels

__all__ = ["Labels", "is_addition", "read_labels", "read_source"]
