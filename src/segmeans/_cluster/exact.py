"""The k classes of one channel with the least within-class sum of squares."""

import numpy as np

from .._kernels.cluster.optimal_cuts import PAD, TIE, best_edges, best_gains, prefix_sums
from .._kernels.summaries.levels import run_means
from .._summaries.levels import Levels

_MOST_STATES = 1 << 20  # The size of table that one kernel call may fill.
_TRUSTED = 1e-7  # An error below this share of the total sum of squares may be lost in its rounding.


def optimal_centers(levels: Levels, k: int) -> np.ndarray:
    """The (min(k, levels), 1) class means."""
    return run_means(*levels, optimal_edges(levels, k))


def optimal_edges(levels: Levels, k: int) -> np.ndarray:
    """Class i holds ``levels.values[edges[i] : edges[i + 1]]``. Among ties, the cuts are the lowest."""
    values, counts = levels
    if values.size <= k:
        return np.arange(values.size + 1)
    places, gaps = values, None
    while True:
        weights, sums, total = prefix_sums(places, counts)
        edges, gain = _edges(weights, sums, k, TIE * total)
        if total - gain > _TRUSTED * total:
            return edges
        # Beside far outliers, the error of the other levels is lost in rounding. A class that spans a wide
        # gap would alone have more error than all the classes just found, so the best classes span no such
        # gap. Narrowing it, while it stays too wide to span, changes no answer and leaves finer rounding.
        with np.errstate(all="ignore"):
            gaps = np.diff(values / 2) if gaps is None else gaps
            widest = _root_error(levels, edges) * np.sqrt(1 / counts[1:] + 1 / counts[:-1])
            if not (gaps > 2 * widest).any():
                return edges
            gaps = np.minimum(gaps, widest)
            places = np.concatenate(([0], np.cumsum(gaps)))


def _root_error(levels: Levels, edges: np.ndarray) -> float:
    """The square root of the classes' error, at any scale."""
    gaps = np.abs(levels.values / 2 - np.repeat(run_means(*levels, edges) / 2, np.diff(edges)))
    unit = gaps.max()
    return float(2 * unit * np.sqrt(np.sum((gaps / unit) ** 2 * levels.counts))) if unit else np.inf


def _edges(weights: np.ndarray, sums: np.ndarray, k: int, tie: float) -> tuple[np.ndarray, float]:
    """`best_edges`, in bounded memory."""
    if k <= 2 or k * weights.size <= _MOST_STATES:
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
