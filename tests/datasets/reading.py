"""Read files, and look at their boxes."""

import numpy as np

import anchorviz as av
from anchorviz.labels import read_source
from anchorviz.labels.files.sources import from_uploads
from tests.datasets.files import zipped
from tests.datasets.samples import H, W


def read(files, **answers):
    return read_source(from_uploads([("set.zip", zipped(files))]), **answers)


def pixels(labels):
    """Each box's width and height on an 800x400 image, sorted."""
    return sorted(av.input_sizes(labels, (W, H), image_size=(W, H)).round(4).tolist())


def corners(labels):
    """Each box's left, top, right and bottom on an 800x400 image, in the order of the files."""
    boxes = labels.boxes
    values = boxes[["x", "y", "width", "height"]].to_numpy() * np.where(boxes[["normalised"]], [W, H, W, H], 1)
    return np.hstack([values[:, :2], values[:, :2] + values[:, 2:]]).round(3).tolist()
