"""From an image of any dtype and channels to strips, as `_kernels.foreground.strips` describes them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._kernels.foreground.strips import HALO, LANES, MARGIN, fill_strip
from .._kernels.foreground.tiles import TILE
from .._objects.runs import MOST
from .._pixels import Pixels
from .._threads import share_out

Result = TypeVar("Result")
# ``total(job, add)`` is ``job(pixels)`` of a whole image. For a lazy one, it adds that up over the blocks.
Total = Callable[[Callable[[Pixels], Any], Callable[[Any, Any], Any]], Any]

STRIP = 1 << 18  # Pixels that stay in the cache with their blur.
SAMPLE = 4096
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
        rows = max(STRIP // (self._stride * TILE * self.layers), 2) * TILE
        return [(first, min(first + rows, bottom)) for first in range(top, bottom, rows)]

    def by_strips(self, job: Callable[[int, int], Result]) -> list[Result]:
        """``job(top, bottom)`` for each strip of a plane, in order."""
        strips = self.strips_in(0, self.height)

        def some(start: int, stop: int) -> list[Result]:
            return [job(*strip) for strip in strips[start:stop]]

        return [each for part in share_out(some, len(strips), STRIP, 64) for each in part]


class Scale(NamedTuple):
    centers: np.ndarray  # Each channel's median.
    gain: float  # One over the span of the values.


class ImagePlanes(Planes):
    """A user's image. Each channel is measured from its median, in units of the span of the values."""

    def __init__(self, pixels: Pixels, scale: Scale | None = None) -> None:
        *leading, height, width = (1, *pixels.shape)
        if width == 1:  # A column would be nearly all margin.
            height, width = width, height
        super().__init__(math.prod(leading), min(pixels.depth, 2), height, width)
        self.pixels = pixels
        self.centers, self.gain = scale or find_scale(sorted_sample(pixels), in_memory(pixels))

    def part(self, box: tuple[slice, ...]) -> "ImagePlanes":
        """A box of the image, on the same scale."""
        whole = self.pixels
        mask, hidden = (None if each is None else each[box] for each in (whole.mask, whole.hidden))
        pixels = Pixels(whole.array[box], whole.array[box].shape[: len(box)], whole.layout, mask, hidden)
        return ImagePlanes(pixels.shifted(whole.origin), Scale(self.centers, self.gain))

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


def check_sides(shape: tuple[int, ...]) -> None:
    if max(shape[-2:]) > MOST // 2:
        raise ValueError(f"image has shape {shape}; pass sides of at most {MOST // 2:,} pixels")


def in_memory(pixels: Pixels) -> Total:
    return lambda job, add: job(pixels)


def find_extent(total: Total) -> tuple[float, float]:
    """The least and greatest value that is not left out."""
    return total(Pixels.extent, _wider)


def _wider(a: tuple[float, float], b: tuple[float, float]) -> tuple[float, float]:
    return min(a[0], b[0]), max(a[1], b[1])


def sorted_sample(pixels: Pixels) -> np.ndarray:
    """The `sorted_values` of evenly spread pixels that are not left out."""
    kept = pixels.kept()
    sample = pixels.sample(min(SAMPLE, kept), kept)
    return sorted_values(sample.kept_values(0, sample.size))


def sorted_values(rows: np.ndarray) -> np.ndarray:
    """From (pixels, channels) to (channels, values), with each channel sorted by itself."""
    values = np.ascontiguousarray(rows.T, np.float64)
    return np.sort(values[:, np.isfinite(values).all(axis=0)])


def find_scale(sample: np.ndarray, total: Total) -> Scale:
    """From a `sorted_sample`. Values are halved first, so that nothing overflows."""
    depth, count = sample.shape
    if not count:
        return Scale(np.zeros(depth), 1.0)
    halves = sample / 2
    centers = halves[:, count // 2] + halves[:, (count - 1) // 2]
    half_span = (halves[:, -1 - count // _TAIL] - halves[:, count // _TAIL]).max()
    if not half_span:  # Nearly all of the image is flat.
        low, high = find_extent(total)
        half_span = high / 2 - low / 2
    return Scale(centers, 0.5 / max(float(half_span), 1e-307) if half_span else 1.0)
