"""The nearest of a few centres in the chroma space, straight from 8-bit colours.

The arithmetic is that of `transform` and then `label_planes`, so the labels are the same. This takes half
their time, since it has no values to scale or clip, no error to add up, and no planes beyond one small tile.
"""

import numpy as np

from ..features.chroma import chroma_of
from ..pixels.planes import three_channels
from ..runtime.arrays import zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, as_integers, fma, load, minimum, splat, store, where

_LANES = 16  # As many as `three_channels` loads.
_TILE = 512  # Pixels whose features stay in the first-level cache.


@helper
def _load_tile(values: np.ndarray, start: int, size: int, bgr: bool, tile: np.ndarray) -> None:
    """Copy `size` pixels to the rows of `tile`, as red, green and blue."""
    first_row, last_row = (2, 0) if bgr else (0, 2)
    body = size - size % _LANES
    for at in range(0, body, _LANES):
        first, middle, last = three_channels(values, start + at)
        store(tile, first_row * _TILE + at, first)
        store(tile, _TILE + at, middle)
        store(tile, last_row * _TILE + at, last)
    for at in range(body, size):
        tile[first_row, at] = values[start + at, 0]
        tile[1, at] = values[start + at, 1]
        tile[last_row, at] = values[start + at, 2]


@helper
def _rows(tile: np.ndarray, at: int) -> tuple[Vector, Vector, Vector]:
    return load(tile, at, _LANES), load(tile, _TILE + at, _LANES), load(tile, 2 * _TILE + at, _LANES)


@helper
def _squared_distance(features: tuple[Vector, Vector, Vector], centers: np.ndarray, center: int) -> Vector:
    """As integers, which have the floats' order."""
    a = features[0] - centers[center, 0]
    b = features[1] - centers[center, 1]
    c = features[2] - centers[center, 2]
    return as_integers(fma(c, c, fma(b, b, a * a)))


@helper
def _nearest(tile: np.ndarray, at: int, centers: np.ndarray, limit: float) -> Vector:
    """The labels of `_LANES` points, with -1 for those beyond `limit`."""
    features = _rows(tile, at)
    best, labels = _squared_distance(features, centers, 0), splat(0, np.int32, _LANES)
    for center in range(1, len(centers)):
        squared = _squared_distance(features, centers, center)
        best, labels = minimum(squared, best), where(squared < best, center, labels)
    return where(best > as_integers(splat(limit, np.float32, _LANES)), -1, labels)


@kernel
def label_chroma(
    values: np.ndarray, keep: np.ndarray, bgr: bool, centers: np.ndarray, labels: np.ndarray, limit: float
) -> None:
    """Fill uint8 `labels` from (pixels, 3 or 4) uint8 values, by one or more (k, 3) float32 centres.

    Pixels left out, and those whose squared distance exceeds `limit`, get 255.
    """
    tile, last = zeros((3, _TILE), np.float32), zeros(_LANES, labels)
    for start in range(0, labels.size, _TILE):
        size = min(_TILE, labels.size - start)
        body = size - size % _LANES
        # Three short loops keep more pixels in flight than one long one.
        _load_tile(values, start, size, bgr, tile)
        for at in range(0, size, _LANES):
            red, green, blue = _rows(tile, at)
            first, second, third = chroma_of(red, green, blue, 255.0)
            store(tile, at, first)
            store(tile, _TILE + at, second)
            store(tile, 2 * _TILE + at, third)
        for at in range(0, body, _LANES):
            found = _nearest(tile, at, centers, limit)
            if keep.size:
                found = where(load(keep, start + at, _LANES) != 0, found, -1)
            store(labels, start + at, found)
        if body < size:
            store(last, 0, _nearest(tile, body, centers, limit))
            for at in range(start + body, start + size):
                labels[at] = last[at % _LANES] if keep.size == 0 or keep[at] else 255
