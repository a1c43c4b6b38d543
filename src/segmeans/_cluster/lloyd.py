"""Lloyd's iterations, in one kernel call for few points and in slices for many."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .._kernels.cluster.lloyd import assign, class_means, iterate, move_centers
from .._kernels.pixels.planes import LANES
from .._summaries.points import Points
from .._threads import over_slices

_ONE_CALL = 1 << 31  # Multiply-adds that one kernel call may take, so that Ctrl-C is prompt.
_ONE_SLICE = 1 << 22
_MOMENTUM = 0.8


class Fit(NamedTuple):
    """(k, dims) centres, the class of each point, the error about those centres, and the iterations run."""

    centers: np.ndarray
    labels: np.ndarray
    error: float
    iterations: int
    weights: np.ndarray | None = None  # Of the classes.


class Step(NamedTuple):
    """One iteration: each centre's squared move, the error that moving saved, and the error left."""

    moves: np.ndarray
    saved: float
    error: float


def lloyd(points: Points, start: np.ndarray, most: int, tolerance: float) -> Fit:
    """Iterate until moving the centres saves at most `tolerance` of the error, or `most` times.

    The centres are the means of the labels. An emptied class takes the point farthest from its centre.
    """
    if points.size > 1 << 16 or points.size * start.size * most > _ONE_CALL:
        return converge(points, start, most, lambda step: step.saved <= tolerance * step.error)
    centers = np.array(start, np.float64, order="C")
    planes, weights, size = points.planes, points.weights, points.size
    labels, sums = no_classes(points, len(centers))
    done = 0
    for last in range(len(centers), -1, -1):
        error, more = iterate(planes, weights, size, centers, labels, sums, most, tolerance, np.inf)
        done += more
        if all(sums[:, -1].tolist()) or not last or not fill_empty(points, labels, sums[:, -1] == 0, centers):
            break
    return Fit(centers, labels, error, done, sums[:, -2])


def converge(points: Points, start: np.ndarray, most: int, settled: Callable[[Step], bool]) -> Fit:
    """As `lloyd`, under the caller's rule for stopping, and in steps short enough for Ctrl-C."""
    centers = np.array(start, np.float64, order="C")
    labels, sums = no_classes(points, len(centers))
    error, worst, done = 0.0, 0.0, 0
    while done < most:
        done += 1
        before = centers.copy()
        error = assign_all(points, centers, labels, sums)
        worst = max(worst, error)
        if error < worst * 2.0**-20:  # An outlier has left a class, but its rounding error is in the sums.
            centers[:] = means(points, Fit(centers, labels, error, done))[0][:, : points.dims]
            labels.fill(-1)
            sums.fill(0)
            error = worst = assign_all(points, centers, labels, sums)
        if not error:
            break
        saved = move_centers(sums, centers, error)
        if not sums[:, -1].all():  # Only exact means show whether any point is off its centre.
            centers[:] = means(points, Fit(centers, labels, error, done))[0][:, : points.dims]
            if fill_empty(points, labels, sums[:, -1] == 0, centers):
                continue
        error = max(error - saved, 0.0)
        with np.errstate(under="ignore"):
            if settled(Step(np.square(centers - before).sum(axis=1), saved, error)):
                break
    rows, weights = means(points, Fit(centers, labels, error, done))
    return Fit(np.ascontiguousarray(rows[:, : points.dims]), labels, error, done, weights)


def run_ahead(centers: np.ndarray, means: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Where to put the centres next, given their classes' `means` and those of the `last` iteration.

    Lloyd's iterations often creep one way for a long time. While they do, this goes further that way.
    """
    onward = means - last
    return means + _MOMENTUM * onward if np.vdot(means - centers, onward) > 0 else means


def fill_empty(points: Points, labels: np.ndarray, empty: np.ndarray, centers: np.ndarray) -> bool:
    """Put each `empty` class's centre on the point farthest from its own. False if every point is on one."""
    planes = points.planes[: points.dims, : points.size]

    def distances(columns: Iterable[np.ndarray]) -> np.ndarray:
        squares = np.zeros_like(planes[0])
        with np.errstate(under="ignore"):
            for row, column in zip(planes, columns, strict=True):
                squares += np.square(row - column)
        return squares

    gaps = distances(column[labels[: points.size]] for column in centers.T.astype(planes.dtype))
    placed = False
    for center in np.flatnonzero(empty):
        farthest = int(gaps.argmax())
        if not gaps[farthest]:
            break
        centers[center], placed = planes[:, farthest], True
        gaps = np.minimum(gaps, distances(planes[:, farthest]))
    return placed


def no_classes(points: Points, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The `labels` and `sums` that the kernels start from."""
    labels = np.empty(points.planes.shape[1], np.int32)
    labels.fill(-1)
    return labels, np.zeros((k, points.dims + 2))


def pad_centers(centers: np.ndarray, count: int) -> np.ndarray:
    """At least `count` centres. Those added repeat earlier ones, and win no point as ties go to the first."""
    return np.resize(centers, (max(count, len(centers)), centers.shape[1]))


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
    labels, sums = no_classes(points, len(centers))
    return Fit(centers, labels, assign_all(points, centers, labels, sums), 0, sums[:, -2])


def means(points: Points, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean of every row, exact when its points are equal, and its weight."""
    found = np.zeros((len(fit.centers), points.rows))
    found[:, : points.dims] = fit.centers
    return found, class_means(points.planes, points.weights, points.size, fit.labels, found)
