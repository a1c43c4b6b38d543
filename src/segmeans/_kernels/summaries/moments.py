"""Statistics of points stored as planes: the moments of each row, and which points are distinct."""

import numpy as np

from ..pixels.planes import LANES
from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    bits,
    cast,
    count_bits,
    fma,
    greatest,
    least,
    load,
    maximum,
    minimum,
    splat,
    store,
    total,
    where,
)

COUNT, MEAN, SQUARES, LOW, HIGH = range(5)  # Rows of a table of moments. SQUARES is about the mean.


@kernel
def row_moments(planes: np.ndarray, count: int, moments: np.ndarray) -> None:
    """Fill column i of `moments` from the first `count` values of row i, leaving out NaN."""
    zero = splat(0, planes, LANES)
    for row in range(moments.shape[1]):
        start, stop = row * planes.shape[1], row * planes.shape[1] + count
        store(planes, stop, zero + np.nan)
        seen, sums, lows, highs = 0, zero, zero + np.inf, zero - np.inf
        for at in range(start, stop, LANES):
            some = load(planes, at, LANES)
            seen += count_bits(bits(some == some))
            sums = where(some == some, sums + some, sums)
            lows, highs = minimum(some, lows), maximum(some, highs)
        low, high = least(lows), greatest(highs)
        # A second pass sums differences from the rough mean. That corrects the mean, and avoids cancellation.
        rough = np.float32(min(max(total(sums) / seen, low), high) if seen else 0.0)
        sums = squares = zero
        for at in range(start, stop, LANES):
            gap = load(planes, at, LANES) - rough
            sums = where(gap == gap, sums + gap, sums)
            squares = where(gap == gap, fma(gap, gap, squares), squares)
        shift = total(cast(sums, np.float64)) / max(seen, 1)
        moments[COUNT, row], moments[MEAN, row] = seen, rough + shift
        moments[LOW, row], moments[HIGH, row] = low, high
        moments[SQUARES, row] = max(total(cast(squares, np.float64)) - seen * shift * shift, 0.0)


@kernel
def gather_columns(
    planes: np.ndarray, start: int, positions: np.ndarray, out: np.ndarray, first: int
) -> None:
    """``out[:, first + i] = planes[:, positions[i] - start]``."""
    for row in range(len(out)):
        for i in range(positions.size):
            out[row, np.uint64(first + i)] = planes[row, np.uint64(positions[i] - start)]


@kernel
def join_moments(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The moments of two sets together."""
    both = empty(a.shape, np.float64)
    for row in range(a.shape[1]):
        both[COUNT, row] = a[COUNT, row] + b[COUNT, row]
        share, gap = b[COUNT, row] / max(both[COUNT, row], 1.0), b[MEAN, row] - a[MEAN, row]
        both[MEAN, row] = a[MEAN, row] + share * gap
        both[SQUARES, row] = a[SQUARES, row] + b[SQUARES, row] + a[COUNT, row] * share * gap * gap
        both[LOW, row], both[HIGH, row] = min(a[LOW, row], b[LOW, row]), max(a[HIGH, row], b[HIGH, row])
    return both


@helper
def _compare(planes: np.ndarray, point: int, found: np.ndarray, index: int) -> int:
    """-1, 0 or 1, as a point sorts before ``found[index]``, equals it, or sorts after it."""
    for row in range(found.shape[1]):
        if planes[row, point] != found[index, row]:
            return -1 if planes[row, point] < found[index, row] else 1
    return 0


@kernel
def note_distinct(planes: np.ndarray, count: int, keep: np.ndarray, found: np.ndarray, size: int) -> int:
    """Insert new points among the `size` sorted rows of `found`, until it is full. Returns the new size."""
    index = 0
    for point in range(count):
        if size == len(found):
            break
        if (keep.size and not keep[point]) or (size and _compare(planes, point, found, index) == 0):
            continue
        index, stop = 0, size
        while index < stop:
            middle = (index + stop) // 2
            beyond = _compare(planes, point, found, middle) > 0
            index, stop = (middle + 1, stop) if beyond else (index, middle)
        if index == size or _compare(planes, point, found, index):
            for later in range(size, index - 1, -1):
                for row in range(found.shape[1]):
                    found[later, row] = found[later - 1, row] if later > index else planes[row, point]
            size += 1
    return size
