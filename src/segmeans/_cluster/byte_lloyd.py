"""Lloyd's iterations in integer arithmetic, for points that are 8-bit colours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.cluster.byte_sums import NO_CLASS, narrow_to_bytes, update_sums
from .._kernels.cluster.centers import snap_to_grid
from .._pixels import read_only
from .._threads import share_out
from .lloyd import run_ahead

_FEWEST_COLOURS = 4096  # Fewer points than this are quick anyway.
# Centres are rounded to sixteenths. That moves one by up to √3 / 32, so a smaller move is no progress.
_LEAST_MOVE = 0.06
# That rounding also adds about 0.001 to a point's squared error, which matters below this mean error.
_LEAST_ERROR = 10

# Given centres, fills the labels with each colour's nearest, and returns the classes' sizes and the error.
Labeller = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, float]]


class ByteFit(NamedTuple):
    """Centres, the nearest of them for each colour, their error, and the iterations left to do in floats."""

    centers: np.ndarray
    labels: np.ndarray
    error: float
    left: int


def as_colours(rows: np.ndarray, k: int) -> np.ndarray | None:
    """A uint8 copy of float32 rows, if they are many 8-bit colours and k classes fit in a byte."""
    if k >= NO_CLASS or rows.shape[1] != 3 or len(rows) < _FEWEST_COLOURS:
        return None
    values = read_only(np.require(rows, np.float32, ("C", "A")).reshape(-1))
    narrowed = np.empty(values.size, np.uint8)

    def job(start: int, stop: int) -> bool:
        return narrow_to_bytes(values[start:stop], narrowed[start:stop])

    return read_only(narrowed.reshape(-1, 3)) if all(share_out(job, values.size, 0.1)) else None


def byte_lloyd(
    colours: np.ndarray, centers: np.ndarray, label: Labeller, labels: np.ndarray, most: int, eps: float
) -> ByteFit:
    """Iterate until no centre moves farther than `eps`, or `most` times. `labels` is uint8 working space.

    Iterations are left to do when a class empties, or when integers are too coarse for the classes or `eps`.
    """
    before, sums = np.full(len(colours), NO_CLASS, np.uint8), np.zeros((len(centers), 4), np.int64)
    last = centers
    for left in range(most, -1, -1):
        centers = snap_to_grid(centers)
        counts, error = label(centers, labels)
        if not counts.all() or 0 < error < _LEAST_ERROR * len(colours):
            return ByteFit(centers, labels, error, most)
        update_sums(colours, before, labels, sums)
        moved = sums[:, :3] / sums[:, 3:]
        move = np.sqrt(np.square(moved - centers).sum(axis=1).max())
        # Iterations are cheap here, so go some way past `eps`: never stop short of where OpenCV might.
        if move <= max(eps / 4, _LEAST_MOVE) or not left:
            break
        centers, last = np.clip(run_ahead(centers, moved, last), 0, 255), moved
        before, labels = labels, before
    return ByteFit(centers, labels, error, left if move > eps else 0)
