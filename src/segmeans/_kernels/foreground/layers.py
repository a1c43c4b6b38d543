"""The network's layers, which work on grids.

A grid is float32 (maps, rows, stride), and each map has a number for every cell of a plane. Cell (y, x) is at
``[PAD + y, x]``. The stride is a multiple of 16 and more than the number of cells in a row. The `PAD` rows
above and below and the rest of each row are empty cells, so every cell has eight neighbours in the array.
"""

import numpy as np

from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, cast, every, fma, lanes_for, load, maximum, store, view, where

PAD = 3  # `convolve` may work on one row too many, and reads a row and a cell beyond that.
GROUP = 4  # Maps that `convolve` computes at once.


@helper
def _finish(out: np.ndarray, at: int, sums: Vector, least: float, kept: Vector) -> None:
    store(out, at, where(kept, maximum(sums, least), 0))


@kernel
def convolve(
    grid: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    least: float,
    counts: np.ndarray,
    out: np.ndarray,
    top: int,
    bottom: int,
) -> None:
    """Add the convolution of `grid` and the `bias` to rows `top` to `bottom` of `out`, then clip at `least`.

    `weights` is (maps of `out` / GROUP, at least the maps of `grid`, 1 or 9, GROUP). Cells where the map
    `counts` is 0 become 0. Work is done in pairs of rows, so `top` must be even.
    """
    maps, rows, stride = grid.shape
    size, lanes = rows * stride, lanes_for(np.float32, 2)
    reach = 1 if weights.shape[2] > 1 else 0
    for at in range((PAD + top) * stride, (PAD + bottom) * stride, lanes):
        kept = load(counts, at, lanes) > 0
        for group in range(np.uint64(weights.shape[0])):
            to, first = at + np.int64(group) * GROUP * size, np.int64(group) * GROUP
            a = load(out, to, lanes) + bias[first]
            b = load(out, to + size, lanes) + bias[first + 1]
            c = load(out, to + 2 * size, lanes) + bias[first + 2]
            d = load(out, to + 3 * size, lanes) + bias[first + 3]
            for each in range(np.uint64(maps)):
                source = at + np.int64(each) * size
                if reach:
                    for tap in range(9):
                        values = load(grid, source + (tap // 3 - 1) * stride + tap % 3 - 1, lanes)
                        a, b, c, d = _accumulate(values, weights, group, each, tap, a, b, c, d)
                else:
                    a, b, c, d = _accumulate(load(grid, source, lanes), weights, group, each, 0, a, b, c, d)
            _finish(out, to, a, least, kept)
            _finish(out, to + size, b, least, kept)
            _finish(out, to + 2 * size, c, least, kept)
            _finish(out, to + 3 * size, d, least, kept)


@helper
def _accumulate(
    values: Vector,
    weights: np.ndarray,
    group: int,
    each: int,
    tap: int,
    a: Vector,
    b: Vector,
    c: Vector,
    d: Vector,
) -> tuple[Vector, Vector, Vector, Vector]:
    return (
        fma(values, weights[group, each, tap, 0], a),
        fma(values, weights[group, each, tap, 1], b),
        fma(values, weights[group, each, tap, 2], c),
        fma(values, weights[group, each, tap, 3], d),
    )


@kernel
def pool(fine: np.ndarray, greatest: bool, columns: int, coarse: np.ndarray) -> None:
    """Give each cell of `coarse`, which has `columns` a row, the sum or the greatest of its four in `fine`."""
    maps, rows, stride = fine.shape
    for each in range(maps):
        for y in range(coarse.shape[1] - 2 * PAD):
            source = (each * rows + PAD + 2 * y) * stride
            to = (each * coarse.shape[1] + PAD + y) * coarse.shape[2]
            for x in range(0, columns, 8):
                upper = load(fine, source + 2 * x, 16)
                lower = load(fine, source + stride + 2 * x, 16)
                both = maximum(upper, lower) if greatest else upper + lower
                left, right = every(both, 0, 2), every(both, 1, 2)
                store(coarse, to + x, maximum(left, right) if greatest else left + right)


@helper
def interleaved(even: Vector, odd: Vector) -> Vector:
    """The lanes of two float32 vectors by turns."""
    pairs = cast(view(even, np.uint32), np.uint64) | cast(view(odd, np.uint32), np.uint64) << 32
    return view(pairs, np.float32)


@helper
def _between_rows(grid: np.ndarray, near: int, far: int) -> Vector:
    return fma(load(grid, near, 8), 0.75, load(grid, far, 8) * 0.25)


@kernel
def enlarge(coarse: np.ndarray, top: int, columns: int, fine: np.ndarray) -> None:
    """Fill `fine`, which has `columns` a row, with `coarse` enlarged bilinearly, from its row `top` on.

    The empty cells at the end of each row may get any value.
    """
    maps, rows, stride = coarse.shape
    for each in range(maps):
        for y in range(fine.shape[1] - 2 * PAD):
            near = (each * rows + PAD + (top + y) // 2) * stride
            far = near + stride if (top + y) % 2 else near - stride
            to = (each * fine.shape[1] + PAD + y) * fine.shape[2]
            for x in range(0, (columns + 1) // 2, 8):
                own = _between_rows(coarse, near + x, far + x) * 0.75
                left = fma(_between_rows(coarse, near + x - 1, far + x - 1), 0.25, own)
                right = fma(_between_rows(coarse, near + x + 1, far + x + 1), 0.25, own)
                store(fine, to + 2 * x, interleaved(left, right))
