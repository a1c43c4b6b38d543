"""Each point's squared distance to the nearest of a growing set of centres."""

import numpy as np

from ..label.nearest import distances
from ..runtime.compile import kernel
from ..runtime.vector import cast, iota, lanes_for, load, minimum, splat, store, total, where


@kernel
def shrink_gaps(
    planes: np.ndarray, weights: np.ndarray, count: int, point: int, gaps: np.ndarray, out: np.ndarray
) -> float:
    """Make `point` a centre too: write each point's new gap to `out`, and return their weighted sum.

    Every row of `planes` is a coordinate. A gap is the squared distance to the nearest centre. `gaps`,
    `out` and `weights` (which may be empty) are as long as a row.
    """
    lanes = lanes_for(planes, 4)
    sums = splat(0, np.float64, lanes)
    for at in range(0, count, lanes):
        left = minimum(distances(planes, at, planes, point), load(gaps, at, lanes))
        left = where(iota(lanes) < count - at, left, 0)
        store(out, at, left)
        sums = sums + cast(left * load(weights, at, lanes) if weights.size else left, np.float64)
    return total(sums)
