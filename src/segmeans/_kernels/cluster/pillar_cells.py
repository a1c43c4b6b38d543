"""Pillar seeding (Barakbah and Kiyoki, 2009): far apart in accumulated distance, but never an outlier."""

import numpy as np

from ..label.nearest import distances
from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    bits,
    cast,
    greatest,
    iota,
    lanes_for,
    load,
    lowest_bit,
    maximum,
    splat,
    sqrt,
    store,
    total,
    where,
)


@helper
def _first_largest(scores: np.ndarray, count: int) -> int:
    lanes = lanes_for(scores, 4)
    tops = load(scores, 0, lanes)
    for at in range(lanes, count, lanes):
        tops = maximum(load(scores, at, lanes), tops)
    top = greatest(tops)
    for at in range(0, count, lanes):
        found = bits(load(scores, at, lanes) == top)
        if found:
            return at + lowest_bit(found)
    return 0


@helper
def _neighbours(planes: np.ndarray, weights: np.ndarray, count: int, point: int, radius: float) -> float:
    lanes = lanes_for(planes, 4)
    near = splat(0, planes, lanes)
    for at in range(0, count, lanes):
        within = (distances(planes, at, planes, point) <= radius * radius) & (iota(lanes) < count - at)
        near = near + where(within, load(weights, at, lanes), 0)
    return total(cast(near, np.float64))


@kernel
def seed_cells(
    planes: np.ndarray, weights: np.ndarray, count: int, k: int, alpha: float, beta: float
) -> tuple[np.ndarray, int]:
    """Indices of k pillars among at least k distinct weighted cells, and how many candidates were rejected.

    Every row of `planes` is a coordinate. Each candidate costs a pass, which suits a few thousand points.
    """
    lanes = lanes_for(planes, 4)
    dims, width = planes.shape
    mean, weight = empty((dims, 1), planes), 0.0
    crowds = empty(count, np.float64)  # The neighbours of each rejected point.
    for point in range(count):
        crowds[point] = -1
        weight += weights[point]
    for axis in range(dims):
        moment = 0.0
        for point in range(count):
            moment += np.float64(weights[point]) * planes[axis, point]
        mean[axis, 0] = moment / weight
    accumulated = empty(width, planes)  # The paper's DM; -inf once a point has been tried.
    for at in range(0, count, lanes):
        store(accumulated, at, where(iota(lanes) < count - at, sqrt(distances(planes, at, mean, 0)), -np.inf))
    radius = beta * accumulated[_first_largest(accumulated, count)]
    pillars, rejected = empty(k, np.int64), 0
    for found in range(k):
        while True:
            point = _first_largest(accumulated, count)
            if accumulated[point] == -np.inf:  # Only outliers are left: take the least lonely.
                for other in range(count):
                    point = other if crowds[other] > crowds[point] else point
                break
            accumulated[point] = -np.inf
            crowds[point] = _neighbours(planes, weights, count, point, radius)
            if crowds[point] >= alpha * weight / k:
                break
            rejected += 1
        pillars[found], crowds[point] = point, -1
        for at in range(0, count, lanes):
            further = load(accumulated, at, lanes) + sqrt(distances(planes, at, planes, point))
            store(accumulated, at, where(iota(lanes) < count - at, further, -np.inf))
    return pillars, rejected
