"""Whether a frame keeps the last one's centres, moves them, or takes a fresh fit."""

import math

import numpy as np

from .._cluster.lloyd import Fit, nearest_centers
from .._cluster.search import polish
from .._summaries.points import Points
from .ids import ids_by_points, with_ids


def stays(old_error: float, new_error: float) -> bool:
    """Centres stay put until moving them would cut the error by 1%, so that noise causes no flicker."""
    return old_error <= 1.01 * new_error < math.inf


def holds_up(warm_error: float, fresh_error: float) -> bool:
    """A warm start drifts into poor optima, so it gives way to a fresh fit that is 3% better."""
    return warm_error <= 1.03 * fresh_error


def track(points: Points, previous: np.ndarray, fresh: Fit) -> Fit:
    """Classes for these points, with the ids of the `previous` centres.

    If the fit that is returned has no iterations, the previous centres have been kept as they were.
    """
    still = nearest_centers(points, previous)
    if len(previous) == len(fresh.centers):
        if stays(still.error, fresh.error):
            return still
        warm = polish(points, previous)
        if stays(still.error, warm.error) and holds_up(still.error, fresh.error):
            return still
        if holds_up(warm.error, fresh.error):
            return warm
    ids = ids_by_points(points, still, fresh)
    centers = with_ids(previous, fresh.centers, ids)
    weights = np.bincount(ids, fresh.weights, len(centers))
    return Fit(centers, ids.astype(np.int32)[fresh.labels], fresh.error, fresh.iterations, weights)
