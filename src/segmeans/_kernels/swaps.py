"""Escape from k-means' local optima: move one centre far, run Lloyd, and keep the result if it is better."""

import numpy as np

from .compile import helper, kernel, routine
from .lloyd import iterate
from .nearest import distances, fill_table, workspace
from .planes import LANES
from .vector import minimum, splat, store

_TOLERANCE = 3e-4


@routine
def _measure(planes: np.ndarray, count: int, table: np.ndarray, k: int, gaps: np.ndarray) -> None:
    """Each point's squared distance to its nearest centre."""
    for at in range(0, count, LANES):
        nearest = splat(np.inf, planes, LANES)
        for center in range(k):
            nearest = minimum(distances(planes, at, table, center), nearest)
        store(gaps, at, nearest)


@helper
def _rank_by_loss(centers: np.ndarray, sums: np.ndarray, losses: np.ndarray, ranking: np.ndarray) -> None:
    """Order the centres by the error that merging each into the class that suits it best would add."""
    k, dims = centers.shape
    for a in range(k):
        losses[a] = np.inf
        for b in range(k):
            if a != b:
                squared = 0.0
                for axis in range(dims):
                    squared += (centers[a, axis] - centers[b, axis]) ** 2
                losses[a] = min(losses[a], squared / (1 / sums[a, dims] + 1 / sums[b, dims]))
        at = a
        while at and losses[a] < losses[ranking[at - 1]]:
            ranking[at] = ranking[at - 1]
            at -= 1
        ranking[at] = a


@helper
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for at in range(source.size):
        target.flat[at] = source.flat[at]


@kernel
def swap_search(
    planes: np.ndarray, weights: np.ndarray, count: int, centers: np.ndarray, trials: int
) -> tuple[float, int]:
    """Improve two or more `centers` in place, on weighted points. Returns the error and Lloyd's iterations.

    A trial moves a centre to a point drawn by weighted squared distance, with a fixed seed.
    """
    k, dims = centers.shape
    width = planes.shape[1]
    labels, sums = np.full(width, -1, np.int32), np.zeros((k, dims + 2))
    best, iterations = iterate(
        planes, weights, count, centers, labels, sums, np.int64(50), _TOLERANCE, np.inf
    )
    new_centers, new_labels, new_sums = (
        np.empty((k, dims)),
        np.empty(width, np.int32),
        np.empty((k, dims + 2)),
    )
    table, _ = workspace(planes, k, dims)
    gaps, cumulative = np.empty(width, planes.dtype), np.empty(count)
    losses, ranking = np.empty(k), np.empty(k, np.int64)
    state, changed = np.uint64(1), True
    for trial in range(trials):
        point = 0
        if (
            changed
        ):  # First try the worst-served point, so that a small distinct object is never left to luck.
            fill_table(centers, table)
            _measure(planes, count, table, k, gaps)
            _rank_by_loss(centers, sums, losses, ranking)
            running, worst = 0.0, 0.0
            for at in range(count):
                share = np.float64(weights[at]) * gaps[at]
                running += share
                cumulative[at] = running
                if share > worst:
                    worst, point = share, at
            if running == 0:
                break
        else:
            state += np.uint64(0x9E3779B97F4A7C15)  # Golden-ratio steps cover the points evenly.
            drawn, high = (state >> np.uint64(11)) * 2.0**-53 * cumulative[count - 1], count - 1
            while point < high:
                middle = (point + high) // 2
                point, high = (middle + 1, high) if cumulative[middle] <= drawn else (point, middle)
        # Every other trial moves one of the three centres that would be missed least; the rest take turns.
        moving = ranking[0] if changed else ranking[trial // 2 % min(k, 3)] if trial % 2 else trial // 2 % k
        _copy(centers, new_centers)
        _copy(labels, new_labels)
        _copy(sums, new_sums)
        for axis in range(dims):
            new_centers[moving, axis] = planes[axis, point]
        error, done = iterate(
            planes, weights, count, new_centers, new_labels, new_sums, np.int64(50), _TOLERANCE, best
        )
        iterations += done
        changed = error < best * (1 - _TOLERANCE)
        if changed:
            _copy(new_centers, centers)
            labels.fill(-1)
            sums.fill(0)
            best, done = iterate(
                planes, weights, count, centers, labels, sums, np.int64(50), _TOLERANCE, np.inf
            )
            iterations += done
    return best, iterations
