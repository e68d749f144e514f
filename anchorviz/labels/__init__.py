"""Reads label files into one table of boxes."""

from anchorviz.labels.dataset.parts import Part
from anchorviz.labels.dataset.table import AddedFile, Labels
from anchorviz.labels.detect.additions import AddedFileError, as_additions
from anchorviz.labels.detect.dataset_question import Dataset, DatasetQuestion
from anchorviz.labels.detect.messages import BadRowsError
from anchorviz.labels.read import read_labels, read_source

__all__ = [
    "AddedFile",
    "AddedFileError",
    "BadRowsError",
    "Dataset",
    "DatasetQuestion",
    "Labels",
    "Part",
    "as_additions",
    "read_labels",
    "read_source",
]
