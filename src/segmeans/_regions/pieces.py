"""The 4-connected pieces of a label image that comes in bands of rows, and their order and colours."""

from collections.abc import Callable

import numpy as np

from .._kernels.objects.runs import find_runs
from .._objects.measures import find_intensities
from .._objects.pieces import Pieces, find_pieces
from .._objects.runs import Rows, Runs, gather_runs, read_runs
from .._pixels import Pixels, read_only
from .._threads import over_slices


def band_size(pixels: Pixels) -> int:
    """Pixels to take at a time."""
    return (1 << 18) // max(pixels.layout.count, 4)


def kept_runs(labels: np.ndarray, keep: np.ndarray) -> Rows:
    """The runs of some rows of uint16 labels, which count from 1, but for the pixels left out."""
    flat = labels.reshape(-1)
    return find_runs(read_only(flat * (keep != 0) if keep.size else flat), labels.shape[1], False, True)


def pieces_by_band(job: Callable[[int, int], Rows], count: int, step: int, shape: tuple[int, ...]) -> Pieces:
    """The pieces of the runs that `job` gives for slices of ``range(count)``."""
    return find_pieces(gather_runs(shape, over_slices(job, count, step, shape[0] * shape[1] / count)), 1)


def find_islands(pixels: Pixels) -> Pieces:
    """The connected pieces of the pixels that are not left out."""
    height, width = pixels.shape
    if not pixels.size:
        return find_pieces(read_runs(np.zeros(pixels.shape, np.uint16)), 1)

    def job(top: int, bottom: int) -> Rows:
        _, keep = pixels.block(top * width, bottom * width)
        return kept_runs(np.ones((bottom - top, width), np.uint16), keep)

    return pieces_by_band(job, height, max(band_size(pixels) // width, 1), pixels.shape)


def largest_first(pieces: Pieces) -> Pieces:
    """The pieces, numbered from the largest. Those of equal size keep their order."""
    return pieces.renamed(np.argsort(np.argsort(-pieces.sizes(), kind="stable")))


def combine(part: Pieces, top: int, left: int, rest: Pieces) -> tuple[Pieces, np.ndarray]:
    """The pieces of a part of an image, whose corner is (top, left), together with the `rest` of its pieces.

    They are numbered by size, and those of equal size in reading order. Also returns the number that each had
    before, counting the part's pieces first and then the rest.
    """
    inner, outer = part.runs, rest.runs
    rows = np.concatenate([inner.rows + top, outer.rows])
    starts = np.concatenate([inner.starts + left, outer.starts])
    order = np.argsort(rows * outer.shape[1] + starts, kind="stable")
    firsts = rows[order].searchsorted(np.arange(outer.firsts.size)).astype(np.int32)
    stops, values = np.concatenate([inner.stops + left, outer.stops]), np.append(inner.values, outer.values)
    runs = Runs(outer.shape, firsts, starts[order], stops[order], values[order])
    both = Pieces(runs, np.append(part.names, rest.names + part.total)[order], part.total + rest.total)
    ranked = np.lexsort((np.unique(both.names, return_index=True)[1], -both.sizes()))
    return both.renamed(np.argsort(ranked)), ranked


def mean_colours(pieces: Pieces, pixels: Pixels) -> np.ndarray:
    """(pieces, channels), less the image's origin."""
    means = find_intensities(pieces, pixels).means
    return np.where(np.isfinite(means), means, 0.0)  # It can be otherwise only while the image is changing.
