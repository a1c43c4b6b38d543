"""The summary of each tile of a plane, and the features that the network sees of it.

A summary is a float32 grid, as `layers` describes them, with `STATISTICS` maps for each layer of the strips.
"""

import numpy as np

from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    Vector,
    absolute,
    as_integers,
    bits,
    cast,
    every,
    iota,
    load,
    maximum,
    minimum,
    splat,
    store,
    where,
)
from .layers import PAD
from .strips import HALO, LANES, MARGIN

TILE = 4  # Pixels along the side of the smallest tiles.

# The maps of a summary. The first five are sums over the pixels kept, and the last two are maxima.
COUNT = 0
VALUES = 1
GRAIN = 2  # How far the pixels lie from their blur.
SLOPE = 3  # Of the blur, across plus down.
TURN = 4  # How far the blur's contours curve round what is brighter, less how far round what is darker.
HIGH = 5  # The greatest of the blur.
DEEP = 6  # The greatest of its negative.
STATISTICS = 7
NOTHING = -1e9  # The maxima of an empty tile.

FEATURES = 12
ODD = 8  # So many of the features change their sign in the negative image. The rest stay as they are.


@helper
def _sum_tiles(columns: Vector) -> Vector:
    pairs = every(columns, 0, 2) + every(columns, 1, 2)
    return every(pairs, 0, 2) + every(pairs, 1, 2)


@helper
def _greatest_of_tiles(columns: Vector) -> Vector:
    pairs = maximum(every(columns, 0, 2), every(columns, 1, 2))
    return maximum(every(pairs, 0, 2), every(pairs, 1, 2))


