"""The nearest centre of each point. Distances are computed in the planes' own float type."""

import numpy as np

from ..pixels.planes import LANES
from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel, routine
from ..runtime.vector import (
    Vector,
    as_integers,
    bits,
    cast,
    fma,
    greatest,
    halves,
    iota,
    lanes_for,
    least,
    load,
    lowest_bit,
    maximum,
    minimum,
    splat,
    store,
    total,
    view,
    where,
)
from .counts import count_labels

TILE = 256  # The most points that `nearest` takes.
PRUNE_ABOVE = 24  # With more centres than this, ruling most of them out first pays.

# The rows of `gaps`. The first holds each point's squared distance, and the others serve `list_possible`.
_BOX_LOWS, _BOX_HIGHS, _TO_BOX = 1, 2, 3


@helper
def distances(planes: np.ndarray, at: int, table: np.ndarray, center: int) -> Vector:
    """Squared distances from ``lanes_for(planes, 4)`` points to one column of `table`."""
    lanes, column = lanes_for(planes, 4), np.uint64(center)
    squared = splat(0, planes, lanes)
    for axis in range(len(table)):
        gap = table[axis, column] - load(planes, axis * planes.shape[1] + at, lanes)
        squared = fma(gap, gap, squared)
    return squared


@helper
def sum_of(values: np.ndarray, count: int) -> float:
    """The sum, in float64, of the first `count` values of an array with padding."""
    sums = splat(0, np.float64, 8)
    for at in range(0, count - 15, 16):
        low, high = halves(load(values, at, 16))
        sums = sums + cast(low + high, np.float64)
    low, high = halves(where(iota(16) < count % 16, load(values, count - count % 16, 16), 0))
    return total(sums + cast(low + high, np.float64))


@helper
def fill_table(centers: np.ndarray, table: np.ndarray) -> None:
    """Lay (k, dims) centres out one coordinate a row, padded with centres that never win."""
    for axis in range(centers.shape[1]):
        for center in range(centers.shape[0]):
            table[axis, center] = centers[center, axis]
        store(table, axis * table.shape[1] + centers.shape[0], splat(np.inf, table, LANES))


