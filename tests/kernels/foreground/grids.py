"""Strips and grids of random numbers, laid out as the kernels take them."""

import numpy as np

from segmeans._foreground.strips import StoredPlanes
from segmeans._kernels.foreground.layers import PAD

SHAPES = [(1, 1), (1, 16), (7, 3), (12, 37), (5, 64)]


def random(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def grid(maps, dtype=np.float32):
    *leading, rows, columns = maps.shape
    out = np.zeros((*leading, rows + 2 * PAD, (columns // 16 + 1) * 16), dtype)
    out[..., PAD:-PAD, :columns] = maps
    return out


def packed(maps):
    """A packed grid of an even number of maps, which are whole numbers."""
    shorts = grid(maps, np.int16)
    return np.stack([shorts[::2], shorts[1::2]], axis=-1).view(np.int32)[..., 0]


def inside(grid, columns):
    return grid[..., PAD:-PAD, :columns]


def strip_with_gaps(layers, shape):
    pixels = np.where(random(*shape, seed=1) < 1, random(layers, *shape), np.nan)
    return StoredPlanes(pixels[None]).strip(0, 0, shape[0])
