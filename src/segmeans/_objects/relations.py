"""Pieces beside other pieces: growing them into the background, and finding what they overlap."""

import math

import numpy as np

from .._kernels.objects.growing import grow_runs
from .._threads import over_slices
from .pieces import Pieces
from .runs import Rows, Runs, gather_runs, rows_in

_BAND = 1 << 17  # Pixels grown in one kernel call, which sets aside 12 bytes for each.
_SHORT_REACH = 32  # In pixels. A longer one is tried only in rows that a quarter of it does not fill.
_ROUNDING = 1e-9  # So that three steps of 0.1 are within 0.3.


def grow_pieces(pieces: Pieces, distance: float, spacing: tuple[float, ...], barriers: list[Runs]) -> Pieces:
    """Give each pixel within `distance` to its nearest piece, but for those in any of the `barriers`."""
    shape, width = pieces.runs.shape, pieces.runs.shape[-1]
    if 0 in shape:
        return pieces
    diagonal = math.hypot(*np.multiply(shape, spacing))
    reaches = [min(distance, diagonal) * (1 + _ROUNDING)]
    while reaches[0] > _SHORT_REACH * min(spacing):
        reaches.insert(0, reaches[0] / 4)
    steps = spacing[0] / spacing[-1], spacing[-2] / spacing[-1]
    reaches_in_columns = np.array(reaches) / spacing[-1]

    def job(top: int, bottom: int) -> Rows:
        firsts, grown = grow_runs(pieces.arguments, top, bottom, width, steps, reaches_in_columns)
        starts, stops, names = grown[:, : firsts[-1]].copy()
        return firsts, starts, stops, names

    grown = gather_runs(shape, over_slices(job, math.prod(shape[:-1]), rows_in(_BAND, width), 5.0 * width))
    background = pieces.runs.inverted()
    for barrier in barriers:
        closed, _ = barrier.shared_with(background)
        grown, _ = grown.shared_with(closed.inverted())
    return Pieces(grown._replace(values=pieces.values()[grown.values]), grown.values, pieces.total)


def most_overlapped(pieces: Pieces, others: Pieces) -> np.ndarray:
    """For each piece, the other that shares most pixels with it, or -1. Of equals, it is the first."""
    shared, other_runs = pieces.runs._replace(values=pieces.names).shared_with(others.runs)
    codes = shared.values * np.int64(others.total) + others.names[other_runs]
    pairs, pair_of_run = np.unique(codes, return_inverse=True)
    names, other_names = np.divmod(pairs, max(others.total, 1))
    order = np.lexsort((-np.bincount(pair_of_run, shared.lengths), names))
    overlapping, firsts = np.unique(names[order], return_index=True)
    best = np.full(pieces.total, -1)
    best[overlapping] = other_names[order[firsts]]
    return best