@helper
def _turn(a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """Of a square of four values, how far the greatest stands out, less how far the least does.

    Summed round a bright shape of any size, this is four times its contrast. A dark shape gives the negative.
    """
    extremes = maximum(maximum(a, b), maximum(c, d)) + minimum(minimum(a, b), minimum(c, d))
    return extremes + extremes - ((a + b) + (c + d))


@helper
def _sum_columns(strip: np.ndarray, blurred: np.ndarray, first: int, gaps: bool) -> tuple:
    """The `STATISTICS` of columns that are a tile high. Without `gaps`, no pixel is left out."""
    stride = strip.shape[1]
    count = values = grain = slope = turn = splat(0, np.float32, LANES)
    high = deep = splat(NOTHING, np.float32, LANES)
    for row in range(TILE):
        at = first + row * stride
        pixels, blur = load(strip, at, LANES), load(blurred, at, LANES)
        right, below = load(blurred, at + 1, LANES), load(blurred, at + stride, LANES)
        across = absolute(right - load(blurred, at - 1, LANES))
        down = absolute(below - load(blurred, at - stride, LANES))
        kept = pixels == pixels if gaps else iota(LANES) >= 0
        count = where(kept, count + 1, count)
        values = values + where(kept, pixels, 0)
        grain = grain + where(kept, absolute(pixels - blur), 0)
        slope = slope + where(kept, across + down, 0)
        turn = turn + where(kept, _turn(blur, right, below, load(blurred, at + stride + 1, LANES)), 0)
        high = maximum(where(kept, blur, NOTHING), high)
        deep = maximum(where(kept, 0 - blur, NOTHING), deep)
    return count, values, grain, slope, turn, high, deep


@kernel
def summarise_tiles(strip: np.ndarray, blurred: np.ndarray, top: int, summary: np.ndarray) -> None:
    """Write the tiles of one layer of a strip, (rows, stride), to the rows of `summary` from `top` on."""
    rows, stride = strip.shape
    size = summary.shape[1] * summary.shape[2]
    for y in range((rows - 2 * HALO) // TILE):
        for x in range(0, stride - 2 * MARGIN, LANES):
            first = (HALO + y * TILE) * stride + MARGIN + x
            columns = _sum_columns(strip, blurred, first, False)
            if bits(columns[VALUES] != columns[VALUES]):
                columns = _sum_columns(strip, blurred, first, True)
            count, values, grain, slope, turn, high, deep = columns
            to = (PAD + top + y) * summary.shape[2] + x // TILE
            store(summary, COUNT * size + to, _sum_tiles(count))
            store(summary, VALUES * size + to, _sum_tiles(values))
            store(summary, GRAIN * size + to, _sum_tiles(grain))
            store(summary, SLOPE * size + to, _sum_tiles(slope))
            store(summary, TURN * size + to, _sum_tiles(turn))
            store(summary, HIGH * size + to, _greatest_of_tiles(high))
            store(summary, DEEP * size + to, _greatest_of_tiles(deep))


@kernel
def merge_tiles(fine: np.ndarray, columns: int, coarse: np.ndarray, top: int, bottom: int) -> None:
    """Summarise each four tiles of `fine` as one of `coarse`, from its row `top` to `bottom`.

    A row of `coarse` has `columns`.
    """
    _, rows, stride = fine.shape
    for each in range(STATISTICS):
        for y in range(top, bottom):
            source = (each * rows + PAD + 2 * y) * stride
            to = (each * coarse.shape[1] + PAD + y) * coarse.shape[2]
            for x in range(0, columns, 8):
                upper, lower = load(fine, source + 2 * x, 16), load(fine, source + stride + 2 * x, 16)
                both = upper + lower if each < HIGH else maximum(upper, lower)
                left, right = every(both, 0, 2), every(both, 1, 2)
                store(coarse, to + x, left + right if each < HIGH else maximum(left, right))


@helper
def _squashed(values: Vector) -> Vector:
    """About log2(1 + |values|) / 4, with their sign. Read as an integer, a float is nearly its logarithm."""
    size = cast(as_integers(absolute(values) + 1) - (127 << 23), np.float32) * 2.0**-25
    return where(values < 0, 0 - size, size)


@helper
def _sum_around(summary: np.ndarray, at: int) -> Vector:
    sums = splat(0, np.float32, LANES)
    for tap in range(9):
        sums = sums + load(summary, at + (tap // 3 - 1) * summary.shape[2] + tap % 3 - 1, LANES)
    return sums


@helper
def _greatest_around(summary: np.ndarray, at: int) -> Vector:
    greatest = splat(NOTHING, np.float32, LANES)
    for tap in range(9):
        greatest = maximum(
            load(summary, at + (tap // 3 - 1) * summary.shape[2] + tap % 3 - 1, LANES), greatest
        )
    return greatest


@helper
def _mean_or(summary: np.ndarray, at: int, otherwise: Vector) -> Vector:
    count = load(summary, at, LANES)
    sums = load(summary, VALUES * summary.shape[1] * summary.shape[2] + at, LANES)
    return where(count > 0, sums / count, otherwise)


@helper
def _turn_around(summary: np.ndarray, at: int, mean: Vector) -> Vector:
    """The `_turn` of the tiles' means, over the four squares that hold this tile."""
    turn = splat(0, np.float32, LANES)
    for down in range(-summary.shape[2], summary.shape[2] + 1, 2 * summary.shape[2]):
        over = _mean_or(summary, at + down, mean)
        for across in range(-1, 2, 2):
            beside, corner = _mean_or(summary, at + across, mean), _mean_or(summary, at + down + across, mean)
            turn = turn + _turn(mean, over, beside, corner)
    return turn


@kernel
def describe_tiles(
    summary: np.ndarray, noise: float, top: int, features: np.ndarray, frames: np.ndarray
) -> None:
    """Fill the grids `features` and `frames` with the rows of `summary` from `top` on. Empty tiles get 0.

    A tile's frame is the 3×3 tiles around it. The two maps of `frames` are its mean, and one over its range,
    which is widened by the noise. Features are measured against either that range or the noise, and each
    has a factor that brings its usual size near 1. In order, they are:

    0-2. against the range: the tile's mean, its midrange and the frame's midrange, less the frame's mean;
    3-4. against the noise: the tile's mean less the frame's, and less the image's median;
    5. how much farther the tile reaches above its mean than below;
    6-7. the turn of the pixels, and of the tiles' means;
    8-9. the tile's range, against the frame's and against the noise;
    10-11. its grain and its slope, against the noise.
    """
    _, rows, stride = summary.shape
    size, out = rows * stride, features.shape[1] * stride
    per_noise = 1 / noise
    for to in range(PAD * stride, out - PAD * stride, LANES):
        at = to + top * stride
        count = load(summary, COUNT * size + at, LANES)
        kept = count > 0
        share = where(kept, 1 / count, 0)
        mean = load(summary, VALUES * size + at, LANES) * share
        grain = load(summary, GRAIN * size + at, LANES) * share
        slope = load(summary, SLOPE * size + at, LANES) * share
        high = where(kept, load(summary, HIGH * size + at, LANES), 0)
        low = where(kept, 0 - load(summary, DEEP * size + at, LANES), 0)
        around = _sum_around(summary, VALUES * size + at) / _sum_around(summary, COUNT * size + at)
        around = where(kept, around, 0)
        highest = _greatest_around(summary, HIGH * size + at)
        lowest = 0 - _greatest_around(summary, DEEP * size + at)
        per_range = where(kept, 1 / (highest - lowest + 2 * noise), 0)
        lean = _squashed((high - mean) * per_noise) - _squashed((mean - low) * per_noise)
        store(features, to, (mean - around) * per_range * 4)
        store(features, to + out, (high + low - around - around) * per_range * 2)
        store(features, to + 2 * out, (highest + lowest - around - around) * per_range * 3)
        store(features, to + 3 * out, _squashed((mean - around) * per_noise) * 2)
        store(features, to + 4 * out, _squashed(mean * per_noise))
        store(features, to + 5 * out, lean * 3)
        store(features, to + 6 * out, _squashed(load(summary, TURN * size + at, LANES) * per_range * 4) * 2)
        store(features, to + 7 * out, _turn_around(summary, at, mean) * per_range * 2)
        store(features, to + 8 * out, (high - low) * per_range * 2)
        store(features, to + 9 * out, _squashed((high - low) * per_noise))
        store(features, to + 10 * out, _squashed(grain * per_noise * 4))
        store(features, to + 11 * out, _squashed(slope * per_noise * 2))
        store(frames, to, around)
        store(frames, to + out, per_range)
