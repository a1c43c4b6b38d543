"""Small jobs on a model's centres, which would cost a frame tens of microseconds each in NumPy."""

import numpy as np

from ..label.nearest_rgb import GRID
from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel


@helper
def _darker(centers: np.ndarray, sums: np.ndarray, a: int, b: int) -> bool:
    if sums[a] != sums[b]:
        return sums[a] < sums[b]
    for channel in range(centers.shape[1]):
        if centers[a, channel] != centers[b, channel]:
            return centers[a, channel] < centers[b, channel]
    return False


@kernel
def order_by_mean(centers: np.ndarray) -> np.ndarray:
    """The stable order of (k, channels) centres by their mean, then by each channel."""
    k, depth = centers.shape
    sums, order = empty(k, np.float64), empty(k, np.int64)
    for center in range(k):
        sums[center] = 0
        for channel in range(depth):
            sums[center] += centers[center, channel] / 1024  # Exact, and 512 channels cannot overflow.
        at = center
        while at and _darker(centers, sums, center, order[at - 1]):
            order[at] = order[at - 1]
            at -= 1
        order[at] = center
    return order


@kernel
def snap_to_grid(centers: np.ndarray) -> np.ndarray:
    """The nearest 8-bit centres that suit integer arithmetic. That adds about 0.001 to a pixel's error."""
    snapped = empty(centers.shape, np.float64)
    for center in range(centers.shape[0]):
        for channel in range(centers.shape[1]):
            snapped[center, channel] = np.rint(centers[center, channel] * GRID) / GRID
    return snapped


@kernel
def on_grid(centers: np.ndarray) -> bool:
    """Whether every coordinate is a multiple of a sixteenth from 0 to 255."""
    fits = True
    for value in centers.flat:
        fits &= 0 <= value <= 255 and np.rint(value * GRID) == value * GRID
    return fits
