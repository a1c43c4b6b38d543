"""What the two routes from a lazy mask to its objects take and give."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._dask import Tiling, check_unchanged
from ..._pixels import Layout
from ..options import Options
from ..pieces import Pieces
from .columns import Columns


class Settings(NamedTuple):
    """What every block is told."""

    shape: tuple[int, ...]
    dtype: np.dtype  # Of the mask.
    options: Options
    layout: Layout | None  # Of the image, if there is one.

    @property
    def steps(self) -> tuple[float, ...]:
        return self.options.spacing or (1.0,) * len(self.shape)


class Job(NamedTuple):
    settings: Settings
    tiling: Tiling
    mask: Any  # In the tiling's blocks, with their halos.
    image: Any  # In the same blocks without halos, or None.


class Found(NamedTuple):
    """The objects in no order. An object's *row* is its place in all the `parts`, one after another."""

    parts: list[Columns]
    contacts: np.ndarray  # Those of `all_contacts`.
    paint: Callable[[np.ndarray], Any]  # Gives the lazy labels for an id for each row, and a last id of 0.


def paint_ids(pieces: Pieces, ids: np.ndarray) -> np.ndarray:
    """A block of labels, from the pieces that it has found again and an id for each."""
    check_unchanged("mask", pieces.total == ids.size)
    return pieces.renamed(ids - 1).paint(np.empty(pieces.runs.shape, np.int32))
