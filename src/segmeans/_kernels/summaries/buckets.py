"""Summarise points as buckets, each with a true mean and weight, by splitting the worst again and again.

Buckets follow the data at any scale: a dark frame, two nearly equal colours and a far outlier are all
resolved, and with enough buckets each distinct point has its own.

The first `dims` rows of the planes are coordinates. If `weighted`, the last row holds positive weights. Rows
in between are averaged, but never split on.
"""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel, routine
from ..runtime.vector import (
    Vector,
    bits,
    cast,
    count_bits,
    fma,
    iota,
    load,
    splat,
    store,
    store_chosen,
    total,
    where,
)
from ..runtime.vector_type import REGISTER_BITS

# Most buckets are small, and their seven running sums must fit in registers.
_LANES = 16 if REGISTER_BITS == 512 else 8
_AXIS_SPLITS_UP_TO = 4  # In more dimensions, no single axis carries much of a bucket's spread.
_START, _STOP, _AXIS = range(3)  # The columns of `ranges`: a bucket's points, and its widest axis.


@helper
def _weights(planes: np.ndarray, weighted: bool, at: int) -> Vector:
    if weighted:
        return load(planes, (planes.shape[0] - 1) * planes.shape[1] + at, _LANES)
    return splat(1, planes, _LANES)


@routine
def _describe(
    planes: np.ndarray, dims: int, weighted: bool, start: int, stop: int, buckets: np.ndarray, bucket: int
) -> tuple[float, int]:
    """Write the mean and weight of some points to `buckets`. Returns their sum of squares and widest axis."""
    rows, width = buckets.shape[0] - 1, planes.shape[1]
    spread, widest, axis = 0.0, -1.0, 0
    for first in range(0, rows, 3):  # Three rows share a loop, because starting one is slow for few points.
        three = (first, min(first + 1, rows - 1), min(first + 2, rows - 1))
        # Sums are taken about the first point, so that the mean of equal points is exact.
        anchors = (planes[three[0], start], planes[three[1], start], planes[three[2], start])
        # m is a row's weighted sum of gaps g from its anchor, and s is the weighted sum of their squares.
        mass = m0 = m1 = m2 = s0 = s1 = s2 = splat(0, planes, _LANES)
        for at in range(start, stop, _LANES):
            live = iota(_LANES) < min(stop - at, _LANES)
            weights = where(live, _weights(planes, weighted, at), 0)
            mass = mass + weights
            g0 = where(live, load(planes, three[0] * width + at, _LANES) - anchors[0], 0)
            g1 = where(live, load(planes, three[1] * width + at, _LANES) - anchors[1], 0)
            g2 = where(live, load(planes, three[2] * width + at, _LANES) - anchors[2], 0)
            w0, w1, w2 = g0 * weights, g1 * weights, g2 * weights
            m0, m1, m2 = m0 + w0, m1 + w1, m2 + w2
            s0, s1, s2 = fma(w0, g0, s0), fma(w1, g1, s1), fma(w2, g2, s2)
        weight = np.float64(total(mass))
        buckets[rows, bucket] = weight
        moments, squares = (total(m0), total(m1), total(m2)), (total(s0), total(s1), total(s2))
        for lane in range(3):
            shift, square = moments[lane] / weight, np.float64(squares[lane])
            buckets[three[lane], bucket] = anchors[lane] + shift
            if first + lane < dims:
                within = max(square - moments[lane] * shift, square * 2.0**-40)  # Never rounded to 0.
                spread += within
                axis = first + lane if within > widest else axis
                widest = max(within, widest)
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
    """Take one step of power iteration towards the points' principal direction.

    `keys` holds each point's offset from `mean` along the last direction, and receives those along the new.
    """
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


@helper
def _sort_out(
    planes: np.ndarray, row: int, at: int, under: Vector, over: Vector, low: int, spare: np.ndarray, high: int
) -> None:
    """Write the `under` points of one vector to the row at `low`, and the `over` to `spare` at `high`."""
    some, first = load(planes, row * planes.shape[1] + at, _LANES), row * planes.shape[1]
    store_chosen(planes, first + low, some, under)
    store_chosen(spare, first + high, some, over)


