import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.learned import network
from tests.reference.learned import network as twin
from tests.reference.learned.pyramid import describe

SEEDS = st.integers(0, 999).map(np.random.default_rng)


@given(SEEDS, st.sampled_from([4, 12]), st.integers(9, 30), st.integers(0, 3))
def test_add_level(rng, units, coarse_width, top):
    coarse = rng.normal(size=(units, 4, coarse_width)).astype("f4")
    features = rng.normal(size=(5, 6 - top, 2 * coarse_width - 2)).astype("f4")
    weights, sums = rng.normal(size=(5, units)).astype("f4"), np.empty((units, *features.shape[1:]), "f4")
    network.add_level(features, weights, coarse, top, sums)
    assert_allclose(sums, twin.add_level(features, weights, coarse, top), atol=1e-5)


@given(SEEDS, st.integers(1, 17), st.integers(9, 25))
def test_label_finest(rng, others, coarse_width):
    # Whole numbers, and no weight on the features that are roots, so that ties are exact.
    width = 2 * coarse_width - 2
    shapes = (2, 12, width + 4), (6, 8), (8, 5, coarse_width), (others, 8), others
    planes, weights, coarse, votes, biases = (rng.integers(-2, 3, shape).astype("f4") for shape in shapes)
    weights[-2:] = 0
    names, labels = np.arange(others + 1, dtype=np.int32) * 3 + 1, np.empty((8, width), np.uint8)
    network.label_finest(planes, 2, weights, coarse, (votes, biases, names), labels)
    sums = twin.add_level(describe(planes)[:, 1:-1, 1:-1], weights, coarse, 0)
    assert_array_equal(labels, twin.decide(sums, votes, biases, names))
