"""The cuts of sorted, weighted levels with the least within-class sum of squares, by dynamic programming.

With prefix sums W of the weights and S of the centred, weighted levels, the class of levels m to i explains
(S[i] − S[m])² / (W[i] − W[m]) of the total sum of squares. That is its gain. The best cuts gain most.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel, pasted, routine
from ..runtime.vector import greatest, iota, least, load, maximum, splat, where
from ..summaries.levels import run_means

PAD = 8  # W and S have this many numbers after their last, so that a vector can be loaded anywhere.
TIE = 2.0**-50  # Gains that differ by less than this share of the total are equal within rounding.
TRUSTED = 1e-7  # An error below this share of the total sum of squares may be lost in its rounding.


@kernel
def prefix_sums(levels: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """W, S and the total sum of squares, in a power-of-two unit near the levels' range."""
    size = levels.size
    half_range = max(levels[size - 1] / 2 - levels[0] / 2, 2.0**-1000)
    scale = 2.0 ** -np.floor(np.log2(half_range))
    weights, sums = empty(size + 1 + PAD, np.float64), empty(size + 1 + PAD, np.float64)
    weight, moment = 0, 0.0
    for at in range(-PAD, 1):
        weights[at] = sums[at] = 0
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
    weight, moment = weights[np.uint64(end)], sums[np.uint64(end)]
    best, cuts = splat(-np.inf, np.float64, PAD), splat(low, np.int32, PAD)
    for at in range(low, high + 1, PAD):
        parts = moment - load(sums, at, PAD)
        gains = load(before, at, PAD) + parts * parts / (weight - load(weights, at, PAD))
        gains = where(iota(PAD) <= high - at, gains, -np.inf)
        best, cuts = maximum(gains, best), where(gains > best + tie, iota(PAD) + at, cuts)
    top = greatest(best)
    return top, np.int64(least(where(best >= top - tie, cuts, high)))


@routine
def _add_class(
    weights: np.ndarray,
    sums: np.ndarray,
    before: np.ndarray,
    classes: int,
    tie: float,
    starts: np.ndarray,
    gains: np.ndarray,
) -> None:
    """From the best gains `before`, of every prefix in one class fewer, fill `gains` and `starts`."""
    size, first, step = weights.size - 1 - PAD, classes - 1, 1
    for end in range(classes):
        gains[end] = -np.inf
    if classes == 1:
        for end in range(1, size + 1):
            at = np.uint64(end)
            gains[at] = (sums[at] - sums[0]) * (sums[at] - sums[0]) / (weights[at] - weights[0])
        return
    while 2 * step <= size - first:
        step *= 2
    while step:
        low = first
        for end in range(first + step, size + 1, 2 * step):
            at = np.uint64(end)
            high = np.int64(starts[np.uint64(end + step)]) if end + step <= size else end
            last = min(high, end - 1)
            gains[at], starts[at] = _best_cut(
                weights, sums, before, end, min(max(low, starts[at]), last), last, tie
            )
            low = high
        step //= 2


@kernel
def best_gains(
    weights: np.ndarray,
    sums: np.ndarray,
    first: int,
    last: int,
    tie: float,
    starts: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Row ``c % 2`` of `gains` gets the best gain of every prefix in c classes, for c from `first` to `last`.

    Row ``c % len(starts)`` of int32 `starts` gets where each prefix's last class begins. That place never
    moves left with a longer prefix or one more class, so bisection finds all in O(n log n). Both arrays are
    as wide as `weights`, start as zeros, and carry over from the call that ended at ``first - 1``.
    """
    for classes in range(first, last + 1):
        row, above = classes % starts.shape[0], (classes - 1) % starts.shape[0]
        for end in range(weights.size):
            starts[row, end] = starts[above, end]
        _add_class(weights, sums, gains[1 - classes % 2], classes, tie, starts[row], gains[classes % 2])


@kernel
def best_edges(weights: np.ndarray, sums: np.ndarray, k: int, tie: float) -> tuple[np.ndarray, float]:
    """The k + 1 edges of the best k classes, for k from 1 to the number of levels, and their gain."""
    size = weights.size - 1 - PAD
    edges = zeros(k + 1, np.int64)
    edges[k] = size
    starts, gains = zeros((max(k - 2, 1), weights.size), np.int32), zeros((2, weights.size), np.float64)
    best_gains(weights, sums, 1, max(k - 1, 1), tie, starts, gains)
    if k == 1:
        return edges, gains[1, size]
    gain, edges[k - 1] = _best_cut(weights, sums, gains[1 - k % 2], size, k - 1, size - 1, tie)
    for classes in range(k - 1, 1, -1):
        edges[classes - 1] = starts[classes % starts.shape[0], edges[classes]]
    return edges, gain


_prefix_sums, _best_edges, _run_means = map(pasted, (prefix_sums, best_edges, run_means))


@kernel
def best_classes(levels: np.ndarray, counts: np.ndarray, edges: np.ndarray, centers: np.ndarray) -> bool:
    """Fill the k + 1 `edges` and (k, 1) `centers` of the best classes, and return whether to trust them.

    This is one kernel because, for 8-bit levels, separate calls take longer than the work.
    """
    weights, sums, total = _prefix_sums(levels, counts)
    found, gain = _best_edges(weights, sums, len(centers), TIE * total)
    means = _run_means(levels, counts, found)
    for at in range(edges.size):
        edges[at] = found[at]
    for at in range(len(centers)):
        centers[at, 0] = means[at, 0]
    return total - gain > TRUSTED * total
