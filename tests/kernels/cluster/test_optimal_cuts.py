import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._cluster import exact
from segmeans._kernels.cluster import optimal_cuts
from segmeans._summaries.levels import Levels
from tests.kernels.blocks import rngs, weighted_levels
from tests.reference.cluster import optimal_cuts as twin


@given(rngs, st.integers(1, 11), st.integers(1, 5))
def test_cuts_equal_brute_force_with_ties_to_the_lowest(rng, size, k):
    values, counts = weighted_levels(rng, size, 13)
    k = min(k, size)
    edges, centers = np.empty(k + 1, np.int64), np.empty((k, 1))
    optimal_cuts.best_classes(values, counts, edges, centers)
    assert edges.tolist() == twin.best_edges(values, counts, k)
    sums, sizes = (np.add.reduceat(each, edges[:-1]) for each in (values * counts, counts))
    assert_array_equal(centers[:, 0], sums / sizes)


@given(rngs, st.integers(30, 300), st.integers(2, 25), st.booleans())
def test_cuts_of_many_levels_with_and_without_a_table(rng, size, k, evenly):
    values, counts = (
        (np.arange(size) * 1.0, np.ones(size, "i8")) if evenly else weighted_levels(rng, size, 3000)
    )
    edges = exact.optimal_classes(Levels(values, counts), k)[0]
    assert_allclose(float(twin.error(values, counts, edges)), twin.least_error(values, counts, k), atol=1e-4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "_MOST_STATES", 0)
        assert_array_equal(exact.optimal_classes(Levels(values, counts), k)[0], edges)


@given(
    rngs, st.sampled_from([[-3.4e38], [-1.79e308, 1.79e308], [1e9, 1e30, 1e200]]), st.sampled_from([1e-30, 1])
)
def test_outliers_at_any_scale_hide_no_detail(rng, outliers, unit):
    values = np.sort(np.concatenate((rng.random(7) * unit, outliers)))
    counts, k = rng.integers(1, 10**6, values.size), len(outliers) + 3
    assert exact.optimal_classes(Levels(values, counts), k)[0].tolist() == twin.best_edges(values, counts, k)


@given(rngs, st.integers(4, 9), st.integers(1, 4))
def test_best_gains_of_every_prefix(rng, size, k):
    values, counts = weighted_levels(rng, size)
    weights = np.pad(np.cumsum(counts, dtype=float), (1, optimal_cuts.PAD))
    sums = np.pad(np.cumsum(counts * values), (1, optimal_cuts.PAD))
    starts, gains = np.zeros((1, weights.size), "i4"), np.zeros((2, weights.size))
    optimal_cuts.best_gains(weights, sums, 1, k, 0.0, starts, gains)
    ends = slice(k, size + 1)
    explained = gains[k % 2, ends] - sums[ends] ** 2 / weights[ends]
    assert_allclose(explained, twin.best_gains(values, counts, k), atol=1e-8)
