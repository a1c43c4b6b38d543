"""Lloyd's k-means on planes.

`weights` has a positive weight for each point, in the planes' type and with their padding, or is empty.
`labels` is int32 with the same padding, -1 for a point in no class yet. `sums` is float64 (k, dims + 2): each
class's weighted coordinates, weight and number of points. It is updated only for points that change class.
"""

import numpy as np

from ..label.nearest import TILE, fill_table, nearest, sum_of, workspace
from ..pixels.planes import LANES
from ..runtime.arrays import fill, zeros
from ..runtime.compile import helper, kernel, routine
from ..runtime.vector import bits, cast, fma, load, lowest_bit, splat, store, total


@helper
def _add(planes: np.ndarray, at: int, weight: float, members: float, sums: np.ndarray, label: int) -> None:
    dims, row = np.uint64(sums.shape[1] - 2), np.uint64(np.uint32(label))
    if dims == 3:
        x, y, z = planes[0, at], planes[1, at], planes[2, at]
        sums[row, 0] += weight * x
        sums[row, 1] += weight * y
        sums[row, 2] += weight * z
    else:
        for axis in range(dims):
            sums[row, axis] += weight * planes[axis, at]
    sums[row, dims] += weight
    sums[row, dims + np.uint64(1)] += members


@helper
def _add_all(planes: np.ndarray, weights: np.ndarray, at: int, sums: np.ndarray, label: int) -> None:
    """Add a whole vector of points to one class, as the first iteration often can."""
    dims, masses = sums.shape[1] - 2, splat(0, np.float64, 4)
    for axis in range(dims):
        moments = masses = splat(0, np.float64, 4)
        for place in range(at, at + LANES, 4):
            some = cast(load(weights, place, 4), np.float64) if weights.size else splat(1, np.float64, 4)
            moments = fma(cast(load(planes, axis * planes.shape[1] + place, 4), np.float64), some, moments)
            masses = masses + some
        sums[label, axis] += total(moments)
    sums[label, dims] += total(masses)
    sums[label, dims + 1] += LANES


@routine
def _assign(
    planes: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    table: np.ndarray,
    gaps: np.ndarray,
    found: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> float:
    error = 0.0
    for first in range(start, stop, TILE):
        size = min(TILE, stop - first)
        nearest(planes, first, size, table, gaps, found)
        for at in range(0, size if weights.size else 0, 16):
            store(gaps, at, load(gaps, at, 16) * load(weights, first + at, 16))
        error += sum_of(gaps, size)
        for at in range(0, size, LANES):
            after, before = load(found, at, LANES), load(labels, first + at, LANES)
            moved = bits(after != before) & (1 << min(size - at, LANES)) - 1
            if moved == (1 << LANES) - 1 and bits((before != -1) | (after != found[0, at])) == 0:
                _add_all(planes, weights, first + at, sums, np.int64(found[0, at]))
                store(labels, first + at, after)
                continue
            while moved:
                lane = at + lowest_bit(moved)
                moved &= moved - 1
                point = np.uint64(first + lane)
                old, new = labels[point], found[0, np.uint64(lane)]
                weight = np.float64(weights[point]) if weights.size else 1.0
                labels[point] = new
                _add(planes, point, weight, 1.0, sums, new)
                if old >= 0:
                    _add(planes, point, -weight, -1.0, sums, old)
    return error


@kernel
def assign(
    planes: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    centers: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> float:
    """Give points `start` to `stop` their nearest centres. Returns their weighted squared error.

    To run slices in parallel, start each at a multiple of `planes.LANES` and give each its own zeroed `sums`.
    """
    table, gaps, found = workspace(planes, centers)
    return _assign(planes, weights, start, stop, table, gaps, found, labels, sums)


@kernel
def move_centers(sums: np.ndarray, centers: np.ndarray, error: float) -> float:
    """Move each centre to its class's mean. Returns how much of the points' `error` this saves.

    A move that would save far more than there is can only be rounding in the sums, as in a class of equal
    values far from the rest. It is not made, since its error would drown that of every other class.
    """
    k, dims = centers.shape
    saved = 0.0
    for center in range(k):
        if sums[center, dims + 1] == 0:
            for column in range(dims + 1):
                sums[center, column] = 0
        elif sums[center, dims] > 0:
            for axis in range(dims):
                mean = sums[center, axis] / sums[center, dims]
                step = mean - centers[center, axis]
                saving = sums[center, dims] * (step * step)
                if saving <= 4 * error:
                    saved, centers[center, axis] = saved + saving, mean
    return saved


@kernel
def iterate(
    planes: np.ndarray,
    weights: np.ndarray,
    count: int,
    centers: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    most: int,
    tolerance: float,
    rival: float,
) -> tuple[float, int]:
    """Run from 1 to `most` iterations. Returns the error of the labels about the centres, and how many ran.

    Stops when a move saves at most `tolerance` of the error, or when eight more such moves would not bring
    the error down to `rival`. The centre of an empty class stays where it is.
    """
    table, gaps, found = workspace(planes, centers)
    error, worst, done = 0.0, 0.0, 0
    while done < most:
        done += 1
        fill_table(centers, table)
        error = _assign(planes, weights, 0, count, table, gaps, found, labels, sums)
        worst = max(worst, error)
        if error * (1 << 20) < worst:  # An outlier has left a class, but its rounding error is in the sums.
            fill(labels, -1)
            fill(sums, 0)
            worst, done = 0.0, done - 1
            continue
        saved = move_centers(sums, centers, error)
        if saved <= error / 2:  # Otherwise the difference may be all rounding: measure again.
            error -= saved
            if saved <= tolerance * error or error - 8 * saved > rival:
                break
        elif error == 0:
            break
    return error, done


@kernel
def class_means(
    planes: np.ndarray, weights: np.ndarray, count: int, labels: np.ndarray, means: np.ndarray
) -> np.ndarray:
    """Write the mean of the first rows of each class to (k, rows) `means`. Returns the classes' weights.

    A mean is summed as differences from one member, so a class of equal points gets exactly that point.
    The rows of empty classes are left as they are.
    """
    k, rows = means.shape
    totals, moments = zeros(k, np.float64), zeros((k, rows), np.float64)
    for point in range(count):
        label = np.uint64(labels[point])
        weight = np.float64(weights[point]) if weights.size else 1.0
        if totals[label] == 0:
            for row in range(rows):
                means[label, row] = planes[row, point]
        totals[label] += weight
        for row in range(rows):
            moments[label, row] += weight * (planes[row, point] - means[label, row])
    for center in range(k):
        if totals[center]:
            for row in range(rows):
                means[center, row] += moments[center, row] / totals[center]
    return totals
