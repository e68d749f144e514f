"""From label files to one table of boxes."""

from anchorviz.labels.dataset.table import Labels
from anchorviz.labels.detect.additions import is_addition
from anchorviz.labels.read import read_labels, read_source

__all__ = ["Labels", "is_addition", "read_labels", "read_source"]
