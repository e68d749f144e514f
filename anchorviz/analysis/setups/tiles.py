"""Images cut into tiles, as SAHI cuts them: tiles overlap, and the last of a row ends at the image's edge."""

import numpy as np

from anchorviz.labels import Labels
from anchorviz.types import Bools, Floats, Ints, Size

OVERLAP = 0.2
"""The share of a tile's side that it has in common with the next tile."""

_SLACK = 1e-6  # pixels: a box that ends on a tile's edge is not cut


def tile_counts(image_sizes: Floats, tile: Size) -> Floats:
    """(images,) how many tiles each image gives."""
    along_axes = 1 + np.ceil(np.maximum(image_sizes - tile, 0) / _steps(tile) - _SLACK)
    return along_axes.prod(axis=1)


def cut_boxes(labels: Labels, rows: Ints, image_sizes: Floats, tile: Size) -> Bools:
    """Whether each of these rows lies whole in no tile. With no position, that is any box longer than the overlap."""
    boxes = labels.boxes
    images, normalised = boxes["image"].cat.codes.to_numpy()[rows], boxes["normalised"].to_numpy()[rows]
    cut = np.zeros(len(rows), bool)
    for axis, names in enumerate((("x", "width"), ("y", "height"))):
        side, step, extent = tile[axis], _steps(tile)[axis], image_sizes[images, axis]
        start, length = (boxes[name].to_numpy()[rows] * np.where(normalised, extent, 1) for name in names)
        last_tile = np.maximum(extent - side, 0)
        own_tile = np.where(start + _SLACK >= last_tile, last_tile, (start + _SLACK) // step * step)
        passes_its_tile = np.fmin(start + length, extent) > own_tile + side + _SLACK
        cut |= np.where(np.isnan(start), length > side - step, passes_its_tile)
    return cut


def _steps(tile: Size) -> Ints:
    return np.array([side - int(OVERLAP * side) for side in tile])
