"""Combine tests of a pixel's channels into one flag for the pixel."""

import numpy as np

from ..runtime.arrays import flattened
from ..runtime.compile import kernel
from ..runtime.vector import every, load, store, view


@kernel
def keep_colours(values: np.ndarray, nodata: int, least_alpha: int, keep: np.ndarray) -> None:
    """Fill `keep` for (pixels, 3 or 4) uint8 values.

    A pixel is kept if its colour is not `nodata`, and any fourth channel is at least `least_alpha`. `nodata`
    holds a colour in its low three bytes. With four channels it may be -1, which matches no colour.
    """
    count, columns = values.shape
    body = count - count % 32
    if columns == 4:
        for at in range(0, body, 32):
            words = view(load(values, 4 * at, 128), np.uint32)
            store(keep, at, (words & 0xFFFFFF != nodata) & (view(words >> 24, np.int32) >= least_alpha))
    else:
        for at in range(0, body, 32):
            some = load(values, 3 * at, 96)
            differs = (every(some, 0, 3) != nodata & 255) | (every(some, 1, 3) != nodata >> 8 & 255)
            store(keep, at, differs | (every(some, 2, 3) != nodata >> 16))
    for at in range(body, count):
        colour = np.int64(values[at, 0]) | np.int64(values[at, 1]) << 8 | np.int64(values[at, 2]) << 16
        keep[at] = colour != nodata and (columns == 3 or values[at, 3] >= least_alpha)


@kernel
def any_channel(flags: np.ndarray, depth: int, negate: bool, out: np.ndarray) -> None:
    """Whether any of the first `depth` bytes of each row is set, or with `negate` whether none is."""
    count, columns = flags.shape
    flat = flattened(flags)
    if columns == 3 and depth == 3:  # With a constant stride, the loop becomes vector shuffles.
        for at in range(count):
            first = np.uint64(3 * at)
            some = flat[first] | flat[first + np.uint64(1)] | flat[first + np.uint64(2)]
            out[at] = (some != 0) ^ negate
    elif columns == 4 and depth >= 3:
        fourth = np.uint8(255 * (depth - 3))
        for at in range(count):
            first = np.uint64(4 * at)
            some = flat[first] | flat[first + np.uint64(1)] | flat[first + np.uint64(2)]
            out[at] = (some | flat[first + np.uint64(3)] & fourth != 0) ^ negate
    else:
        for at in range(count):
            found = False
            for column in range(depth):
                found |= flags[at, column] != 0
            out[at] = found ^ negate
