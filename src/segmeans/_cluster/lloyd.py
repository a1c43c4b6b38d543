"""Lloyd's iterations, in one kernel call for few points and in slices for many."""

from typing import NamedTuple

import numpy as np

from .._kernels.lloyd import assign, class_means, iterate, move_centers, refill
from .._kernels.planes import LANES
from .._summaries.points import Points
from .._threads import over_slices

_ONE_CALL = 1 << 31  # Multiply-adds that one kernel call may take, so that Ctrl-C is prompt.
_ONE_SLICE = 1 << 22


class Fit(NamedTuple):
    """(k, dims) centres, the class of each point, the error about those centres, and the iterations run."""

    centers: np.ndarray
    labels: np.ndarray
    error: float
    iterations: int
    weights: np.ndarray | None = None  # Of the classes.


def lloyd(points: Points, start: np.ndarray, most: int, tolerance: float) -> Fit:
    """Iterate until moving the centres saves at most `tolerance` of the error, or `most` times.

    The centres are the means of the labels. An emptied class takes the point farthest from its centre.
    """
    centers = np.array(start, np.float64, order="C")
    k, dims = centers.shape
    planes, weights, size = points.planes, points.weights, points.size
    labels, sums = np.full(planes.shape[1], -1, np.int32), np.zeros((k, dims + 2))
    if size * centers.size * most <= _ONE_CALL and size <= 1 << 16:
        error, done = iterate(planes, weights, size, centers, labels, sums, most, tolerance, np.inf)
        return Fit(centers, labels, error, done, sums[:, dims])
    error, worst, done = 0.0, 0.0, 0
    while done < most:
        done += 1
        error = assign_all(points, centers, labels, sums)
        worst = max(worst, error)
        if error < worst * 2.0**-20:  # See `iterate`.
            labels.fill(-1)
            sums.fill(0)
            worst = assign_all(points, centers, labels, sums)
        saved, empty = move_centers(sums, centers)
        if empty and refill(planes, size, labels, sums, centers):
            continue
        error = max(error - saved, 0.0)
        if saved <= tolerance * error:
            break
    return Fit(centers, labels, error, done, sums[:, dims])


def assign_all(points: Points, centers: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> float:
    """Give every point its nearest centre, updating `labels` and `sums`. Returns the error."""

    def job(start: int, stop: int) -> tuple[float, np.ndarray]:
        change = np.zeros_like(sums)
        return assign(points.planes, points.weights, start, stop, centers, labels, change), change

    error, step = 0.0, max(_ONE_SLICE // centers.size // LANES, 16) * LANES
    for part, change in over_slices(job, points.size, step, 0.03 * centers.size):
        error += part
        sums += change
    return error


def nearest_centers(points: Points, centers: np.ndarray) -> Fit:
    """The labels and error that these centres give, without moving them."""
    centers = np.array(centers, np.float64, order="C")
    labels = np.full(points.planes.shape[1], -1, np.int32)
    sums = np.zeros((len(centers), points.dims + 2))
    return Fit(centers, labels, assign_all(points, centers, labels, sums), 0, sums[:, -2])


def means(points: Points, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean of every row, exact when its points are equal, and its weight."""
    found = np.zeros((len(fit.centers), points.rows))
    found[:, : points.dims] = fit.centers
    return found, class_means(points.planes, points.weights, points.size, fit.labels, found)
