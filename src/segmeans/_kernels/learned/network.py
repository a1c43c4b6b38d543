"""The two layers of a learned model's network, on planes as `pyramid` has them."""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel, pasted
from ..runtime.vector import Vector, fma, interleave, load, maximum, splat, store, where
from .pyramid import LANES, SHAPES, describe

UNITS_AT_ONCE = 4  # The number of hidden units is a multiple of this.
_STRIP = 4  # Rows whose features and sums stay in the cache.


@helper
def _enlarged(coarse: np.ndarray, near: int, far: int) -> Vector:
    """Pixels at twice the size, by linear interpolation between a nearer row and a farther one."""
    left = fma(load(coarse, near, 8), 0.75, load(coarse, far, 8) * 0.25)
    right = fma(load(coarse, near + 1, 8), 0.75, load(coarse, far + 1, 8) * 0.25)
    return interleave(fma(left, 0.75, right * 0.25), fma(right, 0.75, left * 0.25))


@kernel
def add_level(
    features: np.ndarray, weights: np.ndarray, coarse: np.ndarray, top: int, sums: np.ndarray
) -> None:
    """Fill the hidden units' `sums`: the features times (features, units) weights, plus `coarse` enlarged.

    `coarse` has the sums of the coarser levels. A side of n in it is enlarged to 2n - 2. `features` and
    `sums` hold the rows of that from `top` on, and an even number of its first columns.
    """
    units, height, width = sums.shape
    _, coarse_height, coarse_width = coarse.shape
    area, coarse_area = height * width, coarse_height * coarse_width
    for y in range(height):
        above, odd = (top + y) >> 1, (top + y) & 1
        for unit in range(0, units, UNITS_AT_ONCE):
            for first in range(0, width, LANES):
                x = min(first, width - LANES)
                corner = unit * coarse_area + above * coarse_width + (x >> 1)
                near, far = corner + odd * coarse_width, corner + (1 - odd) * coarse_width
                a = _enlarged(coarse, near, far)
                b = _enlarged(coarse, near + coarse_area, far + coarse_area)
                c = _enlarged(coarse, near + 2 * coarse_area, far + 2 * coarse_area)
                d = _enlarged(coarse, near + 3 * coarse_area, far + 3 * coarse_area)
                at = y * width + x
                for feature in range(len(features)):
                    values = load(features, feature * area + at, LANES)
                    row = np.uint64(feature)
                    a = fma(values, weights[row, np.uint64(unit)], a)
                    b = fma(values, weights[row, np.uint64(unit + 1)], b)
                    c = fma(values, weights[row, np.uint64(unit + 2)], c)
                    d = fma(values, weights[row, np.uint64(unit + 3)], d)
                store(sums, unit * area + at, a)
                store(sums, (unit + 1) * area + at, b)
                store(sums, (unit + 2) * area + at, c)
                store(sums, (unit + 3) * area + at, d)


@helper
def _decide(
    sums: np.ndarray, votes: np.ndarray, biases: np.ndarray, names: np.ndarray, labels: np.ndarray, start: int
) -> None:
    """From `start` on, name each pixel's class: the one with the highest score, or the first in a tie.

    The first class scores 0, and the others ``votes @ maximum(sums, 0) + biases``.
    """
    area = sums.shape[1] * sums.shape[2]
    for first in range(0, area, LANES):
        at = min(first, area - LANES)
        best, winner = splat(0, np.float32, LANES), splat(names[0], np.int32, LANES)
        for other in range(len(votes)):
            score = splat(biases[other], np.float32, LANES)
            for unit in range(len(sums)):
                score = fma(maximum(load(sums, unit * area + at, LANES), 0), votes[other, unit], score)
            winner = where(score > best, names[other + 1], winner)
            best = maximum(score, best)
        store(labels, start + at, winner)


_describe, _add_level = pasted(describe), pasted(add_level)


@kernel
def label_finest(
    planes: np.ndarray,
    margin: int,
    weights: np.ndarray,
    coarse: np.ndarray,
    classes: tuple,
    labels: np.ndarray,
) -> None:
    """`describe` the finest `planes` within their margin, `add_level` them to `coarse`, and label each pixel.

    `classes` has the votes, biases and names of `_decide`. The rows of `labels` are a multiple of `_STRIP`.
    """
    (height, width), (votes, biases, names) = labels.shape, classes
    features = empty((len(planes) + SHAPES, _STRIP, width), np.float32)
    sums = empty((len(coarse), _STRIP, width), np.float32)
    for y in range(0, height, _STRIP):
        _describe(planes, margin + y, margin, features)
        _add_level(features, weights, coarse, y, sums)
        _decide(sums, votes, biases, names, labels, y * width)
