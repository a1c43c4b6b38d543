import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.compat.windows import NARROWEST, above_blur, above_mean, sauvola
from segmeans._pixels import read_only
from tests.reference import windows as reference

SEEDS, HALVES, OFFSETS = st.integers(0, 2**32), st.integers(1, 9), st.sampled_from([-256, -3, 0, 1, 256])


def padded(shape, sides, mode):
    return [np.pad(np.arange(length), side // 2, mode) for length, side in zip(shape, sides, strict=True)]


def some_bytes(random):
    """An image, a range of its rows, and an output full of a value that no kernel writes."""
    shape = random.integers(1, 12), NARROWEST + random.integers(70)
    image = random.integers(random.choice([0, 253]), 256, shape, np.uint8)
    start = int(random.integers(shape[0]))
    return read_only(image), start, int(random.integers(start, shape[0])) + 1, np.full(shape, 9, np.uint8)


def assert_rows(out, expected, start, stop):
    expected[:start], expected[stop:] = 9, 9
    assert_array_equal(out, expected)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@given(SEEDS, HALVES, OFFSETS)
def test_above_mean(dtype, seed, half, offset):
    (image, start, stop, out), side = some_bytes(np.random.default_rng(seed)), 2 * half + 1
    rows, columns = padded(image.shape, (side, side), "edge")
    above_mean(
        image, (rows, columns), start, stop, (offset, 200, 1), np.zeros((2, columns.size + 8), dtype), out
    )
    means = reference.weighted_mean(image, np.ones(side))
    assert_rows(out, reference.above(image, means, offset, 200, 1), start, stop)


@given(SEEDS, HALVES, OFFSETS)
def test_above_blur(seed, half, offset):
    random = np.random.default_rng(seed)
    image, start, stop, out = some_bytes(random)
    weights = random.multinomial(32, np.ones(half + 1) / (half + 1)) / 64  # Exact in float32, with ties.
    rows, columns = padded(image.shape, (2 * half + 1,) * 2, "edge")
    above_blur(image, (rows, columns), start, stop, (offset, 200, 1), np.float32(weights), out)
    means = reference.weighted_mean(image, np.r_[weights[:-1], 2 * weights[-1], weights[-2::-1]])
    assert_rows(out, reference.above(image, means, offset, 200, 1), start, stop)


@pytest.mark.parametrize("dtype", "Bd")
@given(SEEDS, HALVES, HALVES)
def test_sauvola(dtype, seed, tall, wide):
    random, sides = np.random.default_rng(seed), (3, 2 * tall - 1, 2 * wide - 1)
    planes = random.integers(0, 256, (2, *random.integers(1, 30, 2))).astype(dtype)
    start, out = int(random.integers(planes.shape[1])), np.full(planes.shape[1:], 9.0)
    members, rows, columns = padded(planes.shape, sides, "reflect")
    assert sauvola(read_only(planes), members[:3], (rows, columns), start, len(out), 0.3, 100.0, out)
    assert_allclose(out[start:], reference.sauvola(planes, sides, 0.3, 100)[0, start:])
    assert (out[:start] == 9).all()
