"""The nearest centre, straight from interleaved pixels.

The arithmetic is that of filling planes and then `label_planes`, so the results are the same. But the planes
are one small part at a time, which stays in the first-level cache while the pixels stream past.
"""

import numpy as np

from ..features.colour_spaces import lab_of_xyz, store_xyz
from ..pixels.planes import LANES, to_planes
from ..runtime.arrays import zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, join, load, store, total, view
from .counts import count_labels
from .nearest import TILE, label_tile, workspace

_PART = 2 * TILE
_WIDTH = _PART + LANES + 16  # With padding, and so that the rows fall in different cache sets.


@helper
def _word(values: np.ndarray, pixel: int) -> np.uint64:
    """Four bytes, from a pixel's first."""
    return np.uint64(total(view(load(values, pixel * values.shape[1], 4), np.uint32)))


@helper
def _light_of(light: np.ndarray, words: tuple[np.uint64, ...], band: int) -> Vector:
    """One band of four pixels."""
    shift, byte = np.uint64(8 * band), np.uint64(255)
    first = join(load(light, words[0] >> shift & byte, 1), load(light, words[1] >> shift & byte, 1))
    second = join(load(light, words[2] >> shift & byte, 1), load(light, words[3] >> shift & byte, 1))
    return join(first, second)


@helper
def _bytes_to_xyz(
    values: np.ndarray, start: int, size: int, bgr: bool, light: np.ndarray, planes: np.ndarray
) -> None:
    """Fill the planes from `size` pixels. Up to four more pixels are read after those."""
    for at in range(0, size, 4):
        pixel = start + at
        words = (
            _word(values, pixel),
            _word(values, pixel + 1),
            _word(values, pixel + 2),
            _word(values, pixel + 3),
        )
        first, green, last = (
            _light_of(light, words, 0),
            _light_of(light, words, 1),
            _light_of(light, words, 2),
        )
        store_xyz(planes, at, last if bgr else first, green, first if bgr else last)


@helper
def _copy(values: np.ndarray, start: int, size: int, out: np.ndarray) -> None:
    for at in range(size):
        store(out, at * out.shape[1], load(values, (start + at) * out.shape[1], 3))


@kernel
def label_values(
    values: np.ndarray,
    keep: np.ndarray,
    bands: np.ndarray,
    light: np.ndarray | None,
    centers: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
    limit: float,
) -> tuple[float, bool]:
    """As `label_planes` of the `bands` of (pixels, columns) values. Also returns whether all were finite.

    Distances have the float type of `centers`. With `light`, the `linear_light` of each of the 256
    levels, the values must be uint8 colours and the centres float32, and distances are measured in Lab.
    """
    dims = centers.shape[1]
    room = zeros(dims * _WIDTH + 16, centers)
    first = np.int64(-room.ctypes.data % 64) // room.itemsize
    planes = room[first : first + dims * _WIDTH].reshape(dims, _WIDTH)
    table, gaps, found = workspace(planes, centers)
    error, finite = 0.0, True
    for part in range(0, labels.size, _PART):
        size = min(_PART, labels.size - part)
        if light is None:
            finite &= to_planes(values[part : part + size], bands, 1.0, planes)
        else:
            if part + size + 4 <= labels.size:
                _bytes_to_xyz(values, part, size, bands[0] != 0, light, planes)
            else:
                padded = zeros((size + 4, values.shape[1]), values)
                _copy(values, part, size, padded)
                _bytes_to_xyz(padded, 0, size, bands[0] != 0, light, planes)
            lab_of_xyz(planes, 0, size, 0)
        for at in range(0, size, TILE):
            error += label_tile(planes, at, keep, part + at, table, gaps, found, labels, limit)
    count_labels(labels, counts)
    return error, finite
