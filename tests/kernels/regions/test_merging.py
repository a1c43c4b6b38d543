import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.regions import merging
from tests.kernels.regions.inputs import SEEDS, assert_same_borders
from tests.reference.regions import merging as merging_twin


@given(
    SEEDS, st.integers(1, 22), st.integers(1, 6), st.sampled_from([0.05, 0.3]), st.sampled_from([0.0, 24.0])
)
def test_merge_and_contract(rng, count, wanted, density, small):
    histograms = (rng.random((count, merging.CLASSES)) ** 6 * rng.uniform(1, 9, (count, 1))).astype("f4")
    ends = np.ascontiguousarray(np.argwhere(np.triu(rng.random((count, count)) < density, 1)), np.int32)
    sums = rng.uniform(1, 9, ends.shape).astype("f4")
    graph = dict(zip(map(tuple, ends.tolist()), sums, strict=True))
    owners = merging.merge(histograms.copy(), ends.copy(), sums.copy(), wanted, small)
    assert_array_equal(owners, merging_twin.merge(histograms, graph, wanted, small))
    merged, *between = merging.contract(histograms, ends, sums, owners, int(owners.max()) + 1)
    expected = merging_twin.contract(histograms, graph, owners)
    assert_allclose(merged, expected[0], rtol=1e-5)
    assert_same_borders(*between, expected[1])


@pytest.mark.parametrize("weakest", [0, 1023, 1024, 2998])
def test_merge_finds_the_cheapest_among_many_blocks(weakest):
    ends = np.stack([np.arange(2999), np.arange(1, 3000)], axis=1).astype(np.int32)
    sums = np.full(ends.shape, (1, 9), "f4")
    sums[weakest, 1] = 1
    owners = merging.merge(np.ones((3000, merging.CLASSES), "f4"), ends, sums, 2999, 0.0)
    assert np.flatnonzero(np.diff(owners) == 0).tolist() == [weakest]
