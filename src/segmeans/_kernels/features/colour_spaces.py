"""Pixels to float32 features: scaling, colour spaces and normalisation.

Every point goes through the same vector instructions, the last of a block too, so its features do not depend
on where it lies. The polynomials are minimax fits, highest power first.
"""

import numpy as np

from ..pixels.planes import three_channels
from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    Vector,
    as_integers,
    bits,
    cast,
    fma,
    load,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    view,
    where,
)
from ..runtime.vector_type import REGISTER_BITS
from .chroma import chroma_of

HSV, HSL, LAB, CIRCULAR, CHROMA = 1, 2, 4, 8, 16  # Flags; the hybrid space is HSL | LAB.
_FARTHEST = 2.0**30  # Values are cut off here, so that their squares stay finite.
POINTS = 32 if REGISTER_BITS == 512 else 16  # In a vector. With more, the constants would leave registers.
_ROUND = 1.5 * 2.0**23  # Adding this to a float32 leaves the nearest integer in its low bits.

# s ** 0.8 is even(s²) + s * odd(s²) from 0.3 to 1, within 2.4e-6 of its value.
_EVEN = (-0.125785113, -1.15879572, -1.04252776, 0.0311475119)
_ODD = (0.582234912, 1.324891, 1.38883279)
# (1 + e) ** (-2 / 3) from -0.126 to 0.069, within 3e-7.
_ROOT = (0.524558813, -0.495228295, 0.555166982, -0.666665955, 1.00000027)
# 2 ** t from -0.5 to 0.5, within 1e-7.
_EXP2 = (0.00132764676, 0.00967554206, 0.0555071329, 0.240221197, 0.693146967, 1.0)
# sin(60° u) / u and cos(60° u) in u², for u from -1 to 1, within 3e-7.
_SINE = (-0.000265687182, 0.01048924, -0.191395694, 1.04719752)
_COSINE = (-0.00176114338, 0.0500637748, -0.548302631, 0.999999728)


@helper
def _polynomial(x: Vector, coefficients: tuple) -> Vector:
    value = splat(coefficients[0], np.float32, POINTS)
    for power in range(1, len(coefficients)):
        value = fma(value, x, coefficients[power])
    return value


@helper
def _clip(x: Vector, low: float, high: float) -> Vector:
    """NaN becomes `low`."""
    return minimum(maximum(x, low), high)


@helper
def _order(value: float) -> Vector:
    """A positive float's bits. Comparing those as integers leaves the multipliers free for arithmetic."""
    return as_integers(splat(value, np.float32, POINTS))


@helper
def _load_colour(planes: np.ndarray, at: int, white: float) -> Vector:
    """Values clipped to run from 0 to `white`. NaN becomes one or the other."""
    return view(minimum(maximum(as_integers(load(planes, at, POINTS)), 0), _order(white)), np.float32)


@helper
def _scaled(values: Vector, scale: float, offset: float, plain: bool) -> Vector:
    if plain:
        return fma(cast(values, np.float32), scale, -offset)
    return _clip(cast(cast(values, np.float64) * scale - offset, np.float32), -_FARTHEST, _FARTHEST)


@kernel
def load_channels(
    values: np.ndarray, bands: np.ndarray, table: np.ndarray, planes: np.ndarray, at: int
) -> None:
    """``planes[row, at + i] = values[i, bands[row]] * table[0, row] - table[1, row]``.

    Bands of three are 0, 1, 2 or 2, 1, 0. The factors are powers of two, so only the difference is rounded.
    """
    count, columns = values.shape
    width, done = planes.shape[1], 0
    plain = values.itemsize <= 2  # Whether float32 arithmetic gives the same.
    for row in range(bands.size):
        offset = table[1, row] / table[0, row]
        plain &= 2.0**-30 < table[0, row] <= 2.0**10 and offset == np.floor(offset) and abs(offset) < 2.0**17
    if columns == 1:
        done = count - count % 16
        for i in range(0, done, 16):
            store(planes, at + i, _scaled(load(values, i, 16), table[0, 0], table[1, 0], plain))
    elif bands.size == 3 and columns <= 4:
        done, a, c = count - count % 16, bands[0], bands[2]
        scales, offsets = (table[0, a], table[0, 1], table[0, c]), (table[1, a], table[1, 1], table[1, c])
        for i in range(0, done, 16):
            first, middle, last = three_channels(values, i)
            store(planes, a * width + at + i, _scaled(first, scales[0], offsets[0], plain))
            store(planes, width + at + i, _scaled(middle, scales[1], offsets[1], plain))
            store(planes, c * width + at + i, _scaled(last, scales[2], offsets[2], plain))
    for start in range(done, count, 256):  # In tiles, so that each value is fetched from memory once.
        for row in range(bands.size):
            band, scale, offset = np.uint64(bands[row]), table[0, row], table[1, row]
            for i in range(start, min(start + 256, count)):
                value = values[np.uint64(i), band] * scale - offset
                planes[row, np.uint64(at + i)] = min(value, _FARTHEST) if value > -_FARTHEST else -_FARTHEST


