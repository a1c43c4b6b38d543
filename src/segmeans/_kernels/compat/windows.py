"""Thresholds from the window around each pixel, for the drop-ins.

A kernel fills rows `start` to `stop` of `out`. Windows reach half their width beyond the image's edges, and
`padding` says what to read there. It is a pair of arrays, (rows, columns), that give the image's row for each
padded row, and its column for each padded column. `rule` is (offset, above, below).

No index depends on a pixel's value.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel, target_has
from ..runtime.vector import Vector, cast, fma, load, maximum, splat, sqrt, store, view, where
from ..runtime.vector_type import intrinsic, shuffle

NARROWEST = 64  # The kernels for bytes need rows of at least one vector.
_FUSED = target_has("fma")


@intrinsic
def _running_total(_: Any, values: Any, before: Any) -> Any:
    """Two vectors: the cumulative sum of 8 lanes plus `before`, and the `before` for the next 8 lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total, zero = args[0], args[0].type(None)
        add = builder.add if isinstance(total.type.element, ir.IntType) else builder.fadd

        def pick(*lanes: int) -> Any:  # Lane 8 is zero.
            return shuffle(builder, total, lanes, zero)

        total = add(total, pick(8, 0, 8, 2, 8, 4, 8, 6))
        total = add(total, pick(8, 8, 1, 1, 8, 8, 5, 5))
        total = add(total, pick(8, 8, 8, 8, 3, 3, 3, 3))
        both = add(total, args[1]), add(pick(7, 7, 7, 7, 7, 7, 7, 7), args[1])
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(values, 2)(values, before), emit


@helper
def _pad(line: np.ndarray, columns: np.ndarray, width: int) -> None:
    """Fill the margins of a padded row from its middle."""
    half = (columns.size - width) // 2
    for at in range(half):
        line[at] = line[half + columns[at]]
        line[half + width + at] = line[half + columns[half + width + at]]


@helper
def _accumulate(line: np.ndarray, columns: np.ndarray, width: int, totals: np.ndarray) -> None:
    """Pad `line`, and make ``totals[i]`` the sum of ``line[:i]``. Both have 8 spare places."""
    _pad(line, columns, width)
    before = splat(0, line, 8)
    for at in range(0, columns.size, 8):
        some, before = _running_total(load(line, at, 8), before)
        store(totals, at + 1, some)


