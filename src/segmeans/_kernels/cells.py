"""Summarise points as cells that keep true means and weights, by splitting the worst cell again and again.

Cells follow the data at any scale: a dark frame, two nearly equal colours and a far outlier are all resolved,
and with enough cells each distinct point has its own.

The first `dims` rows of the planes are coordinates. If `weighted`, the last row holds positive weights. Rows
in between are averaged, but never split on.
"""

import numpy as np

from .compile import helper, kernel, routine
from .vector import Vector, bits, cast, count_bits, fma, iota, load, splat, store, store_chosen, total, where

_LANES = 16
_AXIS_SPLITS_UP_TO = 4  # In more dimensions, no single axis carries much of a cell's spread.


@helper
def _weights(planes: np.ndarray, weighted: bool, at: int) -> Vector:
    if weighted:
        return load(planes, (planes.shape[0] - 1) * planes.shape[1] + at, _LANES)
    return splat(1, planes, _LANES)


@routine
def _describe(
    planes: np.ndarray, dims: int, weighted: bool, start: int, stop: int, cells: np.ndarray, cell: int
) -> tuple[float, int]:
    """Write the mean and weight of some points to `cells`. Returns their sum of squares and widest axis."""
    rows, width = cells.shape[0] - 1, planes.shape[1]
    body = stop - (stop - start) % _LANES
    tail = iota(_LANES) < stop - body
    last = where(tail, _weights(planes, weighted, body), 0)
    weight = np.float64(stop - start)
    if weighted:
        weights = last
        for at in range(start, body, _LANES):
            weights = weights + _weights(planes, weighted, at)
        weight = total(cast(weights, np.float64))
    cells[rows, cell] = weight
    spread, widest, axis = 0.0, -1.0, 0
    for row in range(rows):
        anchor = planes[row, start]  # Measured from one of the points, equal points have an exact mean.
        gap = where(tail, load(planes, row * width + body, _LANES) - anchor, 0)
        moments = gap * last
        squares = moments * gap
        for at in range(start, body, _LANES):
            gap = load(planes, row * width + at, _LANES) - anchor
            scaled = gap * _weights(planes, weighted, at) if weighted else gap
            moments, squares = moments + scaled, fma(scaled, gap, squares)
        moment, square = np.float64(total(moments)), np.float64(total(squares))
        cells[row, cell] = anchor + moment / weight
        if row < dims:
            within = max(square - moment * (moment / weight), square * 2.0**-40)  # Rounding must not hide it.
            spread += within
            if within > widest:
                widest, axis = within, row
    return spread, axis


@routine
def _project(
    planes: np.ndarray,
    weighted: bool,
    start: int,
    stop: int,
    mean: np.ndarray,
    line: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Turn `keys`, the points' offsets along some direction, into offsets nearer their principal one."""
    width, longest = planes.shape[1], 0.0
    for row in range(line.size):
        moments = splat(0, np.float64, _LANES)
        for at in range(start, stop, _LANES):
            gap = cast(load(planes, row * width + at, _LANES) - mean[row], np.float64)
            pull = cast(load(keys, at, _LANES) * _weights(planes, weighted, at), np.float64)
            moments = moments + where(iota(_LANES) < stop - at, gap * pull, 0)
        line[row] = total(moments)
        longest = max(longest, abs(line[row]))
    for row in range(line.size):
        line[row] /= longest
    for at in range(start, stop, _LANES):
        offsets = splat(0, planes, _LANES)
        for row in range(line.size):
            offsets = fma(load(planes, row * width + at, _LANES) - mean[row], line[row], offsets)
        store(keys, at, offsets)


@routine
def _partition(planes: np.ndarray, start: int, stop: int, keys: np.ndarray, spare: np.ndarray) -> int:
    """Move the points whose key is positive behind the others, in every row. Returns where they begin."""
    width, upper = planes.shape[1], spare.shape[1]
    low = 0
    for row in range(planes.shape[0]):
        low, high = 0, upper
        for at in range(start, stop, _LANES):
            some, over = load(planes, row * width + at, _LANES), load(keys, at, _LANES) > 0
            live = iota(_LANES) < stop - at
            over = over & live
            store_chosen(spare, low, some, over ^ live)
            store_chosen(spare, high, some, over)
            low, high = low + count_bits(bits(over ^ live)), high + count_bits(bits(over))
        beyond = load(planes, row * width + stop, _LANES)
        for at in range(0, low, _LANES):
            store(planes, row * width + start + at, load(spare, at, _LANES))
        for at in range(0, high - upper, _LANES):
            store(planes, row * width + start + low + at, load(spare, upper + at, _LANES))
        store(planes, row * width + stop, beyond)
    return start + low


@helper
def _promote(tournament: np.ndarray, spreads: np.ndarray, cell: int) -> None:
    """Replay a cell's matches, so that `tournament[1]` is again the cell with the largest spread."""
    node = (tournament.size // 2 + cell) // 2
    while node:
        left, right = tournament[np.uint64(2 * node)], tournament[np.uint64(2 * node + 1)]
        tournament[np.uint64(node)] = left if spreads[left] >= spreads[right] else right
        node //= 2


@kernel
def split_cells(
    planes: np.ndarray, count: int, dims: int, weighted: bool, cells: np.ndarray, most: int
) -> int:
    """Split one or more points into at most `most` cells, and return how many there are.

    `cells` is float64 planes with the same rows, and always one of weights. The points are reordered so that
    those of a cell lie together.
    """
    width, leaves = planes.shape[1], 2
    while leaves < most:
        leaves *= 2
    ranges, spreads = np.empty((most, 3), np.int64), np.zeros(leaves)
    tournament = np.zeros(2 * leaves, np.uint32)
    for cell in range(most):
        tournament[leaves + cell] = cell
    keys, spare = np.empty(width, planes.dtype), np.empty((2, width), planes.dtype)
    mean, line = np.empty(dims), np.empty(dims)
    ranges[0, 0], ranges[0, 1] = 0, count
    spreads[0], ranges[0, 2] = _describe(planes, dims, weighted, np.int64(0), count, cells, np.int64(0))
    made = 1
    while made < most and spreads[tournament[1]] > 0:
        cell = np.int64(tournament[1])
        start, stop, axis = ranges[cell, 0], ranges[cell, 1], ranges[cell, 2]
        for at in range(start, stop, _LANES):
            store(keys, at, load(planes, axis * width + at, _LANES) - cells[axis, cell])
        if dims > _AXIS_SPLITS_UP_TO:
            for row in range(dims):
                mean[row] = cells[row, cell]
            for _ in range(2):
                _project(planes, weighted, start, stop, mean, line, keys)
        middle = _partition(planes, start, stop, keys, spare)
        if not start < middle < stop:  # The mean was rounded onto an end: part one value from the rest.
            for at in range(start, stop):
                keys[at] = planes[axis, at] != planes[axis, start]
            middle = _partition(planes, start, stop, keys, spare)
        ranges[cell, 1], ranges[made, 0], ranges[made, 1] = middle, middle, stop
        for part in (cell, made):
            spreads[part], ranges[part, 2] = _describe(
                planes, dims, weighted, ranges[part, 0], ranges[part, 1], cells, part
            )
            _promote(tournament, spreads, part)
        made += 1
    return made
