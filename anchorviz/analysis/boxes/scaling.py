"""Scales boxes from label coordinates to input pixels."""

import warnings
from dataclasses import dataclass

import numpy as np

from anchorviz.analysis.settings.table import Settings
from anchorviz.core.resize import RESIZES, Resize
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.labels.dataset.table import clip
from anchorviz.types import Bools, Floats, Ints, Size

_EDGE_TOLERANCE = 0.01  # a box may cross the image's edge by this share of the image's side and not count as cut
# The image size that the user gave is wrong if more than these shares of the boxes are fully or partly outside.
_MAX_OUTSIDE, _MAX_CUT, _FEW_BOXES = 0.01, 0.25, 10
_DECIMALS = 9  # rounding makes 30.1 - 20.1 equal to 20.1 - 10.1


@dataclass(frozen=True, eq=False)
class ScaledBoxes:
    """Boxes in input pixels, in the order of `labels.boxes`."""

    rows: Ints
    """Positions in `labels.boxes`."""
    sizes: Floats
    """(N, 2) width and height in input pixels."""
    centres: Floats
    """(N, 2) in input pixels, NaN if the labels give no position. With tiles, relative to the whole image."""
    image_sizes: Floats
    """(images, 2) the size of each image, or of its tiles, in input pixels before padding."""
    outside: Ints
    """The rows that were dropped because they lie outside the image size that the user gave."""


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

    `image_size` is used for images whose size the files do not give. With `tile`, boxes are scaled by input / tile.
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
        raise InputError("Give input_size and resize: input_sizes uses no detector, so it has no defaults for them.")
    if given.resize == "short-side" and given.input_size[0] != given.input_size[1]:
        raise InputError('With resize="short-side", input_size is one number, and max_size caps the long side.')
    if given.resize != "short-side" and given.max_size:
        raise InputError('max_size works only with resize="short-side". Leave it out.')
    chosen = ~labels.boxes["ignored"].to_numpy() | given.include_ignored
    scaling = RESIZES[given.resize](given.input_size, given.max_size)
    scaled_boxes = scale_boxes(labels, chosen, scaling, given.image_size, given.tile)
    if len(scaled_boxes.outside):
        warnings.warn(
            f"{len(scaled_boxes.outside)} boxes lie outside an image of {image_size} and are left out.", stacklevel=2
        )
    return scaled_boxes.sizes


def image_sizes_of(labels: Labels, image_size: Size | None) -> Floats:
    """(images, 2) in pixels, and NaN where neither the files nor `image_size` give one."""
    sizes = labels.images[["width", "height"]].to_numpy(float, copy=True)
    if image_size is not None:
        sizes[np.isnan(sizes[:, 0])] = image_size
    return sizes


def frames_of(image_sizes: Floats, tile: Size | None) -> Floats:
    """The size that is scaled to the input: the image's or the tile's. As in SAHI, tiles are cut to the image."""
    return image_sizes if tile is None else np.fmin(image_sizes, tile)


def scaled_images(image_sizes: Floats, resize: Resize, tile: Size | None) -> Floats:
    """Each whole image in input pixels. With tiles, that is larger than the input."""
    if tile is None:
        return resize.scaled(image_sizes)
    return image_sizes * resize.scales(frames_of(image_sizes, tile))


def scale_boxes(
    labels: Labels, chosen: Bools, resize: Resize, image_size: Size | None, tile: Size | None
) -> ScaledBoxes:
    """The chosen boxes in input pixels. Raises InputError if that needs an image size that is not known."""
    boxes, images = labels.boxes, image_sizes_of(labels, image_size)
    image_codes = boxes["image"].cat.codes.to_numpy()
    frames = frames_of(images, tile)
    scale, scaled_frames = resize.scales(frames), resize.scaled(frames)
    extent = scaled_images(images, resize, tile)
    padding = resize.padding(extent) if tile is None else np.zeros_like(extent)
    if np.isnan(images).any():
        lacks_extent, lacks_scale = (np.isnan(each[:, 0])[image_codes] for each in (extent, scale))
        if (unknown := np.where(boxes["normalised"].to_numpy(), lacks_extent, lacks_scale) & chosen).any():
            raise _ask_image_size(labels, unknown)

    rows = np.flatnonzero(chosen).astype(np.int32)
    image, normalised = image_codes[rows], boxes["normalised"].to_numpy()[rows]
    sizes, centres = np.empty((len(rows), 2)), np.empty((len(rows), 2), np.float32)
    cut = np.zeros(len(rows), bool)
    for axis, (start_name, side_name) in enumerate((("x", "width"), ("y", "height"))):
        start, side = boxes[start_name].to_numpy()[rows], boxes[side_name].to_numpy()[rows]
        if image_size is not None:
            limit = np.where(normalised, 1, images[image, axis])
            cut |= np.nan_to_num(start) + side > limit * (1 + _EDGE_TOLERANCE)
            clip(start, side, limit)
        factor = np.where(normalised, extent[image, axis], scale[image, axis])
        sizes[:, axis] = side * factor
        centres[:, axis] = (start + side / 2) * factor + padding[image, axis]
        if tile is not None:
            np.minimum(sizes[:, axis], scaled_frames[image, axis], out=sizes[:, axis])

    inside = (sizes[:, 0] > 0) & (sizes[:, 1] > 0)
    outside = rows[~inside]
    if len(outside) > _MAX_OUTSIDE * len(rows) or cut.sum() > max(_MAX_CUT * len(rows), _FEW_BOXES):
        raise InputError(
            f"An image of the size given cuts off {cut.sum():,} of the boxes. Either that size is wrong, or "
            f"the columns were read wrongly.{_extent_text(labels)}",
            argument="image_size",
            hint="Give another image_size.",
        )
    if len(outside):
        rows, sizes, centres = rows[inside], sizes[inside], centres[inside]
    np.maximum(sizes.round(_DECIMALS, out=sizes), 10.0**-_DECIMALS, out=sizes)
    return ScaledBoxes(rows, sizes, centres, scaled_frames.round(_DECIMALS), outside)


def _ask_image_size(labels: Labels, unknown: Bools) -> InputError:
    names = labels.boxes["image"][unknown].unique()
    which = f"{len(names):,} of the images (such as {names[0]})" if labels.per_image else "the images"
    return InputError(
        f"The files do not give the size of {which}, and the anchors depend on it.{_extent_text(labels)}",
        hint="Give image_size=(width, height), or add the images or an image_sizes.csv (filename,width,height).",
        argument="image_size",
    )


def box_extent(labels: Labels) -> tuple[float, float] | None:
    """The largest x and y that pixel boxes reach in images of unknown size. None if there are no such boxes."""
    unknown = labels.images["width"].isna().to_numpy()[labels.boxes["image"].cat.codes]
    boxes = labels.boxes.loc[unknown & ~labels.boxes["normalised"].to_numpy(), ["x", "y", "width", "height"]].fillna(0)
    return ((boxes["x"] + boxes["width"]).max(), (boxes["y"] + boxes["height"]).max()) if len(boxes) else None


def _extent_text(labels: Labels) -> str:
    found = box_extent(labels)
    return f" Their boxes reach to {found[0]:.0f} pixels across and {found[1]:.0f} down." if found else ""
