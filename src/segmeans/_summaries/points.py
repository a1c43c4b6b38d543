"""Weighted points, laid out for the clustering kernels."""

from typing import NamedTuple

import numpy as np

from .._kernels.pixels.planes import new_planes
from .._kernels.summaries.buckets import split_buckets
from .._kernels.summaries.magnitudes import magnitude_range
from .rescaling import UNSCALED, Rescaling


class Points(NamedTuple):
    """`size` points as the columns of `planes`.

    The first `dims` rows are coordinates. If `weighted`, the last holds positive weights. Any rows in
    between hold each point's colour, when its coordinates are features.
    """

    planes: np.ndarray
    size: int
    dims: int
    weighted: bool

    @property
    def rows(self) -> int:
        """Rows other than the weights."""
        return len(self.planes) - self.weighted

    @property
    def weights(self) -> np.ndarray:
        """The row of weights, or an empty array when each is 1."""
        return self.planes[-1] if self.weighted else self.planes[0, :0]

    def rescaled(self, centers: np.ndarray | None = None) -> tuple["Points", Rescaling]:
        """The points scaled so that they are safe to square, and the scaling used. It suits `centers` too."""
        if self.planes.itemsize == 4:  # float32 planes are only ever made from moderate values.
            return self, UNSCALED
        rescaling = Rescaling.of(self.planes[: self.rows], self.size, centers)
        if rescaling is UNSCALED:
            return self, rescaling
        planes = self.planes.copy()
        for row in planes[: self.rows, : self.size]:
            row[:] = rescaling.apply(row)
        return self._replace(planes=planes), rescaling


def check_finite(rows: np.ndarray, count: int) -> float:
    """Refuse NaN and infinity among the first `count` values of each row. Returns the greatest magnitude.

    The rows are a copy of a user's points. Those were checked before the copy, but another thread may have
    changed them since.
    """
    largest = magnitude_range(rows, count)[1]
    if largest == np.inf:
        raise ValueError("points holds NaN or infinity; pass only the finite rows")
    return largest


def make_points(rows: np.ndarray, weights: np.ndarray | None = None, dtype: type = np.float64) -> Points:
    """From (points, dims) `rows` and positive weights."""
    size, dims = rows.shape
    planes = new_planes(dims + (weights is not None), size, dtype)
    for start in range(0, size, 4096):  # Transposing in tiles stays in the cache.
        planes[:dims, start : min(start + 4096, size)] = rows[start : start + 4096].T
    if weights is not None:
        planes[-1, :size] = weights
    return Points(planes, size, dims, weights is not None)


def to_buckets(points: Points, most: int) -> Points:
    """At most `most` weighted float64 buckets with the points' true means. May reorder the points."""
    most = min(most, points.size)
    buckets = new_planes(points.rows + 1, most, np.float64)
    if not most:
        return Points(buckets, 0, points.dims, True)
    points, rescaling = points.rescaled()
    size = split_buckets(points.planes, points.size, points.dims, points.weighted, buckets, most)
    buckets[:, size:].fill(0)
    if rescaling is not UNSCALED:
        buckets[:-1] = rescaling.undo(buckets[:-1])
    return Points(buckets, size, points.dims, True)


def join_points(*parts: Points) -> Points:
    """All the points of several sets of one kind."""
    first, size, at = parts[0], sum(part.size for part in parts), 0
    planes = new_planes(len(first.planes), size, first.planes.dtype)
    for part in parts:
        planes[:, at : at + part.size] = part.planes[:, : part.size]
        at += part.size
    return first._replace(planes=planes, size=size)
