"""Which points lie near a boundary between classes: only those can change class when centres move a little."""

import numpy as np

from .compile import kernel
from .moments import labels_at
from .planes import LANES
from .vector import bits, cast, count_bits, fma, load, maximum, minimum, splat, sqrt, store, store_chosen


@kernel
def find_margins(planes: np.ndarray, count: int, centers: np.ndarray) -> np.ndarray:
    """How much farther each point is from its second nearest centre than from its nearest, with padding."""
    margins = np.empty(count + LANES, np.float32)
    for at in range(0, count, LANES):
        first = second = splat(np.inf, planes, LANES)
        for center in range(len(centers)):
            squared = splat(0, planes, LANES)
            for axis in range(centers.shape[1]):
                gap = load(planes, axis * planes.shape[1] + at, LANES) - centers[center, axis]
                squared = fma(gap, gap, squared)
            first, second = minimum(squared, first), minimum(maximum(squared, first), second)
        store(margins, at, sqrt(second) - sqrt(first))
    return margins


@kernel
def collect_band(planes: np.ndarray, labels: np.ndarray, k: int, margins: np.ndarray, width: float) -> int:
    """Move the points with a label under k and a margin under `width` to the front. Returns their number.

    The last row of `planes` is spare, and receives their labels.
    """
    dims, size, spare = len(planes) - 1, 0, np.zeros(LANES, np.int32)
    for at in range(0, labels.size, LANES):
        some = labels_at(labels, at, spare)
        near = (load(margins, at, LANES) < width) & (some < k)
        if bits(near):
            for axis in range(dims):
                store_chosen(
                    planes,
                    axis * planes.shape[1] + size,
                    load(planes, axis * planes.shape[1] + at, LANES),
                    near,
                )
            store_chosen(planes, dims * planes.shape[1] + size, cast(some, planes), near)
            size += count_bits(bits(near))
    return size
