"""Passes over flat arrays for the drop-in threshold functions."""

import numpy as np

from .compile import helper, kernel
from .vector import Vector, cast, load, maximum, minimum, splat, store, where


@helper
def _replaced(some: Vector, limit: float, fills: Vector, keep_above: bool, keep_below: bool) -> Vector:
    above, below, zero = fills
    rest = some if keep_below else where(some <= limit, below, zero)
    return where(some > limit, some if keep_above else above, rest)


@kernel
def apply_threshold(
    values: np.ndarray,
    limit: float,
    above: float,
    below: float,
    keep_above: bool,
    keep_below: bool,
    out: np.ndarray,
) -> None:
    """Write `above` where a value exceeds `limit` and `below` elsewhere, or the value if that side is kept.

    NaN is on neither side: it stays if `keep_below`, else becomes 0. The three numbers must fit the arrays'
    dtype. `out` may be `values` itself.
    """
    body = values.size - values.size % 64
    wide = splat(above, values, 64), splat(below, values, 64), splat(0, values, 64)
    for at in range(0, body, 64):
        store(out, at, _replaced(load(values, at, 64), limit, wide, keep_above, keep_below))
    single = splat(above, values, 1), splat(below, values, 1), splat(0, values, 1)
    for at in range(body, values.size):
        store(out, at, _replaced(load(values, at, 1), limit, single, keep_above, keep_below))


@helper
def _guess(some: Vector, low: float, scale: float, last: int) -> Vector:
    place = (cast(some, np.float64) - low) * scale
    return cast(minimum(maximum(place, 0.0), np.float64(last)), np.int32)


@kernel
def count_between(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many values lie in each bin ``edges[i] <= value < edges[i + 1]``; the last bin has its top edge.

    There are fewer than 2³² values, all within the increasing `edges`. Fastest when those are evenly spaced.
    """
    last = edges.size - 2
    low = np.float64(edges[0])
    scale = (last + 1) / (np.float64(edges[last + 1]) - low)
    # Neighbours often share a bin, and an increment waits for the last one to its counter: so four tables.
    tables, guesses = np.zeros((last + 1, 4), np.uint32), np.empty(256, np.uint32)
    one = np.uint64(1)
    for start in range(0, values.size, 256):
        size = min(256, values.size - start)
        for at in range(0, size - size % 16, 16):
            store(guesses, at, _guess(load(values, start + at, 16), low, scale, last))
        for at in range(size - size % 16, size):
            store(guesses, at, _guess(load(values, start + at, 1), low, scale, last))
        for at in range(size):
            value, index = values[np.uint64(start + at)], np.uint64(guesses[np.uint64(at)])
            while value < edges[index]:  # Rounding can put a guess on the wrong side of an edge.
                index -= one
            while value >= edges[index + one] and index < np.uint64(last):
                index += one
            tables[index, at & 3] += np.uint32(1)
    counts = np.zeros(last + 1, np.int64)
    for row in range(last + 1):
        for table in range(4):
            counts[row] += tables[row, table]
    return counts
