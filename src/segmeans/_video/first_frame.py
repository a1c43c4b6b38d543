"""What a stream rehearses at its first frame, so that no later one waits for the compiler."""

from collections.abc import Callable

import numpy as np

from .._cluster.lloyd import converge
from .._model import Source
from .._pixels import Pixels, read_pixels
from .._rehearsal import WHITE, Kind, StandIn, once, rehearse
from .._segment import fit
from .._summaries.points import make_points
from ..methods import EAM, KMeans, Method, Optimal

# Given a method and k, starts a stream: a function that segments each frame that it is given.
Start = Callable[[Method, int], Callable[[Pixels], object]]

_LARGE_SIDE = 184  # More pixels than the sample for a few classes, and than one block of features.
_SMALL_SIDE = 72  # More pixels than the least reduced image.
_FEW, _MANY = 3, 256  # Classes. More than `_MANY` take the same kernels, and longer.


def rehearse_stream(start: Start, method: Method, frame: Pixels, k: int) -> None:
    """Compile all that frames of this dtype and layout could need."""
    white = getattr(method, "max_value", None) or WHITE
    kind = Kind.of(frame)._replace(white=white)
    # Large stand-ins are slow, so many classes and masks, which any frame may bring, are left to small ones.
    rehearse(_play, kind._replace(side=_LARGE_SIDE, masked=False), start, method, min(k, _FEW))
    rehearse(_play, kind._replace(side=_SMALL_SIDE, masked=True), start, method, min(k, _MANY))
    by_levels = isinstance(method, Optimal | EAM) or (isinstance(method, KMeans) and frame.depth == 1)
    if not by_levels:
        once(_cluster_many_points)
    elif (dtype := Source.of(frame).grey(frame).dtype) != np.uint8:
        once(_fit_many_levels, method, dtype)


def _play(stand_in: StandIn, start: Start, method: Method, k: int) -> None:
    """A short stream that cuts between the stand-in and frames of few values."""
    image, stream = stand_in.image, start(method, k)
    two_values, k_values = image[:1, :2], image[:1, :k]
    for frame in two_values, k_values, image, image[::-1], two_values:
        stream(read_pixels(frame.copy(), **stand_in.reading))
    fit([image], k, method=method, **stand_in.reading)  # As when a frame's sample has missed something.


def _cluster_many_points() -> None:
    """Lloyd's iterations go step by step when there is much to do, so that Ctrl-C is prompt."""
    points = make_points(np.eye(2), dtype=np.float32)
    converge(points, np.eye(2) / 2, 1, lambda step: True)


def _fit_many_levels(method: Method, dtype: np.dtype) -> None:
    """Grey values of more than 8 bits have kernels that only large images reach."""
    ramp = np.arange(1 << 16).astype(dtype)
    fit(ramp, 17, method=method)  # Too many levels and classes for one table.
    if dtype.kind == "f":
        fit(np.broadcast_to(ramp, (33, ramp.size)), 2, method=method)  # Too many pixels for one set of bins.
        fit(np.arange(5 * ramp.size, dtype=dtype), 1, method=method)  # Too many levels to keep.
