"""From values on any scale to the 8-bit colours that a screen shows."""

from typing import Any, NamedTuple

import numpy as np

from .._pixels import Layout, is_missing


class Window(NamedTuple):
    """The values to show as black and as white: two numbers, or two for each band."""

    low: Any
    high: Any

    def shade(self, values: np.ndarray) -> np.ndarray:
        """(..., channels) values as uint8 RGB. The first three bands stand for colours, and NaN is black."""
        if values.dtype != np.uint8 or np.any(self.low != 0) or np.any(self.high != 255):
            with np.errstate(all="ignore"):  # Halves, so that no difference overflows.
                unit = (values.astype(float) / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
                values = np.rint(np.fmin(np.fmax(unit, 0), 1) * 255).astype(np.uint8)
        if values.shape[-1] == 3 and values.flags.c_contiguous:
            return values
        return np.stack([values[..., channel % values.shape[-1]] for channel in range(3)], axis=-1)


def find_window(values: np.ndarray, dtype: np.dtype, bands: bool, spare: float = 0) -> Window:
    """How to show an image of this dtype, from some of its (n, channels) values.

    Pictures keep their usual scale. Measurements seldom fill one, so they are stretched between their least
    and greatest values, less `spare` percent at each end.
    """
    if dtype.kind == "b" or (dtype == np.uint8 and not bands):
        return Window(0, 1 if dtype.kind == "b" else 255)
    values = values[~is_missing(values).any(axis=1)].astype(float)
    if not values.size:
        return Window(0, 1)
    axis = 0 if bands else None  # Each band has a range of its own.
    low = np.percentile(values, spare, axis, method="lower")
    high = np.percentile(values, 100 - spare, axis, method="higher")
    for white in () if bands else (1, 255, 4095, 65535):
        within = -white / 20 <= low and high <= white * 1.05  # Resizing leaves floats a little outside.
        # One value cannot be stretched: a blank page, or one with a few specks, must stay white.
        if within and (values.shape[1] == 3 or high - low > white / 4 or high == low):
            return Window(0, white)
    return Window(low, np.where(high > low, high, low + np.maximum(1, abs(low)))[()])


def center_shades(centers: np.ndarray, dtype: np.dtype, layout: Layout) -> np.ndarray:
    """The (k, 3) uint8 colours of a result's `centers`."""
    rows = centers[:, None] if centers.ndim == 1 else centers
    window = find_window(rows, dtype, rows.shape[1] > 1 and not layout.colour)
    if dtype.kind != "f":  # As `render` has them.
        rows = np.rint(rows)
    return window.shade(rows[:, ::-1] if layout.reversed else rows)
