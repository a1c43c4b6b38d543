"""Giving each track at most one of its candidates, and each thing to at most one track."""

import numpy as np

from .._kernels.tracks.settling import settle

_DENSE_UP_TO = 100  # Tracks. SciPy's sparse solver needs far less memory, but is slower to start.


def match(candidates: np.ndarray, worths: np.ndarray, things: int) -> np.ndarray:
    """Each track's thing, or -1, with the greatest total worth.

    The arrays are those of `find_candidates`, and `worths` is overwritten.
    """
    matches = settle(candidates, worths, things)
    doubtful = np.flatnonzero(worths > 0)
    if doubtful.size:
        tracks, rows = np.unique(doubtful // worths.shape[1], return_inverse=True)
        wanted, columns = np.unique(candidates.take(doubtful), return_inverse=True)
        rows, columns = _solve(rows, columns, worths.take(doubtful), tracks.size, wanted.size)
        matches[tracks[rows]] = wanted[columns]
    return matches


def _solve(
    rows: np.ndarray, columns: np.ndarray, worths: np.ndarray, height: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the best matching, from a list of pairs whose worths are at most 1."""
    # Late, as importing SciPy changes the warning filters.
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if height <= _DENSE_UP_TO:
        table = np.zeros((height, width))
        table[rows, columns] = worths
        rows, columns = linear_sum_assignment(table, maximize=True)
        real = table[rows, columns] > 0
    else:
        # This solver matches every row, so each gets one more column, which stands for no thing. It also
        # takes a cost of 0 for no pair.
        own = np.arange(height)
        places = np.array([np.append(rows, own), np.append(columns, width + own)], np.int32)
        costs = csr_array((2 - np.append(worths, np.zeros(height)), tuple(places)), (height, width + height))
        rows, columns = min_weight_full_bipartite_matching(costs)
        real = columns < width
    return rows[real], columns[real]
