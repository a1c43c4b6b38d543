"""Floats that are no measurements: NaN, infinity, and those within a thousandth of a float type's limit.

Rasters mark missing data with such values, rounded in many ways, as in -3.4e38. A float64 image may have been
converted from float32, so both limits count there.
"""

import numpy as np

from ..runtime.arrays import flattened
from ..runtime.compile import kernel

NEAR_FLOAT32_LIMIT = float(np.float32(0.999) * np.finfo(np.float32).max)
_PAST_FLOAT32_LIMIT = 1.001 * float(np.finfo(np.float32).max)
_NEAR_FLOAT64_LIMIT = 0.999 * float(np.finfo(np.float64).max)


@kernel
def flag_missing(values: np.ndarray, flags: np.ndarray) -> bool:
    """Fill flat `flags` with whether each value is missing. Returns whether any is."""
    flat, found = flattened(values), np.uint8(0)
    for at in range(flags.size):
        size = abs(flat[at])
        usable = size < np.float32(NEAR_FLOAT32_LIMIT)
        if values.itemsize == 8:
            usable |= (size > _PAST_FLOAT32_LIMIT) & (size < _NEAR_FLOAT64_LIMIT)
        flags[at] = not usable
        found = np.uint8(found | flags[at])
    return found != 0
