"""A start for k-means on any points: the best of the swap search and of further k-means++ attempts."""

import numpy as np

from .._arguments import MAX_CLASSES
from .._pixels import read_pixels
from .._summaries.levels import count_levels
from .._summaries.points import Points, join_points, to_buckets
from .._threads import over_slices
from .exact import optimal_centers
from .lloyd import Fit
from .plus_plus import plus_plus
from .problem import Problem
from .search import polish, search

_BUCKETS = 8192  # About how many buckets stand in for a large set of points.
_SEARCH_ALONE_UP_TO = 32  # For more classes the search tries few swaps, and k-means++ can beat it.


def find_start(problem: Problem, k: int, attempts: int) -> np.ndarray:
    """At most k near-optimal centres on the points' scale; fewer only if there are fewer distinct points."""
    points = problem.points
    if points.dims == 1 and not points.weighted and k <= MAX_CLASSES:
        values = points.planes[0, : points.size]
        return optimal_centers(count_levels(read_pixels(values).assumed_finite(), k), k)
    summary = _summarise(points, k)
    centers = best_search(summary, k, attempts).centers
    return centers if summary.size == points.size else polish(points, centers).centers


def best_search(points: Points, k: int, attempts: int) -> Fit:
    """The best of the swap search and of k-means++ from fixed seeds. May reorder the points."""
    best, random = search(points, k), np.random.default_rng(0)
    for _ in range(attempts - (k <= _SEARCH_ALONE_UP_TO) if 1 < k == len(best.centers) else 0):
        fit = polish(points, plus_plus(points, k, random))
        if fit.error < best.error:
            best = fit
    return best


def _summarise(points: Points, k: int) -> Points:
    """A copy of few points, or buckets of many."""
    step = max(2 * _BUCKETS, 32 * k)
    most = step if points.size <= step else max(4 * k, _BUCKETS * step // points.size)

    def job(start: int, stop: int) -> Points:
        part = join_points(points._replace(planes=points.planes[:, start:stop], size=stop - start))
        return part if points.size <= step else to_buckets(part, most)

    return join_points(*over_slices(job, points.size, step, 5.0 * points.dims))
