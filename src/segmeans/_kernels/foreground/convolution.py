"""The network's weighted sums, from one packed grid to another. `layers` describes such grids.

Both kernels write rows `top` to `bottom` of `out`, which must be even numbers. With `adds`, what `out` held
is part of the sum. Results are rounded down and clipped at `least`, and tiles where the map `counts` is 0
become 0. `bias` is int32, in the product of the values' unit and the weights'.
"""

import numpy as np

from ..runtime.arrays import flattened, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, bits, dot_pairs, load, maximum, minimum, splat, store, view, where
from .layers import GREATEST, PAD, paired, unpaired
from .strips import LANES

GROUP = 4  # Maps that are computed at once.
_WEIGHT_BITS = 13
WEIGHT_UNIT = 1 << _WEIGHT_BITS  # The whole number that stands for a weight of 1.
BLENDS = 4  # `convolve` makes so many rows of every two.


@helper
def _biases(bias: np.ndarray, group: int) -> tuple:
    first = group * GROUP
    return (
        splat(bias[np.uint64(first)], np.int32, LANES),
        splat(bias[np.uint64(first + 1)], np.int32, LANES),
        splat(bias[np.uint64(first + 2)], np.int32, LANES),
        splat(bias[np.uint64(first + 3)], np.int32, LANES),
    )


@helper
def _accumulate(
    sums: tuple, maps: np.ndarray, at: int, offsets: np.ndarray, weights: np.ndarray, first: int
) -> tuple:
    """Add the values at each offset from `at`, times a `GROUP` of the weights from `first` on.

    One loop over a table is faster than loops over the taps, which LLVM unrolls until it has no registers.
    """
    a, b, c, d = sums
    for term in range(np.uint64(offsets.size)):
        values, own = load(maps, at + offsets[term], LANES), first + np.int64(term) * GROUP
        a = a + dot_pairs(values, weights[np.uint64(own)])
        b = b + dot_pairs(values, weights[np.uint64(own + 1)])
        c = c + dot_pairs(values, weights[np.uint64(own + 2)])
        d = d + dot_pairs(values, weights[np.uint64(own + 3)])
    return a, b, c, d


@helper
def _store_pair(
    out: np.ndarray, at: int, first: Vector, second: Vector, adds: bool, least: int, kept: Vector
) -> None:
    first, second = first >> _WEIGHT_BITS, second >> _WEIGHT_BITS
    if adds:
        held = unpaired(load(out, at, LANES))
        first, second = first + held[0], second + held[1]
    pairs = paired(minimum(maximum(first, least), GREATEST), minimum(maximum(second, least), GREATEST))
    store(out, at, where(kept, pairs, 0))


@helper
def _store_group(
    sums: tuple, adds: bool, least: int, counts: np.ndarray, out: np.ndarray, group: int, at: int
) -> None:
    size = out.shape[1] * out.shape[2]
    kept, to = load(counts, at, LANES) > 0, at + 2 * group * size
    _store_pair(out, to, sums[0], sums[1], adds, least, kept)
    _store_pair(out, to + size, sums[2], sums[3], adds, least, kept)


@helper
def _clear(out: np.ndarray, at: int) -> None:
    """A vector of empty tiles needs no sums."""
    for pair in range(len(out)):
        store(out, pair * out.shape[1] * out.shape[2] + at, splat(0, np.int32, LANES))


@kernel
def mix(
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
    """Weigh each tile's own maps. `weights` is packed (groups, 1, at least len(grid), 1, GROUP)."""
    pairs, rows, stride = grid.shape
    groups, _, room, _, _ = weights.shape
    offsets, flat = zeros(pairs, np.int64), flattened(weights)
    for pair in range(pairs):
        offsets[pair] = pair * rows * stride
    for at in range((PAD + top) * stride, (PAD + bottom) * stride, LANES):
        if not bits(load(counts, at, LANES) > 0):
            _clear(out, at)
            continue
        for group in range(groups):
            sums = _accumulate(_biases(bias, group), grid, at, offsets, flat, group * room * GROUP)
            _store_group(sums, adds, least, counts, out, group, at)


@helper
def _blend_rows(grid: np.ndarray, row: int, blends: np.ndarray) -> None:
    """The blends of the rows around `row` and the next, for each map, from ``blends[LANES]`` on."""
    pairs, rows, stride = grid.shape
    size = pairs * stride
    for pair in range(pairs):
        for x in range(0, stride, LANES):
            at, to = (pair * rows + row) * stride + x, LANES + pair * stride + x
            above = view(load(grid, at - stride, LANES), np.int16)
            upper = view(load(grid, at, LANES), np.int16)
            lower = view(load(grid, at + stride, LANES), np.int16)
            below = view(load(grid, at + 2 * stride, LANES), np.int16)
            store(blends, to, view(upper + lower, np.int32))
            store(blends, to + size, view(upper - lower, np.int32))
            store(blends, to + 2 * size, view(above - lower, np.int32))
            store(blends, to + 3 * size, view(below - upper, np.int32))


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
    """Weigh the 3×3 tiles around each. `weights` is packed (groups, BLENDS, at least len(grid), 3, GROUP).

    By Winograd's method, two rows take four products where they would take six. If a column of weights is
    (p, q, r), those for the blends are (p + q + r) / 2, (q - p - r) / 2, p and r. The first product goes to
    both rows. The second is added to the upper and taken from the lower, and the last two go to one each.
    """
    pairs, _, stride = grid.shape
    groups, _, room, taps, _ = weights.shape
    size, step = pairs * stride, room * taps * GROUP
    blends, flat = zeros(BLENDS * size + 2 * LANES, np.int32), flattened(weights)
    offsets = zeros(pairs * taps, np.int64)
    for term in range(offsets.size):
        offsets[term] = LANES + term // taps * stride + term % taps - 1
    zero = splat(0, np.int32, LANES)
    for row in range(PAD + top, PAD + bottom, 2):
        _blend_rows(grid, row, blends)
        for x in range(0, stride, LANES):
            at = row * stride + x
            if not bits((load(counts, at, LANES) > 0) | (load(counts, at + stride, LANES) > 0)):
                _clear(out, at)
                _clear(out, at + stride)
                continue
            for group in range(groups):
                first = group * BLENDS * step
                a, b, c, d = _accumulate(_biases(bias, group), blends, x, offsets, flat, first)
                e, f, g, h = _accumulate(
                    (zero, zero, zero, zero), blends, x + size, offsets, flat, first + step
                )
                upper = _accumulate(
                    (a + e, b + f, c + g, d + h), blends, x + 2 * size, offsets, flat, first + 2 * step
                )
                _store_group(upper, adds, least, counts, out, group, at)
                lower = _accumulate(
                    (a - e, b - f, c - g, d - h), blends, x + 3 * size, offsets, flat, first + 3 * step
                )
                _store_group(lower, adds, least, counts, out, group, at + stride)
