import numpy as np
import pytest
from numpy.testing import assert_allclose

from segmeans._kernels.foreground.layers import convolve, enlarge, pool
from tests.kernels.foreground.grids import SHAPES, grid, inside, random
from tests.reference.foreground import layers as plain

pytestmark = pytest.mark.parametrize("shape", SHAPES)


@pytest.mark.parametrize(("side", "least"), [(1, -np.inf), (3, 0.0)])
def test_convolve(shape, side, least):
    maps, added, kept = random(3, *shape), random(8, *shape, seed=1), random(*shape, seed=2) < 1
    weights, bias = random(8, 5, side, side, seed=3), random(8, seed=4)
    packed = np.ascontiguousarray(weights.reshape(2, 4, 5, -1).transpose(0, 2, 3, 1))
    out, rows = grid(added), shape[0] + shape[0] % 2
    for top in reversed(range(0, rows, 2)):
        convolve(grid(maps), packed, bias, least, grid(kept), out, top, top + 2)
    expected = np.maximum(plain.convolve(maps, weights[:, :3], bias) + added, least) * kept
    assert_allclose(out, grid(expected), atol=1e-4)


@pytest.mark.parametrize("greatest", [False, True])
def test_pool(shape, greatest):
    maps = random(3, *shape)
    expected = grid(plain.pool(maps, np.max if greatest else np.sum))
    out = np.zeros_like(expected)
    pool(grid(maps), greatest, -(-shape[1] // 2), out)
    assert_allclose(out, expected, atol=1e-5)


@pytest.mark.parametrize("top", [0, 1])
def test_enlarge(shape, top):
    maps = random(3, *shape)
    expected = plain.enlarge(maps, 2)[:, top:, : 2 * shape[1] - top]
    out = grid(np.zeros_like(expected))
    enlarge(grid(maps), top, expected.shape[2], out)
    assert_allclose(inside(out, expected.shape[2]), expected, atol=1e-5)
