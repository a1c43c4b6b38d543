"""The seeding kernels of `pillar_points`, `pillar_boxes` and `pillar_neighbours`, alone and together."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segmeans._cluster.pillars import _Leaves, _planes, find_pillars
from segmeans._kernels.cluster.pillar_boxes import round_to_grid, split_leaves
from segmeans._kernels.cluster.pillar_neighbours import NONE, best_point
from segmeans._kernels.cluster.pillar_points import SCORE, add_pillar, start_scores, try_candidates
from segmeans._kernels.pixels.planes import new_planes
from tests.reference.cluster import pillar_points as reference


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


CLOUDS = st.builds(
    cloud,
    st.integers(0, 999),
    st.just(333),
    st.sampled_from([1, 3, 6]),
    st.sampled_from(["lattice", "tails"]),
)


def started(points):
    """The planes, state and mean, and what `start_scores` returns."""
    planes, mean = _planes(points, None), np.empty((points.shape[1], 1))
    state = np.empty((3, planes.shape[1]))
    return planes, state, mean, *start_scores(planes, len(points), 0.33, mean, state)


@given(CLOUDS)
def test_scores(points):
    planes, state, _, reach, limit, weight = started(points)
    assert weight == len(points)
    scores = reference.distances(points, points.mean(axis=0))
    np.testing.assert_allclose([reach, limit], [scores.max(), (0.33 * scores.max()) ** 2])
    add_pillar(planes, len(points), state, 7)
    further = reference.distances(points, points[7])
    np.testing.assert_allclose(state[SCORE, : len(points)], np.where(further, scores + further, -np.inf))


@given(CLOUDS, st.sampled_from([0.25, 3]))
def test_candidates_one_by_one_and_by_boxes(points, alpha):
    expected, enough = reference.pillars(points, 3, alpha=alpha), alpha * len(points) / 3
    (planes, state, _, _, limit, _), pillars = started(points), np.empty(3, np.int64)
    found, _ = try_candidates(planes, len(points), state, limit, enough, pillars, 9999)
    assert pillars[:found].tolist() == expected

    planes, state, mean, reach, limit, _ = started(points)
    leaves = _Leaves(planes, len(points), mean, reach, limit, False)
    leaves.reorder(state)
    points_found = (best_point(leaves._tree, leaves.order, state, some, 64) for some in (enough, np.inf))
    assert leaves.order[next(point for point in points_found if point != NONE)] == expected[0]


@given(CLOUDS)
def test_split_leaves(points):
    planes, size = _planes(points, None), len(points)
    order, stops, edges = np.arange(size), np.full(size, size), np.zeros(size + 1, np.int64)
    waiting, done = split_leaves(planes, order, 20, stops, 1, edges, 0)
    assert waiting == 0 and edges[done] == size and sorted(order) == list(range(size))
    np.testing.assert_array_equal(planes[:-1, :size].T, points[order])
    assert all(
        0 < len(leaf) <= 20 or (leaf == leaf[0]).all() for leaf in np.split(points[order], edges[1:done])
    )


@given(CLOUDS)
def test_round_to_grid(points):
    (planes, _, mean, reach, *_), (size, dims) = started(points), points.shape
    grid = new_planes((dims + 3) // 2, size, np.int32)
    round_to_grid(planes, size, mean, 16000 / reach, grid)
    rounded = np.floor((points - mean.T) * (16000 / reach) + 0.5)
    np.testing.assert_array_equal(grid[:-1, :size].T.copy().view(np.int16)[:, :dims], rounded)
    np.testing.assert_array_equal(grid[-1, :size], (rounded**2).sum(axis=1))