@kernel
def workspace(planes: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Make the `table`, `gaps` and `found` that `nearest` takes. The last two have rows for scratch work."""
    k, dims = centers.shape
    table, width = empty((dims, k + LANES), planes), max(k, dims, TILE) + LANES
    fill_table(centers, table)
    return table, empty((4, width), planes), empty((2, width), np.int32)


@helper
def list_possible(
    planes: np.ndarray,
    start: int,
    stop: int,
    table: np.ndarray,
    spare: np.ndarray,
    found: np.ndarray,
    second: bool,
) -> int:
    """List in ``found[1]`` the centres that can win inside some points' bounding box. Returns how many.

    A centre cannot win if it is farther from the box than some other centre is from the box's farthest
    corner. Neighbouring pixels are alike, so their box is small and few centres remain. Rounding never
    reverses the order of two distances, so this changes no answer.

    With `second`, centres that can be second nearest are listed too. `spare` is the `gaps` of `workspace`.
    """
    (dims, width), lanes = table.shape, lanes_for(planes, 2)
    k, zero = width - LANES, splat(0, planes, lanes)
    for axis in range(dims):
        lows, highs = zero + np.inf, zero - np.inf
        for at in range(start, stop, lanes):
            some = load(planes, axis * planes.shape[1] + at, lanes)
            lows, highs = minimum(some, lows), maximum(some, highs)
        spare[_BOX_LOWS, axis], spare[_BOX_HIGHS, axis] = least(lows), greatest(highs)
    bounds = runners_up = zero + np.inf
    for first in range(0, k, lanes):
        near = far = zero
        for axis in range(dims):
            centers = load(table, axis * width + first, lanes)
            low, high = spare[_BOX_LOWS, axis], spare[_BOX_HIGHS, axis]
            gap = minimum(maximum(centers, low), high) - centers
            reach = maximum(centers - low, high - centers)
            near, far = fma(gap, gap, near), fma(reach, reach, far)
        store(spare, _TO_BOX * spare.shape[1] + first, near)
        bounds, runners_up = minimum(far, bounds), minimum(maximum(bounds, far), runners_up)
    bound, listed = least(bounds), 0
    if second:  # The second least bound, with 0.1% added because the caller rounds its distances differently.
        bound = least(where(bounds == bound, runners_up, bounds) * 1.001)
    for first in range(0, k, LANES):
        possible = bits(load(spare, _TO_BOX * spare.shape[1] + first, LANES) <= bound)
        possible &= (1 << min(k - first, LANES)) - 1
        while possible:
            found[1, np.uint64(listed)] = first + lowest_bit(possible)
            listed = listed + 1
            possible = possible & possible - 1  # Clears the lowest bit.
    return listed


@routine
def nearest(
    planes: np.ndarray, start: int, size: int, table: np.ndarray, gaps: np.ndarray, found: np.ndarray
) -> None:
    """Find the nearest centre of `size` points. Ties go to the lower, and a point that is NaN gets any.

    ``found[0]`` receives each point's centre, and ``gaps[0]`` its squared distance to that centre.
    """
    k, width = table.shape[1] - LANES, planes.shape[1]
    step = TILE if k <= PRUNE_ABOVE else 32 if k < 128 else 64  # Fewer points have a smaller box.
    for first in range(0, size, step):
        stop, listed = min(first + step, size), k
        if k > PRUNE_ABOVE:
            listed = list_possible(planes, start + first, start + stop, table, gaps, found, False)
        else:
            store(found, found.shape[1], iota(LANES))
        # Distances are compared as integers, which leaves the floating-point units to compute them.
        if len(table) == 3:  # Three coordinates stay in registers.
            few = lanes_for(planes, 2)
            for at in range(first, stop, few):
                x, y = load(planes, start + at, few), load(planes, width + start + at, few)
                z = load(planes, 2 * width + start + at, few)
                best, labels = as_integers(splat(np.inf, planes, few)), as_integers(splat(0, planes, few))
                for index in range(listed):
                    center = found[1, index]
                    column = np.uint32(center)
                    a, b, c = x - table[0, column], y - table[1, column], z - table[2, column]
                    squared = as_integers(fma(c, c, fma(b, b, a * a)))
                    best, labels = minimum(squared, best), where(squared < best, center, labels)
                store(gaps, at, view(best, gaps))
                store(found, at, labels)
        else:
            lanes = lanes_for(planes, 4)
            for at in range(first, stop, lanes):
                bests = as_integers(splat(np.inf, planes, lanes))
                winners = as_integers(splat(0, planes, lanes))
                for index in range(listed):
                    center = found[1, index]
                    squares = as_integers(distances(planes, start + at, table, np.int64(center)))
                    bests, winners = minimum(squares, bests), where(squares < bests, center, winners)
                store(gaps, at, view(bests, gaps))
                store(found, at, winners)


@helper
def label_tile(
    planes: np.ndarray,
    first: int,
    keep: np.ndarray,
    start: int,
    table: np.ndarray,
    gaps: np.ndarray,
    found: np.ndarray,
    labels: np.ndarray,
    limit: float,
) -> float:
    """`label_planes` for up to `TILE` labels from `start`, whose points are in the planes from `first`."""
    size, infinite = min(TILE, labels.size - start), splat(np.inf, planes, LANES)
    if size == TILE and keep.size and not greatest(load(keep, start, TILE)):  # All are left out.
        store(labels, start, splat(-1, labels, TILE))
        return 0.0
    nearest(planes, first, size, table, gaps, found)
    # A minimum with 0 clears the error of a point that gets no label. A plain `where` would compile to
    # masked stores, which are slow on AMD.
    for at in range(0, size - LANES + 1, LANES):
        some = load(found, at, LANES)
        if limit < np.inf:
            far = load(gaps, at, LANES) > limit
            store(gaps, at, minimum(load(gaps, at, LANES), where(far, 0, infinite)))
            some = where(far, -1, some)
        if keep.size:
            live = load(keep, start + at, LANES) != 0
            store(gaps, at, minimum(load(gaps, at, LANES), where(live, infinite, 0)))
            some = where(live, some, -1)
        store(labels, start + at, some)
    for at in range(size - size % LANES, size):
        kept = (keep.size == 0 or keep[start + at] != 0) and not gaps[0, at] > planes.dtype.type(limit)
        labels[start + at] = found[0, at] if kept else -1
        gaps[0, at] = gaps[0, at] if kept else 0
    return sum_of(gaps, size)


@kernel
def label_planes(
    planes: np.ndarray,
    keep: np.ndarray,
    centers: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    limit: float,
) -> float:
    """Label ``labels.size`` points by their nearest of (k, dims) centres, and add to `counts`.

    Points left out, and those whose squared distance exceeds `limit`, get the largest value of the labels'
    unsigned type. Returns the sum of the others' squared distances.
    """
    table, gaps, found = workspace(planes, centers)
    error = 0.0
    for start in range(0, labels.size, TILE):
        error += label_tile(planes, start, keep, start, table, gaps, found, labels, limit)
    count_labels(labels, counts)
    return error


@kernel
def error_uncertainty(planes: np.ndarray, count: int, centers: np.ndarray, error: float) -> float:
    """The relative uncertainty of a sample's `error`, as an estimate of the whole image's.

    Each point has a share of the error, and this is the root of the sum of the squared shares. It is large
    when a few points make up most of the error.
    """
    table, gaps, found = workspace(planes, centers)
    squares = 0.0
    for start in range(0, count, TILE):
        size = min(TILE, count - start)
        nearest(planes, start, size, table, gaps, found)
        for at in range(0, size, 16):
            shares = load(gaps, at, 16) * (1 / error)
            store(gaps, at, shares * shares)
        squares += sum_of(gaps, size)
    return np.sqrt(squares)
