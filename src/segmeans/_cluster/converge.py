"""Lloyd's iterations under the caller's rule for stopping, in steps short enough for Ctrl-C."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.gaps import shrink_gaps
from .._kernels.lloyd import move_centers
from .._summaries.points import Points
from .lloyd import Fit, assign_all, means


class Step(NamedTuple):
    """One iteration: each centre's squared move, the error that moving saved, and the error left."""

    moves: np.ndarray
    saved: float
    error: float


def converge(points: Points, start: np.ndarray, most: int, settled: Callable[[Step], bool]) -> Fit:
    """From 1 to `most` iterations. The centres are the means of the labels."""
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
        if not error:
            break
        saved, empty = move_centers(sums, centers)
        if empty:  # Only exact means show whether any point is off its centre.
            centers = means(points, Fit(centers, labels, error, done))[0]
            if fill_empty(points, labels, sums[:, -1] == 0, centers):
                continue
        error = max(error - saved, 0.0)
        with np.errstate(under="ignore"):
            if settled(Step(np.square(centers - before).sum(axis=1), saved, error)):
                break
    fit = Fit(centers, labels, error, done)
    return fit._replace(centers=means(points, fit)[0])


def fill_empty(points: Points, labels: np.ndarray, empty: np.ndarray, centers: np.ndarray) -> bool:
    """Put each `empty` class's centre on the point farthest from its own. False if every point is on one."""
    planes, size = points.planes[: points.dims], points.size
    gaps, placed = np.zeros_like(planes[0]), False
    with np.errstate(under="ignore"):
        for row, column in zip(planes, centers.T.astype(planes.dtype), strict=True):
            gaps[:size] += np.square(row[:size] - column[labels[:size]])
    for center in np.flatnonzero(empty):
        farthest = int(gaps.argmax())
        if not gaps[farthest]:
            break
        centers[center], placed = planes[:, farthest], True
        shrink_gaps(planes, points.weights, size, farthest, gaps, gaps)
    return placed
