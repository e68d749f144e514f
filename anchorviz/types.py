"""Type names shared by the whole package."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Size = tuple[int, int]
"""Width and height in pixels."""

Pairs = tuple[tuple[float, float], ...]
"""Anchors as (width, height) in input pixels."""

Masks = tuple[tuple[int, ...], ...]
"""For each feature map, finest first, the indices of its anchors."""

Progress = Callable[[float, str], None]
"""Called with the share of the work that is done, from 0 to 1, and what is being done."""


def no_progress(share: float, step: str) -> None:
    """Ignore progress."""
