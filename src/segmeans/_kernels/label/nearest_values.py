"""The nearest centre, straight from interleaved pixels.

The arithmetic is that of filling planes and then `label_planes`, so the results are the same. But the planes
are one small part at a time, which stays in the first-level cache while the pixels stream past.
"""

import numpy as np

from ..features.colour_spaces import POINTS, lab_of_xyz, store_xyz
from ..pixels.planes import LANES, to_planes
from ..runtime.arrays import zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, join, load, store, total
from .counts import count_labels
from .nearest import TILE, label_tile, workspace

_PART = 2 * TILE
_LAG = 2 * POINTS
_WIDTH = _PART + LANES + 16  # With padding, and so that the rows fall in different cache sets.


@helper
def _light_of_two(light: np.ndarray, values: np.ndarray, at: int, step: int) -> Vector:
    first, second = total(load(values, at, 1)), total(load(values, at + step, 1))
    return join(load(light, first, 1), load(light, second, 1))


@helper
def _light_of(light: np.ndarray, values: np.ndarray, at: int, step: int) -> Vector:
    """Of eight bytes that lie `step` apart."""
    a = _light_of_two(light, values, at, step)
    b = _light_of_two(light, values, at + 2 * step, step)
    c = _light_of_two(light, values, at + 4 * step, step)
    d = _light_of_two(light, values, at + 6 * step, step)
    return join(join(a, b), join(c, d))


@helper
def _bytes_to_lab(
    values: np.ndarray, step: int, start: int, size: int, bgr: bool, light: np.ndarray, planes: np.ndarray
) -> None:
    """Fill the planes from `size` pixels of `step` bytes. Up to `POINTS` more are read after those.

    The arithmetic runs `_LAG` pixels behind the looking up, so that the processor does both at once.
    """
    for first in range(0, size + _LAG, POINTS):
        if first < size:
            for at in range(first, first + POINTS, 8):
                byte = (start + at) * step
                one, green = _light_of(light, values, byte, step), _light_of(light, values, byte + 1, step)
                other = _light_of(light, values, byte + 2, step)
                store_xyz(planes, at, other if bgr else one, green, one if bgr else other)
        if first >= _LAG:
            lab_of_xyz(planes, first - _LAG)


@helper
def _copy(values: np.ndarray, start: int, size: int, out: np.ndarray) -> None:
    for at in range(size):
        store(out, at * out.shape[1], load(values, (start + at) * values.shape[1], 3))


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
        elif part + size + POINTS > labels.size:
            padded = zeros((size + POINTS, 3), values)
            _copy(values, part, size, padded)
            _bytes_to_lab(padded, 3, 0, size, bands[0] != 0, light, planes)
        elif values.shape[1] == 3:  # A constant step is a tenth faster.
            _bytes_to_lab(values, 3, part, size, bands[0] != 0, light, planes)
        else:
            _bytes_to_lab(values, values.shape[1], part, size, bands[0] != 0, light, planes)
        for at in range(0, size, TILE):
            error += label_tile(planes, at, keep, part + at, table, gaps, found, labels, limit)
    count_labels(labels, counts)
    return error, finite
