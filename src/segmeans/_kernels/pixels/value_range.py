"""The least and greatest value of a block."""

import numpy as np

from ..runtime.compile import kernel
from ..runtime.vector import bits, greatest, least, load, lowest_bit, maximum, minimum, splat, total, where


@kernel
def value_range(values: np.ndarray, keep: np.ndarray, depth: int) -> tuple[float, float, bool]:
    """The least and greatest of the first `depth` columns over kept pixels, and whether these are finite.

    The test for being finite covers every column of a kept pixel. If it fails, the range means nothing.
    """
    count, columns = values.shape
    low, high = np.inf, -np.inf
    flaw = 0.0  # A sum of x - x, which stays 0 unless some x is NaN or infinite.
    body = count - count % 64 if columns == depth else 0
    for at in range(0, count, 4096):
        stop = min(at + 4096, count)
        pending = at
        if at < body and (keep.size == 0 or columns == 1):
            pending = min(stop, body)
            lows = highs = load(values, at * columns, 64)
            flaws, seen = splat(0, values, 64), keep.size == 0
            for position in range(at * columns, pending * columns, 64):
                some = load(values, position, 64)
                if keep.size:
                    kept = load(keep, position, 64) != 0
                    if bits(kept) == 0:
                        continue
                    # Pixels left out take a kept pixel's value, so that they cannot widen the range.
                    stand_in = values[position + lowest_bit(bits(kept)), 0]
                    some = where(kept, some, stand_in)
                    if not seen:
                        lows, highs, seen = some, some, True
                lows, highs, flaws = minimum(some, lows), maximum(some, highs), flaws + (some - some)
            if seen:
                low, high = min(low, np.float64(least(lows))), max(high, np.float64(greatest(highs)))
                flaw += total(flaws)
        for pixel in range(pending, stop):
            if keep.size == 0 or keep[pixel]:
                for column in range(columns):
                    value = np.float64(values[pixel, column])
                    flaw += value - value
                    if column < depth:
                        low, high = min(low, value), max(high, value)
    return low, high, flaw == 0
