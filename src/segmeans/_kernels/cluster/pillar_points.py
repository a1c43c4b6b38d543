"""Pillar seeding of any points, a pass over them for each candidate.

`planes` is float64: a row for each coordinate, then the weights, padded with zeros. `state` is planes of the
three rows named below. Two points are neighbours when their squared distance is at most `limit`.
"""

import numpy as np

from ..runtime.compile import helper, kernel, routine
from ..runtime.vector import (
    Vector,
    bits,
    greatest,
    iota,
    load,
    lowest_bit,
    maximum,
    splat,
    sqrt,
    store,
    total,
    where,
)

# The accumulated distance (the paper's DM), -inf once a point is ruled out; and bounds on the weight of its
# neighbours. The upper is -inf for a point that equals a pillar.
SCORE, LOWER, UPPER = range(3)
WIDTH = 16
ALPHA, BETA = 0.25, 0.33  # The paper's: a pillar needs ALPHA·n/k neighbours within BETA of the data's reach.


@helper
def _squares(planes: np.ndarray, at: int, table: np.ndarray, column: int) -> Vector:
    """Squared distances to a column of `table`. Not fused, so that ties fall as they do in NumPy."""
    squares = splat(0, planes, WIDTH)
    for axis in range(len(planes) - 1):
        gap = load(planes, axis * planes.shape[1] + at, WIDTH) - table[axis, column]
        squares = squares + gap * gap
    return squares


@routine
def largest(rows: np.ndarray, row: int, start: int, stop: int) -> float:
    """``rows[row, start:stop].max()``."""
    tops = splat(-np.inf, rows, WIDTH)
    for at in range(start, stop, WIDTH):
        some = where(
            iota(WIDTH) < min(stop - at, WIDTH), load(rows, row * rows.shape[1] + at, WIDTH), -np.inf
        )
        tops = maximum(some, tops)
    return greatest(tops)


@routine
def first_largest(rows: np.ndarray, row: int, count: int) -> int:
    """``rows[row, :count].argmax()``."""
    top = largest(rows, row, 0, count)
    for at in range(0, count, WIDTH):
        found = bits(load(rows, row * rows.shape[1] + at, WIDTH) == top)
        if found:
            return at + lowest_bit(found)
    return 0


@kernel
def start_scores(
    planes: np.ndarray, count: int, beta: float, mean: np.ndarray, state: np.ndarray
) -> tuple[float, float, float]:
    """Fill the (dims, 1) `mean` and the `state`. Returns the reach from the mean, `limit` and the weight."""
    dims, width, weight = len(mean), planes.shape[1], 0.0
    for axis in range(dims):
        moments = weights = splat(0, planes, WIDTH)
        for at in range(0, count, WIDTH):
            some = load(planes, dims * width + at, WIDTH)
            moments, weights = moments + some * load(planes, axis * width + at, WIDTH), weights + some
        weight = total(weights)
        mean[axis, 0] = total(moments) / weight
    for at in range(0, count, WIDTH):
        store(state, at, sqrt(_squares(planes, at, mean, 0)))
        store(state, LOWER * width + at, splat(0, state, WIDTH))
        store(state, UPPER * width + at, splat(np.inf, state, WIDTH))
    reach = largest(state, SCORE, 0, count)
    radius = min(beta, 4.0) * reach
    limit = radius * radius  # Raised to the last square whose root is within the radius.
    while np.sqrt(np.nextafter(limit, np.inf)) <= radius:
        limit = np.nextafter(limit, np.inf)
    return reach, limit, weight


@kernel
def add_pillar(planes: np.ndarray, count: int, state: np.ndarray, pillar: int) -> None:
    """Add the distance from a new pillar to each score, and rule out the points that equal it."""
    width = planes.shape[1]
    for at in range(0, count, WIDTH):
        squares = _squares(planes, at, planes, pillar)
        scores, same = load(state, at, WIDTH) + sqrt(squares), squares == 0
        if bits(same):
            for axis in range(len(planes) - 1):  # A square can vanish though the points differ.
                same = same & (load(planes, axis * width + at, WIDTH) == planes[axis, pillar])
            scores = where(same, -np.inf, scores)
            store(state, UPPER * width + at, where(same, -np.inf, load(state, UPPER * width + at, WIDTH)))
        store(state, at, scores)


@helper
def _neighbours(planes: np.ndarray, count: int, point: int, limit: float, enough: float) -> float:
    """Their weight, or at least `enough` of it."""
    near, weights = splat(0, planes, WIDTH), (len(planes) - 1) * planes.shape[1]
    for at in range(0, count, WIDTH):
        within = _squares(planes, at, planes, point) <= limit
        near = near + where(within, load(planes, weights + at, WIDTH), 0)
        if at % 1024 == 1024 - WIDTH and total(near) >= enough:
            break
    return total(near)


@kernel
def try_candidates(
    planes: np.ndarray,
    count: int,
    state: np.ndarray,
    limit: float,
    enough: float,
    pillars: np.ndarray,
    patience: int,
) -> tuple[int, int]:
    """The paper's steps 7 to 17. Returns how many `pillars` were found and how many candidates rejected.

    Stops early when no distinct point is left, or on rejecting `patience` candidates.
    """
    found = rejected = 0
    while found < pillars.size and rejected < patience:
        point = first_largest(state, SCORE, count)
        if state[SCORE, point] == -np.inf:  # Only outliers are left: take the one with the most neighbours.
            point = first_largest(state, UPPER, count)
            if state[UPPER, point] == -np.inf:
                break
        else:
            crowd = _neighbours(planes, count, point, limit, enough)
            if crowd < enough:
                state[SCORE, point], state[UPPER, point] = -np.inf, crowd
                rejected += 1
                continue
        pillars[found] = point
        found += 1
        add_pillar(planes, count, state, point)
    return found, rejected
