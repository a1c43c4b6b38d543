"""From an image of any dtype and channels to canvases, as `_kernels.foreground.canvas` describes them."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from .._kernels.foreground.canvas import GAP, LANES, MARGIN, TOP, fill_canvas
from .._kernels.foreground.cells import CELL
from .._kernels.foreground.resizing import double_canvas, halve_canvas
from .._kernels.foreground.specks import despeckle
from .._pixels import Pixels
from .._threads import share_out

Result = TypeVar("Result")

_STRIP = 1 << 17  # Pixels that stay in the second-level cache with what is made of them.
_REACH = 32  # Values this many spans beyond a sample's are clipped, so that the rest keep their detail.


class Canvases(NamedTuple):
    """One canvas for each plane of an image."""

    planes: np.ndarray
    width: int

    @classmethod
    def blank(cls, count: int, height: int, width: int) -> "Canvases":
        """With gaps all round the pixels, which are not yet set."""
        planes = np.empty((count, height + 1, -(-width // LANES) * LANES + 2 * MARGIN), np.int16)
        planes[:, :, :MARGIN] = planes[:, :, MARGIN + width :] = planes[:, height] = GAP
        return cls(planes, width)

    @property
    def height(self) -> int:
        return self.planes.shape[1] - 1

    def by_strips(self, job: Callable[[int, int, int], Result]) -> list[Result]:
        """``job(plane, top, bottom)`` for each strip of rows, in order. Each starts at a row of cells."""
        (count, _, stride), height = self.planes.shape, self.height
        rows = max(_STRIP // (stride * CELL), 1) * CELL
        strips = -(-height // rows)

        def some(start: int, stop: int) -> list[Result]:
            places = (divmod(at, strips) for at in range(start, stop))
            return [job(plane, at * rows, min(at * rows + rows, height)) for plane, at in places]

        parts = share_out(some, count * strips, 0.5 * min(rows, height) * stride, 32)
        return [each for part in parts for each in part]

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns of cells."""
        return -(-self.height // CELL), -(-self.width // CELL)

    def despeckled(self) -> "Canvases":
        copy = self.blank(len(self.planes), self.height, self.width)
        copy.by_strips(lambda at, top, bottom: despeckle(self.planes[at], top, bottom, copy.planes[at]))
        return copy

    def halved(self) -> "Canvases":
        half = self.blank(len(self.planes), -(-self.height // 2), -(-self.width // 2))
        half.by_strips(
            lambda plane, top, bottom: halve_canvas(self.planes[plane], top, bottom, half.planes[plane])
        )
        return half

    def replace_by(self, half: "Canvases") -> None:
        """Become a smooth enlargement of the `halved` canvases."""
        self.by_strips(lambda at, top, bottom: double_canvas(half.planes[at], top, bottom, self.planes[at]))

    def plane(self, index: int) -> "Canvases":
        return Canvases(self.planes[index : index + 1], self.width)


def make_canvases(pixels: Pixels) -> Canvases:
    """The image in grey, or along the direction in which its colours differ if grey would hide that."""
    *leading, height, width = (1, *pixels.shape)
    if width == 1:  # A column would be nearly all margin.
        height, width = width, height
    canvases, sample = Canvases.blank(math.prod(leading), height, width), _sample(pixels)
    low, high = pixels.extent()
    low, high = _without_outliers(sample, low, high) if low < high else (0.0, 0.0)
    scale = low, high, min(TOP / max(high / 2 - low / 2, 5e-324), 1e308) if low < high else 0.0
    weights = _mixture((np.clip(sample, low, high) / 2 - low / 2) * scale[2])

    def job(start: int, stop: int) -> None:
        for at, _, values, keep in pixels.blocks(start, stop):
            fill_canvas(values, keep, scale, weights, at, width, canvases.planes)

    share_out(job, pixels.size, 0.2 * pixels.depth, (1 << 24) // pixels.depth)
    return canvases


def _sample(pixels: Pixels) -> np.ndarray:
    """An evenly spaced lattice of pixels as float64, channels last, with NaN for those left out."""
    wanted, steps = 2048 if pixels.depth == 1 else 32768 // pixels.depth, [1] * len(pixels.shape)
    for done, axis in enumerate(np.argsort(pixels.shape).tolist()):
        points = min(max(round(wanted ** (1 / (len(steps) - done))), 1), pixels.shape[axis])
        steps[axis], wanted = -(-pixels.shape[axis] // points), wanted // points
    lattice = tuple(slice(step // 2, None, step) for step in steps)
    array = pixels.array[lattice]
    mask, hidden = (None if each is None else each[lattice] for each in (pixels.mask, pixels.hidden))
    few = Pixels(array, array.shape[: len(steps)], pixels.layout, mask, hidden).shifted(pixels.origin)
    values, keep = few.block(0, few.size)
    values = values[:, : pixels.depth].astype(np.float64)
    if keep.size:
        values[keep == 0] = np.nan
    return values.reshape(*few.shape, -1)


def _without_outliers(sample: np.ndarray, low: float, high: float) -> tuple[float, float]:
    """The range of values, narrowed if a few lie far beyond the rest."""
    values = np.sort(sample[np.isfinite(sample)])
    if values.size:
        least, most = float(values[values.size // 512]), float(values[-1 - values.size // 512])
        if low <= least < most <= high:
            return max(low, least - _REACH * (most - least)), min(high, most + _REACH * (most - least))
    return low, high


def _mixture(sample: np.ndarray) -> np.ndarray:
    """A weight for each channel, whose sizes add up to 1."""
    depth = sample.shape[-1]
    weights = np.ones(depth)
    if depth > 1:
        changes = np.concatenate(
            [np.diff(sample, axis=axis).reshape(-1, depth) for axis in range(sample.ndim - 1)]
        )
        # Large changes count for more, so that a small object outweighs the noise.
        changes = np.nan_to_num(changes * np.sqrt(np.einsum("ij,ij->i", changes, changes))[:, None])
        scatter = changes.T @ changes
        strengths, directions = np.linalg.eigh(scatter)
        one_way = strengths[-1] > 0.98 * scatter.trace()  # As with one stain, or one ink.
        # A change of one channel alone makes the sum equal the trace. Channels that cancel make it less.
        if one_way or scatter.sum() < 0.75 * scatter.trace():
            weights = directions[:, -1] * math.copysign(1, directions[:, -1].sum())
    return (weights / np.abs(weights).sum()).astype(np.float32)
