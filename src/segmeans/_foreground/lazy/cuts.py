"""A block's cut in a compact form. It stays with the workers, so that the network need not run again."""

import pickle
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..._objects.pieces import Pieces, find_pieces
from ..._objects.runs import Runs
from ..pieces import CONNECTIVITY

Cut = tuple[Pieces, np.ndarray]  # One plane's pieces, and a table of sums over each.


class _Compact(NamedTuple):
    shape: tuple[int, ...]
    firsts: np.ndarray
    ends: np.ndarray  # The runs' starts, and their stops.
    sums: np.ndarray


def pack_cuts(cuts: Iterable[Cut]) -> np.ndarray:
    """Those of a block's planes as one array of bytes, so that Dask knows their size and can spill them."""
    return np.frombuffer(pickle.dumps([_compact(*cut) for cut in cuts]), np.uint8)


def _compact(pieces: Pieces, sums: np.ndarray) -> _Compact:
    runs = pieces.runs
    ends = np.array([runs.starts, runs.stops], np.min_scalar_type(runs.shape[-1]))
    return _Compact(runs.shape, runs.firsts, ends, sums)


def unpack_cuts(packed: np.ndarray) -> Iterable[Cut]:
    for shape, firsts, ends, sums in pickle.loads(packed.data):
        starts, stops = ends.astype(np.int32)
        runs = Runs(shape, firsts, starts, stops, np.ones(starts.size, np.uint8))
        yield find_pieces(runs, CONNECTIVITY), sums
