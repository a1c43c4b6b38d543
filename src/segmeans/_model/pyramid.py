"""What a learned model sees: the pyramid of each part of an image, and the features of its levels.

Every level's grid is fixed to the image's corner, and each part is read with all the surroundings that it
depends on. So how an image is cut into parts changes nothing.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from .._heap import keep_memory
from .._kernels.learned.pyramid import LANES, SHAPES, describe, fill_gaps, halve, project
from .._pixels import Pixels

LEVELS = 5
GRID = 1 << (LEVELS - 1)  # The side of a pixel of the coarsest level.
# Where a level's features start in its planes. What lies around them is needed for the coarser levels.
_MARGINS = 46, 22, 10, 4, 1
_SPARE = 2  # Rows and columns of features beyond a part's own, which enlarging a level needs.
_REACH = 48  # A pixel that is left out takes the values of a kept one up to this far away.
HALO = 96  # The finest margin, the spare pixels and the reach.
_MOST_ROWS, _MOST_COLUMNS = 384, 512
_LEAST_COLUMNS = 224  # The coarsest features then fill a vector.
_WORKING_BYTES = 20 << 20  # At most, for a part in colour.


class Projection(NamedTuple):
    """From a pixel's channels to the finest level's planes: ``mix @ ((pixel - offsets) * gains)``."""

    offsets: np.ndarray
    gains: np.ndarray
    mix: np.ndarray

    @property
    def feature_counts(self) -> list[int]:
        """For each level. It has a plane of roughness for each finer one."""
        return [len(self.mix) + level + SHAPES for level in range(LEVELS)]


class Part(NamedTuple):
    """A box in one plane of an image. Its sides are multiples of `GRID`, so it may overhang."""

    plane: tuple[int, ...]
    top: int
    left: int
    height: int
    width: int

    @property
    def box(self) -> tuple[Any, ...]:
        return (
            *self.plane,
            slice(self.top, self.top + self.height),
            slice(self.left, self.left + self.width),
        )


def plane_shape(pixels: Pixels) -> tuple[int, ...]:
    """The image's shape, with one row if it has only one axis."""
    return pixels.shape if len(pixels.shape) > 1 else (1, *pixels.shape)


def parts_of(pixels: Pixels) -> list[Part]:
    """Parts of one size that cover the image, in C order."""
    if not pixels.size:
        return []
    *planes, rows, columns = plane_shape(pixels)
    height, width = _even_side(rows, _MOST_ROWS), max(_even_side(columns, _MOST_COLUMNS), _LEAST_COLUMNS)
    corners = itertools.product(np.ndindex(*planes), range(0, rows, height), range(0, columns, width))
    return [Part(*corner, height, width) for corner in corners]


def _even_side(length: int, most: int) -> int:
    count = math.ceil(length / most)
    return GRID * math.ceil(length / (count * GRID))


class Pyramid:
    """The pyramid of one part at a time. It reuses its arrays, so each thread needs its own."""

    def __init__(self, pixels: Pixels, projection: Projection) -> None:
        self._pixels = pixels
        self._rooms: dict[str, np.ndarray] = {}
        keep_memory(_WORKING_BYTES)
        self._levels: list[np.ndarray] = []
        # The projection of a block's columns, which may be in another order, and may include alpha.
        columns = 1 if pixels.depth == 1 else pixels.layout.count
        self._offsets, self._gains = np.zeros(columns), np.zeros(columns)
        self._mix = np.zeros((len(projection.mix), columns), np.float32)
        bands = pixels.bands
        self._offsets[bands], self._gains[bands], self._mix[:, bands] = projection

    def room(self, name: str, *shape: int) -> np.ndarray:
        """A float32 array, which takes the place of the last one of this name."""
        size = math.prod(shape)
        if name not in self._rooms or self._rooms[name].size < size:
            block = np.empty(size + LANES, np.float32)
            # Vectors are faster where they do not straddle the cache's lines.
            start = -block.ctypes.data // block.itemsize % LANES
            self._rooms[name] = block[start : start + size]
        return self._rooms[name][:size].reshape(shape)

    def build(self, part: Part) -> np.ndarray | None:
        """Move to a part. Returns which pixels are kept, from its corner on, or None if all are."""
        margin = _MARGINS[0]
        planes, keep = self._read(part, margin, "level 0")
        if keep is not None:
            wider, known = self._read(part, margin + _REACH, "gaps")
            if known is not None:  # It is, unless the pixels are changing.
                fill_gaps(wider, known, _REACH)
                fill_gaps(wider.swapaxes(1, 2), known.T, _REACH)
            planes[:] = wider[:, _REACH:-_REACH, _REACH:-_REACH]
        self._levels = [planes]
        for level in range(1, LEVELS):
            count, height, width = self._levels[-1].shape
            self._levels.append(self.room(f"level {level}", count + 1, height // 2 - 1, width // 2 - 1))
            halve(*self._levels[-2:])
        return None if keep is None else keep[margin:, margin:]

    def features(self, level: int) -> np.ndarray:
        """A level's features, with the spare rows and columns. They last until the next call."""
        planes, margin = self._levels[level], _MARGINS[level]
        count, height, width = planes.shape
        features = self.room("features", count + SHAPES, height - 2 * margin, width - 2 * margin)
        describe(planes, margin, margin, features)
        return features

    def finest(self) -> tuple[np.ndarray, int]:
        """The finest planes, and how far in the part's own pixels start."""
        return self._levels[0], _MARGINS[0]

    def _read(self, part: Part, margin: int, name: str) -> tuple[np.ndarray, np.ndarray | None]:
        """The finest planes of a part with a margin, and their `keep`, or None if all are kept."""
        height, width = part.height + 2 * margin + _SPARE, part.width + 2 * margin + _SPARE
        planes, kept = self.room(name, len(self._mix), height, width), None
        step = max(self._pixels.step // width, 1)
        for y in range(0, height, step):
            strip = Part(part.plane, part.top - margin + y, part.left - margin, min(step, height - y), width)
            values, keep = _cut(self._pixels, strip).block(0, strip.height * width)
            project(values, self._offsets, self._gains, self._mix, planes, y * width)
            if not keep.all():
                kept = np.ones((height, width), bool) if kept is None else kept
                kept[y : y + step] = keep.reshape(-1, width)
        return planes, kept


def _cut(pixels: Pixels, part: Part) -> Pixels:
    """A copy of any box, as an image. Beyond the edges, the outermost pixels repeat."""
    shape = plane_shape(pixels)
    rows = np.arange(part.top, part.top + part.height).clip(0, shape[-2] - 1)
    first, last = max(part.left, 0), min(part.left + part.width, shape[-1])
    before, after = first - part.left, part.left + part.width - last

    def cut(array: np.ndarray) -> np.ndarray:
        planes = array if len(pixels.shape) > 1 else array[None]
        inside = planes[part.plane][rows, first:last]
        if not (before or after):
            return inside
        return np.hstack((inside[:, :1].repeat(before, 1), inside, inside[:, -1:].repeat(after, 1)))

    mask, hidden = (None if each is None else cut(each) for each in (pixels.mask, pixels.hidden))
    return Pixels(cut(pixels.array), (part.height, part.width), pixels.layout, mask, hidden).shifted(
        pixels.origin
    )
