"""k-means as OpenCV and scikit-learn run it: several attempts, and a stop once the centres barely move."""

from collections.abc import Callable

import numpy as np

from .._cluster.exact import optimal_centers
from .._cluster.lloyd import Fit, assign_all, means
from .._cluster.problem import Problem
from .._cluster.search import polish, search
from .._kernels.lloyd import move_centers, refill
from .._pixels import read_pixels
from .._summaries.levels import count_levels
from .._summaries.points import Points, join_points, make_points, to_cells
from .._threads import over_slices

_CELLS = 8192  # About how many stand in for a large set of points.


def find_start(problem: Problem, k: int, attempts: int) -> np.ndarray:
    """At most k near-optimal centres on the points' scale; fewer only if there are fewer distinct points."""
    points = problem.points
    if points.dims == 1 and not points.weighted:
        values = points.planes[0, : points.size]
        return optimal_centers(count_levels(read_pixels(values), k), k)
    summary = _summarise(points, k)
    centers = best_search(summary, k, attempts).centers
    return centers if summary.size == points.size else polish(points, centers).centers


def best_search(points: Points, k: int, attempts: int) -> Fit:
    """The best of several searches, which may reorder the points.

    The search is deterministic, so each attempt after the first sees the points under other random weights.
    """
    best, random = search(points, k), np.random.default_rng(0)
    weights = points.weights[: points.size] if points.weighted else 1.0
    for _ in range(attempts - 1 if k > 1 and best.error else 0):
        shaken = weights * (random.exponential(size=points.size) + 0.01)
        rows = points.planes[: points.dims, : points.size].T
        fit = polish(points, search(make_points(rows, shaken, rows.dtype.type), k).centers)
        if fit.error < best.error:
            best = fit
    return best


def _summarise(points: Points, k: int) -> Points:
    """A copy of few points, or cells of many."""
    step = max(2 * _CELLS, 32 * k)
    most = step if points.size <= step else max(4 * k, _CELLS * step // points.size)

    def job(start: int, stop: int) -> Points:
        part = join_points(points._replace(planes=points.planes[:, start:stop], size=stop - start))
        return part if points.size <= step else to_cells(part, most)

    return join_points(*over_slices(job, points.size, step, 5.0 * points.dims))


def converge(points: Points, start: np.ndarray, most: int, settled: Callable[[np.ndarray], bool]) -> Fit:
    """Up to `most` of Lloyd's iterations, until `settled` by each centre's squared move."""
    centers = np.array(start, np.float64, order="C")
    labels = np.full(points.planes.shape[1], -1, np.int32)
    sums = np.zeros((len(centers), points.dims + 2))
    error, worst, done = 0.0, 0.0, 0
    while done < most:
        done += 1
        before = centers.copy()
        error = assign_all(points, centers, labels, sums)
        worst = max(worst, error)
        if error < worst * 2.0**-20:  # A far outlier has left a class, and its rounding error stays behind.
            labels.fill(-1)
            sums.fill(0)
            worst = assign_all(points, centers, labels, sums)
        if move_centers(sums, centers)[1] and refill(points.planes, points.size, labels, sums, centers):
            continue
        with np.errstate(under="ignore"):
            if not error or settled(np.square(centers - before).sum(axis=1)):
                break
    fit = Fit(centers, labels, error, done)
    return fit._replace(centers=means(points, fit)[0])


def pad_centers(centers: np.ndarray, k: int) -> np.ndarray:
    """k centres, by repeating these. A repeat wins no point, since ties go to the lower label."""
    return np.resize(centers, (k, centers.shape[1]))
