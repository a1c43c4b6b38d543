"""Passes over flat arrays for the drop-in threshold functions."""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    Vector,
    absolute,
    bits,
    cast,
    load,
    lowest_bit,
    maximum,
    minimum,
    splat,
    store,
    where,
)


@helper
def _replaced(some: Vector, limit: float, fills: Vector, keep_above: bool, keep_below: bool) -> Vector:
    above, below, zero = fills
    rest = some if keep_below else where(some <= limit, below, zero)
    return where(some > limit, some if keep_above else above, rest)


@kernel
def apply_threshold(
    values: np.ndarray,
    chosen: np.ndarray,
    limit: float,
    above: float,
    below: float,
    keep_above: bool,
    keep_below: bool,
    out: np.ndarray,
) -> None:
    """Write `above` where a value exceeds `limit`, and `below` elsewhere.

    With `keep_above` or `keep_below`, values on that side are copied instead. NaN is on neither side: it
    stays if `keep_below`, and otherwise becomes 0. `limit`, `above` and `below` must fit the arrays' dtype.
    `out` may be `values` itself. If `chosen` is not empty, `out` is left alone wherever `chosen` is zero.
    """
    body = values.size - values.size % 64
    wide = splat(above, values, 64), splat(below, values, 64), splat(0, values, 64)
    for at in range(0, body, 64):
        some = _replaced(load(values, at, 64), limit, wide, keep_above, keep_below)
        store(out, at, where(load(chosen, at, 64) != 0, some, load(out, at, 64)) if chosen.size else some)
    single = splat(above, values, 1), splat(below, values, 1), splat(0, values, 1)
    for at in range(body, values.size):
        if not chosen.size or chosen[at]:
            store(out, at, _replaced(load(values, at, 1), limit, single, keep_above, keep_below))


@helper
def _settle(value: float, edges: np.ndarray, index: int) -> int:
    """The bin of `value`, found by stepping from the guess `index`."""
    while index > 0 and value < edges[index]:
        index -= 1
    while index < edges.size - 2 and value >= edges[index + 1]:
        index += 1
    return index


@kernel
def count_between(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many values lie in each bin ``edges[i] <= value < edges[i + 1]``; the last bin has its top edge.

    `edges` must increase, and there are fewer than 2³² values. NaN and values out of range go to an end bin.
    Fastest when the edges are evenly spaced.
    """
    last = edges.size - 2
    low = np.float64(edges[0])
    scale = (last + 1) / (np.float64(edges[last + 1]) - low)
    # A bin is guessed by arithmetic, as if the edges were exactly even. The guess is right for any value
    # within `sure` of its bin's middle: half a bin, less the most that any edge is out of place.
    sure = 0.5 - 2.0**-20 if 0 < scale < np.inf else -1.0
    for edge in range(last + 2):
        sure = min(sure, 0.5 - 2.0**-20 - abs((np.float64(edges[edge]) - low) * scale - edge))
    # Neighbours often share a bin, and increments of one counter cannot overlap. So four tables take turns.
    tables, bins = zeros((last + 1, 4), np.uint32), empty(256, np.uint32)
    body = values.size - values.size % 256
    for start in range(0, body, 256):
        for at in range(0, 256, 16):
            places = (cast(load(values, start + at, 16), np.float64) - low) * scale
            places = minimum(maximum(places, 0.5), last + 0.5)
            guesses = cast(places, np.int32)
            store(bins, at, guesses)
            doubtful = bits(absolute(places - cast(guesses, np.float64) - 0.5) >= sure)
            while doubtful:
                lane = at + lowest_bit(doubtful)
                doubtful &= doubtful - 1
                bins[lane] = _settle(values[start + lane], edges, np.int64(bins[lane]))
        for at in range(0, 256, 4):
            for table in range(4):
                tables[bins[np.uint64(at + table)], table] += np.uint32(1)
    for at in range(body, values.size):
        place = (np.float64(values[at]) - low) * scale
        guess = np.int64(min(place, last)) if place > 0 else 0
        bins[0] = _settle(values[at], edges, guess)
        tables[bins[0], 0] += np.uint32(1)
    counts = zeros(last + 1, np.int64)
    for row in range(last + 1):
        for table in range(4):
            counts[row] += tables[row, table]
    return counts
