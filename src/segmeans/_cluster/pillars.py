"""Pillar seeding (Barakbah and Kiyoki, 2009): far apart in accumulated distance, but never an outlier."""

import math
from typing import Any, NamedTuple

import numpy as np

from .._arguments import real_number, whole_number
from .._kernels.cluster.pillar_boxes import GRID_LANES, GRID_REACH, round_to_grid, split_leaves
from .._kernels.cluster.pillar_neighbours import NONE, UNFINISHED, best_point
from .._kernels.cluster.pillar_points import ALPHA, BETA, UPPER, add_pillar, start_scores, try_candidates
from .._kernels.pixels.planes import new_planes
from .._kernels.pixels.sampling import spread_ranks
from .._pixels import as_points, as_weights
from .._summaries.points import Points, check_finite

_ONE_CALL = 1 << 26  # Coordinates that one kernel call may visit, so that Ctrl-C is prompt.


class Seeds(NamedTuple):
    """The indices of the pillars, and how many points were ruled out as outliers on the way."""

    indices: np.ndarray
    rejected: int


def pillar(
    points: Any, k: int, *, weights: Any = None, alpha: float = ALPHA, beta: float = BETA
) -> np.ndarray:
    """Choose starting points for k-means that lie far apart and are not outliers.

    Each pillar is the point with the greatest summed distance from the mean and the earlier pillars, among
    those with enough neighbours. When no point left has enough, it is the one with the most. Ties go to the
    lowest index.

    The time is about linear, unless nearly all the points are outliers, as in noise of many dimensions.

    Parameters
    ----------
    points : (n, dimensions) or (n,) array of finite numbers
    k : int
        Pillars wanted. No two are equal, so there are fewer when there are fewer distinct points.
    weights : (n,) array, optional
        A point of weight 2 counts as two points, and one of weight 0 as none.
    alpha : float
        A pillar needs ``alpha * n / k`` neighbours, itself included.
    beta : float
        Neighbours lie within `beta` times the greatest distance from the mean.

    Returns
    -------
    int64 array
        Indices into `points`, in the order chosen.

    References
    ----------
    Barakbah and Kiyoki, "A New Approach for Image Segmentation using Pillar-Kmeans Algorithm", 2009.

    Examples
    --------
    >>> pillar([0, 1, 2, 3, 50, 51, 52, 53, 100], 2, alpha=0.5).tolist()  # 100 is an outlier.
    [0, 7]
    """
    rows, k = as_points("points", points), whole_number("k", k, 1)
    alpha, beta = real_number("alpha", alpha, 0), real_number("beta", beta, 0)
    weights = as_weights(weights, len(rows))
    if weights is None or weights.all():
        return find_pillars(rows, k, weights, alpha, beta).indices
    counted = np.flatnonzero(weights)
    return counted[find_pillars(rows[counted], k, weights[counted], alpha, beta).indices]


def quick_pillars(
    rows: np.ndarray, k: int, weights: np.ndarray | None = None, alpha: float = ALPHA, beta: float = BETA
) -> np.ndarray:
    """Indices to start k-means from: `pillar`, but of a spread sample where that could take long.

    Proving that most points are outliers is slow, and quadratic in many dimensions, where boxes rule out
    little. So many points are reduced first, as the paper reduces an image.
    """
    size = max(1 << 16 if rows.shape[1] <= 3 else 1 << 13, 16 * k)
    if len(rows) > size:
        shares = np.arange(1.0, len(rows) + 1) if weights is None else np.cumsum(weights / weights.max())
        draws = (spread_ranks(size, size << 16) + 0.5) * (shares[-1] / (size << 16))
        sampled, repeats = np.unique(shares.searchsorted(draws), return_counts=True)
        counted = None if sampled.size == size else repeats
        chosen = sampled[pillar(rows[sampled], k, weights=counted, alpha=alpha, beta=beta)]
        if chosen.size == k:
            return chosen
    return pillar(rows, k, weights=weights, alpha=alpha, beta=beta)


