"""How many pixels each class has."""

import numpy as np

from ..runtime.arrays import zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import cast, load, splat, total

TILE = 4096  # Labels that stay in the first-level cache, and are too few to overflow a byte in any lane.
_LANES = 32
_COMPARE_UP_TO = 48  # For more classes than this, adding one label at a time is faster.


@helper
def count_by_comparing(labels: np.ndarray, start: int, stop: int, counts: np.ndarray) -> None:
    """Add labels `start` to `stop` to `counts`: a multiple of 32 of them, and at most `TILE`."""
    for label in range(counts.size):
        members = splat(0, labels, _LANES)
        for at in range(start, stop, _LANES):
            members = members + cast(load(labels, at, _LANES) == label, labels)
        counts[label] += total(cast(members, np.uint16))


@kernel
def count_labels(labels: np.ndarray, counts: np.ndarray) -> None:
    """Add unsigned labels to `counts`. Those past its end are skipped."""
    k, body = np.uint64(counts.size), labels.size - labels.size % _LANES
    tallies = zeros((counts.size + 1, 4), np.int64)  # So that a run of one label does not wait for itself.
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
