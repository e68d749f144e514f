"""Boxes in the network's input pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from anchorviz.types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Boxes:
    sizes: Floats
    """(N, 2) width and height in input pixels."""
    centres: Floats
    """(N, 2) in input pixels, NaN if the labels give no position. With tiles, relative to the whole image."""
    images: Ints
    """(N,) a number for each box's image."""
    classes: Ints
    """(N,) positions in `class_names`."""
    class_names: Sequence[str]
    per_image: bool
    """Whether the labels say which image each box is in. If not, `images` has no meaning."""
    image_sizes: Floats | None = field(default=None, kw_only=True)
    """(images, 2) the width and height in input pixels of each image, or of its tiles, before any padding."""

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def has_positions(self) -> bool:
        return not np.isnan(self.centres).any()

    def take(self, rows: Ints, sizes: Floats | None = None) -> "Boxes":
        """The boxes in `rows`. If `sizes` is given, it replaces their sizes."""
        return Boxes(
            sizes=self.sizes.take(rows, axis=0) if sizes is None else sizes,
            centres=self.centres.take(rows, axis=0),
            images=self.images[rows],
            classes=self.classes[rows],
            class_names=self.class_names,
            per_image=self.per_image,
            image_sizes=self.image_sizes,
        )