def find_pillars(rows: np.ndarray, k: int, weights: np.ndarray | None, alpha: float, beta: float) -> Seeds:
    """`pillar` of checked (points, dims) rows and positive weights."""
    size, dims = rows.shape
    planes = _planes(rows, weights)
    state, mean = np.empty((3, planes.shape[1])), np.empty((dims, 1))
    reach, limit, weight = start_scores(planes, size, beta, mean, state)
    enough = min(alpha * weight / min(k, 1e300), 2.0 * weight)
    pillars, found, rejected = np.empty(min(k, size), np.int64), 0, 0

    # Sorting the points into boxes costs several passes, so it waits until outliers have cost as much.
    patience, step = max(dims, (1 << 19) // (size * dims)), max(_ONE_CALL // (size * dims), 1)
    while found < pillars.size and rejected < patience:
        some, allowed = pillars[found : found + step], min(patience - rejected, step)
        more, failed = try_candidates(planes, size, state, limit, enough, some, allowed)
        found, rejected = found + more, rejected + failed
        if more < some.size and failed < allowed:
            return Seeds(pillars[:found], rejected)
    if found == pillars.size:
        return Seeds(pillars, rejected)

    leaves = _Leaves(planes, size, mean, reach, limit, weights is not None)
    leaves.reorder(state)
    for index in range(found, pillars.size):
        point = leaves.best(state, enough)
        if point == NONE and (point := leaves.best(state, math.inf)) == NONE:
            pillars = pillars[:index]
            break
        pillars[index] = leaves.order[point]
        add_pillar(planes, size, state, point)
    upper = state[UPPER, :size]
    return Seeds(pillars, int(np.count_nonzero((upper >= 0) & (upper < enough))))


def _planes(rows: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The points as planes, scaled so that no square overflows. Their weights are scaled to whole numbers."""
    size, dims = rows.shape
    planes = new_planes(dims + 1, size + GRID_LANES, np.float64)
    planes[:, size:] = 0
    for start in range(0, size, 2048):  # Transposing in tiles stays in the cache.
        planes[:dims, start : min(start + 2048, size)] = rows[start : start + 2048].T
    if rows.dtype.kind == "f":
        check_finite(planes[:dims], size)
        planes = Points(planes, size, dims, True).rescaled()[0].planes
    with np.errstate(under="ignore"):
        if weights is None:
            planes[dims, :size] = 1
        else:
            weights = np.ldexp(weights, -math.frexp(weights.max())[1])
            planes[dims, :size] = np.ceil(np.ldexp(weights, 52 - math.frexp(weights.sum())[1]))
    return planes


class _Leaves:
    """Points sorted, in place, into small bounding boxes."""

    def __init__(
        self, planes: np.ndarray, size: int, mean: np.ndarray, reach: float, limit: float, weighted: bool
    ) -> None:
        dims = len(mean)
        self._most = 512 if dims > 8 else min(max(math.isqrt(size), 64), 512)
        self.order, stops, edges = np.arange(size), np.empty(size, np.int64), np.empty(size + 1, np.int64)
        stops[0], edges[0], waiting, count = size, 0, 1, 0
        while waiting:
            waiting, count = split_leaves(planes, self.order, self._most, stops, waiting, edges, count)
        edges, boxes = edges[: count + 1].copy(), new_planes(2 * dims + 1, count, np.float64)
        boxes[:dims, :count] = np.minimum.reduceat(planes[:dims, :size], edges[:-1], axis=1)
        boxes[dims:-1, :count] = np.maximum.reduceat(planes[:dims, :size], edges[:-1], axis=1)
        boxes[-1, :count] = np.add.reduceat(planes[dims, :size], edges[:-1])

        grid, scale = new_planes((dims + 3) // 2, size + GRID_LANES, np.int32), GRID_REACH / (reach or 1)
        round_to_grid(planes, size, mean, scale, grid)
        # Rounding moves each coordinate of each point by at most a half.
        radius, slack = min(math.sqrt(limit) * scale, 2.5 * GRID_REACH), math.sqrt(dims) + 0.01
        inner = int((radius - slack) ** 2) if radius > slack else -1
        self._edges, radii = edges, (limit, inner, int((radius + slack) ** 2))
        self._tree = planes, grid, boxes, edges, radii, weighted

    def reorder(self, state: np.ndarray) -> None:
        """Put `state` in the leaves' order. A large leaf's points are equal, so only its first is kept."""
        for row in state:
            row[: self.order.size] = row[self.order]
        for leaf in np.flatnonzero(np.diff(self._edges) > self._most):
            start, stop = self._edges[leaf : leaf + 2]
            first = start + self.order[start:stop].argmin()
            state[:, start:first] = state[:, first + 1 : stop] = -np.inf

    def best(self, state: np.ndarray, enough: float) -> int:
        """See `best_point`."""
        point = UNFINISHED
        while point == UNFINISHED:
            point = best_point(self._tree, self.order, state, enough, self._most)
        return point
