"""The first pass: an image's tiles at every size, and what the network sees of them."""

import functools
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._kernels.foreground.layers import PAD
from .._kernels.foreground.strips import blur_strip
from .._kernels.foreground.tiles import (
    COUNT,
    FEATURES,
    HIGH,
    NOTHING,
    ODD,
    STATISTICS,
    TILE,
    VALUES,
    describe_tiles,
    merge_tiles,
    summarise_tiles,
)
from .._threads import share_out
from .noise import DRAWN_NOISE, Histogram, count_ranges, find_noise
from .strips import Planes, StoredPlanes

LEVELS = 5  # Tiles are 4, 8, 16, 32 and 64 pixels wide.
NEARBY = 3  # A plane of a volume is compared with so many on either side.

# The maps of features. An image that is grey, or has one plane, stops short of those that would be all 0.
KEPT = 0  # The share of a tile's pixels that are not left out.
BRIGHTNESS = slice(1, 1 + FEATURES)
BEYOND = slice(BRIGHTNESS.stop, BRIGHTNESS.stop + 2)  # How far the nearby planes go above and below this one.
COLOUR = slice(BEYOND.stop, BEYOND.stop + FEATURES)
# What each map is multiplied by to give the features of the negative image.
NEGATIVE = np.ones(COLOUR.stop, np.float32)
NEGATIVE[BRIGHTNESS][:ODD] = NEGATIVE[BEYOND][0] = -1

_MERGE_NS = 4.0  # About the time to make one tile of four.


def new_grid(maps: int, rows: int, stride: int, dtype: type) -> np.ndarray:
    """`rows` includes the padding, which alone is set."""
    grid: np.ndarray = np.empty((maps, rows, stride), dtype)
    grid[:, :PAD] = grid[:, -PAD:] = 0
    return grid


class Level(NamedTuple):
    """The tiles of one size. `summary` has a grid for each plane and layer."""

    summary: np.ndarray
    rows: int
    columns: int
    side: int  # In pixels.

    def grid(self, maps: int, dtype: type, rows: range | None = None) -> np.ndarray:
        """A `new_grid` for one plane, or for some of its rows."""
        return new_grid(maps, len(rows or range(self.rows)) + 2 * PAD, self.summary.shape[-1], dtype)

    def inside(self, grid: np.ndarray) -> np.ndarray:
        """A grid without its padding."""
        return grid[..., PAD:-PAD, : self.columns]

    def means(self) -> StoredPlanes:
        """The image shrunk to a pixel for each tile."""
        summary = self.inside(self.summary)
        with np.errstate(invalid="ignore"):
            return StoredPlanes(summary[:, :, VALUES] / summary[:, :, COUNT])


class Tiles(NamedTuple):
    """All that the network knows of an image."""

    levels: list[Level]
    noise: float

    @property
    def features(self) -> int:
        """How many maps of features the image has."""
        planes, layers = self.levels[0].summary.shape[:2]
        return (COLOUR if layers > 1 else BEYOND if planes > 1 else BRIGHTNESS).stop

    def describe(self, level: Level, plane: int, rows: range | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The grid of features of a plane or some of its rows, and a grid of frames for each layer."""
        summary, rows = level.summary[plane], rows or range(level.rows)
        features = level.grid(self.features, np.float32, rows)
        frames = level.grid(2 * len(summary), np.float32, rows).reshape(-1, 2, *features.shape[1:])
        for layer, maps in enumerate((BRIGHTNESS, COLOUR)[: len(summary)]):
            describe_tiles(summary[layer], self.noise, rows.start, features[maps], frames[layer])
        own = slice(PAD + rows.start, PAD + rows.stop)
        features[BEYOND] = 0
        np.multiply(summary[0, COUNT, own], 1 / level.side**2, out=features[KEPT, PAD:-PAD])
        if len(level.summary) > 1:
            nearby = level.summary[max(plane - NEARBY, 0) : plane + NEARBY + 1, 0, HIGH:, own]
            excess = nearby.max(axis=0) - summary[0, HIGH:, own]
            above, below = np.log1p(excess * frames[0, 1, PAD:-PAD])
            features[BEYOND, PAD:-PAD] = above - below, above + below
        return features, frames


def summarise(planes: Planes, drawn_noise: float = DRAWN_NOISE) -> Tiles:
    levels = find_levels(planes)
    finest = levels[0]

    def ranges_of(step: int) -> Histogram:
        some = finest.inside(finest.summary)[..., ::step, :]
        return count_ranges(some, some[:, 0, 0].size)

    return Tiles(levels, find_noise(planes.count * finest.columns, finest.rows, ranges_of, drawn_noise))


def find_levels(planes: Planes) -> list[Level]:
    """Read every pixel once."""
    levels = _new_levels(planes)
    for plane in range(planes.count):
        _summarise_plane(planes, plane, levels)
    return levels


def _new_levels(planes: Planes) -> list[Level]:
    """Only the empty tiles around the image are set. One large block is quicker to get than several small."""
    sides = [TILE << level for level in range(LEVELS)]
    sizes = [(-(-planes.height // side), -(-planes.width // side)) for side in sides]
    shapes = [(rows + 2 * PAD, (columns // 16 + 1) * 16) for rows, columns in sizes]
    ends = np.cumsum([planes.count * planes.layers * STATISTICS * rows * stride for rows, stride in shapes])
    blocks = np.split(np.empty(ends[-1], np.float32), ends[:-1])
    levels = []
    for block, shape, (rows, columns), side in zip(blocks, shapes, sizes, sides, strict=True):
        summary = block.reshape(planes.count, planes.layers, STATISTICS, *shape)
        for padding in summary[..., :PAD, :], summary[..., -PAD:, :], summary[..., columns:]:
            padding[:, :, :HIGH] = 0
            padding[:, :, HIGH:] = NOTHING
        levels.append(Level(summary, rows, columns, side))
    return levels


def _summarise_plane(planes: Planes, plane: int, levels: list[Level]) -> None:
    def job(top: int, bottom: int) -> None:
        strip = planes.strip(plane, top, bottom)
        for pixels, blurred, summary in zip(strip, blur_strip(strip), levels[0].summary[plane], strict=True):
            summarise_tiles(pixels, blurred, top // TILE, summary)

    planes.by_strips(job)
    for finer, level in pairwise(levels):
        for fine, coarse in zip(finer.summary[plane], level.summary[plane], strict=True):
            merge = functools.partial(merge_tiles, fine, level.columns, coarse)
            share_out(merge, level.rows, _MERGE_NS * level.columns)
