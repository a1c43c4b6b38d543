"""From interleaved pixels to planes, one coordinate a row."""

import ctypes
from typing import Any

import numpy as np

from ..runtime.compile import helper, kernel
from ..runtime.prefetch import prefetch
from ..runtime.vector import Vector, cast, every, load, splat, store, total, where

LANES = 32  # Points that the clustering kernels take at once.
_AHEAD = 512  # Pixels that are on their way from memory while others are converted.


def new_planes(rows: int, count: int, dtype: Any) -> np.ndarray:
    """Room for `count` points, with at least `LANES` of padding after them in each row."""
    # An odd number of cache lines a row keeps the rows from competing for the same cache sets.
    width = ((count + 15) // 16 + 2 | 1) * 16
    room = np.empty(rows * width + 16, dtype)
    first = 0
    if count >= 1 << 14:  # With fewer points, aligning the rows costs more than it saves.
        address = ctypes.addressof(ctypes.c_char.from_buffer(room))  # Quicker than `room.ctypes.data`.
        first = -address % 64 // room.itemsize
    planes = room[first : first + rows * width].reshape(rows, width)
    planes[:, count:].fill(0)  # Left-over bytes may read as denormals, which are slow.
    return planes


@helper
def three_channels(values: np.ndarray, at: int) -> tuple[Vector, Vector, Vector]:
    """The first three columns of sixteen rows of (pixels, 3 or 4) values."""
    if values.shape[1] == 3:
        three = load(values, 3 * at, 48)
        return every(three, 0, 3), every(three, 1, 3), every(three, 2, 3)
    four = load(values, 4 * at, 64)
    return every(four, 0, 4), every(four, 1, 4), every(four, 2, 4)


@helper
def _store_finite(planes: np.ndarray, at: int, values: Vector, scale: float) -> Vector:
    """Store scaled values, with 0 for NaN and infinity. Returns 0 in finite lanes, and NaN in the rest."""
    flaws = values - values
    store(planes, at, cast(where(flaws == 0, values, 0), planes) * scale)
    return flaws


@kernel
def to_planes(values: np.ndarray, bands: np.ndarray, scale: float, planes: np.ndarray) -> bool:
    """``planes[row, i] = values[i, bands[row]] * scale``. Three bands must be 0, 1, 2 or 2, 1, 0.

    NaN and infinity become 0, so that no later step has to allow for them. Returns True if there were none.
    """
    count, columns = values.shape
    width, done, finite = planes.shape[1], 0, True
    if bands.size == 3 and columns <= 4:
        done = count - count % 16
        a, c = bands[0] * width, bands[2] * width  # Where the rows of the first and last columns start.
        flaws = splat(0, values, 16)
        for at in range(0, done, 16):
            for line in range(0, 16 * columns, 64 // values.itemsize):
                prefetch(values, (at + _AHEAD) * columns + line)
            first, middle, last = three_channels(values, at)
            flaws = flaws + (
                _store_finite(planes, a + at, first, scale)
                + _store_finite(planes, width + at, middle, scale)
                + _store_finite(planes, c + at, last, scale)
            )
        finite = total(flaws) == 0
    for start in range(done, count, 256):  # In tiles, so that each value is fetched from memory once.
        for row in range(bands.size):
            band = np.uint64(bands[row])
            for at in range(np.uint64(start), np.uint64(min(start + 256, count))):
                value = values[at, band]
                planes[row, at] = value * scale if value - value == 0 else 0
                finite &= value - value == 0
    return finite
