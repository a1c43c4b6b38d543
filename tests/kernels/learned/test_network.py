import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.learned import network
from tests.reference.learned import network as twin

SEEDS = st.integers(0, 999).map(np.random.default_rng)


@given(SEEDS, st.sampled_from([4, 12]), st.integers(9, 30), st.integers(0, 3))
def test_add_level(rng, units, coarse_width, top):
    coarse = rng.normal(size=(units, 4, coarse_width)).astype("f4")
    features = rng.normal(size=(5, 6 - top, 2 * coarse_width - 2)).astype("f4")
    weights, sums = rng.normal(size=(5, units)).astype("f4"), np.empty((units, *features.shape[1:]), "f4")
    network.add_level(features, weights, coarse, top, sums)
    assert_allclose(sums, twin.add_level(features, weights, coarse, top), atol=1e-5)


@given(SEEDS, st.integers(1, 17), st.integers(16, 50))
def test_decide(rng, others, width):
    # Whole numbers, so that ties are exact.
    shapes = (8, 3, width), (others, 8), others
    sums, votes, biases = (rng.integers(-2, 3, shape).astype("f4") for shape in shapes)
    names, labels = np.arange(others + 1, dtype=np.int32) * 3 + 1, np.empty((3, width), np.uint8)
    network.decide(sums, votes, biases, names, labels)
    assert_array_equal(labels, twin.decide(sums, votes, biases, names))
