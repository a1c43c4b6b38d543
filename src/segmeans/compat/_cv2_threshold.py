"""Finding and applying the threshold of `cv2.threshold`, on flat, contiguous, read-only values."""

import math

import numpy as np

from .._cluster.exact import optimal_edges
from .._cluster.threshold_rules import triangle_of_bytes
from .._kernels.compat.thresholds import apply_threshold
from .._pixels import EVERY_PIXEL, read_pixels
from .._summaries.levels import count_levels
from .._threads import share_out

_RANGES = {"B": (0, 255), "H": (0, 65535), "h": (-32768, 32767)}


def otsu(values: np.ndarray, keep: np.ndarray | None) -> float:
    """The top level of the lower class; 0 when there are not two."""
    levels = count_levels(read_pixels(values, keep), 2)
    return float(levels.values[optimal_edges(levels, 2)[1] - 1]) if levels.values.size > 1 else 0.0


def triangle(values: np.ndarray, keep: np.ndarray | None) -> float:
    """The triangle threshold of bytes."""
    return float(triangle_of_bytes(count_levels(read_pixels(values, keep), 2)))


def round_threshold(thresh: float, dtype: np.dtype) -> float:
    """The threshold as OpenCV reports it: for integer images, rounded down to an int32."""
    return thresh if dtype.kind == "f" else float(math.floor(min(max(thresh, -(2**31)), 2**31 - 1)))


def apply(
    values: np.ndarray, keep: np.ndarray | None, thresh: float, maxval: float, kind: int, out: np.ndarray
) -> None:
    """Fill flat `out` by threshold type `kind`, from 0 to 4, wherever `keep` is not zero."""
    limit = thresh
    if values.dtype.kind != "f":
        low, high = _RANGES[values.dtype.char]
        limit, maxval = float(min(max(thresh, low), high)), float(round(min(max(maxval, low), high)))
    # What values above the threshold become, and the others. None keeps them.
    above, below = ((maxval, 0.0), (0.0, maxval), (limit, None), (None, 0.0), (0.0, None))[kind]
    if limit > thresh:  # Every value is above a threshold that the dtype cannot hold.
        below = above
    fills = 0.0 if above is None else above, 0.0 if below is None else below

    def job(start: int, stop: int) -> None:
        chosen = EVERY_PIXEL if keep is None else keep[start:stop]
        apply_threshold(
            values[start:stop], chosen, limit, *fills, above is None, below is None, out[start:stop]
        )

    share_out(job, values.size, 0.04 * values.itemsize)
