import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._foreground.layers import pack_weights
from segmeans._kernels.foreground.convolution import convolve, mix
from segmeans._kernels.foreground.layers import GREATEST, enlarge, pack, pool, sum_maps
from tests.kernels.foreground.grids import SHAPES, grid, inside, packed, random
from tests.reference.foreground import layers as plain

pytestmark = pytest.mark.parametrize("shape", SHAPES)


def whole(*shape, seed=0):
    """Some are as large as a packed value can be."""
    return np.rint(9000.0 * random(*shape, seed=seed)).clip(-GREATEST, GREATEST).astype(float)


def test_pack(shape):
    maps = 40 * random(3, *shape)
    expected = packed(np.rint(256 * np.concatenate([maps, 0 * maps[:1]])).clip(-GREATEST, GREATEST))
    out = np.ones_like(expected)
    pack(grid(maps), out)
    assert_array_equal(out, expected)


@pytest.mark.parametrize(("weigh", "side"), [(mix, 1), (convolve, 3)])
@pytest.mark.parametrize(("adds", "least"), [(False, -GREATEST), (True, 0)])
def test_weighted_sums(shape, weigh, side, adds, least):
    maps, held, kept = whole(4, *shape), whole(8, *shape, seed=1), random(*shape, seed=2) < 1
    weights, bias = whole(8, 7, side, side, seed=3) // 8, 1000 * whole(8, seed=4)
    arguments = packed(maps), pack_weights(weights.reshape(8, 7, -1) / 4096), 2 * bias.astype(np.int32)
    out = packed(held)
    for top in reversed(range(0, shape[0], 2)):
        weigh(*arguments, adds, least, grid(kept), out, top, top + 2)
    expected = plain.convolve(maps, weights[:, :4], bias) // 4096 + adds * held
    assert_array_equal(out, packed(expected.clip(least, GREATEST) * kept))


def test_sum_maps(shape):
    maps, weights = whole(4, *shape), random(*shape, seed=1)
    assert_allclose(
        sum_maps(packed(maps), grid(weights, np.float64)), (maps * weights).sum(axis=(1, 2)) / 256
    )


def test_pool(shape):
    maps = np.abs(whole(4, *shape))
    expected = packed(np.floor(plain.pool(maps, np.mean) + 0.5))
    out = np.zeros_like(expected)
    pool(packed(maps), -(-shape[1] // 2), out)
    assert_array_equal(out, expected)


@pytest.mark.parametrize("top", [0, 1])
def test_enlarge(shape, top):
    maps = whole(4, *shape)
    expected = plain.enlarge(maps, 2)[:, top:, : 2 * shape[1] - top]
    out = packed(np.zeros_like(expected))
    enlarge(packed(maps), top, expected.shape[2], out)
    shorts = inside(out, expected.shape[2]).view(np.int16)
    assert_allclose(shorts[..., ::2], expected[::2], atol=1)
    assert_allclose(shorts[..., 1::2], expected[1::2], atol=1)


def test_both_rows_of_a_pair_are_convolved_alike(shape):
    """Otherwise a block of a Dask array would differ from the whole image."""
    maps, weights, bias = whole(4, *shape), pack_weights(random(4, 4, 9) / 8), np.zeros(4, np.int32)
    results = []
    for shift in 0, 1:
        moved = np.pad(maps, ((0, 0), (shift, 0), (0, 0)))
        out, rows = packed(0 * moved), moved.shape[1]
        kept = grid(np.ones(moved.shape[1:]))
        convolve(packed(moved), weights, bias, False, -GREATEST, kept, out, 0, rows + rows % 2)
        results.append(inside(out, shape[1])[:, shift:])
    assert_array_equal(*results)
