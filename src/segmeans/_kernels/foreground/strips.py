"""Strips: a few rows of one plane as float32, which stay in the processor's cache while they are used.

A strip is (layers, rows, stride). Its first layer is the brightness. An image with several channels has a
second, the colour: how far a pixel's hue and saturation lie from the image's usual ones. Pixel x of a row is
in column ``MARGIN + x``, and `HALO` rows above and below belong to the neighbouring strips. The stride is a
multiple of `LANES`. Pixels that are left out are NaN, and so is all that lies beyond the image, so that its
border needs no code of its own.
"""

import numpy as np

from ..pixels.planes import three_channels
from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, bits, cast, fma, load, maximum, minimum, splat, sqrt, store, where

LANES = MARGIN = 16
HALO = 2  # One row for the blur, and one for its slope.
LIMIT = 1024.0  # Values are clipped here, so that an extreme one cannot swamp the sums that it enters.


@helper
def _rescaled(values: Vector, itemsize: int, center: float, gain: float) -> Vector:
    """``(values - center) * gain`` within `LIMIT`, as float32."""
    if itemsize <= 2:
        scaled = (cast(values, np.float32) - center) * gain
    else:  # In halves, so that the difference cannot overflow.
        scaled = cast((cast(values, np.float64) * 0.5 - center * 0.5) * gain, np.float32) * 2
    return minimum(maximum(scaled, -LIMIT), LIMIT)


@helper
def _store_kept(strip: np.ndarray, to: int, values: Vector, keep: np.ndarray, at: int) -> None:
    store(strip, to, where(load(keep, at, LANES) != 0, values, np.nan) if keep.size else values)


@helper
def _fill_one(
    values: np.ndarray, at: int, centers: np.ndarray, gain: float, strip: np.ndarray, to: int
) -> None:
    """One pixel of any number of channels."""
    first, depth = at * values.shape[1], centers.size
    mean = squares = splat(0, np.float32, 1)
    for channel in range(depth):
        mean = mean + _rescaled(load(values, first + channel, 1), values.itemsize, centers[channel], gain)
    mean = mean * (1 / depth)
    store(strip, to, mean)
    if depth > 1:
        for channel in range(depth):
            rest = _rescaled(load(values, first + channel, 1), values.itemsize, centers[channel], gain) - mean
            squares = fma(rest, rest, squares)
        store(strip, to + strip.shape[1] * strip.shape[2], sqrt(squares * (1 / depth)))


@kernel
def fill_strip(
    values: np.ndarray,
    keep: np.ndarray,
    centers: np.ndarray,
    gain: float,
    start: int,
    width: int,
    strip: np.ndarray,
) -> None:
    """Write (pixels, columns) `values` to rows of `width` pixels, from the strip's pixel number `start` on.

    Each channel is taken less its entry in `centers`, times `gain`. The brightness is the mean of those, and
    the colour is their standard deviation.
    """
    count, columns = values.shape
    stride, size = strip.shape[2], values.itemsize
    layer = strip.shape[1] * stride
    done = 0
    while done < count:
        row, x = divmod(start + done, width)
        shift = row * stride + MARGIN + x - done
        stop = min(done + width - x, count)
        if stop - done >= LANES and columns == 1:
            for first in range(done, stop, LANES):
                at = min(first, stop - LANES)
                grey = _rescaled(load(values, at, LANES), size, centers[0], gain)
                _store_kept(strip, shift + at, grey, keep, at)
        elif stop - done >= LANES and centers.size == 3 and columns <= 4:
            for first in range(done, stop, LANES):
                at = min(first, stop - LANES)
                one, two, three = three_channels(values, at)
                a = _rescaled(one, size, centers[0], gain)
                b = _rescaled(two, size, centers[1], gain)
                c = _rescaled(three, size, centers[2], gain)
                # Rounded as in `_fill_one`, so that where a block ends cannot change a result.
                mean = (a + b + c) * (1 / 3)
                squares = fma(c - mean, c - mean, fma(b - mean, b - mean, (a - mean) * (a - mean)))
                _store_kept(strip, shift + at, mean, keep, at)
                _store_kept(strip, layer + shift + at, sqrt(squares * (1 / 3)), keep, at)
        else:
            for at in range(done, stop):
                _fill_one(values, at, centers, gain, strip, shift + at)
                if keep.size and not keep[at]:
                    for each in range(strip.shape[0]):
                        store(strip, each * layer + shift + at, splat(np.nan, np.float32, 1))
        done = stop


@helper
def _blur_across(strip: np.ndarray, at: int) -> Vector:
    return fma(load(strip, at, LANES), 2, load(strip, at - 1, LANES) + load(strip, at + 1, LANES))


@helper
def _blur_of_kept(strip: np.ndarray, at: int) -> Vector:
    sums = weights = splat(0, np.float32, LANES)
    for down in range(-1, 2):
        for across in range(-1, 2):
            pixels = load(strip, at + down * strip.shape[2] + across, LANES)
            weight = (2 - abs(down)) * (2 - abs(across))
            sums = sums + where(pixels == pixels, pixels * weight, 0)
            weights = where(pixels == pixels, weights + weight, weights)
    return sums / maximum(weights, 1)


@helper
def blur_two_rows(strip: np.ndarray, at: int) -> tuple[Vector, Vector]:
    """The blur of a vector of pixels, and of the one below it. They share half of their sums."""
    stride = strip.shape[2]
    upper, lower = _blur_across(strip, at), _blur_across(strip, at + stride)
    one = (fma(upper, 2, lower) + _blur_across(strip, at - stride)) * (1 / 16)
    two = (fma(lower, 2, upper) + _blur_across(strip, at + 2 * stride)) * (1 / 16)
    if bits(one + two != one + two):
        one, two = _blur_of_kept(strip, at), _blur_of_kept(strip, at + stride)
    return one, two


@kernel
def blur_strip(strip: np.ndarray) -> np.ndarray:
    """The strip blurred by (1, 2, 1) both ways. NaN has no weight, and with no other neighbour gives 0.

    The first and last row of each layer, and the outer half of each margin, are not set.
    """
    layers, rows, stride = strip.shape
    blurred = empty((layers, rows, stride), np.float32)
    for layer in range(layers):
        for row in range(1, rows - 1, 2):
            first = (layer * rows + row) * stride
            for at in range(first + MARGIN // 2, first + stride - MARGIN, LANES):
                one, two = blur_two_rows(strip, at)
                store(blurred, at, one)
                store(blurred, at + stride, two)
    return blurred
