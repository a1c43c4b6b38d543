"""Joining small pieces to their neighbours."""

import numpy as np

from ..objects.union_find import unite
from ..runtime.arrays import empty
from ..runtime.compile import kernel


@kernel
def absorb(touching: np.ndarray, sizes: np.ndarray, loose: np.ndarray) -> np.ndarray:
    """Each piece's new number, once each `loose` one has joined its largest neighbour.

    A row of `touching` starts with two different pieces that touch.
    """
    pairs = empty((sizes.size, 2), np.int64)  # Each piece, and its host: itself until it has one.
    for piece in range(sizes.size):
        pairs[piece, 0] = pairs[piece, 1] = piece
    for row in range(touching.shape[0]):
        for side in range(2):
            piece, other = touching[row, side], touching[row, 1 - side]
            host = pairs[piece, 1]
            if loose[piece] and (host == piece or sizes[other] > sizes[host]):
                pairs[piece, 1] = other
    return unite(pairs, sizes.size)
