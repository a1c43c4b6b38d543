"""The pyramid of an image, and the features of its levels.

Planes are C-contiguous float32 (planes, rows, columns). No kernel treats an edge specially: each gives only
the pixels whose neighbours it has. A row's last vector overlaps the one before it, so every pixel is computed
by the same instructions, wherever it lies.
"""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, absolute, cast, every, fma, load, maximum, minimum, splat, sqrt, store

LANES = 16  # No row may be shorter.
SHAPES = 4  # The features that `describe` adds to a level's planes.
FARTHEST = 1e4  # Standardised values are clamped to this, so that nothing overflows.


@helper
def _standardised(values: Vector, offset: float, gain: float) -> Vector:
    scaled = (cast(values, np.float64) - offset) * gain
    return minimum(maximum(cast(scaled, np.float32), -FARTHEST), FARTHEST)


@kernel
def project(
    values: np.ndarray,
    offsets: np.ndarray,
    gains: np.ndarray,
    mix: np.ndarray,
    planes: np.ndarray,
    start: int,
) -> None:
    """Write ``mix @ ((value - offsets) * gains)`` to `planes`, from their pixel `start` on.

    `values` is (pixels, columns), with at least `LANES` pixels.
    """
    size, columns = values.shape
    area = planes.shape[1] * planes.shape[2]
    apart, column = empty((columns, LANES), np.float32), empty(LANES, np.float64)
    for first in range(0, size, LANES):
        at = min(first, size - LANES)
        if columns == 3:  # Colour stays in registers.
            three = load(values, 3 * at, 48)
            x = _standardised(every(three, 0, 3), offsets[0], gains[0])
            y = _standardised(every(three, 1, 3), offsets[1], gains[1])
            z = _standardised(every(three, 2, 3), offsets[2], gains[2])
            for plane in range(len(planes)):
                mixed = fma(z, mix[plane, 2], fma(y, mix[plane, 1], x * mix[plane, 0]))
                store(planes, plane * area + start + at, mixed)
            continue
        if columns == 1:
            store(apart, 0, _standardised(load(values, at, LANES), offsets[0], gains[0]))
        else:
            for c in range(columns):
                for lane in range(LANES):
                    column[lane] = values[at + lane, c]
                store(apart, c * LANES, _standardised(load(column, 0, LANES), offsets[c], gains[c]))
        for plane in range(len(planes)):
            mixed = splat(0, np.float32, LANES)
            for c in range(columns):
                mixed = fma(load(apart, c * LANES, LANES), mix[plane, c], mixed)
            store(planes, plane * area + start + at, mixed)


@kernel
def fill_gaps(planes: np.ndarray, keep: np.ndarray, reach: int) -> None:
    """Give each pixel that is not kept the values of the nearest kept one in its row, and mark it as kept.

    Ties go to the left. A pixel with none within `reach` becomes 0. The arrays may have any strides.
    """
    width = keep.shape[1]
    for y in range(len(keep)):
        left = -1  # The last kept pixel.
        for right in range(width + 1):
            if right < width and not keep[y, right]:
                continue
            for x in range(left + 1, right):
                from_left = left >= 0 and (right == width or x - left <= right - x)
                nearest = left if from_left else right
                keep[y, x] = nearest < width and abs(x - nearest) <= reach
                for plane in range(len(planes)):
                    planes[plane, y, x] = planes[plane, y, nearest] if keep[y, x] else 0
            left = right


@helper
def _four_columns(planes: np.ndarray, at: int) -> tuple[Vector, Vector, Vector, Vector]:
    """Four neighbours in a row, from every second place."""
    left, right = load(planes, at, 32), load(planes, at + 2, 32)
    return every(left, 0, 2), every(left, 1, 2), every(right, 0, 2), every(right, 1, 2)


@helper
def _binomial(a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    return fma(b + c, 0.375, (a + d) * 0.125)


@helper
def _down_columns(planes: np.ndarray, at: int, width: int) -> Vector:
    a, b = load(planes, at, 32), load(planes, at + width, 32)
    return _binomial(a, b, load(planes, at + 2 * width, 32), load(planes, at + 3 * width, 32))


@kernel
def halve(fine: np.ndarray, coarse: np.ndarray) -> None:
    """Fill the next level, in which each pixel is the binomial mean of 4 by 4, taken in steps of 2.

    `coarse` has one more plane, for roughness: the root of how far the first plane's 16 pixels lie from their
    mean, on average. A side of n in `coarse` needs one of 2n + 2 in `fine`.
    """
    count, fine_height, fine_width = fine.shape
    _, height, width = coarse.shape
    for plane in range(count):
        for y in range(height):
            for first in range(0, width, LANES):
                x = min(first, width - LANES)
                at = (plane * fine_height + 2 * y) * fine_width + 2 * x
                left, right = _down_columns(fine, at, fine_width), _down_columns(fine, at + 2, fine_width)
                mean = _binomial(every(left, 0, 2), every(left, 1, 2), every(right, 0, 2), every(right, 1, 2))
                store(coarse, (plane * height + y) * width + x, mean)
                if plane == 0:
                    spread = splat(0, np.float32, LANES)
                    for row in range(4):
                        a, b, c, d = _four_columns(fine, at + row * fine_width)
                        spread = spread + (absolute(a - mean) + absolute(b - mean))
                        spread = spread + (absolute(c - mean) + absolute(d - mean))
                    store(coarse, (count * height + y) * width + x, sqrt(spread * 0.0625))


@helper
def _column(planes: np.ndarray, at: int, width: int) -> tuple[Vector, Vector, Vector]:
    """The weighted sum, first difference and second difference of three pixels, one above another."""
    above, middle = load(planes, at - width, LANES), load(planes, at, LANES)
    below = load(planes, at + width, LANES)
    return fma(middle, 2, above + below), below - above, fma(middle, -2, above + below)


@helper
def _root_of_length(a: Vector, b: Vector) -> Vector:
    return sqrt(sqrt(fma(a, a, b * b)))


@kernel
def describe(planes: np.ndarray, top: int, left: int, features: np.ndarray) -> None:
    """Fill the features of a box that starts at `top` and `left`, and has a pixel to spare on each side.

    They are the planes themselves, and then four of the first plane: its blur, its Laplacian, and the roots
    of its gradient's size and of its Hessian's anisotropy.
    """
    count, full_height, full_width = planes.shape
    _, height, width = features.shape
    area = height * width
    for y in range(height):
        for first in range(0, width, LANES):
            x = min(first, width - LANES)
            at, to = (top + y) * full_width + left + x, y * width + x
            for plane in range(count):
                store(features, plane * area + to, load(planes, plane * full_height * full_width + at, LANES))
            sum_left, slope_left, bend_left = _column(planes, at - 1, full_width)
            sum_here, slope_here, bend_here = _column(planes, at, full_width)
            sum_right, slope_right, bend_right = _column(planes, at + 1, full_width)
            dx = (sum_right - sum_left) * 0.125
            dy = fma(slope_here, 2, slope_left + slope_right) * 0.125
            dxx = fma(sum_here, -2, sum_left + sum_right) * 0.25
            dyy = fma(bend_here, 2, bend_left + bend_right) * 0.25
            twice_dxy = (slope_right - slope_left) * 0.5
            to += count * area
            store(features, to, fma(sum_here, 2, sum_left + sum_right) * 0.0625)
            store(features, to + area, dxx + dyy)
            store(features, to + 2 * area, _root_of_length(dx, dy))
            store(features, to + 3 * area, _root_of_length(dxx - dyy, twice_dxy))
