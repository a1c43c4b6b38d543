"""From an image of any dtype and channels to strips, as `_kernels.foreground.strips` describes them."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .._kernels.foreground.strips import HALO, LANES, MARGIN, fill_strip
from .._kernels.foreground.tiles import TILE
from .._pixels import Pixels
from .._threads import share_out

Result = TypeVar("Result")

_STRIP = 1 << 17  # Pixels that stay in the cache with their blur.
_SAMPLE = 4096
_TAIL = 512  # One in so many values at either end of the sample does not count towards its span.


class Planes:
    """A stack of planes that is read strip by strip. An image is a stack of one."""

    def __init__(self, count: int, layers: int, height: int, width: int) -> None:
        self.count, self.layers, self.height, self.width = count, layers, height, width
        self._stride = -(-width // LANES) * LANES + 2 * MARGIN

    def strip(self, plane: int, top: int, bottom: int) -> np.ndarray:
        """Rows `top` to `bottom` with their halo, filled up to whole tiles."""
        rows = -(-(bottom - top) // TILE) * TILE + 2 * HALO
        strip = np.empty((self.layers, rows, self._stride), np.float32)
        first, last = max(top - HALO, 0), min(top - HALO + rows, self.height)
        row = first - (top - HALO)
        strip[:, :, :MARGIN] = strip[:, :, MARGIN + self.width :] = np.nan
        strip[:, :row] = strip[:, row + last - first :] = np.nan
        self.fill(strip, row, plane, first, last)
        return strip

    def fill(self, strip: np.ndarray, row: int, plane: int, first: int, last: int) -> None:
        """Write rows `first` to `last` of a plane to the strip, from its `row` on."""
        raise NotImplementedError

    def strips_in(self, top: int, bottom: int) -> list[tuple[int, int]]:
        """The top and bottom of each strip in some rows. `top` is the first row of a tile."""
        rows = max(_STRIP // (self._stride * TILE * self.layers), 2) * TILE
        return [(first, min(first + rows, bottom)) for first in range(top, bottom, rows)]

    def by_strips(self, job: Callable[[int, int], Result]) -> list[Result]:
        """``job(top, bottom)`` for each strip of a plane, in order."""
        strips = self.strips_in(0, self.height)

        def some(start: int, stop: int) -> list[Result]:
            return [job(*strip) for strip in strips[start:stop]]

        return [each for part in share_out(some, len(strips), _STRIP, 64) for each in part]


class ImagePlanes(Planes):
    """A user's image. Each channel is measured from its median, in units of the span of the values."""

    def __init__(self, pixels: Pixels) -> None:
        *leading, height, width = (1, *pixels.shape)
        if width == 1:  # A column would be nearly all margin.
            height, width = width, height
        super().__init__(math.prod(leading), min(pixels.depth, 2), height, width)
        self.pixels = pixels
        self.sample = _sorted_sample(pixels)
        self.centers, self.gain = _scale(pixels, self.sample)

    def fill(self, strip: np.ndarray, row: int, plane: int, first: int, last: int) -> None:
        start, stop = ((plane * self.height + y) * self.width for y in (first, last))
        for at, _, values, keep in self.pixels.blocks(start, stop):
            fill_strip(
                values, keep, self.centers, self.gain, row * self.width + at - start, self.width, strip
            )


class StoredPlanes(Planes):
    """Planes that are held as (planes, layers, height, width), with NaN for the pixels left out."""

    def __init__(self, values: np.ndarray) -> None:
        super().__init__(*values.shape)
        self.values = values

    def fill(self, strip: np.ndarray, row: int, plane: int, first: int, last: int) -> None:
        strip[:, row : row + last - first, MARGIN : MARGIN + self.width] = self.values[plane, :, first:last]


def _sorted_sample(pixels: Pixels) -> np.ndarray:
    """(channels, values) of evenly spread pixels that are not left out. Each channel is sorted by itself."""
    kept = pixels.kept()
    sample = pixels.sample(min(_SAMPLE, kept), kept)
    values = np.ascontiguousarray(sample.kept_values(0, sample.size).T, np.float64)
    return np.sort(values[:, np.isfinite(values).all(axis=0)])


def _scale(pixels: Pixels, sample: np.ndarray) -> tuple[np.ndarray, float]:
    """Each channel's median, and one over the span. Values are halved first, so that nothing overflows."""
    count = sample.shape[1]
    if not count:
        return np.zeros(pixels.depth), 1.0
    halves = sample / 2
    centers = halves[:, count // 2] + halves[:, (count - 1) // 2]
    half_span = (halves[:, -1 - count // _TAIL] - halves[:, count // _TAIL]).max()
    if not half_span:  # Nearly all of the image is flat.
        low, high = pixels.extent()
        half_span = high / 2 - low / 2
    return centers, 0.5 / max(float(half_span), 1e-307) if half_span else 1.0
