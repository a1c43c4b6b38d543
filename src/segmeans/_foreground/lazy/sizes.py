"""A lazy image, or a shrunk copy of one, as blocks of planes."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._dask import Blocks, Place, Tiling
from ..._dask.blocks import with_pixels
from ..._dask.tiling import Chunks
from ..._kernels.foreground.tiles import TILE
from ..._pixels import Pixels
from ..strips import ImagePlanes, Planes, Scale, StoredPlanes
from ..tiles import LEVELS, NEARBY, find_levels

GRID = TILE << (LEVELS - 1)  # Blocks start at multiples of the largest tiles, so theirs are the image's.
# The planes and pixels that a block needs from beyond its edges,
OWN = 0, 0, 0  # for its tiles' means;
TILES = 0, GRID, GRID  # for all of its tiles' summaries, and for rules that come from a shrunk copy;
NETWORK = NEARBY, 7 * GRID, 7 * GRID  # and for the network.

# The least and greatest side of a block, in an image and in a volume. Small blocks would be nearly all halo,
# and large ones would not fit in a worker.
_SIDES, _VOLUME_SIDES = (2048, 6144), (1024, 2048)
_MOST_PIXELS = 40_000_000  # A block of a volume has as many planes as make so many pixels with its halo.


def even_chunks(chunks: Chunks) -> Chunks:
    """Chunks of (planes, rows, columns) that are near these, and suit the network."""
    planes, *sides = chunks
    least, most = _SIDES if sum(planes) == 1 else _VOLUME_SIDES
    rows, columns = Tiling.near(tuple(_at_most(sizes, most) for sizes in sides), 0, GRID, least).chunks
    area = math.prod(min(max(sizes) + 2 * NETWORK[-1], sum(sizes)) for sizes in (rows, columns))
    planes = _at_most(planes, max(_MOST_PIXELS // area - 2 * NEARBY, NEARBY))
    return *Tiling.near((planes,), least=NEARBY).chunks, rows, columns


def _at_most(sizes: tuple[int, ...], most: int) -> tuple[int, ...]:
    """Each chunk cut evenly into as few as have at most this size."""
    counts = [-(-size // most) for size in sizes]
    return tuple(
        (size + at) // count for size, count in zip(sizes, counts, strict=True) for at in range(count)
    )


def shrunk_chunks(chunks: Chunks, factor: int) -> Chunks:
    return chunks[0], *(tuple(-(-size // factor) for size in sizes) for sizes in chunks[1:])


class Size(NamedTuple):
    """Its jobs are those of a `Tiling`, but are called as ``job(place, planes, *arguments)``."""

    chunks: Chunks
    source: Any  # The image's `Blocks`, or a copy's Dask array of (planes, rows, columns, layers).
    origin: int = 0  # These two are the image's.
    scale: Scale | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(sum, self.chunks))

    def tiling(self, halo: tuple[int, ...]) -> Tiling:
        return Tiling.near(self.chunks, halo)

    def sum(
        self, halo: tuple[int, ...], job: Callable, add: Callable, *arguments: Any, only: Any = None
    ) -> Any:
        reading, *inputs = self._reading(halo, job)
        return self.tiling(halo).sum(reading, add, *inputs, *arguments, only=only).compute()

    def map(
        self, halo: tuple[int, ...], job: Callable, dtype: Any, *arguments: Any, chunks: Any = None
    ) -> Any:
        reading, *inputs = self._reading(halo, job)
        return self.tiling(halo).map(reading, dtype, *inputs, *arguments, chunks=chunks)

    def map_tiles(self, halo: tuple[int, ...], job: Callable, maps: int, *arguments: Any) -> Any:
        """Lazy (planes, rows, columns, maps) of float32, for a job that gives maps of the finest tiles."""
        return self.map(
            halo, job, np.float32, *arguments, chunks=(*shrunk_chunks(self.chunks, TILE), (maps,))
        )

    def shrunk(self) -> "Size":
        """With a pixel for each tile."""
        source = self.source
        layers = min(source.layout.depth, 2) if isinstance(source, Blocks) else source.shape[-1]
        means = self.map_tiles(OWN, _means, layers)
        return Size(even_chunks(means.chunks[:-1]), means)

    def _reading(self, halo: tuple[int, ...], job: Callable) -> tuple[Any, ...]:
        """A job for the tiling, and its first arguments."""
        if isinstance(self.source, Blocks):
            on_image = with_pixels(functools.partial(_on_image, job, self.origin, self.scale))
            return on_image, *self.source.reading(self.tiling(halo))
        return functools.partial(_on_copy, job), self.tiling(halo).cut(self.source)


def _on_image(
    job: Callable, origin: int, scale: Scale | None, place: Place, pixels: Pixels, *arguments: Any
) -> Any:
    return job(place, ImagePlanes(pixels.shifted(origin), scale), *arguments)


def _on_copy(job: Callable, place: Place, block: np.ndarray, *arguments: Any) -> Any:
    return job(place, StoredPlanes(np.moveaxis(block, -1, 1)), *arguments)


def _means(place: Place, planes: Planes) -> np.ndarray:
    return np.moveaxis(find_levels(planes)[0].means().values, 1, -1)


def own_planes(place: Place) -> range:
    return range(place.inside[0].start, place.inside[0].stop)


def own_tiles(place: Place, side: int = TILE) -> tuple[slice, ...]:
    """The rows and columns of a block's own tiles, among those with its halo."""
    return tuple(slice(span.start // side, -(-span.stop // side)) for span in place.inside[1:])
