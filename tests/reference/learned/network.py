"""Plain twins of the kernels of a learned model's network."""

import numpy as np


def enlarge(planes):
    """Linear interpolation at a quarter and at three quarters of the way between neighbours."""
    for axis in 1, 2:
        known = np.arange(planes.shape[axis])
        places = np.arange(0.25, known[-1], 0.5)
        planes = np.apply_along_axis(lambda line, *at: np.interp(*at, line), axis, planes, places, known)
    return planes


def add_level(features, weights, coarse, top):
    _, height, width = features.shape
    return np.tensordot(weights.T, features, 1) + enlarge(coarse)[:, top : top + height, :width]


def decide(sums, votes, biases, names):
    scores = np.tensordot(votes, np.maximum(sums, 0), 1) + biases[:, None, None]
    return names[np.concatenate((np.zeros_like(scores[:1]), scores)).argmax(axis=0)]
