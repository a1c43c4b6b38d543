"""Escape from k-means' local optima: move one centre far, run Lloyd, and keep the result if it is better."""

import numpy as np

from ..runtime.arrays import empty, fill, zeros
from ..runtime.compile import helper, kernel, routine
from .lloyd import iterate

_MOST_STEPS = 50  # Of each run of Lloyd's algorithm.
_TOLERANCE = 3e-4
_GOLDEN = (5**0.5 - 1) / 2


@helper
def _rank(keys: np.ndarray, ranking: np.ndarray) -> None:
    """The stable increasing order of a few keys."""
    for item in range(keys.size):
        at = item
        while at and keys[item] < keys[ranking[at - 1]]:
            ranking[at] = ranking[at - 1]
            at -= 1
        ranking[at] = item


@routine
def _merge_losses(centers: np.ndarray, weights: np.ndarray, losses: np.ndarray, partners: np.ndarray) -> None:
    """The least error that merging each class into another would add, and which other that is."""
    k, dims = centers.shape
    for a in range(k):
        losses[a], partners[a] = np.inf, a
    for a in range(k):
        for b in range(a):
            squared = 0.0
            for axis in range(dims):
                gap = centers[a, axis] - centers[b, axis]
                squared += gap * gap
            loss = squared * weights[a] * (weights[b] / (weights[a] + weights[b]))
            if loss < losses[a]:
                losses[a], partners[a] = loss, b
            if loss < losses[b]:
                losses[b], partners[b] = loss, a


@helper
def _squared(planes: np.ndarray, point: int, centers: np.ndarray, label: int) -> float:
    squared = 0.0
    for axis in range(centers.shape[1]):
        gap = planes[axis, np.uint64(point)] - centers[np.uint64(label), axis]
        squared += gap * gap
    return squared


@helper
def _runner_up(planes: np.ndarray, point: int, centers: np.ndarray, own: int) -> int:
    """The nearest centre to a point, other than its own."""
    least, found = np.inf, own
    for center in range(centers.shape[0]):
        squared = _squared(planes, point, centers, center)
        if center != own and squared < least:
            least, found = squared, center
    return found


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
    labels, new_labels = empty(planes.shape[1], np.int32), empty(planes.shape[1], np.int32)
    sums, new_sums = empty((k, dims + 2), np.float64), empty((k, dims + 2), np.float64)
    new_centers = empty((k, dims), np.float64)
    cumulative, sizes, losses = empty(count, np.float64), empty(k, np.float64), empty(k, np.float64)
    ranking, partners = empty(k, np.int64), empty(k, np.int64)
    best, iterations, share, changed = np.inf, 0, 0.0, True
    for trial in range(trials + 1):
        if changed:
            fill(labels, -1)
            fill(sums, 0)
            best, done = iterate(
                planes, weights, count, centers, labels, sums, _MOST_STEPS, _TOLERANCE, np.inf
            )
            iterations += done
        if trial == trials:
            break
        if changed:  # First try the point farthest from its centre, so no small object is missed.
            running, worst, point = 0.0, 0.0, 0
            for at in range(count):
                error = weights[at] * _squared(planes, at, centers, np.int64(labels[at]))
                running += error
                cumulative[at] = running
                if error > worst:
                    worst, point = error, at
            if running == 0:
                break
            for center in range(k):
                sizes[center] = sums[center, dims]
            _merge_losses(centers, sizes, losses, partners)
            _rank(losses, ranking)
            moving = ranking[0]
        else:
            share += _GOLDEN  # Steps of the golden ratio cover the points evenly.
            share -= np.int64(share)
            point, high = 0, count - 1
            while point < high:
                middle = (point + high) // 2
                below = cumulative[middle] <= share * cumulative[count - 1]
                point, high = (middle + 1, high) if below else (point, middle)
            if trial % 3 == 0:  # One of the centres that would be missed least.
                moving = ranking[trial // 3 % min(k, 3)]
            elif trial % 3 == 1:  # A nearby centre, which stays close to its own points too.
                moving = _runner_up(planes, point, centers, np.int64(labels[point]))
            else:
                moving = trial // 3 % k
        _copy(centers, new_centers)
        _copy(labels, new_labels)
        _copy(sums, new_sums)
        for axis in range(dims):
            new_centers[moving, axis] = planes[axis, point]
        error, done = iterate(
            planes, weights, count, new_centers, new_labels, new_sums, _MOST_STEPS, _TOLERANCE, best
        )
        iterations += done
        changed = error < best * (1 - _TOLERANCE)
        if changed:
            _copy(new_centers, centers)
    return best, iterations


@kernel
def rebalance(
    planes: np.ndarray, weights: np.ndarray, count: int, labels: np.ndarray, centers: np.ndarray
) -> float:
    """Make many swaps at once, in place, and return the error they are sure to save. `weights` may be empty.

    `centers` are the means of `labels`. Take the point of a class that is farthest from its centre: the
    points nearer to that one than to the centre are the class's offshoot. A swap merges two classes, and
    gives the freed centre to an offshoot. The cheapest merges are paired with the best offshoots for as long
    as that saves more than it costs. No class takes part twice.
    """
    k, dims = centers.shape
    sizes, reaches, tips = zeros(k, np.float64), zeros(k, np.float64), centers.copy()
    gaps = empty(count, np.float64)
    for point in range(count):
        label = np.uint64(labels[point])
        gaps[point] = _squared(planes, point, centers, label)
        sizes[label] += weights[point] if weights.size else 1.0
        if gaps[point] > reaches[label]:
            reaches[label] = gaps[point]
            for axis in range(dims):
                tips[label, axis] = planes[axis, point]
    pulls, masses = zeros((k, dims), np.float64), zeros(k, np.float64)
    for point in range(count):
        label = np.uint64(labels[point])
        if 4 * gaps[point] > reaches[label] and _squared(planes, point, tips, label) < gaps[point]:
            weight = np.float64(weights[point]) if weights.size else 1.0
            masses[label] += weight
            for axis in range(dims):
                pulls[label, axis] += weight * (planes[axis, point] - centers[label, axis])
    changes = zeros(k, np.float64)  # How the error changes if each offshoot becomes a class.
    for label in range(k):
        if 0 < masses[label] < sizes[label]:
            for axis in range(dims):
                changes[label] -= pulls[label, axis] ** 2 * (
                    1 / masses[label] + 1 / (sizes[label] - masses[label])
                )
    losses, partners = empty(k, np.float64), empty(k, np.int64)
    cheapest, best, busy = empty(k, np.int64), empty(k, np.int64), zeros(k, np.int64)
    _merge_losses(centers, sizes, losses, partners)
    _rank(losses, cheapest)
    _rank(changes, best)
    saved, at = 0.0, 0
    for split in best:
        if busy[split]:
            continue
        busy[split] = 1
        while at < k and (busy[cheapest[at]] or busy[partners[cheapest[at]]]):
            at += 1
        if at == k or not changes[split] + losses[cheapest[at]] < 0:
            break
        moving, staying = cheapest[at], partners[cheapest[at]]
        busy[moving] = busy[staying] = 1
        saved -= changes[split] + losses[moving]
        share = sizes[moving] / (sizes[moving] + sizes[staying])
        for axis in range(dims):
            centers[staying, axis] += share * (centers[moving, axis] - centers[staying, axis])
            centers[moving, axis] = centers[split, axis] + pulls[split, axis] / masses[split]
            centers[split, axis] -= pulls[split, axis] / (sizes[split] - masses[split])
    return saved
