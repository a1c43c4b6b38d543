"""Packed grids, on which the network works, and how they change their size.

A grid is (maps, rows, stride), and each map has a number for every tile of a plane. Tile (y, x) is at
``[PAD + y, x]``. The stride is a multiple of 16 and more than the number of tiles in a row. The `PAD` rows
above and below and the rest of each row are empty tiles, so every tile has eight neighbours in the array.

A packed grid is int32, and each of its maps holds a pair of maps as int16. Whole numbers multiply twice as
fast as floats, need half the memory, and give the same sums on every processor.
"""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    Vector,
    as_integers,
    cast,
    every,
    fma,
    interleave,
    load,
    maximum,
    minimum,
    splat,
    store,
    total,
    view,
)

PAD = 3  # A convolution may work on one row too many, and reads a row and a tile beyond that.

VALUE_UNIT = 256  # The whole number that stands for 1 in a packed grid.
GREATEST = 16383  # No packed value is larger in size, so that sums and differences fit 16 bits.
_ROUNDER = 1.5 * 2**23  # A float32 of this size holds a whole number in its lowest bits.


@helper
def _rounded(values: Vector) -> Vector:
    limit = GREATEST / VALUE_UNIT
    return as_integers(fma(minimum(maximum(values, -limit), limit), VALUE_UNIT, _ROUNDER))


@helper
def paired(first: Vector, second: Vector) -> Vector:
    return first & 0xFFFF | second << 16


@helper
def unpaired(pairs: Vector) -> tuple[Vector, Vector]:
    """The first and the second of each pair, as int32."""
    return pairs << 16 >> 16, pairs >> 16


@kernel
def pack(grid: np.ndarray, packed: np.ndarray) -> None:
    """Fill `packed` from a float32 grid. After an odd number of maps comes one of zeros."""
    maps, rows, stride = grid.shape
    size = rows * stride
    for pair in range(len(packed)):
        first = 2 * pair * size
        for at in range(0, size, 16):
            second = splat(0, np.float32, 16)
            if 2 * pair + 1 < maps:
                second = load(grid, first + size + at, 16)
            store(packed, pair * size + at, paired(_rounded(load(grid, first + at, 16)), _rounded(second)))


@kernel
def sum_maps(packed: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum of each map of a packed grid, with a float64 weight for each tile."""
    sums = empty(2 * len(packed), np.float64)
    for pair in range(len(packed)):
        firsts = seconds = splat(0, np.float64, 8)
        for at in range(0, weights.size, 8):
            first, second = unpaired(load(packed, pair * weights.size + at, 8))
            firsts = fma(cast(first, np.float64), load(weights, at, 8), firsts)
            seconds = fma(cast(second, np.float64), load(weights, at, 8), seconds)
        sums[2 * pair], sums[2 * pair + 1] = total(firsts) / VALUE_UNIT, total(seconds) / VALUE_UNIT
    return sums


@kernel
def pool(fine: np.ndarray, columns: int, coarse: np.ndarray) -> None:
    """Give each tile of `coarse`, which has `columns` a row, the mean of its four in `fine`.

    Both are packed, and no value is negative. Tiles at the end of each row may be left as they were.
    """
    pairs, rows, stride = fine.shape
    for pair in range(pairs):
        for y in range(coarse.shape[1] - 2 * PAD):
            source = (pair * rows + PAD + 2 * y) * stride
            to = (pair * coarse.shape[1] + PAD + y) * coarse.shape[2]
            for x in range(0, columns, 8):
                both = load(fine, source + 2 * x, 16) + load(fine, source + stride + 2 * x, 16)
                sums = view(every(both, 0, 2) + every(both, 1, 2), np.uint16)
                store(coarse, to + x, view((sums + 2) >> 2, np.int32))


@helper
def _quarter_way(start: Vector, end: Vector) -> Vector:
    return start + ((end - start + 1) >> 2)


@helper
def _between_rows(grid: np.ndarray, near: int, far: int) -> Vector:
    return _quarter_way(view(load(grid, near, 8), np.int16), view(load(grid, far, 8), np.int16))


@kernel
def enlarge(coarse: np.ndarray, top: int, columns: int, fine: np.ndarray) -> None:
    """Fill `fine`, which has `columns` a row, with `coarse` enlarged bilinearly, from its row `top` on.

    Both are packed. The empty tiles at the end of each row may get any value.
    """
    pairs, rows, stride = coarse.shape
    for pair in range(pairs):
        for y in range(fine.shape[1] - 2 * PAD):
            near = (pair * rows + PAD + (top + y) // 2) * stride
            far = near + stride if (top + y) % 2 else near - stride
            to = (pair * fine.shape[1] + PAD + y) * fine.shape[2]
            for x in range(0, (columns + 1) // 2, 8):
                own = _between_rows(coarse, near + x, far + x)
                left = _quarter_way(own, _between_rows(coarse, near + x - 1, far + x - 1))
                right = _quarter_way(own, _between_rows(coarse, near + x + 1, far + x + 1))
                store(fine, to + 2 * x, interleave(view(left, np.int32), view(right, np.int32)))
