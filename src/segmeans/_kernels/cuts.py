"""The cuts of sorted, weighted levels with the least within-class sum of squares, by dynamic programming.

With prefix sums W of the weights and S of the centred, weighted levels, the class of levels m to i explains
(S[i] − S[m])² / (W[i] − W[m]) of the total sum of squares. The best cuts explain the most.
"""

import numpy as np

from .compile import helper, kernel
from .vector import bits, greatest, load, lowest_bit, maximum, splat

TIE = 2.0**-50  # Gains that differ by less than this share of the total are equal within rounding.


@kernel
def prefix_sums(levels: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """W, S and the total sum of squares, in a power-of-two unit near the levels' range."""
    size = levels.size
    half_range = max(levels[size - 1] / 2 - levels[0] / 2, 2.0**-1000)
    scale = 2.0 ** -np.floor(np.log2(half_range))
    weights, sums = np.empty(size + 1), np.empty(size + 1)
    weight, moment = 0, 0.0
    weights[0] = sums[0] = 0
    for at in range(size):
        weight += counts[at]
        weights[at + 1] = weight
        moment += levels[at] * scale * counts[at]
    # Centring on a level, not on the mean itself, keeps the sums of whole numbers exact.
    low, high = 0, size - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if levels[middle] * scale * weight < moment else (low, middle)
    if low and (levels[low] * scale + levels[low - 1] * scale) * weight > 2 * moment:
        low -= 1
    origin, moment, square = levels[low] * scale, 0.0, 0.0
    for at in range(size):
        gap = levels[at] * scale - origin
        moment += gap * counts[at]
        square += gap * gap * counts[at]
        sums[at + 1] = moment
    return weights, sums, square


@helper
def _best_cut(
    weights: np.ndarray, sums: np.ndarray, before: np.ndarray, end: int, low: int, high: int, tie: float
) -> tuple[float, int]:
    """The best start, from `low` to `high`, of a last class that stops at `end`. Ties go to the lowest."""
    weight, moment = weights[end], sums[end]
    best, cut = -np.inf, low
    if high - low >= 32:
        body = low + (high + 1 - low) // 8 * 8
        tops = splat(-np.inf, np.float64, 8)
        for at in range(low, body, 8):
            parts = moment - load(sums, at, 8)
            tops = maximum(load(before, at, 8) + parts * parts / (weight - load(weights, at, 8)), tops)
        best = greatest(tops)
        for at in range(low, body, 8):
            parts = moment - load(sums, at, 8)
            tied = bits(load(before, at, 8) + parts * parts / (weight - load(weights, at, 8)) >= best - tie)
            if tied:
                cut = at + lowest_bit(tied)
                break
        low = body
    for at in range(low, high + 1):
        part = moment - sums[np.uint64(at)]
        gain = before[np.uint64(at)] + part * part / (weight - weights[np.uint64(at)])
        cut = at if gain > best + tie else cut
        best = max(gain, best)
    return best, cut


@kernel
def add_class(
    weights: np.ndarray, sums: np.ndarray, before: np.ndarray, classes: int, tie: float, starts: np.ndarray
) -> np.ndarray:
    """From the best gain of every prefix in ``classes - 1`` classes, that in `classes`.

    `starts` gives where each prefix's last class began, and receives where it begins now. That place never
    moves left with a longer prefix or one more class, so bisection finds all in O(n log n).
    """
    size = weights.size - 1
    gains = np.full(size + 1, -np.inf)
    if classes == 1:
        for end in range(1, size + 1):
            gains[end] = (sums[end] - sums[0]) ** 2 / (weights[end] - weights[0])
        return gains
    first, step = classes - 1, 1
    while 2 * step <= size - first:
        step *= 2
    while step:
        for end in range(first + step, size + 1, 2 * step):
            high = min(starts[end + step], end - 1) if end + step <= size else end - 1
            low = starts[end - step] if end - step > first else first
            gains[end], starts[end] = _best_cut(
                weights, sums, before, end, min(max(low, starts[end]), high), high, tie
            )
        step //= 2
    return gains


@kernel
def best_edges(weights: np.ndarray, sums: np.ndarray, k: int, tie: float) -> tuple[np.ndarray, float]:
    """The k + 1 edges of the best k classes, for k from 1 to the number of levels, and their gain."""
    size = weights.size - 1
    edges = np.zeros(k + 1, np.int64)
    edges[k] = size
    starts = np.zeros((max(k - 1, 1), size + 1), np.int32)
    gains = add_class(weights, sums, weights, np.int64(1), tie, starts[0])
    if k == 1:
        return edges, gains[size]
    for classes in range(2, k):
        for end in range(size + 1):
            starts[classes - 1, end] = starts[classes - 2, end]
        gains = add_class(weights, sums, gains, classes, tie, starts[classes - 1])
    gain, edges[k - 1] = _best_cut(weights, sums, gains, size, k - 1, size - 1, tie)
    for classes in range(k - 1, 1, -1):
        edges[classes - 1] = starts[classes - 1, edges[classes]]
    return edges, gain
