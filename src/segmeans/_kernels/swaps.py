"""Escape from k-means' local optima: move one centre far, run Lloyd, and keep the result if it is better."""

import numpy as np

from .compile import helper, kernel, routine
from .lloyd import iterate
from .nearest import distances, fill_table, workspace
from .planes import LANES
from .vector import load, maximum, minimum, splat, store

_TOLERANCE = 3e-4


@routine
def _measure(planes: np.ndarray, count: int, table: np.ndarray, k: int, gaps: np.ndarray) -> None:
    """Each point's squared distance to its nearest centre (row 0 of `gaps`) and to its second (row 1)."""
    for at in range(0, count, LANES):
        first = second = splat(np.inf, planes, LANES)
        for center in range(k):
            squared = distances(planes, at, table, center)
            first, second = minimum(squared, first), minimum(maximum(squared, first), second)
        store(gaps, at, first)
        store(gaps, gaps.shape[1] + at, second)


@helper
def _cheapest_to_lose(
    planes: np.ndarray,
    weights: np.ndarray,
    count: int,
    point: int,
    labels: np.ndarray,
    gaps: np.ndarray,
    losses: np.ndarray,
) -> int:
    """The centre whose points would mind least if it moved to `point`. `labels` are the nearest centres."""
    width = gaps.shape[1]
    for at in range(0, count, LANES):
        squared = distances(planes, at, planes[: losses.shape[1]], point)
        loss = minimum(load(gaps, width + at, LANES), squared) - minimum(load(gaps, at, LANES), squared)
        store(gaps, 2 * width + at, loss * load(weights, at, LANES))
    for center in range(losses.shape[0]):
        losses[center, 0] = 0
    for at in range(count):
        losses[np.uint64(labels[at]), 0] += gaps[2, at]
    cheapest = 0
    for center in range(losses.shape[0]):
        cheapest = center if losses[center, 0] < losses[cheapest, 0] else cheapest
    return cheapest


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
    gaps, cumulative, losses = np.empty((3, width), planes.dtype), np.empty(count), np.empty((k, dims))
    state, changed = np.uint64(1), True
    for trial in range(trials):
        point = 0
        if (
            changed
        ):  # First try the worst-served point, so that a small distinct object is never left to luck.
            fill_table(centers, table)
            _measure(planes, count, table, k, gaps)
            running, worst = 0.0, 0.0
            for at in range(count):
                share = np.float64(weights[at]) * gaps[0, at]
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
        moving = trial // 2 % k
        if changed or trial % 2:
            moving = _cheapest_to_lose(planes, weights, count, point, labels, gaps, losses)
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
