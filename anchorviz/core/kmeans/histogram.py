"""A histogram of box sizes. The search runs on its weighted bins, so its speed does not depend on the box count."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchorviz.types import Floats, Ints

_LEVELS = 1 << 16  # cells along each axis of log size
_BITS = np.arange(16, dtype=np.uint32)
# Each cell number with a zero between its bits, so that two of them interleave into a Z-order key.
_SPREAD = (((np.arange(_LEVELS, dtype=np.uint32)[:, None] >> _BITS) & 1) << (2 * _BITS)).sum(axis=1, dtype=np.uint32)
_SMALLEST = 1e-15  # the smallest side, as a share of the largest, so that areas still fit in float32


@dataclass(frozen=True, eq=False)
class Points:
    """Weighted sizes in float32. Each weight is the share of the boxes that the point represents."""

    w: Floats
    h: Floats
    weight: Floats

    @classmethod
    def of(cls, sizes: Floats, counts: Ints) -> "Points":
        w, h = np.ascontiguousarray(sizes.T, np.float32)
        return cls(w, h, (counts / counts.sum()).astype(np.float32))

    def __len__(self) -> int:
        return len(self.w)

    @cached_property
    def area(self) -> Floats:
        return self.w * self.h

    @cached_property
    def sizes(self) -> Floats:
        return np.stack([self.w, self.h]).T


class SizeHistogram:
    """Box sizes divided by the largest side. The histogram does not depend on the order or the scale of the boxes."""

    def __init__(self, sizes: Floats) -> None:
        self.scale = float(sizes.max())
        pairs = np.empty(sizes.shape, np.float32)
        np.divide(sizes, self.scale, out=pairs, casting="same_kind")
        keys = np.maximum(pairs, _SMALLEST, out=pairs).view(np.uint64).ravel()
        keys.sort()
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        self.distinct: Floats = keys[starts].view(np.float32).reshape(-1, 2)
        self.counts: Ints = np.diff(starts, append=len(keys))
        self._points: dict[int, Points] = {}

    def points(self, most: int) -> Points:
        """At most this many points: the sizes themselves if they are few enough, else the centres of bins."""
        most = min(most, len(self.distinct))
        if most not in self._points:
            exact = most == len(self.distinct)
            self._points[most] = Points.of(self.distinct, self.counts) if exact else self._bins(most)
        return self._points[most]

    @cached_property
    def _curve(self) -> tuple[Ints, Floats]:
        """The sorted Z-order codes of the sizes in (log w, log h), and cumulative sums. A bin is a slice of them."""
        logs = np.log(self.distinct.T, order="C")
        low = logs.min(axis=1, keepdims=True)
        cells = ((logs - low) * ((_LEVELS - 1) / max((logs - low).max(), 1e-6))).astype(np.uint16)
        keys = (_SPREAD[cells[0]] << 1 | _SPREAD[cells[1]]).astype(np.uint64) << np.uint64(32)
        keys |= np.arange(len(keys), dtype=np.uint64)
        keys.sort()
        order = (keys & np.uint64(0xFFFFFFFF)).astype(np.intp)
        x, y, n = logs[0, order].astype(float), logs[1, order].astype(float), self.counts[order]
        sums = np.zeros((4, len(keys) + 1))
        for row, values in zip(sums, (n, n * x, n * y, n * (x * x + y * y)), strict=True):
            np.cumsum(values, out=row[1:])
        return (keys >> np.uint64(32)).astype(np.int64), sums

    def _bins(self, most: int) -> Points:
        """At most `most` bins. The bins with the largest error are split first, so dense regions get small bins."""
        codes, sums = self._curve
        edges = np.array([0, len(codes)])
        while True:
            n, x, y, squares = np.diff(sums[:, edges])
            first, last = codes[edges[:-1]], codes[edges[1:] - 1]
            error = np.where(first < last, np.maximum(n * squares - x * x - y * y, 1e-12), 0)
            # Split only a third of the bins per round. Splitting all of them would give a uniform grid.
            count = min(most - len(n), len(n) // 3 + 1, int(np.count_nonzero(error)))
            if count <= 0:
                return Points.of(np.exp(np.stack([x, y], axis=1) / n[:, None]), n)
            worst = np.argpartition(-error, count - 1)[:count]
            bit = np.frexp(first[worst] ^ last[worst])[1] - 1
            edges = np.sort(np.concatenate([edges, np.searchsorted(codes, last[worst] >> bit << bit)]))
