"""Sort points into small boxes, and round them to a grid, so that neighbours can be counted quickly.

`planes` is as in `pillar_points`.
"""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, cast, count_bits, floor, iota, load, splat, store, store_chosen

GRID_REACH = 16000  # Twice this fits 16 bits, and the square of twice this fits 32.
GRID_LANES = 64


@helper
def _widest(planes: np.ndarray, start: int, stop: int, step: int) -> tuple[int, float]:
    """The axis on which every `step`-th point spreads most, or -1, and a cut with points on both sides."""
    best, widest, cut = -1, 0.0, 0.0
    for axis in range(len(planes) - 1):
        low, high, summed, seen = np.inf, -np.inf, 0.0, 0
        for point in range(np.uint64(start), np.uint64(stop), np.uint64(step)):
            value = planes[axis, point]
            low, high, summed, seen = min(low, value), max(high, value), summed + value, seen + 1
        if high - low > widest:
            best, widest, cut = axis, high - low, summed / seen if low <= summed / seen < high else low
    return best, cut


@helper
def _chosen(
    planes: np.ndarray, axis: int, start: int, stop: int, cut: float, low: bool, out: np.ndarray
) -> int:
    """List the points that are, or are not, at most `cut`."""
    found = 0
    for at in range(start, stop, 16):
        values = load(planes, axis * planes.shape[1] + at, 16)
        wanted = (values <= cut if low else values > cut) & (iota(16) < min(stop - at, 16))
        store_chosen(out, found, cast(iota(16), out) + at, wanted)
        found += count_bits(bits(wanted))
    return found


@kernel
def split_leaves(
    planes: np.ndarray,
    order: np.ndarray,
    most: int,
    stops: np.ndarray,
    waiting: int,
    edges: np.ndarray,
    done: int,
) -> tuple[int, int]:
    """Reorder the points, and `order` with them, into runs of at most `most` near points, or of equal ones.

    The `done` runs so far lie between `edges`, and the `waiting` ranges after them end at `stops`, the last
    first. Works for a fraction of a second, then returns the new `waiting` and `done`.
    """
    lefts, rights = empty(order.size // 2 + 16, np.int64), empty(order.size // 2 + 16, np.int64)
    work = 0
    while waiting and work < 1 << 26:
        start, stop = edges[done], stops[waiting - 1]
        axis, cut = -1, 0.0
        if stop - start > most:
            work += (stop - start) * len(planes)
            for step in ((stop - start) // 16 | 1, 1):
                if axis < 0:
                    axis, cut = _widest(planes, start, stop, step)
        if axis < 0:
            waiting, done = waiting - 1, done + 1
            edges[done] = stop
            continue
        middle = start
        for at in range(start, stop, 16):
            low = load(planes, axis * planes.shape[1] + at, 16) <= cut
            middle += count_bits(bits(low & (iota(16) < min(stop - at, 16))))
        _chosen(planes, axis, start, middle, cut, False, lefts)
        swaps = _chosen(planes, axis, middle, stop, cut, True, rights)
        for row in range(len(planes)):
            for swap in range(swaps):
                a, b = np.uint64(lefts[swap]), np.uint64(rights[swap])
                planes[row, a], planes[row, b] = planes[row, b], planes[row, a]
        for swap in range(swaps):
            a, b = np.uint64(lefts[swap]), np.uint64(rights[swap])
            order[a], order[b] = order[b], order[a]
        stops[waiting] = middle
        waiting += 1
    return waiting, done


@kernel
def round_to_grid(planes: np.ndarray, count: int, mean: np.ndarray, scale: float, grid: np.ndarray) -> None:
    """``(points - mean) * scale``, rounded, two 16-bit coordinates to an int32; then the squared norms."""
    dims, width = len(mean), grid.shape[1]
    for at in range(0, count, 16):
        norms = pair = splat(0, grid, 16)
        for axis in range(dims):
            centred = load(planes, axis * planes.shape[1] + at, 16) - mean[axis, 0]
            rounded = cast(floor(centred * scale + 0.5), grid)
            norms = norms + rounded * rounded
            pair = pair | rounded << 16 if axis % 2 else rounded & 0xFFFF
            store(grid, axis // 2 * width + at, pair)
        store(grid, (len(grid) - 1) * width + at, norms)
