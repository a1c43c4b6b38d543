import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.learned import pyramid
from segmeans._pixels import read_only
from tests.reference.learned import pyramid as twin

SEEDS = st.integers(0, 999).map(np.random.default_rng)
SHAPES = st.tuples(st.integers(1, 4), st.integers(1, 5), st.integers(16, 50))


@pytest.mark.parametrize("dtype", ["u1", "f8"])
@given(SEEDS, st.integers(16, 70), st.integers(1, 5))
def test_project(dtype, rng, size, columns):
    values = read_only(rng.uniform(0, 255, (size, columns)).astype(dtype))
    offsets, gains = rng.uniform(0, 255, columns), rng.choice([0.01, 100], columns)
    mix, planes = rng.normal(size=(2, columns)).astype("f4"), np.zeros((2, 2, size), "f4")
    pyramid.project(values, offsets, gains, mix, planes, size)
    assert_allclose(
        planes[:, 1], twin.project(values, offsets, gains, mix), rtol=1e-5, atol=1e-4 * gains.max()
    )
    assert not planes[:, 0].any()


@given(SEEDS, SHAPES, st.sampled_from([0, 0.1, 0.7]), st.integers(0, 9))
def test_fill_gaps(rng, shape, share, reach):
    planes, keep = rng.normal(size=shape).astype("f4"), rng.random(shape[1:]) < share
    filled, known = twin.fill_gaps(planes, keep, reach)
    pyramid.fill_gaps(planes, keep, reach)
    assert_array_equal(planes, filled)
    assert_array_equal(keep, known)


@given(SEEDS, SHAPES)
def test_halve(rng, shape):
    count, height, width = shape
    fine = rng.normal(size=(count, 2 * height + 2, 2 * width + 2)).astype("f4")
    coarse = np.empty((count + 1, height, width), "f4")
    pyramid.halve(fine, coarse)
    assert_allclose(coarse, twin.halve(fine), atol=1e-5)


@given(SEEDS, SHAPES, st.integers(1, 3), st.integers(1, 3))
def test_describe(rng, shape, top, left):
    count, height, width = shape
    planes = rng.normal(size=(count, top + height + 1, left + width + 1)).astype("f4")
    features = np.empty((count + pyramid.SHAPES, height, width), "f4")
    pyramid.describe(planes, top, left, features)
    assert_allclose(features, twin.describe(planes)[:, top - 1 :, left - 1 :], atol=1e-4)
