"""The share of an image's variance that lies between its classes, from what fitting has measured already."""

import numpy as np

from .._summaries.levels import Levels
from .._summaries.survey import Tally


def nothing_explained() -> float:
    """The share when there is at most one class."""
    return 0.0


def explained_by_thresholds(levels: Levels, thresholds: np.ndarray) -> float:
    """The share for one channel, from its levels."""
    if levels.values.size < 2:
        return 0.0
    with np.errstate(under="ignore"):
        values = levels.values / 2 - levels.values[0] / 2
        values /= values[-1] or 1
        classes = thresholds.searchsorted(levels.values)
        tally = _tally(values, levels.counts, classes, thresholds.size + 1)
        error = Levels(values, levels.counts).error(tally.means[classes, 0])
    return explained_by_centers(tally.means, tally.counts, error)


def explained_by_centers(centers: np.ndarray, counts: np.ndarray, error: float) -> float:
    """The share from (k, dims) class means, their counts, and the pixels' summed squared distance to them."""
    if np.count_nonzero(counts) < 2:
        return 0.0
    with np.errstate(all="ignore"):
        between = np.square(centers - counts / counts.sum() @ centers).sum(axis=1) @ counts
        return float(1 / (1 + error / between)) if error else 1.0


def tally_levels(levels: Levels, thresholds: np.ndarray) -> Tally:
    """The size and mean of each class of whole-numbered levels."""
    return _tally(*levels, thresholds.searchsorted(levels.values), thresholds.size + 1)


def _tally(values: np.ndarray, counts: np.ndarray, classes: np.ndarray, k: int) -> Tally:
    sizes = np.bincount(classes, counts, k).astype(np.int64)
    return Tally(sizes, np.bincount(classes, values * counts, k)[:, None], True)
