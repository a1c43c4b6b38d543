"""The k classes of one channel with the least within-class sum of squares."""

import numpy as np

from .._kernels.cluster.optimal_cuts import (
    PAD,
    TIE,
    TRUSTED,
    best_classes,
    best_edges,
    best_gains,
    prefix_sums,
)
from .._kernels.summaries.levels import run_means
from .._summaries.levels import Levels

_MOST_STATES = 1 << 20  # The size of table that one kernel call may fill.


def optimal_centers(levels: Levels, k: int) -> np.ndarray:
    """The (min(k, levels), 1) class means."""
    return optimal_classes(levels, k)[1]


def optimal_classes(levels: Levels, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges and `optimal_centers`. Among ties, the cuts are the lowest.

    Class i holds ``levels.values[edges[i] : edges[i + 1]]``.
    """
    values, counts = levels
    if values.size <= k:
        edges = np.arange(values.size + 1)
        return edges, run_means(values, counts, edges)
    edges, centers = np.empty(k + 1, np.int64), np.empty((k, 1))
    solve = best_classes if _fits_a_table(values.size, k) else _best_without_a_table
    if solve(values, counts, edges, centers):
        return edges, centers
    # Beside far outliers, the error of the other levels is lost in rounding. A class that spans a wide
    # gap would alone have more error than all the classes just found, so the best classes span no such
    # gap. Narrowing it, while it stays too wide to span, changes no answer and leaves finer rounding.
    with np.errstate(all="ignore"):
        gaps = np.diff(values / 2)
        while True:
            widest = _root_error(levels, edges) * np.sqrt(1 / counts[1:] + 1 / counts[:-1])
            if not (gaps > 2 * widest).any():
                break
            gaps = np.minimum(gaps, widest)
            if solve(np.concatenate(([0], np.cumsum(gaps))), counts, edges, centers):
                break
    return edges, run_means(values, counts, edges)


def _fits_a_table(levels: int, k: int) -> bool:
    return k <= 2 or k * (levels + 1 + PAD) <= _MOST_STATES


def _best_without_a_table(
    values: np.ndarray, counts: np.ndarray, edges: np.ndarray, centers: np.ndarray
) -> bool:
    """`best_classes`, in bounded memory."""
    weights, sums, total = prefix_sums(values, counts)
    edges[:], gain = _edges(weights, sums, len(centers), TIE * total)
    centers[:] = run_means(values, counts, edges)
    return total - gain > TRUSTED * total


def _root_error(levels: Levels, edges: np.ndarray) -> float:
    """The square root of the classes' error, at any scale."""
    gaps = np.abs(levels.values / 2 - np.repeat(run_means(*levels, edges) / 2, np.diff(edges)))
    unit = gaps.max()
    return float(2 * unit * np.sqrt(np.sum((gaps / unit) ** 2 * levels.counts))) if unit else np.inf


def _edges(weights: np.ndarray, sums: np.ndarray, k: int, tie: float) -> tuple[np.ndarray, float]:
    """`best_edges`, in bounded memory."""
    if _fits_a_table(weights.size - 1 - PAD, k):
        return best_edges(weights, sums, k, tie)
    # Find the middle cut by working in from both ends, then solve each side. That needs no table.
    mirrored = [np.pad(-prefix[-PAD - 1 :: -1], (0, PAD)) for prefix in (weights, sums)]
    gains = _gains(weights, sums, k // 2, tie) + _gains(mirrored[0], mirrored[1], k - k // 2, tie)[::-1]
    cut = int(np.argmax(gains >= gains.max() - tie))
    left, _ = _edges(weights[: cut + 1 + PAD], sums[: cut + 1 + PAD], k // 2, tie)
    right, _ = _edges(weights[cut:], sums[cut:], k - k // 2, tie)
    return np.concatenate((left, right[1:] + cut)), gains[cut]


def _gains(weights: np.ndarray, sums: np.ndarray, k: int, tie: float) -> np.ndarray:
    """The best gain of the first i levels in k classes, for every i."""
    starts, gains = np.zeros((1, weights.size), np.int32), np.zeros((2, weights.size))
    for classes in range(1, k + 1):  # One call each, so that Ctrl-C is prompt.
        best_gains(weights, sums, classes, classes, tie, starts, gains)
    return gains[k % 2, :-PAD]
