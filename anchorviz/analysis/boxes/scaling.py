"""From labels to boxes in input pixels."""

import warnings
from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.settings.table import Settings
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.labels.dataset.table import clip
from anchorviz.types import Bools, Floats, Ints, Size

_SLACK = 0.01  # of an image's side: a box may pass its edge by this much and not count as cut
# Past these shares of boxes wholly or partly outside their image, a given size is wrong.
_MOST_OUTSIDE, _MOST_CUT, _FEW_BOXES = 0.01, 0.25, 10
_DECIMALS = 9  # 30.1 - 20.1 and 20.1 - 10.1 are the same side


@dataclass(frozen=True, eq=False)
class Placed:
    """Boxes as the network sees them."""

    rows: Ints
    """Positions in `labels.boxes`."""
    sizes: Floats
    """(N, 2) width and height in input pixels."""
    centres: Floats
    """(N, 2) in input pixels, NaN where the labels give no position. With tiles, they run on past the first tile."""
    image_sizes: Floats
    """(images, 2) each image, or each of its tiles, in input pixels and before any padding."""
    outside: Ints
    """The rows left out because they lie outside an image of the size given."""


def input_sizes(
    labels: Labels,
    input_size: int | Size = (640, 640),
    resize: str = "letterbox",
    image_size: Size | None = None,
    *,
    include_ignored: bool = False,
    tile: int | Size | None = None,
    max_size: int | None = None,
) -> Floats:
    """(N, 2) widths and heights in input pixels, of every split, in the order of `labels.boxes`.

    `image_size` serves the images whose size the files do not give. With `tile`, boxes are scaled by input / tile.
    `max_size` caps the long side under the resize "short-side".
    """
    given = Settings(
        input_size=input_size,  # type: ignore[arg-type]
        max_size=max_size,
        resize=resize,
        image_size=image_size,
        include_ignored=include_ignored,
        tile=tile,  # type: ignore[arg-type]
    )
    if given.input_size is None or given.resize is None:
        raise InputError("input_size and resize must be given: there is no detector here to take them from.")
    if given.resize == "short-side" and given.input_size[0] != given.input_size[1]:
        raise InputError('With resize="short-side", input_size is one number, and max_size caps the long side.')
    if given.resize != "short-side" and given.max_size:
        raise InputError('max_size goes with resize="short-side".')
    chosen = ~labels.boxes["ignored"].to_numpy() | given.include_ignored
    placed = place(labels, chosen, given.input_size, given.resize, given.image_size, given.tile, given.max_size)
    if len(placed.outside):
        warnings.warn(
            f"{len(placed.outside)} boxes lie outside an image of {image_size} and are left out.", stacklevel=2
        )
    return placed.sizes


def needs_image_size(labels: Labels, chosen: Bools, resize: str, tiled: bool) -> Bools:
    """The chosen rows whose size in input pixels depends on an image size that the files do not give."""
    boxes = labels.boxes
    unknown = labels.images["width"].isna().to_numpy()[boxes["image"].cat.codes] & chosen
    normalised = boxes["normalised"].to_numpy()
    if tiled:
        return unknown & normalised
    return unknown & ~normalised if resize == "stretch" else unknown


def place(
    labels: Labels,
    chosen: Bools,
    input_size: Size,
    resize: str,
    image_size: Size | None,
    tile: Size | None,
    max_size: int | None = None,
) -> Placed:
    boxes = labels.boxes
    image_codes = boxes["image"].cat.codes.to_numpy()
    images = labels.images[["width", "height"]].to_numpy(float, copy=True)
    if image_size is not None:
        images[np.isnan(images[:, 0])] = image_size
    elif (unknown := needs_image_size(labels, chosen, resize, tile is not None)).any():
        raise _ask_image_size(labels, unknown)

    target = np.array(input_size, float)
    frame = images if tile is None else np.broadcast_to(np.array(tile, float), images.shape)
    scale = target / frame
    if resize == "letterbox":
        scale = scale.min(axis=1, keepdims=True).repeat(2, axis=1)
    elif resize == "short-side":
        scale = np.minimum(target[0] / frame.min(axis=1), (max_size or np.inf) / frame.max(axis=1))
        scale = scale[:, None].repeat(2, axis=1)
    extent = np.broadcast_to(target, images.shape) if resize == "stretch" and tile is None else images * scale
    padding = (target - extent) / 2 if resize == "letterbox" and tile is None else np.zeros_like(extent)

    rows = np.flatnonzero(chosen).astype(np.int32)
    image, normalised = image_codes[rows], boxes["normalised"].to_numpy()[rows]
    sizes, centres = np.empty((len(rows), 2)), np.empty((len(rows), 2), np.float32)
    cut = np.zeros(len(rows), bool)
    for axis, (start_name, side_name) in enumerate((("x", "width"), ("y", "height"))):
        start, side = boxes[start_name].to_numpy()[rows], boxes[side_name].to_numpy()[rows]
        if image_size is not None:
            limit = np.where(normalised, 1, images[image, axis])
            cut |= np.nan_to_num(start) + side > limit * (1 + _SLACK)
            clip(start, side, limit)
        factor = np.where(normalised, extent[image, axis], scale[image, axis])
        sizes[:, axis] = side * factor
        centres[:, axis] = (start + side / 2) * factor + padding[image, axis]
        if tile is not None:
            np.minimum(sizes[:, axis], (frame * scale)[0, axis], out=sizes[:, axis])

    inside = (sizes[:, 0] > 0) & (sizes[:, 1] > 0)
    outside = rows[~inside]
    if len(outside) > _MOST_OUTSIDE * len(rows) or cut.sum() > max(_MOST_CUT * len(rows), _FEW_BOXES):
        raise InputError(
            f"An image of the size given cuts off {cut.sum():,} of the boxes, so that size, or the reading of the "
            f"columns, cannot be right.{_reach_text(labels)}",
            argument="image_size",
            hint="Give another image_size.",
        )
    if len(outside):
        rows, sizes, centres = rows[inside], sizes[inside], centres[inside]
    np.maximum(sizes.round(_DECIMALS, out=sizes), 10.0**-_DECIMALS, out=sizes)
    return Placed(rows, sizes, centres, (frame * scale).round(_DECIMALS), outside)


def _ask_image_size(labels: Labels, unknown: Bools) -> InputError:
    names = labels.boxes["image"][unknown].unique()
    which = f"{len(names):,} of the images (such as {names[0]})" if labels.per_image else "the images"
    return InputError(
        f"The files do not give the size of {which}, and the anchors depend on it.{_reach_text(labels)}",
        hint="Give image_size=(width, height), or add the images or an image_sizes.csv (filename,width,height).",
        argument="image_size",
    )


def reach(labels: Labels) -> tuple[float, float] | None:
    """How far right and down the boxes in pixels go, in images of unknown size."""
    unknown = labels.images["width"].isna().to_numpy()[labels.boxes["image"].cat.codes]
    boxes = labels.boxes.loc[unknown & ~labels.boxes["normalised"].to_numpy(), ["x", "y", "width", "height"]].fillna(0)
    return ((boxes["x"] + boxes["width"]).max(), (boxes["y"] + boxes["height"]).max()) if len(boxes) else None


def _reach_text(labels: Labels) -> str:
    found = reach(labels)
    return f" Their boxes reach to {found[0]:.0f} pixels across and {found[1]:.0f} down." if found else ""
