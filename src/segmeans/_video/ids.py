"""Giving a frame's classes the ids of the last frame's."""

import numpy as np

from .._cluster.lloyd import Fit, pad_centers
from .._model import Classifier
from .._summaries.points import Points


def match_ids(costs: np.ndarray) -> np.ndarray:
    """The id of each new class that makes the total of (new, old) `costs` least. Extra ones get new ids."""
    from scipy.optimize import linear_sum_assignment  # Late, as importing it changes the warning filters.

    after, before = costs.shape
    ids = np.full(after, -1)
    rows, columns = linear_sum_assignment(costs)
    ids[rows] = columns
    ids[ids < 0] = np.arange(before, after)
    return ids


def with_ids(old: np.ndarray, new: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The `new` centres at their ids, and the `old` ones where no new class has taken over."""
    centers = pad_centers(old, len(ids))
    centers[ids] = new
    return centers


def ids_by_points(points: Points, old: Fit, new: Fit) -> np.ndarray:
    """The ids under which most points keep their class."""
    before, after, size = len(old.centers), len(new.centers), points.size
    pairs = new.labels[:size] * before + old.labels[:size]
    shared = np.bincount(pairs, points.weights[:size] if points.weighted else None, after * before)
    # Nearness decides only among classes that share no points.
    gaps = np.abs(new.centers[:, None] - old.centers).sum(axis=2)
    return match_ids(gaps / (after * gaps.max() or 1) / 2 - shared.reshape(after, before))


def keep_ids(fresh: Classifier, previous: Classifier) -> Classifier:
    """A fresh fit, with its centres matched to the previous ones at the least total distance.

    Classes that this frame lacks stay as they were. On one channel, ids always run from dark to light. So do
    those of a rule that cannot renumber its classes.
    """
    new, old = fresh.centers, previous.centers
    if not (fresh.k or previous.rule.grey):
        return previous
    if fresh.rule.grey:
        if fresh.k >= previous.k:
            return fresh
        centers = np.unique(with_ids(old, new, match_ids(np.abs(new / 2 - old.T / 2))))[:, None]
        ids = centers[:, 0].searchsorted(new[:, 0])
    else:
        with np.errstate(under="ignore"):
            size = max(np.abs(new).max(), np.abs(old).max()) or 1.0
            gaps = np.array([np.square(old / size - center / size).sum(axis=1) for center in new])
        ids = match_ids(gaps)
        centers = with_ids(old, new, ids)
    rule = fresh.rule.renumbered(ids, centers)
    return fresh if rule is None else fresh._replace(centers=centers, rule=rule)
