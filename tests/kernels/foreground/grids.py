"""Strips and grids of random numbers, laid out as the kernels take them."""

import numpy as np

from segmeans._foreground.strips import StoredPlanes
from segmeans._kernels.foreground.layers import PAD

SHAPES = [(1, 1), (1, 16), (7, 3), (12, 37), (5, 64)]


def random(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def grid(maps, fill=0):
    *leading, rows, columns = maps.shape
    out = np.full((*leading, rows + 2 * PAD, (columns // 16 + 1) * 16), fill, np.float32)
    out[..., PAD:-PAD, :columns] = maps
    return out


def inside(grid, columns):
    return grid[..., PAD:-PAD, :columns]


def strip_with_gaps(layers, shape):
    pixels = np.where(random(*shape, seed=1) < 1, random(layers, *shape), np.nan)
    return StoredPlanes(pixels[None]).strip(0, 0, shape[0])
