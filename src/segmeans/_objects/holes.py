"""Filling holes."""

from collections.abc import Callable

import numpy as np

from .gaps import between_things
from .measures import find_positions, on_edge
from .pieces import Pieces, find_pieces
from .runs import Runs


def fill_holes(runs: Runs, split: Callable[[Runs], Pieces] | None = None) -> Runs:
    """Give each hole the value that encloses it.

    A hole is a piece of background, joined face to face, that does not reach the border. One whose wall has
    several values is a gap between objects, and stays. Islands within a hole are no part of its wall.
    If objects are to be `split`, a gap between the parts of one stays too.
    """
    background = find_pieces(runs.inverted(), 1)
    holes = ~on_edge(find_positions(background).boxes, runs.shape)
    if split:
        holes[holes] = ~between_things(background.only(holes), runs, split)
    if not holes.any():
        return runs
    if runs.values.min() == runs.values.max():
        filled = background.runs.take(np.flatnonzero(~holes[background.names])).inverted()
        filled.values.fill(runs.values[0])
        return filled
    pieces = find_pieces(runs.with_gaps(), 1)
    values = pieces.values()
    is_hole = values == 0
    is_hole[is_hole] = holes  # The pieces of background are in the same order as before.
    _take_walls(pieces, values, is_hole)
    return pieces.runs._replace(values=values[pieces.names]).without_gaps()


def _take_walls(pieces: Pieces, values: np.ndarray, holes: np.ndarray) -> None:
    """Change the `values` of the holes whose wall has one value."""
    runs = pieces.runs
    # A clump is all that hangs together, whatever its values. A hole touches the clump that is its wall, and
    # any islands within it. The wall starts earlier in reading order, so it has the lowest number.
    solid = runs._replace(values=(runs.values != 0).astype(runs.values.dtype))
    starts = np.flatnonzero((runs.values != 0) & ((runs.starts == 0) | (np.roll(runs.values, 1) == 0)))
    numbers = find_pieces(solid.without_gaps(), len(runs.shape)).names
    clumps = np.empty(pieces.total, np.int64)
    clumps[pieces.names] = numbers[starts.searchsorted(np.arange(runs.values.size), "right") - 1]
    touching = pieces.touching()[:, :2]
    touching = np.concatenate([touching, touching[:, ::-1]])
    hole, beside = touching[holes[touching[:, 0]]].T
    walls = np.full(pieces.total, pieces.total)
    np.minimum.at(walls, hole, clumps[beside])
    in_wall = clumps[beside] == walls[hole]
    hole, offered = hole[in_wall], values[beside[in_wall]]
    values[hole] = offered
    values[hole[values[hole] != offered]] = 0  # Where the wall offered more than one value.