@kernel
def blank(planes: np.ndarray, rows: int, at: int, keep: np.ndarray) -> None:
    """Set the first `rows` of point ``at + i`` to NaN wherever ``keep[i]`` is zero."""
    body = keep.size - keep.size % 16
    for i in range(0, body, 16):
        out = load(keep, i, 16) == 0
        if bits(out):
            for place in range(at + i, rows * planes.shape[1], planes.shape[1]):
                store(planes, place, where(out, np.nan, load(planes, place, 16)))
    for i in range(body, keep.size):
        if not keep[i]:
            for row in range(rows):
                planes[row, at + i] = np.nan


@helper
def _linear_light(value: Vector, white: float) -> Vector:
    """The sRGB curve. ``t ** 2.4`` is t² times a power of √t, which a short polynomial can follow."""
    t = fma(value, 1 / (1.055 * white), 0.055 / 1.055)
    power = t * t * fma(sqrt(t), _polynomial(t, _ODD), _polynomial(t, _EVEN))
    return where(as_integers(value) > _order(0.04045 * white), power, value * (1 / (12.92 * white)))


@helper
def _lab_curve(t: Vector) -> Vector:
    """CIE's f(t) less 16/116, which keeps dark values precise."""
    line, order = t * 7.787, maximum(as_integers(t), _order(0.008856))
    # A third of the exponent, negated, gives t ** (-1/3) within 5%. The polynomial corrects that.
    guess = view(cast(fma(cast(order, np.float32), -1 / 3, 0x54A00000), np.int32), np.float32)
    root = view(order, np.float32) * guess * guess
    curve = fma(root, _polynomial(fma(root, guess, -1.0), _ROOT), -16 / 116)
    return view(minimum(as_integers(curve), as_integers(line)), np.float32)  # The line is a tangent.


@helper
def _to_light(planes: np.ndarray, start: int, stop: int, white: float, row: int) -> None:
    width = planes.shape[1]
    for channel in range(3):  # Short loops keep more points in flight than one long one.
        for at in range(start, stop, POINTS):
            value = _load_colour(planes, channel * width + at, white)
            store(planes, (row + channel) * width + at, _linear_light(value, white))


@kernel
def linear_light(planes: np.ndarray, count: int, white: float) -> None:
    """In place, take the first step towards Lab: from sRGB of 0 to `white`, to light of 0 to 1."""
    _to_light(planes, 0, count, white, 0)


@helper
def store_xyz(planes: np.ndarray, at: int, red: Vector, green: Vector, blue: Vector) -> None:
    """From `linear_light`, write X, Y and Z over D65's to three rows.

    They are computed as differences from green, so that grey has exactly no a or b.
    """
    width, red, blue = planes.shape[1], red - green, blue - green
    store(planes, at, fma(red, 0.412453 / 0.950456, fma(blue, 0.180423 / 0.950456, green)))
    store(planes, width + at, fma(red, 0.212671, fma(blue, 0.072169, green)))
    store(planes, 2 * width + at, fma(red, 0.019334 / 1.088754, fma(blue, 0.950227 / 1.088754, green)))


@helper
def _to_lab(planes: np.ndarray, start: int, stop: int, white: float, row: int) -> None:
    width = planes.shape[1]
    _to_light(planes, start, stop, white, row)
    for at in range(row * width + start, row * width + stop, POINTS):
        red, green = load(planes, at, POINTS), load(planes, width + at, POINTS)
        store_xyz(planes, at, red, green, load(planes, 2 * width + at, POINTS))
    for at in range(row * width + start, row * width + stop, POINTS):
        lab_of_xyz(planes, at)


