"""Growing pieces (see `runs`) into the background, a row at a time.

Lengths are in pixels along a row. Each column of the row first gets a *cost*: the square of its distance from
the nearest run that covers that column in any other row. A pixel's squared distance from the pieces is then
the least, over the columns, of the cost plus the square of the way to that column.
"""

import math

import numpy as np

from ..runtime.arrays import empty, fill, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, iota, load, lowest_bit, store, where

_LANES = 4
_SCANNED = 32  # Columns that are tested at once for having any cost.


@helper
def _within(place: int, reach: float, size: int) -> tuple[int, int]:
    """The start and stop of the indices along an axis that are within `reach` of `place`."""
    whole = int(min(reach, size))
    return max(place - whole, 0), min(place + whole + 1, size)


@helper
def _find_costs(
    pieces: tuple, row: int, steps: tuple[float, float], limit: float, costs: np.ndarray, owners: np.ndarray
) -> bool:
    """Lower each column's cost, and note whose run did so. Returns whether any run is within reach."""
    firsts, starts, stops, names, height = pieces
    (z, y), found = divmod(row, height), False
    first_plane, stop_plane = _within(z, math.sqrt(limit) / steps[0], (firsts.size - 1) // height)
    for plane in range(first_plane, stop_plane):
        plane_cost, base = ((plane - z) * steps[0]) ** 2, plane * height
        top, bottom = _within(y, math.sqrt(max(limit - plane_cost, 0.0)) / steps[1], height)
        if firsts[base + top] == firsts[base + bottom]:
            continue
        found = True
        for line in range(top, bottom):
            cost = plane_cost + ((line - y) * steps[1]) ** 2
            # The next line towards the row costs less, so a run within one of its runs can lower nothing.
            nearer = base + line + (line < y) - (line > y)
            cover, last = np.uint64(firsts[nearer]), np.uint64(firsts[nearer + (line != y)])
            for run in range(np.uint64(firsts[base + line]), np.uint64(firsts[base + line + 1])):
                start, stop, name = starts[run], stops[run], names[run]
                while cover < last and stops[cover] < stop:
                    cover += np.uint64(1)
                if cover < last and starts[cover] <= start:
                    continue
                for x in range(start & -_LANES, stop, _LANES):  # Aligned, so that a load matches a store.
                    columns, old = iota(_LANES) + x, load(costs, x, _LANES)
                    lower = (old > cost) & (columns >= start) & (columns < stop)
                    store(costs, x, where(lower, cost, old))
                    store(owners, x, where(lower, name, load(owners, x, _LANES)))
    return found


@helper
def _find_nearest(costs: np.ndarray, start: int, stop: int, width: int, nearest: np.ndarray) -> int:
    """List which columns are nearest to the pixels of a gap between runs. Returns how many.

    A row of `nearest` is a column, and the first pixel that it is nearest to. They make the lower envelope of
    parabolas (Felzenszwalb and Huttenlocher, Theory of Computing 8, 2012).
    """
    count, end = 0, min(stop + 1, width)
    for x in range(max(start - 1, 0), end, _SCANNED):
        lanes = bits((load(costs, x, _SCANNED) < np.inf) & (iota(_SCANNED) < end - x))
        while lanes:
            column, lanes = x + lowest_bit(lanes), lanes & (lanes - 1)
            cost, first = costs[np.uint64(column)], start
            while count:
                other, other_first = nearest[np.uint64(count - 1), 0], nearest[np.uint64(count - 1), 1]
                tie = 0.5 * ((cost - costs[np.uint64(other)]) / (column - other) + (column + other))
                if tie >= other_first:
                    first = int(min(tie, stop - 1)) + 1
                    break
                count -= 1
            nearest[np.uint64(count), 0], nearest[np.uint64(count), 1] = column, first
            count += 1
    nearest[np.uint64(count), 1] = stop
    return count


@helper
def _append(grown: np.ndarray, first: int, count: int, start: int, stop: int, name: int) -> int:
    """Add a run to a row whose runs begin at `first`, or lengthen its last one. Returns the new count."""
    if count == first or grown[1, np.uint64(count - 1)] != start or grown[2, np.uint64(count - 1)] != name:
        grown[0, np.uint64(count)], grown[2, np.uint64(count)] = start, name
        count += 1
    grown[1, np.uint64(count - 1)] = stop
    return count


@kernel
def grow_runs(
    pieces: tuple, top: int, bottom: int, width: int, steps: tuple[float, float], reaches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The runs of these rows once each pixel within the last of `reaches` has joined its nearest piece.

    Planes and rows are `steps` apart. The other, shorter reaches are tried first, and save time in a row that
    they fill. Returns the firsts, and an array whose three rows are the starts, stops and names.
    """
    firsts, starts, stops, names, _ = pieces
    grown_firsts, grown = zeros(bottom - top + 1, np.int32), empty((3, (bottom - top) * width), np.int32)
    costs, owners = empty(width + _SCANNED, np.float64), zeros(width + _LANES, np.int32)
    nearest = empty((width + 1, 2), np.int32)
    fill(costs, np.inf)
    for row in range(top, bottom):
        count = first = grown_firsts[row - top]
        for reach in reaches:
            limit, count, missing, gap_start = reach * reach, first, width, 0
            if not _find_costs(pieces, row, steps, limit, costs, owners):
                continue
            for run in range(firsts[row], firsts[row + 1] + 1):  # Each gap, and the run after it.
                gap_stop = starts[run] if run < firsts[row + 1] else width
                for at in range(np.uint64(_find_nearest(costs, gap_start, gap_stop, width, nearest))):
                    column, start, stop = nearest[at, 0], nearest[at, 1], nearest[at + np.uint64(1), 1]
                    spare = limit - costs[np.uint64(column)]
                    if max(column - start, stop - 1 - column) ** 2 > spare:  # Few need the square root.
                        low, high = _within(column, math.sqrt(max(spare, 0.0)), width)
                        start, stop = max(start, low), min(stop, high)
                    if start < stop:
                        count = _append(grown, first, count, start, stop, owners[np.uint64(column)])
                        missing -= stop - start
                if run < firsts[row + 1]:
                    count = _append(grown, first, count, starts[run], stops[run], names[run])
                    missing -= stops[run] - starts[run]
                    gap_start = stops[run]
            fill(costs, np.inf)
            if not missing:
                break
        grown_firsts[row - top + 1] = count
    return grown_firsts, grown
