"""Plain twins of the measures, taken from each piece's list of pixels."""

import numpy as np


def places(labels):
    """The (z, y, x) of each piece's pixels."""
    return [np.argwhere(labels == label + 1) for label in range(labels.max())]


def positions(points):
    return [len(points), *points.sum(axis=0)], [*points.min(axis=0), *(points.max(axis=0) + 1)]


def moments(points):
    lifted = np.c_[np.ones(len(points)), points - points.min(axis=0)]
    return lifted.T @ lifted


def values(kept, factor):
    """For one band of one piece."""
    if not kept.size:
        return [0] * 6
    excess = kept * factor - kept[0] * factor
    return [kept.size, kept.min(), kept.max(), kept[0] * factor, excess.sum(), (excess**2).sum()]