@helper
def lab_of_xyz(planes: np.ndarray, at: int) -> None:
    """In place, convert a vector of the three rows of `store_xyz` to Lab."""
    width = planes.shape[1]
    x = _lab_curve(load(planes, at, POINTS))
    y = _lab_curve(load(planes, width + at, POINTS))
    z = _lab_curve(load(planes, 2 * width + at, POINTS))
    store(planes, at, y * 116.0)
    store(planes, width + at, (x - y) * 500.0)
    store(planes, 2 * width + at, (y - z) * 200.0)


@helper
def _to_hue(planes: np.ndarray, start: int, stop: int, white: float, space: int) -> None:
    width = planes.shape[1]
    for at in range(start, stop, POINTS):
        red = _load_colour(planes, at, white)
        green = _load_colour(planes, width + at, white)
        blue = _load_colour(planes, 2 * width + at, white)
        high, low = maximum(maximum(red, green), blue), minimum(minimum(red, green), blue)
        chroma, reddest, greenest = high - low, red == high, green == high
        # The hue is `turn` times 60° from the strongest primary's.
        turn = where(reddest, green - blue, where(greenest, blue - red, red - green)) / maximum(chroma, 1e-37)
        if space & CIRCULAR:
            square, radius = turn * turn, chroma * (1 / white)
            along, across = radius * _polynomial(square, _COSINE), radius * turn * _polynomial(square, _SINE)
            sine = where(greenest, splat(0.75**0.5, planes, POINTS), -(0.75**0.5))
            first = where(reddest, along, along * -0.5 - across * sine)
            second = where(reddest, across, along * sine - across * 0.5)
        else:
            zero = splat(0, planes, POINTS)
            sixths = turn + where(reddest, where(turn < 0, 6, zero), where(greenest, zero + 2, 4))
            room = high if space & HSV else minimum(high + low, (white - high) + (white - low))
            first, second = sixths * (1 / 6), chroma / maximum(room, 1e-37)
        store(planes, at, first)
        store(planes, width + at, second)
        store(planes, 2 * width + at, high * (1 / white) if space & HSV else (high + low) * (0.5 / white))


@helper
def _to_chroma(planes: np.ndarray, start: int, stop: int, white: float) -> None:
    width = planes.shape[1]
    for at in range(start, stop, POINTS):
        red = _load_colour(planes, at, white)
        green = _load_colour(planes, width + at, white)
        blue = _load_colour(planes, 2 * width + at, white)
        first, second, third = chroma_of(red, green, blue, white)
        store(planes, at, first)
        store(planes, width + at, second)
        store(planes, 2 * width + at, third)


@helper
def _logistic(x: Vector) -> Vector:
    """``1 / (1 + 2 ** x)``."""
    x = _clip(x, -60.0, 60.0)
    whole = x + _ROUND
    power = view(_polynomial(x - (whole - _ROUND), _EXP2), np.int32) + (view(whole, np.int32) << 23)
    return 1.0 / (view(power, np.float32) + 1.0)


@kernel
def transform(
    planes: np.ndarray, count: int, space: int, white: float, scaling: np.ndarray, squash: bool
) -> None:
    """In place: convert the first three rows, sRGB from 0 to `white`, to `space`, unless that is 0.

    Then, for each column of `scaling`, replace a row by ``(row - scaling[0]) * scaling[1]``, or with
    `squash` by the logistic function of that.
    """
    width = planes.shape[1]
    for start in range(0, count, 512):  # Tiles that stay in the first-level cache.
        stop = min(start + 512, count)
        if space & LAB:
            _to_lab(planes, start, stop, white, 3 if space & HSL else 0)
        if space & (HSV | HSL):
            _to_hue(planes, start, stop, white, space)
        if space & CHROMA:
            _to_chroma(planes, start, stop, white)
        for row in range(scaling.shape[1]):
            mean, gain = scaling[0, row], scaling[1, row] * (-1 / np.log(2.0) if squash else 1.0)
            for at in range(row * width + start, row * width + stop, POINTS):
                value = (load(planes, at, POINTS) - mean) * gain
                store(planes, at, _logistic(value) if squash else _clip(value, -_FARTHEST, _FARTHEST))
