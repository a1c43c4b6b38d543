import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segmeans._kernels.summaries.moments import gather_columns, join_moments, note_distinct, row_moments
from segmeans._pixels import read_only
from segmeans._summaries.points import make_points
from tests.reference.summaries import moments as reference

SEEDS, SIZES, DIMS = st.integers(0, 999), st.sampled_from([2, 31, 33, 1001]), st.sampled_from([1, 3, 6, 7])


def planes_of(points, dtype=np.float32):
    return make_points(points, dtype=dtype).planes


@given(SEEDS, SIZES, DIMS, st.sampled_from([0, 1e-3, 1]))
def test_moments_of_two_halves(seed, size, dims, spread):
    rng = np.random.default_rng(seed)
    points = (100.1 + spread * rng.normal(size=(size, dims))).astype(np.float32)
    points[1:][rng.random(size - 1) < 0.3] = np.nan
    halves = np.empty((2, 5, dims))
    for half, some in zip(halves, np.split(points, [rng.integers(size)]), strict=True):
        row_moments(planes_of(some), len(some), half)
    np.testing.assert_allclose(join_moments(*halves), reference.moments(points), 1e-5)


@given(SEEDS, SIZES, DIMS, st.sampled_from([1, 4, 2000]))
def test_distinct_points(seed, size, dims, most):
    rng = np.random.default_rng(seed)
    points, keep = rng.integers(0, 3, (size, dims)), read_only(rng.integers(0, 2, size, np.uint8))
    found, present = np.empty((most, dims)), set(map(tuple, points[keep != 0].tolist()))
    count = note_distinct(planes_of(points, float), size, keep, found, 0)
    noted = set(map(tuple, found[:count].tolist()))
    assert noted <= present and len(noted) == count == min(most, len(present))


def test_gather_columns():
    planes, out = np.arange(10, dtype=np.float32).reshape(2, 5), np.zeros((2, 3), np.float32)
    gather_columns(planes, 100, np.array([101, 104]), out, 1)
    assert out.tolist() == [[0, 1, 4], [0, 6, 9]]
