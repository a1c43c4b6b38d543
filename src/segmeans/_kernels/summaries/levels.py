"""Statistics of runs of sorted, weighted grey levels."""

import numpy as np

from ..runtime.arrays import empty, fill, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import cast, fma, load, splat, total


@helper
def _mean(levels: np.ndarray, counts: np.ndarray, start: int, stop: int) -> float:
    """The weighted mean of ``levels[start:stop]``.

    It is exact for one level, and correctly rounded for whole numbers whose sum float64 can hold.
    """
    if stop - start == 1:
        return levels[start]
    # Huge values are scaled down, or their sum would overflow.
    scale = 2.0**-80 if max(-levels[start], levels[stop - 1]) > 2.0**900 else 1.0
    body = stop - (stop - start) % 16
    weights, moments = splat(0, np.int64, 16), splat(0, np.float64, 16)
    for at in range(start, body, 16):
        some = load(counts, at, 16)
        weights, moments = weights + some, moments + load(levels, at, 16) * scale * cast(some, np.float64)
    weight, moment = total(weights), total(moments)
    for at in range(np.uint64(body), np.uint64(stop)):
        weight += counts[at]
        moment += levels[at] * scale * counts[at]
    return min(max(moment / weight / scale, levels[start]), levels[stop - 1])


@helper
def _halfway(a: float, b: float) -> float:
    return (a + b) / 2 if max(-a, b) < 2.0**1000 else a / 2 + b / 2


@kernel
def midpoints(centers: np.ndarray) -> np.ndarray:
    """Thresholds between increasing (k, 1) centres. Each is below the upper one, however close they are."""
    thresholds = empty(max(centers.shape[0] - 1, 0), np.float64)
    for at in range(thresholds.size):
        middle = _halfway(centers[at, 0], centers[at + 1, 0])
        thresholds[at] = middle if middle < centers[at + 1, 0] else centers[at, 0]
    return thresholds


@kernel
def run_means(levels: np.ndarray, counts: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The (k, 1) weighted means of ``levels[edges[i] : edges[i + 1]]``."""
    centers = empty((edges.size - 1, 1), np.float64)
    for run in range(edges.size - 1):
        centers[run, 0] = _mean(levels, counts, edges[run], edges[run + 1])
    return centers


@kernel
def train_memory(levels: np.ndarray, k: int, median: bool) -> np.ndarray:
    """The EAM paper's centres, (min(k, levels), 1): the mean or median of equally many levels each."""
    size = levels.size
    k = min(k, size)
    centers, ones = empty((k, 1), np.float64), empty(size, np.int64)
    fill(ones, 1)
    for run in range(k):
        start, stop = run * size // k, (run + 1) * size // k
        if median:
            centers[run, 0] = _halfway(levels[(start + stop - 1) // 2], levels[(start + stop) // 2])
        else:
            centers[run, 0] = _mean(levels, ones, start, stop)
    return centers


@kernel
def quantile_spreads(levels: np.ndarray, counts: np.ndarray, groups: int, unit: float) -> np.ndarray:
    """Cut the levels into `groups` runs of about equal weight, and return the sum of squares within each.

    Distances are measured in multiples of `unit`.
    """
    share = counts.sum() / groups
    spreads = zeros(groups, np.float64)
    at, seen = 0, 0
    for group in range(groups):
        start, weight = at, 0.0
        moments = squares = splat(0, np.float64, 16)
        while at + 16 <= levels.size and seen + total(load(counts, at, 16)) <= (group + 1) * share:
            gaps, some = (load(levels, at, 16) - levels[start]) * (1 / unit), load(counts, at, 16)
            pulls = gaps * cast(some, np.float64)
            moments, squares = moments + pulls, fma(pulls, gaps, squares)
            weight, seen, at = weight + total(some), seen + total(some), at + 16
        moment, square = total(moments), total(squares)
        while at < levels.size and seen < (group + 1) * share:
            gap = (levels[at] - levels[start]) / unit
            weight += counts[at]
            moment, square = moment + gap * counts[at], square + gap * gap * counts[at]
            seen += counts[at]
            at += 1
        if weight:
            spreads[group] = square - moment * moment / weight
    return spreads


@kernel
def join_levels(levels: np.ndarray, counts: np.ndarray, most: float) -> int:
    """Merge neighbours in place, left to right, and return how many are left.

    A level joins the run before it if half the gap, times sqrt(n₁n₂ / (n₁ + n₂)), is at most `most`. That is
    half the root of the error that joining adds.
    """
    last = 0
    for at in range(1, levels.size):
        half, both = levels[at] / 2 - levels[last] / 2, counts[at] + counts[last]
        share = counts[at] / both
        if half * np.sqrt(share * counts[last]) <= most:
            levels[last] = min(levels[last] + half * share * 2, levels[at])
            counts[last] = both
        else:
            last += 1
            levels[last], counts[last] = levels[at], counts[at]
    return last + 1
