"""A user's points and weights, brought to a scale where arithmetic is safe, and the answer brought back."""

import math

import numpy as np

from .._summaries.points import Points, check_finite, make_points
from .._summaries.rescaling import UNSCALED, Rescaling
from .lloyd import Fit, assign_all, fill_empty, nearest_centers, no_classes

_FLOAT32_RANGE = 2.0**-20, 2.0**40  # Sums of squares of such values neither overflow nor vanish in float32.


class Problem:
    """Checked (n, dims) points to cluster. With `narrow`, float32 points stay float32 where that is safe.

    Attributes
    ----------
    rows : the points whose weight is not 0
    weights : their weights, divided by a power of two so that none is over 1
    points : the rows laid out for the kernels, after `rescaling`
    """

    def __init__(self, rows: np.ndarray, weights: np.ndarray | None = None, *, narrow: bool = False) -> None:
        self._all, self._exponent, self._narrow = rows, 0, narrow
        if weights is not None:
            if not weights.all():
                rows, weights = rows[weights > 0], weights[weights > 0]
            self._exponent = math.frexp(weights.max())[1]
            with np.errstate(under="ignore"):
                weights = np.maximum(np.ldexp(weights, -self._exponent), 2.0**-1000)
        self.rows, self.weights = rows, weights
        self.points, self.rescaling = _lay_out(rows, weights, narrow)

    def admit(self, centers: np.ndarray) -> np.ndarray:
        """A user's centres on the points' scale. Call this first: centres far out change `points`."""
        centers = np.array(centers, np.float64, order="C")
        largest = check_finite(centers, centers.shape[1])
        too_far = largest > (_FLOAT32_RANGE[1] if self.points.planes.itemsize == 4 else 2.0**470)
        if too_far or self.rescaling is not UNSCALED:
            self.points, self.rescaling = _lay_out(self.rows, self.weights, False, centers)
        return self.rescaling.apply(centers)

    def conclude(self, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Given centres on the points' scale, return the centres in the user's units, labels and inertia.

        No class is left empty. It takes the farthest point, or is dropped if every point is on a centre.
        """
        points, centers = self.points, np.array(centers, np.float64, order="C")
        labels, sums = no_classes(points, len(centers))
        for _ in range(len(centers) + 1):  # Each round puts another centre on a point for good.
            centers = centers.astype(points.planes.dtype).astype(np.float64)
            error = assign_all(points, centers, labels, sums)
            filled = sums[:, -1] > 0
            if filled.all() or not fill_empty(points, labels, ~filled, centers):
                break
        labels, centers = labels[: points.size], self.rescaling.undo(centers[filled])
        if len(self.rows) < len(self._all):
            labels = label_rows(self._all, centers, narrow=self._narrow)
        elif not filled.all():
            labels = (np.cumsum(filled, dtype=np.int32) - 1)[labels]
        return centers, labels, self.inertia(error)

    def nearest(self, centers: np.ndarray) -> Fit:
        """The labels of `points` and their error, for centres in the user's units."""
        centers = self.admit(centers)
        return nearest_centers(self.points, centers)

    def inertia(self, error: float) -> float:
        """An error of `points`, in the user's units."""
        return self.rescaling.original_error(error, self._exponent)


def label_rows(rows: np.ndarray, centers: np.ndarray, *, narrow: bool = False) -> np.ndarray:
    """The nearest centre of each row, as int32."""
    return Problem(rows, narrow=narrow).nearest(centers).labels[: len(rows)]


def _lay_out(
    rows: np.ndarray, weights: np.ndarray | None, narrow: bool, centers: np.ndarray | None = None
) -> tuple[Points, Rescaling]:
    """The points, rescaled to suit both them and any `centers`."""
    low, high = _FLOAT32_RANGE
    narrow = narrow and rows.dtype.char == "f" and (weights is None or weights.min() > low)
    points = make_points(rows, weights, np.float32 if narrow else np.float64)
    own = points.planes[: points.dims]
    if not low < check_finite(own, points.size) < high and narrow:
        points = make_points(own[:, : points.size].T, weights)
    return points.rescaled(centers)