@routine
def _partition(
    planes: np.ndarray, start: int, stop: int, keys: np.ndarray, cut: float, spare: np.ndarray
) -> int:
    """Move the points whose key is above `cut` behind the others, in every row. Returns where they begin.

    `keys` may be one of the rows. `spare` has the planes' shape.
    """
    rows, width = planes.shape
    for row in range(rows):  # Storing whole vectors overwrites the points after `stop`, so save them.
        store(spare, row * width + width - _LANES, load(planes, row * width + stop, _LANES))
    low, high = start, 0
    for at in range(start, stop, _LANES):
        live = iota(_LANES) < min(stop - at, _LANES)
        over = (load(keys, at, _LANES) > cut) & live
        if rows == 3:
            for row in range(3):
                _sort_out(planes, row, at, over ^ live, over, low, spare, high)
        else:
            for row in range(rows):
                _sort_out(planes, row, at, over ^ live, over, low, spare, high)
        low, high = low + count_bits(bits(over ^ live)), high + count_bits(bits(over))
    for row in range(rows):
        for at in range(0, high, _LANES):
            store(planes, row * width + low + at, load(spare, row * width + at, _LANES))
        store(planes, row * width + stop, load(spare, row * width + width - _LANES, _LANES))
    return low


@helper
def _update_tree(tree: np.ndarray, spreads: np.ndarray, bucket: int) -> None:
    """Update a binary tree, whose leaves are the buckets, after one bucket's spread has changed.

    Each node holds the bucket with the largest spread below it, so node 1 holds the next to split.
    """
    node, winner, spread = tree.size // 2 + bucket, bucket, spreads[bucket]
    while node > 1:
        rival = tree[np.uint64(node ^ 1)]
        other = spreads[np.uint64(rival)]
        loses = (other > spread) | ((other == spread) & (rival < winner))
        node = node >> 1
        winner = rival if loses else winner
        spread = max(other, spread)
        tree[np.uint64(node)] = winner


@kernel
def split_buckets(
    planes: np.ndarray, count: int, dims: int, weighted: bool, buckets: np.ndarray, most: int
) -> int:
    """Split one or more points into at most `most` buckets, and return how many there are.

    `buckets` is float64 planes with the same rows, and one of weights. The points are reordered so that
    those of a bucket lie together.
    """
    width, leaves = planes.shape[1], 2
    while leaves <= most:  # The last leaf is no bucket: its spread of 0 fills the nodes at first.
        leaves *= 2
    ranges, spreads = empty((most, 3), np.int64), empty(leaves, np.float64)
    tree = empty(2 * leaves, np.int64)
    for bucket in range(leaves):
        tree[bucket], tree[leaves + bucket], spreads[bucket] = leaves - 1, bucket, 0
    keys, spare = empty(width, planes), empty(planes.shape, planes)
    mean, line = empty(dims, np.float64), empty(dims, np.float64)
    ranges[0, _START], ranges[0, _STOP] = 0, count
    spreads[0], ranges[0, _AXIS] = _describe(planes, dims, weighted, 0, count, buckets, 0)
    tree[1], made = 0, 1
    while made < most and spreads[tree[1]] > 0:
        bucket = np.int64(tree[1])
        start, stop, axis = ranges[bucket, _START], ranges[bucket, _STOP], ranges[bucket, _AXIS]
        if dims <= _AXIS_SPLITS_UP_TO:
            middle = _partition(planes, start, stop, planes[axis], buckets[axis, bucket], spare)
        else:
            for row in range(dims):
                mean[row] = buckets[row, bucket]
            for at in range(start, stop, _LANES):
                store(keys, at, load(planes, axis * width + at, _LANES) - mean[axis])
            for _ in range(2):
                _project(planes, weighted, start, stop, mean, line, keys)
            middle = _partition(planes, start, stop, keys, 0.0, spare)
        if not start < middle < stop:
            # Rounding put all points on one side of the mean. Split off those with the first point's value.
            for at in range(start, stop):
                keys[at] = planes[axis, at] != planes[axis, start]
            middle = _partition(planes, start, stop, keys, 0.0, spare)
        ranges[bucket, _STOP], ranges[made, _START], ranges[made, _STOP] = middle, middle, stop
        for part in (bucket, made):
            spreads[part], ranges[part, _AXIS] = _describe(
                planes, dims, weighted, ranges[part, _START], ranges[part, _STOP], buckets, part
            )
            _update_tree(tree, spreads, part)
        made += 1
    return made
