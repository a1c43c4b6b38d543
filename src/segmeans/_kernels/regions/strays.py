"""Joining small pieces to their neighbours."""

import numpy as np

from ..objects.union_find import join, number_sets
from ..runtime.arrays import empty
from ..runtime.compile import kernel


@kernel
def absorb(touching: np.ndarray, sizes: np.ndarray, loose: np.ndarray) -> np.ndarray:
    """Each piece's new number, once each `loose` one has joined its largest neighbour.

    A row of `touching` starts with two pieces that touch.
    """
    hosts, parents = empty(sizes.size, np.int64), empty(sizes.size, np.int64)
    for piece in range(sizes.size):
        hosts[piece], parents[piece] = -1, piece
    for row in range(touching.shape[0]):
        for side in range(2):
            piece, other = touching[row, side], touching[row, 1 - side]
            if loose[piece] and (hosts[piece] < 0 or sizes[other] > sizes[hosts[piece]]):
                hosts[piece] = other
    for piece in range(sizes.size):
        if hosts[piece] >= 0:
            join(parents, piece, hosts[piece])
    number_sets(parents)
    return parents
