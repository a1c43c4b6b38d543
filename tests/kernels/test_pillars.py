"""The seeding kernels (pillars, leaves, neighbours), which only make sense together."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segmeans._cluster.seeding import find_pillars
from tests.reference import pillars as reference


def cloud(seed, size, dims, kind):
    """Whole numbers, so that the mean is the same in any order of summing."""
    rng = np.random.default_rng(seed)
    if kind == "lattice":
        return rng.integers(0, 4, (size, dims))
    if kind == "noise":
        return rng.integers(0, 10**6, (size, dims))
    points = np.rint(rng.standard_t(3, (size, dims)) * 300) + rng.integers(0, 3, (size, 1)) * 2000
    if kind == "mostly flat":
        points[rng.random(size) < 0.8] = 7
    return points


@given(
    seed=st.integers(0, 999),
    size=st.sampled_from([1, 2, 15, 17, 100, 701, 1500]),
    dims=st.sampled_from([1, 2, 3, 6, 11]),
    kind=st.sampled_from(["lattice", "noise", "tails", "mostly flat"]),
    k=st.sampled_from([1, 2, 5, 40]),
    weighted=st.booleans(),
    alpha=st.sampled_from([0, 0.25, 1, 100]),
    beta=st.sampled_from([0, 0.05, 0.33, 1, 9]),
)
def test_any_points(seed, size, dims, kind, k, weighted, alpha, beta):
    points = cloud(seed, size, dims, kind)
    weights = np.random.default_rng(seed).integers(1, 9, size).astype(float) if weighted else None
    found = find_pillars(points, k, weights, alpha, beta).indices
    assert found.tolist() == reference.pillars(points, k, weights, alpha, beta)


@given(
    seed=st.integers(0, 999),
    dims=st.sampled_from([2, 3, 7, 12]),
    kind=st.sampled_from(["lattice", "noise", "tails", "mostly flat"]),
    weighted=st.booleans(),
    alpha=st.sampled_from([0.7, 2, 100]),
    beta=st.sampled_from([0, 0.1, 0.33, 0.7]),
)
def test_outliers_enough_to_need_boxes(seed, dims, kind, weighted, alpha, beta):
    points = cloud(seed, 1201, dims, kind)
    weights = np.random.default_rng(seed).integers(1, 9, 1201).astype(float) if weighted else None
    found = find_pillars(points, 6, weights, alpha, beta).indices
    assert found.tolist() == reference.pillars(points, 6, weights, alpha, beta)
