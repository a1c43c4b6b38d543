"""Which objects lie beside pixels that are left out, and so are `on_edge`.

Closing or filling can make such a pixel part of an object, its *holder*. The pixel then counts only once its
holder is dropped, by `min_area` or `select`. So a *contact* is a pair: an object, and the holder of a pixel
left out that lies face to face with it, or -1 if that pixel has none.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._dask import Box
from ..pieces import Pieces
from ..runs import read_runs, spell_out
from .scattered import Scattered
from .seams import on_seams


class LeftOut(NamedTuple):
    """What one block has found, in the names of its own pieces."""

    contacts: np.ndarray
    rim: Scattered  # The runs of pixels left out that touch a seam, named by their holders.


def find_left_out(pieces: Pieces, masked: np.ndarray, box: Box, shape: tuple[int, ...]) -> LeftOut:
    """`pieces` are all those of a block, and `masked` says which of its pixels are left out."""
    runs, _ = read_runs(masked).shared_with(pieces.runs.with_gaps())  # Cut, so that each has one holder.
    starts, _ = runs.flat_ranges()
    holders = pieces.names_at(starts) if pieces.total else np.full(starts.size, -1)
    left_out = Scattered.of(Pieces(runs, holders, pieces.total), box, shape)
    contacts = _contacts(Scattered.of(pieces, box, shape), left_out)
    return LeftOut(contacts, left_out.take(on_seams(runs, box, shape)))


def all_contacts(blocks: list[LeftOut | None], rows: list[np.ndarray], rims: Scattered) -> np.ndarray:
    """The contacts within the blocks and across the seams, as pairs of the objects' rows.

    `rows` has the row of each piece of each block, or -1, and `rims` are named by their rows.
    """
    contacts, left_out = [], []
    for block, own_rows in zip(blocks, rows, strict=True):
        if block is not None:
            row_of = np.append(own_rows, -1)  # So that -1 stays -1.
            contacts.append(row_of[block.contacts])
            left_out.append(block.rim.named(row_of[block.rim.names]))
    if not left_out:
        return np.zeros((0, 2), np.int64)
    return np.concatenate([*contacts, _contacts(rims, Scattered.joined(left_out))])


def _contacts(runs: Scattered, left_out: Scattered) -> np.ndarray:
    """An object on the image's border may also meet a pixel on the opposite one. It is `on_edge` anyway."""
    left_out = left_out.take(left_out.starts.argsort())
    starts, stops = left_out.starts, left_out.starts + left_out.lengths
    pairs = []
    for axis in range(len(runs.shape)):
        stride = math.prod(runs.shape[axis + 1 :])
        for moved in runs.starts - stride, runs.starts + stride:
            theirs, own = spell_out(
                stops.searchsorted(moved, "right"), starts.searchsorted(moved + runs.lengths)
            )
            pairs.append(np.stack([runs.names[own], left_out.names[theirs]], axis=1))
    contacts = np.concatenate(pairs)
    return np.unique(contacts[contacts[:, 0] != contacts[:, 1]], axis=0)
