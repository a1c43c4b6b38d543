"""Any image as a grid of about the same number of cells, with values from 0 to 1."""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.regions.thumbnail import average_cells
from .._pixels import Pixels
from .._threads import over_slices
from .pieces import band_size
from .scale import Scale, find_scale

CELLS = 240 * 160
_MOST_ZOOM = 3  # Cells across a pixel of a small image: enough to give each pixel a basin.


class Thumbnail(NamedTuple):
    """The arrays of `average_cells`, and the scale that brought the image's values to 0 to 1."""

    colours: np.ndarray
    variances: np.ndarray
    shares: np.ndarray
    scale: Scale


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
        values = scale.apply(values, keep)
        average_cells(values, keep, bands, (height, width), first, last, (colours, variances, shares))

    list(over_slices(job, rows, max(band_size(pixels) * rows // pixels.size, 1), pixels.size / rows))
    return Thumbnail(colours, variances, shares, scale)
