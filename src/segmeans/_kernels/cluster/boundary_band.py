"""Which points lie near a boundary: only those can change class when the centres move a little."""

import numpy as np

from ..label.nearest import PRUNE_ABOVE, list_possible, workspace
from ..pixels.planes import LANES
from ..runtime.arrays import empty
from ..runtime.compile import kernel
from ..runtime.vector import (
    bits,
    cast,
    count_bits,
    fma,
    iota,
    lanes_for,
    load,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    store_chosen,
    view,
    where,
)

_ROUNDING = 2.0**-23  # Of one float32 operation, with room to spare.


@kernel
def find_margins(planes: np.ndarray, table: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Label float32 points by the nearest of two or more rows of `table`. Returns their padded margins.

    A margin is how much farther the second nearest is, less what rounding could add. Where it is negative,
    the label may be another near row's. A point whose first coordinate is NaN gets the largest value of the
    labels' unsigned type, and an infinite margin.
    """
    (k, dims), margins = table.shape, empty(labels.size + LANES, np.float32)
    # |x − c|² is |x|² + |c|² − 2x·c, which takes half the work. From the centres' mean, little cancels.
    origin, terms = empty(dims, np.float32), empty((k, dims + 1), np.float32)
    for axis in range(dims):
        summed = 0.0
        for center in range(k):
            summed += table[center, axis]
        origin[axis] = summed / k
    for center in range(k):
        summed = 0.0
        for axis in range(dims):
            gap = table[center, axis] - origin[axis]
            terms[center, axis], summed = -2 * gap, summed + np.float64(gap) * gap
        terms[center, dims] = summed
    label_bits = 1  # The low bits of a squared distance hold the label, so that one minimum finds both.
    while label_bits < k - 1:
        label_bits = 2 * label_bits + 1
    slack = (dims + 6) * _ROUNDING
    points, spare = empty((dims, LANES), np.float32), empty(LANES, np.int32)
    columns, gaps, possible = workspace(planes, table)
    store(possible, possible.shape[1], iota(LANES))  # All the centres, when they are few.
    for at in range(0, labels.size, LANES):
        listed = (
            list_possible(planes, at, at + LANES, columns, gaps, possible, True) if k > PRUNE_ABOVE else k
        )
        norms = splat(0, planes, LANES)
        for axis in range(dims):
            some = load(planes, axis * planes.shape[1] + at, LANES) - origin[axis]
            norms = fma(some, some, norms)
            store(points, axis * LANES, some)
        store(margins, at, norms * (1 + 3 * slack))  # The slack keeps squared distances from going negative.
        first = second = view(splat(np.inf, planes, LANES), np.int32)
        for index in range(listed):
            center = np.uint32(possible[1, index])
            squared = load(margins, at, LANES) + terms[center, np.uint64(dims)]
            for axis in range(dims):
                squared = fma(load(points, axis * LANES, LANES), terms[center, axis], squared)
            key = view(squared, np.int32) & ~label_bits | center
            first, second = minimum(key, first), minimum(maximum(key, first), second)
        loose = 3 * slack + 2 * label_bits * _ROUNDING
        near = sqrt(maximum(view(first, planes) * (1 + loose), 0.0))
        far = sqrt(maximum(view(second, planes) * (1 - loose) - load(margins, at, LANES) * (8 * slack), 0.0))
        lead = load(planes, at, LANES)
        store(margins, at, where(lead == lead, far - near, np.inf))
        found = where(lead == lead, minimum(first & label_bits, k - 1), -1)
        if at + LANES <= labels.size:
            store(labels, at, found)
        else:
            store(spare, 0, found)
            for lane in range(labels.size - at):
                labels[at + lane] = spare[lane]
    return margins


@kernel
def collect_band(
    planes: np.ndarray, labels: np.ndarray, margins: np.ndarray, width: float, out: np.ndarray
) -> int:
    """Copy the points with a margin under `width` to `out`, which may be `planes`. Returns their number.

    The last two rows of `out` receive their labels and where they were.
    """
    dims, row, size, lanes = len(out) - 2, out.shape[1], 0, lanes_for(planes, 2)
    for at in range(0, labels.size, lanes):
        near = (load(margins, at, lanes) < width) & (iota(lanes) < labels.size - at)
        if bits(near):
            for axis in range(dims):
                store_chosen(out, axis * row + size, load(planes, axis * planes.shape[1] + at, lanes), near)
            store_chosen(out, (dims + 1) * row + size, cast(iota(lanes) + at, planes), near)
            size += count_bits(bits(near))
    for point in range(size):
        out[dims, point] = labels[np.uint32(out[dims + 1, point])]
    return size
