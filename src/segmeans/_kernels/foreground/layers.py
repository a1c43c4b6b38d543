"""The network's layers, which work on packed grids.

A grid is (maps, rows, stride), and each map has a number for every tile of a plane. Tile (y, x) is at
``[PAD + y, x]``. The stride is a multiple of 16 and more than the number of tiles in a row. The `PAD` rows
above and below and the rest of each row are empty tiles, so every tile has eight neighbours in the array.

A packed grid is int32, and each of its maps holds a pair of maps as int16. Whole numbers multiply twice as
fast as floats, need half the memory, and give the same sums on every processor.
"""

import numpy as np

from ..runtime.arrays import empty, flattened
from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    Vector,
    as_integers,
    cast,
    dot_pairs,
    every,
    fma,
    lanes_for,
    load,
    maximum,
    minimum,
    splat,
    store,
    view,
    where,
)

PAD = 3  # `convolve` may work on one row too many, and reads a row and a tile beyond that.
GROUP = 4  # Maps that `convolve` computes at once.

VALUE_UNIT = 256  # The whole number that stands for 1 in a packed grid.
_WEIGHT_BITS = 12
WEIGHT_UNIT = 1 << _WEIGHT_BITS  # Likewise in the weights.
GREATEST = 16383  # No packed value is larger in size, so that sums and differences fit 16 bits.
_ROUNDER = 1.5 * 2**23  # A float32 of this size holds a whole number in its lowest bits.


@helper
def _rounded(values: Vector) -> Vector:
    limit = GREATEST / VALUE_UNIT
    return as_integers(fma(minimum(maximum(values, -limit), limit), VALUE_UNIT, _ROUNDER))


@helper
def _paired(first: Vector, second: Vector) -> Vector:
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
            store(packed, pair * size + at, _paired(_rounded(load(grid, first + at, 16)), _rounded(second)))


@helper
def _accumulate(values: Vector, weights: np.ndarray, at: int, sums: tuple) -> tuple:
    a, b, c, d = sums
    return (
        a + dot_pairs(values, weights[np.uint64(at)]),
        b + dot_pairs(values, weights[np.uint64(at + 1)]),
        c + dot_pairs(values, weights[np.uint64(at + 2)]),
        d + dot_pairs(values, weights[np.uint64(at + 3)]),
    )


@helper
def _finish(
    out: np.ndarray, at: int, first: Vector, second: Vector, adds: bool, least: int, kept: Vector
) -> None:
    first, second = first >> _WEIGHT_BITS, second >> _WEIGHT_BITS
    if adds:
        held = unpaired(load(out, at, lanes_for(np.int32, 2)))
        first, second = first + held[0], second + held[1]
    pairs = _paired(minimum(maximum(first, least), GREATEST), minimum(maximum(second, least), GREATEST))
    store(out, at, where(kept, pairs, 0))


@kernel
def convolve(
    grid: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    adds: bool,
    least: int,
    counts: np.ndarray,
    out: np.ndarray,
    top: int,
    bottom: int,
) -> None:
    """Write the convolution of `grid`, plus `bias`, to rows `top` to `bottom` of `out`. Both are packed.

    With `adds`, what `out` held is part of the sum. Results are rounded down and clipped at `least`, and
    tiles where the map `counts` is 0 become 0. `weights` is packed (groups of outputs, at least len(grid),
    1 or 9, GROUP). `bias` is int32 in the product of both units. `top` and `bottom` must be even.
    """
    pairs, rows, stride = grid.shape
    groups, room, taps, _ = weights.shape
    size, lanes, flat = rows * stride, lanes_for(np.int32, 2), flattened(weights)
    # One plain loop over this table is faster than loops over the taps, which LLVM unrolls until it runs out
    # of registers.
    offsets = empty(pairs * taps, np.int64)
    for term in range(offsets.size):
        pair, tap = divmod(term, taps)
        offsets[term] = pair * size + ((tap // 3 - 1) * stride + tap % 3 - 1 if taps > 1 else 0)
    for at in range((PAD + top) * stride, (PAD + bottom) * stride, lanes):
        for group in range(groups):
            sums = (
                splat(bias[np.uint64(group * GROUP)], np.int32, lanes),
                splat(bias[np.uint64(group * GROUP + 1)], np.int32, lanes),
                splat(bias[np.uint64(group * GROUP + 2)], np.int32, lanes),
                splat(bias[np.uint64(group * GROUP + 3)], np.int32, lanes),
            )
            first = group * room * taps * GROUP
            for term in range(np.uint64(offsets.size)):
                values = load(grid, at + offsets[term], lanes)
                sums = _accumulate(values, flat, first + np.int64(term) * GROUP, sums)
            kept, to = load(counts, at, lanes) > 0, at + 2 * group * size
            _finish(out, to, sums[0], sums[1], adds, least, kept)
            _finish(out, to + size, sums[2], sums[3], adds, least, kept)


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
def interleaved(even: Vector, odd: Vector) -> Vector:
    """Two vectors by turns, 32 bits at a time, as uint64."""
    return cast(view(even, np.uint32), np.uint64) | cast(view(odd, np.uint32), np.uint64) << 32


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
                store(fine, to + 2 * x, view(interleaved(left, right), np.int32))
