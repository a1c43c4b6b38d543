"""EAM's three steps on 8-bit grey in one kernel, because separate calls take longer than the work."""

import numpy as np

from ..runtime.arrays import empty, fill, zeros
from ..runtime.compile import kernel, pasted
from ..summaries.levels import midpoints, train_memory
from ..summaries.levels_present import mark_levels
from .by_thresholds import classify

_mark_levels, _train_memory, _midpoints, _classify = map(
    pasted, (mark_levels, train_memory, midpoints, classify)
)


@kernel
def eam_of_bytes(
    values: np.ndarray,
    keep: np.ndarray,
    median: bool,
    centers: np.ndarray,
    thresholds: np.ndarray,
    labels: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Fit and label (pixels, 1) uint8 values, and return how many classes there are.

    `centers` (k, 1), `thresholds` (k - 1) and zeroed `counts` (k) are filled as far as there are classes.
    """
    present = zeros(256, np.uint8)
    _mark_levels(values, keep, present)
    levels, size = empty(256, np.float64), 0
    for level in range(256):
        levels[size] = level
        size += present[level]
    found = _train_memory(levels[:size], counts.size, median)
    cuts = _midpoints(found)
    for at in range(found.shape[0]):
        centers[at, 0] = found[at, 0]
    for at in range(cuts.size):
        thresholds[at] = cuts[at]
    _classify(values, keep, cuts, None, 0.0, 255.0, labels, counts)
    if size == 0:  # No level was found, so no pixel has a class, even if another thread has changed the mask.
        fill(labels, -1)
    return found.shape[0]
