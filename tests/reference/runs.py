"""Plain twins of the work on runs, done on whole label images."""

import numpy as np

from . import forest


def encode(labels):
    first = np.ones(labels.shape, bool)
    first[:, 1:] = labels[:, 1:] != labels[:, :-1]
    return np.flatnonzero(first), labels[first]


def pieces(labels):
    """4-connected pieces in reading order, and -1 where the label is negative."""
    places, flat = np.arange(labels.size).reshape(labels.shape), labels.ravel()
    pairs = [*zip(places[1:].flat, places[:-1].flat, strict=True)]
    pairs += zip(places[:, 1:].flat, places[:, :-1].flat, strict=True)
    sets = forest.unite([(a, b) for a, b in pairs if flat[a] == flat[b]], labels.size)
    found = np.full(labels.size, -1)
    found[flat >= 0] = np.unique(sets[flat >= 0], return_inverse=True)[1]
    return found.reshape(labels.shape)


def absorb(touching, sizes, loose):
    pairs = []
    for piece in np.flatnonzero(loose):
        if near := [a + b - piece for a, b, _ in touching if piece in (a, b)]:
            pairs.append((piece, max(near, key=sizes.__getitem__)))
    return forest.unite(pairs, len(sizes))


def measure(image, labels):
    """The mean and the box of each label."""
    places = [np.argwhere(labels == label) for label in range(labels.max() + 1)]
    means = [image[tuple(each.T)].mean(axis=0) for each in places]
    return means, [[*each.min(axis=0), *(each.max(axis=0) + 1)] for each in places]
