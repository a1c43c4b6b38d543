"""Carry classes from one frame to the next."""

import numpy as np

from .._summaries.points import Points
from .lloyd import Fit, nearest_centers, pad_centers
from .search import polish

STILL = (
    1.01  # Centres stay put until moving them would cut the error by this factor, so noise cannot flicker.
)
ADOPT = 1.03  # A warm start drifts into bad optima, so a fresh fit that is this much better replaces it.


def track(points: Points, previous: np.ndarray, fresh: Fit) -> Fit:
    """Classes for these points that keep the ids of the `previous` centres where they can."""
    still = nearest_centers(points, previous)
    if len(previous) == len(fresh.centers):
        if still.error <= STILL * fresh.error:
            return still
        warm = polish(points, previous)
        if still.error <= min(STILL * warm.error, ADOPT * fresh.error):
            return still
        if warm.error <= ADOPT * fresh.error:
            return warm
    ids = match_ids(still, fresh, points.size, points.weights[: points.size] if points.weighted else None)
    centers = pad_centers(previous, len(ids))
    centers[ids] = fresh.centers
    weights = np.bincount(ids, fresh.weights, len(centers))
    return Fit(centers, ids.astype(np.int32)[fresh.labels], fresh.error, fresh.iterations, weights)


def match_ids(old: Fit, new: Fit, size: int, weights: np.ndarray | None) -> np.ndarray:
    """The id of each new class: that of the old class it shares most points with, or else an unused one."""
    from scipy.optimize import linear_sum_assignment  # Importing it takes a third of a second.

    before, after = len(old.centers), len(new.centers)
    pairs = new.labels[:size] * before + old.labels[:size]
    shared = np.bincount(pairs, weights, after * before).reshape(after, before)
    # Nearness decides only among classes that share no points.
    gaps = np.abs(new.centers[:, None] - old.centers).sum(axis=2)
    rows, columns = linear_sum_assignment(gaps / (after * gaps.max() or 1) / 2 - shared)
    ids = np.full(after, -1)
    ids[rows] = columns
    ids[ids < 0] = np.arange(before, after)
    return ids
