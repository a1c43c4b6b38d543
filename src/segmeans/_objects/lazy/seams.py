"""Finding the pieces of a block that reach a seam, and joining those of all blocks.

A piece that reaches a seam is a *fragment*. Its runs that touch the seam are its *rim*.
"""

import numpy as np

from ..._dask import Box
from ..._kernels.objects.union_find import unite
from ..pieces import Pieces, find_pieces
from ..runs import Runs
from .scattered import Scattered


def on_seams(runs: Runs, box: Box, shape: tuple[int, ...]) -> np.ndarray:
    """Which of the runs of one box touch another box of an image of this shape."""
    rows = np.unravel_index(runs.rows, runs.shape[:-1])
    touching = np.zeros(runs.starts.size, bool)
    for first, last, span, side in zip(
        (*rows, runs.starts), (*rows, runs.stops - 1), box, shape, strict=True
    ):
        if span.start > 0:
            touching |= first == 0
        if span.stop < side:
            touching |= last == span.stop - span.start - 1
    return touching


def with_any(pieces: Pieces, chosen: np.ndarray) -> np.ndarray:
    """Which pieces have any of the runs where `chosen` is true."""
    return np.bincount(pieces.names[chosen], minlength=pieces.total) > 0


def some_runs(pieces: Pieces, chosen: np.ndarray) -> Pieces:
    """The same pieces with only the runs where `chosen` is true."""
    return Pieces(pieces.runs.take(np.flatnonzero(chosen)), pieces.names[chosen], pieces.total)


def all_rims(rims: list[Scattered]) -> Scattered:
    """The rims of all blocks, with their fragments numbered on from one block to the next."""
    firsts = np.cumsum([0, *(rim.names.max(initial=-1) + 1 for rim in rims)])
    return Scattered.joined(rim.named(rim.names + first) for rim, first in zip(rims, firsts, strict=False))


def join_fragments(rims: Scattered, connectivity: int) -> np.ndarray:
    """The number of the object that each fragment is part of, from `all_rims`."""
    if not rims.names.size:
        return np.zeros(0, np.int64)
    count = int(rims.names.max()) + 1
    touching = find_pieces(rims.named(0).placed().runs, connectivity)
    pairs = np.stack([rims.names, touching.names_at(rims.starts).astype(np.int64) + count], axis=1)
    return unite(pairs, count + touching.total)[:count]