@kernel
def above_mean(
    image: np.ndarray, padding: tuple, start: int, stop: int, rule: tuple, sums: np.ndarray, out: np.ndarray
) -> None:
    """Write `above` where a byte plus `offset` exceeds the rounded mean of its square window, else `below`.

    `sums` is (2, columns + 8) zeros, of a signed integer type that holds 512 times the window's area.
    `offset` is within ±256.
    """
    (rows, columns), (offset, above, below) = padding, rule
    width = image.shape[1]
    side = columns.size - width + 1
    line, totals = sums[0], sums[1]
    middle = line[side // 2 :]  # The sum of each column of the window, kept up as the window moves down.
    area = side * side
    slack = offset * area - area // 2
    high, low = splat(above, out, 32), splat(below, out, 32)
    for row in range(start, start + side - 1):
        entering = image[rows[row]]
        for x in range(width):
            middle[x] += entering[x]
    for y in range(start, stop):
        entering, leaving = image[rows[y + side - 1]], image[rows[max(y - 1, 0)]]
        gone = np.uint8(255 if y > start else 0)  # A mask, since no row leaves the first window.
        for x in range(width):
            middle[x] += entering[x] - np.int32(leaving[x] & gone)
        _accumulate(line, columns, width, totals)  # Totals may overflow, but their differences are right.
        for step in range(0, width, 32):
            x = min(step, width - 32)
            window = load(totals, x + side, 32) - load(totals, x, 32)
            limit = cast(load(image, y * width + x, 32), sums) * area + slack
            store(out, y * width + x, where(window < limit, high, low))


@kernel
def above_blur(
    image: np.ndarray,
    padding: tuple,
    start: int,
    stop: int,
    rule: tuple,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """As `above_mean`, with a weighted mean, rounded half to even.

    `weights` is float32, from the window's edge to its middle, for both axes. The middle's is halved, since
    pixels are taken in pairs from either side and the middle one pairs with itself.
    """
    (rows, columns), (offset, above, below) = padding, rule
    width = image.shape[1]
    last = columns.size - width
    line = empty(columns.size, np.float32)
    high, low = splat(above, out, 64), splat(below, out, 64)
    for y in range(start, stop):
        for step in range(0, width, 64):
            x = min(step, width - 64)
            mean = splat(0, line, 64)
            for tap in range(weights.size):
                upper = load(image, rows[np.uint64(y + tap)] * width + x, 64)
                lower = load(image, rows[np.uint64(y + last - tap)] * width + x, 64)
                mean = fma(cast(cast(upper, np.int32) + cast(lower, np.int32), line), weights[tap], mean)
            store(line, last // 2 + x, mean)
        _pad(line, columns, width)
        for step in range(0, width, 64):
            x = min(step, width - 64)
            mean = splat(0, line, 64)
            for tap in range(weights.size):
                mean = fma(load(line, x + tap, 64) + load(line, x + last - tap, 64), weights[tap], mean)
            # float32 has no fractions from 2²³ on, so adding that leaves the rounded mean in the low bits.
            rounded = cast(view(mean + 2.0**23, np.int32), np.int16)
            limit = cast(load(image, y * width + x, 64), np.int16) + offset
            store(out, y * width + x, where(rounded < limit, high, low))


@helper
def _divide(values: Vector, divisor: float) -> Vector:
    """``values / divisor``.

    With fused multiply-adds, it is much faster to multiply by the inverse and then correct the product. That
    rounds the same.
    """
    if not _FUSED:
        return values / divisor
    guess = values * (1 / divisor)
    return fma(fma(guess, -divisor, values), 1 / divisor, guess)


@kernel
def sauvola(
    planes: np.ndarray,
    members: np.ndarray,
    padding: tuple,
    start: int,
    stop: int,
    k: float,
    r: float,
    out: np.ndarray,
) -> bool:
    """Write ``mean * (1 + k * (deviation / r - 1))`` of each window. Returns whether every sum was finite.

    `planes` is (planes, height, width). `members` lists the planes that each window spans, perhaps with
    repeats.
    """
    (_, height, width), (rows, columns) = planes.shape, padding
    tall, wide = rows.size - height + 1, columns.size - width + 1
    area = np.float64(members.size * tall * wide)
    lines, totals = zeros((2, columns.size + 8), np.float64), zeros((2, columns.size + 8), np.float64)
    sums, squares = lines[0, wide // 2 :], lines[1, wide // 2 :]
    tail, finite = empty(8, np.float64), True
    for row in range(start, stop + tall - 1):
        y = row - tall + 1
        for plane in members:
            entering, leaving = planes[plane, rows[row]], planes[plane, rows[max(y - 1, 0)]]
            for x in range(width):
                new, old = np.float64(entering[x]), np.float64(leaving[x]) if y > start else 0.0
                sums[x] += new - old
                squares[x] += (new - old) * (new + old)
        if y < start:
            continue
        _accumulate(lines[0], columns, width, totals[0])
        _accumulate(lines[1], columns, width, totals[1])
        finite &= np.isfinite(totals[1, columns.size])
        for x in range(0, width, 8):
            mean = _divide(load(totals[0], x + wide, 8) - load(totals[0], x, 8), area)
            variance = _divide(load(totals[1], x + wide, 8) - load(totals[1], x, 8), area) - mean * mean
            thresholds = mean * (1 + k * (_divide(sqrt(maximum(variance, 0)), r) - 1))
            if x + 8 <= width:
                store(out, y * width + x, thresholds)
            else:
                store(tail, 0, thresholds)
                for lane in range(width - x):
                    out[y, x + lane] = tail[lane]
    return finite
