"""The nearest centre of 8-bit colours, in exact 32-bit integer arithmetic.

Centres must be multiples of 1/16 from 0 to 255. The first centre is subtracted from pixels x and centres c.
A centre's *score* is then 8192·(|x − c|² − |x|²). The nearest centre has the least score, and the first
centre's score is 0. A score fits an int32, and takes two 16-bit multiply-adds to compute.

Scores are multiples of 32, so their low five bits are free to hold the label. One minimum for each centre
then finds both the distance and the label, with ties to the lower label.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.prefetch import prefetch
from ..runtime.vector import Vector, cast, dot_pairs, halves, load, minimum, splat, store, total, view, where
from ..runtime.vector_type import (
    REGISTER_BITS,
    VectorOf,
    address_of,
    concatenate,
    constant,
    intrinsic,
    shuffle,
)
from .counts import TILE, count_by_comparing

GRID = 16  # Centres are multiples of 1 / GRID.
MOST_CENTERS = 32
LANES = 32 if REGISTER_BITS == 512 else 16  # Any more would not stay in registers.
MARGIN = 2  # `colour_pairs` reads this many pixels before and after its own.
_PART = 1024  # Sixteen 32-bit lanes can sum the errors of this many pixels without overflow.
_LABEL_BITS = 5
_LABEL_MASK = (1 << _LABEL_BITS) - 1


@intrinsic
def _load_pairs(_: Any, values: Any, at: Any, columns: Any) -> Any:
    """Load `LANES` pixels from byte `at`, as 16-bit pairs of channels: (first, third) and (second, 0).

    `columns` is the constant 3 or 4. Each eight pixels are loaded into the middle of 32 bytes, so that four
    lie in each half, because shuffles that stay within a half are the fastest.
    """
    step = constant(columns)
    result = types.UniTuple(VectorOf(types.int32, LANES), 2)
    firsts = [pixel // 8 * 32 + 16 + (pixel % 8 - 4) * step for pixel in range(LANES)]
    zero = 4 * LANES  # This index picks a byte of zero.
    outer = [pick for first in firsts for pick in (first, zero, first + 2, zero)]
    inner = [pick for first in firsts for pick in (first + 1, zero, zero, zero)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        group, parts = ir.VectorType(ir.IntType(8), 32), []
        for pixel in range(0, LANES, 8):
            start = builder.add(args[1], args[1].type((pixel + 4) * step - 16))
            address = address_of(context, builder, signature, (args[0], start), group)
            parts.append(builder.load(address, align=1, typ=group))
        groups, words = concatenate(builder, parts), context.get_value_type(result.dtype)
        pairs = [shuffle(builder, groups, picks, groups.type(None)) for picks in (outer, inner)]
        return context.make_tuple(builder, result, [builder.bitcast(each, words) for each in pairs])

    return result(values, types.intp, columns), emit


@helper
def colour_pairs(values: np.ndarray, at: int) -> tuple[Vector, Vector]:
    """`LANES` pixels of three or four bytes, times 128, as 16-bit pairs: (first, third) and (second, 0)."""
    outer, inner = _load_pairs(values, 3 * at, 3) if values.shape[1] == 3 else _load_pairs(values, 4 * at, 4)
    return outer << 7, inner << 7


@helper
def pair(low: int, high: int) -> int:
    """Two 16-bit numbers as an int32."""
    return low & 0xFFFF | high << 16


@helper
def score_terms(centers: np.ndarray, center: int, from_first: bool) -> tuple[int, int, int]:
    """The three terms of a centre's score: a factor for each of a pixel's two pairs, and a constant to add.

    With `from_first`, the first centre is subtracted beforehand.
    """
    a = np.int64((centers[center, 0] - from_first * centers[0, 0]) * 128)
    b = np.int64((centers[center, 1] - from_first * centers[0, 1]) * 128)
    c = np.int64((centers[center, 2] - from_first * centers[0, 2]) * 128)
    return pair(-a, -c), pair(-b, 0), a * a + b * b + c * c >> 1


@helper
def whole_limit(limit: float) -> int:
    """A squared distance in 256ths, rounded down."""
    return np.int32(min(limit * GRID * GRID, 2.0**30))


@helper
def _store_labels(
    keys: np.ndarray, count: int, keep: np.ndarray, labels: np.ndarray, start: int, cap: int, capped: bool
) -> int:
    """Store `count` labels from `start` on, and return the sum of their squared distances, in 256ths.

    A key holds a pixel's squared distance above its label. If `capped`, those beyond `cap` get no class.
    """
    errors = splat(0, np.int32, 16)
    for at in range(0, count, 32):
        some = load(keys, at, 32)
        squared, wide = some >> _LABEL_BITS, some & _LABEL_MASK
        if capped:
            squared, wide = where(squared > cap, 0, squared), where(squared > cap, -1, wide)
        found = cast(wide, labels)
        if keep.size:
            live = load(keep, start + at, 32) != 0
            squared, found = where(live, squared, 0), where(live, found, -1)
        store(labels, start + at, found)
        low, high = halves(squared)
        errors = errors + (low + high)
    return total(cast(view(errors, np.uint32), np.int64))


@kernel
def label_rgb(
    values: np.ndarray,
    keep: np.ndarray,
    centers: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    limit: float,
) -> float:
    """Label (pixels, 3 or 4) uint8 values by their first three columns, and add to `counts`.

    Pixels left out, and those whose squared distance exceeds `limit`, get the largest value of the labels'
    type. Returns the sum of the others' squared distances.
    """
    k, size = centers.shape[0], labels.size
    terms = empty((k, 3), np.int32)
    for center in range(k):
        terms[center, 0], terms[center, 1], terms[center, 2] = score_terms(centers, center, True)
        terms[center, 2] += center
    first = pair(np.int64(centers[0, 0] * 128), np.int64(centers[0, 2] * 128))
    outer_origin = view(splat(first, np.int32, LANES), np.int16)
    inner_origin = view(splat(centers[0, 1] * 128, np.int32, LANES), np.int16)

    # Stores that straddle cache lines are slow, so the vectors start at a line's edge.
    head = min(MARGIN + np.int64(-(labels.ctypes.data // labels.itemsize + MARGIN) % 32), size)
    body = head + max(size - head - MARGIN, 0) // 32 * 32
    keys = empty(_PART, np.int32)
    error = 0
    cap = whole_limit(limit)
    for start in range(head, body, TILE):
        stop = min(start + TILE, body)
        for part in range(start, stop, _PART):
            count = min(_PART, stop - part)
            ahead = colour_pairs(values, part)  # Loaded a turn early, so that the arithmetic need not wait.
            for at in range(0, count, LANES):
                prefetch(values, (part + at + _PART) * values.shape[1])
                outer, inner = ahead
                ahead = colour_pairs(values, min(part + at + LANES, body - LANES))
                outer = view(view(outer, np.int16) - outer_origin, np.int32)
                inner = view(view(inner, np.int16) - inner_origin, np.int32)
                best = splat(0, np.int32, LANES)
                for other in range(np.uint64(1), np.uint64(k)):
                    score = dot_pairs(outer, terms[other, 0]) + dot_pairs(inner, terms[other, 1])
                    best = minimum(score + terms[other, 2], best)
                norms = view(dot_pairs(outer, outer) + dot_pairs(inner, inner), np.uint32) >> 1
                store(keys, at, view(norms, np.int32) + best)  # 8192 × the squared distance + the label.
            # The labels are stored in a second loop, because the processor overlaps short loops better.
            # `capped` is passed as a constant, so that the compiler can drop the test where it is unused.
            if limit < np.inf:
                error += _store_labels(keys, count, keep, labels, part, cap, True)
            else:
                error += _store_labels(keys, count, keep, labels, part, cap, False)
        count_by_comparing(labels, start, stop, counts)
    for edge in range(size - body + head):  # The pixels before and after the vectors.
        at = edge if edge < head else edge - head + body
        label, least = -1, np.inf
        if keep.size == 0 or keep[at]:
            for center in range(k):
                squared_gap = 0.0
                for channel in range(3):
                    gap = values[at, channel] - centers[center, channel]
                    squared_gap += gap * gap
                if squared_gap < least and squared_gap <= limit:
                    least, label = squared_gap, center
        if label >= 0:
            counts[label] += 1
            error += np.int64(least * (GRID * GRID))
        labels[at] = label
    return error / (GRID * GRID)
