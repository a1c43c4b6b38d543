"""What each cell of 8×8 pixels of a canvas holds."""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, cast, every, fma, load, maximum, splat, sqrt, store, where
from .canvas import LANES, MARGIN, TOP, row_start, smooth_row

CELL = 8


@helper
def _sum(values: Vector) -> Vector:
    """Of each of the two cells."""
    four = every(values, 0, 2) + every(values, 1, 2)
    two = every(four, 0, 2) + every(four, 1, 2)
    return every(two, 0, 2) + every(two, 1, 2)


@helper
def _most(values: Vector) -> Vector:
    four = maximum(every(values, 0, 2), every(values, 1, 2))
    two = maximum(every(four, 0, 2), every(four, 1, 2))
    return maximum(every(two, 0, 2), every(two, 1, 2))


@helper
def _measure_pair(
    canvas: np.ndarray, smooth: np.ndarray, starts: np.ndarray, column: int, out: np.ndarray
) -> None:
    """Two cells side by side, whose rows have these `starts` in the canvas."""
    x, stride, width = MARGIN + column * CELL, smooth.shape[1], out.shape[1]
    depths = highs = counts = splat(0, np.int16, LANES)
    sums = steepest = weights = levels = squares = splat(0, np.float32, LANES)
    for line in range(CELL - 1, -1, -1):
        at, kept = (line + 1) * stride + x, load(canvas, starts[line] + x, LANES) >= 0
        keep = where(kept, splat(-1, np.int16, LANES), 0)
        values = load(smooth, at, LANES) & keep
        across = cast((load(smooth, at + 1, LANES) - load(smooth, at - 1, LANES)) & keep, np.float32)
        down = cast((load(smooth, at + stride, LANES) - load(smooth, at - stride, LANES)) & keep, np.float32)
        squares, real = fma(across, across, down * down), cast(values, np.float32)
        depths, highs = maximum(depths, (values ^ TOP) & keep), maximum(highs, values)
        counts, sums = counts - keep, sums + real
        steepest, weights, levels = maximum(steepest, squares), weights + squares, fma(squares, real, levels)
    count, weight = cast(_sum(counts), np.float32), _sum(weights)
    means = where(count > 0, _sum(sums) / count, -1)
    corners = every(load(canvas, starts[0] + x, LANES), 0, CELL)
    store(out, column, TOP - _most(depths))
    store(out, width + column, _most(highs))
    store(out, 2 * width + column, means)
    store(out, 3 * width + column, sqrt(_most(steepest)) * 0.5)
    store(out, 4 * width + column, where(weight > 0, _sum(levels) / weight, means))
    store(out, 5 * width + column, where(corners >= 0, sqrt(every(squares, 0, CELL)) * 0.5, -1))


@kernel
def measure_cells(canvas: np.ndarray, first: int, last: int, cells: np.ndarray) -> None:
    """Fill rows `first` to `last` of float32 (6, rows, columns) `cells`, from the blurred canvas.

    The six are the least, greatest and mean value; the steepest slope, in levels a pixel; the level at which
    the edges lie, which is the mean weighted by the squared slope; and the slope at the first pixel.
    The mean of nothing but gaps is -1, and so is the slope at a gap.
    """
    stride, columns = canvas.shape[1], cells.shape[2]
    spare, smooth = empty(stride, np.int16), empty((CELL + 2, stride), np.int16)
    starts, found = empty(CELL, np.int64), empty((6, columns + 1), np.float32)
    for row in range(first, last):
        for line in range(CELL + 2):
            if line < 2 and row > first:  # The last two rows of one band are the first two of the next.
                for x in range(0, stride, LANES):
                    store(smooth, line * stride + x, load(smooth, (line + CELL) * stride + x, LANES))
            else:
                smooth_row(canvas, row * CELL + line - 1, spare, smooth, line * stride)
        for line in range(CELL):
            starts[line] = row_start(canvas, row * CELL + line)
        for column in range(0, columns, 2):
            _measure_pair(canvas, smooth, starts, column, found)
        for kind in range(6):
            for column in range(columns):
                cells[kind, row, column] = found[kind, column]
