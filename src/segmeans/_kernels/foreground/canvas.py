"""The canvas: a private copy of one plane of the image, on which every later step works.

It is int16, whatever the image was. Values run from 0 to `TOP`, and a pixel that is left out is a `GAP`.
Pixel (y, x) is ``canvas[y, MARGIN + x]``. Rows are filled up to a multiple of `LANES` and have a margin
at both ends, and one more row stands for everything above and below the image. All of that is gaps,
so the image's border needs no code of its own.
"""

import numpy as np

from ..pixels.planes import three_channels
from ..runtime.arrays import flattened
from ..runtime.compile import helper, kernel, routine
from ..runtime.vector import Vector, bits, cast, load, maximum, minimum, splat, store, view, where

TOP = 16383  # Four values can be added in 16 bits.
GAP = -1
LANES = MARGIN = 16


@helper
def _rescaled(values: Vector, scale: tuple[float, float, float]) -> Vector:
    low, high, gain = scale
    # Halves, so that the difference cannot overflow. NaN becomes `low`.
    clipped = minimum(maximum(cast(values, np.float64), low), high)
    return cast((clipped * 0.5 - low * 0.5) * gain, np.float32)


@helper
def _levels(values: Vector, itemsize: int, scale: tuple[float, float, float]) -> Vector:
    if itemsize > 2:
        return _rescaled(values, scale)
    low, high, gain = scale
    return (minimum(maximum(cast(values, np.float32), low), high) - low) * (0.5 * gain)


@kernel
def fill_canvas(
    values: np.ndarray,
    keep: np.ndarray,
    scale: tuple[float, float, float],
    weights: np.ndarray,
    start: int,
    width: int,
    canvases: np.ndarray,
) -> None:
    """Write (pixels, columns) `values` to a stack of canvases, from pixel number `start` on.

    `scale` is (low, high, 2 * TOP / (high - low)), and values beyond it are clipped. Columns are mixed by
    float32 `weights`, whose sizes add up to 1. One with a negative weight is counted down from `high`.
    """
    count, columns = values.shape
    height, stride = canvases.shape[1] - 1, canvases.shape[2]
    flat, base, done = flattened(canvases), np.float32(0.5), 0
    for weight in weights:
        base -= min(weight, np.float32(0)) * np.float32(TOP)
    while done < count:
        row, x = divmod(start + done, width)
        shift, stop = (row + row // height) * stride + MARGIN + x - done, min(done + width - x, count)
        if stop - done >= LANES and (columns == 1 or (weights.size == 3 and columns <= 4)):
            for first in range(done, stop, LANES):
                at = min(first, stop - LANES)
                if columns == 1:
                    mix = _levels(load(values, at, LANES), values.itemsize, scale) * weights[0]
                else:
                    one, two, three = three_channels(values, at)
                    mix = _levels(one, values.itemsize, scale) * weights[0]
                    mix = mix + _levels(two, values.itemsize, scale) * weights[1]
                    mix = mix + _levels(three, values.itemsize, scale) * weights[2]
                levels = cast(cast(mix + base, np.int32), np.int16)
                store(
                    flat, shift + at, where(load(keep, at, LANES) != 0, levels, GAP) if keep.size else levels
                )
        else:
            for at in range(done, stop):
                one_mix = splat(0, np.float32, 1)
                for column in range(weights.size):
                    level = _levels(load(values, at * columns + column, 1), values.itemsize, scale)
                    one_mix = one_mix + level * weights[column]
                store(flat, shift + at, cast(one_mix + base, np.int32))
                if keep.size and not keep[at]:
                    flat[shift + at] = GAP
        done = stop


@helper
def row_start(canvas: np.ndarray, y: int) -> int:
    """The flat position of row `y`, which may lie outside the image."""
    height = canvas.shape[0] - 1
    return (y if 0 <= y < height else height) * canvas.shape[1]


@helper
def _blend(before: Vector, middle: Vector, after: Vector) -> Vector:
    return view(view(before + after + middle + middle + 2, np.uint16) >> 2, np.int16)


@routine
def smooth_row(canvas: np.ndarray, y: int, spare: np.ndarray, out: np.ndarray, to: int) -> None:
    """Blur row `y` by (1, 2, 1) both ways into `out`, from flat position `to`, laid out as in the canvas.

    Gaps have no weight, so they get the mean of their neighbours, or 0. `spare` is as long as a row.
    The outer half of each margin is not written.
    """
    rows, stride = (row_start(canvas, y - 1), row_start(canvas, y), row_start(canvas, y + 1)), spare.size
    for x in range(0, stride, LANES):
        above, middle = load(canvas, rows[0] + x, LANES), load(canvas, rows[1] + x, LANES)
        below = load(canvas, rows[2] + x, LANES)
        store(spare, x, _blend(above, middle, below) | (above | middle | below) >> 15)
    for x in range(MARGIN // 2, stride - MARGIN, LANES):
        left, middle, right = load(spare, x - 1, LANES), load(spare, x, LANES), load(spare, x + 1, LANES)
        if not bits((left | right) < 0):
            store(out, to + x, _blend(left, middle, right))
            continue
        sums = weights = splat(0, np.float32, LANES)
        for down in range(3):
            for across in range(3):
                pixels = cast(load(canvas, rows[down] + x + across - 1, LANES), np.float32)
                weight = where(pixels >= 0, splat(1 << ((down & 1) + (across & 1)), np.float32, LANES), 0)
                sums, weights = sums + weight * pixels, weights + weight
        store(out, to + x, cast(sums / maximum(weights, 1) + 0.5, np.int32))
