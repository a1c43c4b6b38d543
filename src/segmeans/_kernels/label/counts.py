"""How many pixels each class has."""

import numpy as np

from ..runtime.arrays import zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import cast, load, splat, total

# This many labels stay in the first-level cache, and cannot overflow the byte in which each lane counts.
TILE = 4096
_LANES = 32
_COMPARE_UP_TO = 48  # For more classes than this, adding one label at a time is faster.


@helper
def count_by_comparing(labels: np.ndarray, start: int, stop: int, counts: np.ndarray) -> None:
    """Count ``labels[start:stop]`` into `counts`. Their number is a multiple of 32, and at most `TILE`."""
    for label in range(counts.size):
        members = splat(0, labels, _LANES)
        for at in range(start, stop, _LANES):
            members = members + cast(load(labels, at, _LANES) == label, labels)
        counts[label] += total(cast(members, np.uint16))


@kernel
def count_labels(labels: np.ndarray, counts: np.ndarray) -> None:
    """Count unsigned labels into `counts`. Labels that have no place in it are skipped."""
    k, body = np.uint64(counts.size), labels.size - labels.size % _LANES
    # Four tallies for each label take turns, so that equal neighbours do not wait to add to the same one.
    tallies = zeros((counts.size + 1, 4), np.int64)
    if k <= _COMPARE_UP_TO:
        for start in range(0, body, TILE):
            count_by_comparing(labels, start, min(start + TILE, body), counts)
    else:
        for at in range(0, body, 4):
            a, b = min(labels[np.uint64(at)], k), min(labels[np.uint64(at + 1)], k)
            c, d = min(labels[np.uint64(at + 2)], k), min(labels[np.uint64(at + 3)], k)
            tallies[a, 0] += 1
            tallies[b, 1] += 1
            tallies[c, 2] += 1
            tallies[d, 3] += 1
    for at in range(body, labels.size):
        tallies[min(labels[at], k), 0] += 1
    for label in range(counts.size):
        counts[label] += tallies[label, 0] + tallies[label, 1] + tallies[label, 2] + tallies[label, 3]
