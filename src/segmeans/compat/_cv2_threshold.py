"""Finding and applying the threshold of `cv2.threshold`, on flat, contiguous, read-only values."""

import math

import numpy as np

from .._cluster.exact import optimal_classes
from .._kernels.compat.thresholds import apply_threshold
from .._pixels import EVERY_PIXEL, Pixels
from .._pixels.layout import GREY
from .._summaries.levels import Levels, count_levels
from .._threads import share_out

_RANGES = {"B": (0.0, 255.0), "H": (0.0, 65535.0), "h": (-32768.0, 32767.0)}
_INT32 = 2**31


def count(values: np.ndarray, keep: np.ndarray | None) -> Levels:
    """The levels of the unsigned values where `keep` is not zero."""
    return count_levels(Pixels(values, values.shape, GREY, keep), 2)


def otsu(levels: Levels) -> float:
    """The top level of the lower class; 0 when there are not two."""
    if levels.values.size < 2:
        return 0.0
    edges, _ = optimal_classes(levels, 2)
    return levels.values.item(edges.item(1) - 1)


def round_threshold(thresh: float, dtype: np.dtype) -> float:
    """The threshold as OpenCV reports it: for integer images, rounded down to an int32."""
    return thresh if dtype.kind == "f" else float(math.floor(clip(thresh, -_INT32, _INT32 - 1)))


def apply(
    values: np.ndarray, keep: np.ndarray | None, thresh: float, maxval: float, kind: int, out: np.ndarray
) -> None:
    """Fill flat `out` by threshold type `kind`, from 0 to 4, wherever `keep` is not zero."""
    limit = thresh
    if ends := _RANGES.get(values.dtype.char):
        low, high = ends
        limit, maxval = clip(thresh, low, high), float(round(clip(maxval, low, high)))
    # What values above the threshold become, and the others. None keeps them.
    above, below = ((maxval, 0.0), (0.0, maxval), (limit, None), (None, 0.0), (0.0, None))[kind]
    if limit > thresh:  # Every value is above a threshold that the dtype cannot hold.
        below = above
    rule = (
        limit,
        0.0 if above is None else above,
        0.0 if below is None else below,
        above is None,
        below is None,
    )
    chosen = EVERY_PIXEL if keep is None else keep

    def job(start: int, stop: int) -> None:
        apply_threshold(values[start:stop], chosen[start:stop], *rule, out[start:stop])

    share_out(job, values.size, 0.04 * values.itemsize)


def clip(value: float, low: float, high: float) -> float:
    """Several times quicker than `min` and `max`."""
    return low if value < low else high if value > high else value
