"""Any image as a grid of about the same number of cells, with values from 0 to 1."""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.thumbnail import average_cells, stretch
from .._pixels import Pixels
from .._summaries.colours import sample_pixels
from .._threads import over_slices

CELLS = 240 * 160
BAND = 1 << 16  # Pixels taken at a time.
_MOST_ZOOM = 3  # Cells across a pixel of a small image: enough to give each pixel a basin.
_SAMPLE = 2048
_FENCE = 4  # Values this many times the bulk's range beyond it are outliers.

Scale = tuple[float, float, float]  # The factor, low and gain of `stretch`.


class Thumbnail(NamedTuple):
    """The arrays of `average_cells`, and the scale that brought the image's values to 0 to 1."""

    colours: np.ndarray
    variances: np.ndarray
    shares: np.ndarray
    scale: Scale


def safe_factor(low: float, high: float) -> float:
    """A power of two that brings a range near 1, so that its differences and sums cannot overflow."""
    return 2.0 ** -min(max(math.frexp(max(-low, high))[1], -1000), 1000)


def find_scale(pixels: Pixels, kept: int) -> Scale:
    """Map the image's own range to 0 to 1, so that its units do not matter. Outliers are clipped."""
    low, high = pixels.extent()
    sample = sample_pixels(pixels, _SAMPLE, kept).array[:, : pixels.depth]
    values = np.sort(sample.astype(np.float64), axis=None)
    dark, light = values[[values.size // 50, -1 - values.size // 50]].tolist()
    if dark < light:
        low, high = max(low, dark - _FENCE * (light - dark)), min(high, light + _FENCE * (light - dark))
    factor = safe_factor(low, high)
    return factor, low * factor, 1 / (high * factor - low * factor) if low < high else 0.0


def grid_shape(height: int, width: int) -> tuple[int, int]:
    """Rows and columns of nearly square cells."""
    zoom = min(math.sqrt(CELLS / (height * width)), _MOST_ZOOM)
    return min(max(round(height * zoom), 1), CELLS), min(max(round(width * zoom), 1), CELLS)


def make_thumbnail(pixels: Pixels, kept: int) -> Thumbnail:
    """Average a 2-D image, of which `kept` pixels (one or more) are not left out."""
    height, width = pixels.shape
    rows, columns = grid = grid_shape(height, width)
    colours = np.empty((rows, columns, pixels.depth), np.float32)
    variances, shares = np.empty(grid, np.float32), np.empty(grid, np.float32)
    scale, bands = find_scale(pixels, kept), pixels.bands

    def job(first: int, last: int) -> None:
        values, keep = pixels.block(first * height // rows * width, -(-last * height // rows) * width)
        values = stretch(values, keep, *scale)
        average_cells(values, keep, bands, (height, width), first, last, colours, variances, shares)

    for _ in over_slices(job, rows, max(BAND * rows // pixels.size, 1), pixels.size / rows):
        pass
    return Thumbnail(colours, variances, shares, scale)
