import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.pixels.planes import new_planes
from segmeans._kernels.summaries.buckets import split_buckets
from segmeans._summaries.points import make_points, to_buckets
from tests.kernels.blocks import cloud, rngs
from tests.reference.summaries import buckets as plain


@given(rngs, st.integers(1, 300), st.integers(1, 4), st.integers(1, 40), st.booleans())
def test_split_buckets(rng, size, dims, most, weighted):
    rows, weights, points = cloud(rng, size, dims, weighted)
    buckets = new_planes(dims + 1, most, np.float64)
    made = split_buckets(points.planes, size, dims, weighted, buckets, most)
    expected = plain.buckets(rows, weights, most)
    assert_allclose(buckets[:dims, :made].T, expected[0], atol=1e-12)
    assert_array_equal(buckets[-1, :made], expected[1])
    assert sorted(points.planes[:dims, :size].T.tolist()) == sorted(rows.tolist())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(rngs, st.sampled_from([1, 3, 4, 9]), st.integers(1, 12), st.booleans())
def test_with_enough_buckets_each_distinct_point_has_its_own(dtype, rng, dims, distinct, close):
    palette = rng.normal(size=(distinct, dims)).astype(dtype)
    if close:
        palette = 1 + rng.integers(3, size=palette.shape).astype(dtype) * np.finfo(dtype).eps
    rows = palette[rng.integers(distinct, size=500)]
    riders = np.hstack([rows, 2 * rows[:, :1]])
    buckets = to_buckets(make_points(riders, None, dtype)._replace(dims=dims), 20)
    expected = np.column_stack(np.unique(riders, axis=0, return_counts=True))
    assert sorted(buckets.planes[:, : buckets.size].T.tolist()) == expected.tolist()


def test_in_many_dimensions_buckets_split_along_the_principal_direction():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2000, 100)) + 1.5 * (np.arange(2000) % 2)[:, None]  # No one axis parts the two.
    buckets = to_buckets(make_points(rows), 2)
    assert_allclose(buckets.planes[:100, :2].T, [rows[::2].mean(axis=0), rows[1::2].mean(axis=0)], atol=1e-9)
