"""Counting, cutting and classifying one channel."""

import itertools
from collections import Counter
from fractions import Fraction

import numpy as np


def kept(values, keep):
    return values[keep != 0] if keep.size else values


def histogram(values, keep):
    tally = Counter(kept(values, keep).ravel().tolist())
    return sorted(tally), [tally[level] for level in sorted(tally)]


def bins(values, keep, low, width):
    """The mean and count of each occupied bin."""
    members = {}
    for value in kept(values, keep).ravel().tolist():
        members.setdefault((Fraction(value) - Fraction(low)) // Fraction(width), []).append(value)
    groups = [members[index] for index in sorted(members)]
    return [np.mean(group) for group in groups], [len(group) for group in groups]


def mean(levels, counts):
    return sum(Fraction(level) * int(count) for level, count in zip(levels, counts, strict=True)) / int(
        sum(counts)
    )


def spread(levels, counts):
    centre = mean(levels, counts)
    return sum(
        (Fraction(level) - centre) ** 2 * int(count) for level, count in zip(levels, counts, strict=True)
    )


def error(levels, counts, edges):
    return sum(spread(levels[a:b], counts[a:b]) for a, b in itertools.pairwise(edges))


def best_edges(levels, counts, k):
    """Every way to cut, in exact arithmetic; the first of the best has the lowest cuts."""
    ways = ([0, *cuts, len(levels)] for cuts in itertools.combinations(range(1, len(levels)), k - 1))
    return min(ways, key=lambda edges: error(levels, counts, edges))


def least_error(levels, counts, k):
    """The plain quadratic dynamic programme, for more levels than `best_edges` can take."""
    w, s, q = (np.concatenate(([0], np.cumsum(counts * levels**power))) for power in range(3))
    with np.errstate(all="ignore"):
        cost = q - q[:, None] - (s - s[:, None]) ** 2 / (w - w[:, None])
    cost[np.tril_indices(len(w))] = np.inf
    best = cost[0]
    for _ in range(k - 1):
        best = (best[:, None] + cost).min(axis=0)
    return best[-1]


def memory(levels, k, median):
    k = min(k, len(levels))
    runs = [levels[i * len(levels) // k : (i + 1) * len(levels) // k] for i in range(k)]
    return [np.median(run) if median else float(mean(run, [1] * len(run))) for run in runs]


def quantile_spreads(levels, counts, groups):
    """A level belongs to the group in which its first pixel falls."""
    firsts = np.cumsum(counts) - counts
    group = np.searchsorted(np.arange(1, groups + 1) * (counts.sum() / groups), firsts, side="right")
    return [
        float(spread(levels[group == g], counts[group == g])) if (group == g).any() else 0
        for g in range(groups)
    ]


def join(levels, counts, most):
    runs = [([levels[0]], [counts[0]])]
    for level, count in zip(levels[1:], counts[1:], strict=True):
        values, weights = runs[-1]
        added = spread([*values, level], [*weights, count]) - spread(values, weights)
        if added <= (2 * most) ** 2:
            values.append(level)
            weights.append(count)
        else:
            runs.append(([level], [count]))
    return [float(mean(*run)) for run in runs], [sum(run[1]) for run in runs]


def classify(values, keep, thresholds, dtype):
    labels = (values.astype(float).reshape(-1, 1) > thresholds).sum(axis=1)
    counts = np.bincount(kept(labels, keep), minlength=len(thresholds) + 1)
    return (np.where(keep != 0, labels, np.iinfo(dtype).max) if keep.size else labels).astype(dtype), counts


def weighted_grey(values, weights, rounded):
    greys = [mean(pixel, weights) for pixel in values[:, : len(weights)].tolist()]
    return [float((grey + Fraction(1, 2)) // 1 if rounded else grey) for grey in greys]
