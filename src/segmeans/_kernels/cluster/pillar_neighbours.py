"""The next pillar, without a pass over all the points for each outlier.

Whether a point is an outlier never changes, so the next pillar is the best-scoring point that is not one.
Bounding boxes bound the neighbours of a whole leaf, then of each point in it; only where the bounds leave the
matter open are points counted. Rounding is monotone, so a box never contradicts a point inside it.

`tree` is (planes, grid, boxes, edges, radii, weighted). `planes`, `state` and `limit` are as in
`pillar_points`; `edges`, `order` and `grid` come from `pillar_boxes`. `boxes` is planes with a column for
each leaf: its least coordinates, its greatest, and its weight. `radii` is `limit`, then the squared distances
on the grid up to which two points are surely, and possibly, neighbours. Weights are 1 unless `weighted`, and
always whole numbers that sum to less than 2**53, so that no sum of them depends on its order.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel, routine
from ..runtime.vector import (
    Vector,
    bits,
    count_bits,
    dot_pairs,
    iota,
    load,
    lowest_bit,
    maximum,
    splat,
    store,
    total,
    where,
)
from .pillar_boxes import GRID_LANES
from .pillar_points import LOWER, SCORE, UPPER, WIDTH, first_largest, largest

UNFINISHED, NONE = -2, -1
_BOXES_UP_TO = 8  # In more dimensions than this, a point's distances to the boxes seldom settle anything.


@helper
def _reach(rows: np.ndarray, at: int, highs: int, boxes: np.ndarray, leaf: int) -> tuple[Vector, Vector]:
    """Least and greatest squared distances from a leaf to some boxes, or with `highs` 0, to some points."""
    dims, width = len(boxes) // 2, rows.shape[1]
    near = far = zero = splat(0, rows, WIDTH)
    for axis in range(dims):
        low, high = load(rows, axis * width + at, WIDTH), load(rows, (highs + axis) * width + at, WIDTH)
        gap = maximum(maximum(boxes[axis, leaf] - high, low - boxes[dims + axis, leaf]), zero)
        span = maximum(boxes[dims + axis, leaf] - low, high - boxes[axis, leaf])
        near, far = near + gap * gap, far + span * span
    return near, far


@helper
def _near_leaves(
    boxes: np.ndarray, leaves: int, leaf: int, limit: float, near: np.ndarray
) -> tuple[int, float, float]:
    """List the leaves partly in reach of this one. Returns their number, and bounds for its points."""
    dims, found = len(boxes) // 2, 0
    sure = possible = splat(0, boxes, WIDTH)
    for at in range(0, leaves, WIDTH):
        least, most = _reach(boxes, at, dims, boxes, leaf)
        weights = load(boxes, 2 * dims * boxes.shape[1] + at, WIDTH)
        sure, possible = sure + where(most <= limit, weights, 0), possible + where(least <= limit, weights, 0)
        partly = bits((least <= limit) & (most > limit) & (weights > 0))
        while partly:
            near[found] = at + lowest_bit(partly)
            found, partly = found + 1, partly & partly - 1
    return found, total(sure), total(possible)


@helper
def _count(
    planes: np.ndarray, grid: np.ndarray, point: int, start: int, stop: int, radii: tuple, weighted: bool
) -> float:
    """The weight of a point's neighbours in a range.

    Dot products of 16-bit coordinates decide all but those near the radius, which are measured exactly.
    """
    limit, inner, outer = radii
    dims, words, width = len(planes) - 1, len(grid) - 1, grid.shape[1]
    own, found = grid[words, np.uint64(point)], 0.0
    for at in range(start, stop, GRID_LANES):
        products = splat(0, grid, GRID_LANES)
        for word in range(words):
            products = products + dot_pairs(
                load(grid, word * width + at, GRID_LANES), grid[np.uint64(word), np.uint64(point)]
            )
        squares = load(grid, words * width + at, GRID_LANES) - products - products
        live = -1 if stop - at >= GRID_LANES else (1 << stop - at) - 1
        possible = bits(squares <= outer - own) & live
        if dims > _BOXES_UP_TO and not possible:
            continue
        sure = bits(squares <= inner - own) & live
        if weighted:
            within = (squares <= inner - own) & (iota(GRID_LANES) < stop - at)
            found += total(where(within, load(planes, dims * planes.shape[1] + at, GRID_LANES), 0))
        else:
            found += count_bits(sure)
        doubtful = possible ^ sure
        while doubtful:
            other, square = at + lowest_bit(doubtful), 0.0
            for axis in range(dims):
                square += (planes[axis, other] - planes[axis, point]) ** 2
            found += planes[dims, other] if square <= limit else 0.0
            doubtful &= doubtful - 1
    return found


@helper
def _open(state: np.ndarray, point: int, low: float, high: float) -> bool:
    """Whether the point needs a closer count: it may have `low` neighbours, and may lack `high`."""
    at = np.uint64(point)
    return state[UPPER, at] >= low and state[LOWER, at] < min(high, state[UPPER, at])


@routine
def _narrow(tree: tuple, near: np.ndarray, points: np.ndarray, exactly: bool, scratch: np.ndarray) -> None:
    """Bound the neighbours that some points have in the `near` leaves, into the last two rows of `scratch`.

    Leaves are the outer loop, so that each stays in the first-level cache while all the points meet it.
    """
    planes, grid, boxes, edges, radii, weighted = tree
    dims, width, limit = len(planes) - 1, scratch.shape[1], radii[0]
    for axis in range(dims + 2):
        for index in range(points.size):
            scratch[axis, index] = planes[axis, points[index]] if axis < dims else 0.0
    for leaf in near:
        weight = splat(boxes[2 * dims, leaf], scratch, WIDTH)
        for at in range(0, points.size, WIDTH):
            least, most = _reach(scratch, at, 0, boxes, leaf)
            sure, possible = dims * width + at, (dims + 1) * width + at
            store(scratch, sure, load(scratch, sure, WIDTH) + where(most <= limit, weight, 0))
            if exactly:
                partly = bits((least <= limit) & (most > limit) & (iota(WIDTH) < points.size - at))
                while partly:
                    index = np.uint64(at + lowest_bit(partly))
                    scratch[dims, index] += _count(
                        planes, grid, points[index], edges[leaf], edges[leaf + 1], radii, weighted
                    )
                    partly &= partly - 1
            else:
                store(scratch, possible, load(scratch, possible, WIDTH) + where(least <= limit, weight, 0))


@kernel
def best_point(tree: tuple, order: np.ndarray, state: np.ndarray, enough: float, most: int) -> int:
    """The best-scoring point with `enough` neighbours; or if that is infinite, the one with the most.

    Ties go to the lowest in `order`. No leaf has more than `most` points in play. Returns NONE if there is
    no such point, or UNFINISHED after a fraction of a second; `state` keeps what was learnt, so call again.
    """
    planes, _, boxes, edges, radii, _ = tree
    dims, leaves = len(planes) - 1, edges.size - 1
    key = SCORE if enough < np.inf else UPPER
    tops, near = empty((1, leaves + WIDTH), np.float64), empty(leaves, np.int64)
    points, scratch = empty(most, np.int64), zeros((dims + 2, most + WIDTH), np.float64)
    for leaf in range(leaves):
        tops[0, leaf] = largest(state, key, edges[leaf], edges[leaf + 1])
    best, record, work = NONE, -1.0, 0
    while True:
        leaf = first_largest(tops, 0, leaves)
        if tops[0, leaf] < record:
            return best
        if work > 1 << 31:
            return UNFINISHED
        tops[0, leaf] = -np.inf
        start, stop, low = edges[leaf], edges[leaf + 1], enough if key == SCORE else record
        reached, sure, possible = -1, 0.0, 0.0
        for stage in range(3):  # The leaf's box against boxes, points against boxes, points against points.
            count = 0
            for point in range(start, stop):
                if state[key, np.uint64(point)] >= record and _open(state, point, low, enough):
                    if reached < 0:
                        reached, sure, possible = _near_leaves(boxes, leaves, leaf, radii[0], near)
                        work += 16 * leaves * dims
                    if stage == 0:
                        state[LOWER, point] = max(sure, state[LOWER, point])
                        state[UPPER, point] = min(possible, state[UPPER, point])
                    else:
                        points[count] = point
                        count += 1
            if count and (stage == 2 or dims <= _BOXES_UP_TO):
                _narrow(tree, near[:reached], points[:count], stage == 2, scratch)
                work += count * reached * dims * (most if stage == 2 else 16)
                for index in range(count):
                    state[LOWER, points[index]] = sure + scratch[dims, index]
                    state[UPPER, points[index]] = sure + scratch[dims + (stage == 1), index]
        for point in range(start, stop):
            value = state[key, np.uint64(point)]
            if key == SCORE and state[UPPER, np.uint64(point)] < enough:
                state[SCORE, np.uint64(point)] = -np.inf
            elif value > record or (value == record and order[point] < order[best]):
                best, record = point, value
