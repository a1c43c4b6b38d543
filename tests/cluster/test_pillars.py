import numpy as np
import pytest
from skimage import data as samples

import segmeans as sm
from segmeans._cluster.pillars import quick_pillars
from tests.reference.cluster import pillar_points as reference


@pytest.mark.parametrize("k", [1, 2, 5, 12])
@pytest.mark.parametrize("name", ["astronaut", "coffee", "noise"])
def test_picks_what_the_eighteen_steps_pick(name, k):
    if name == "noise":
        points = np.random.default_rng(0).random((4000, 3))
    else:
        points = np.unique(getattr(samples, name)().reshape(-1, 3)[::41], axis=0)
    endless = name == "noise" and k <= 2  # No point has enough neighbours.
    expected = reference.pillars(points, k) if endless else reference.eighteen_steps(points, k)
    assert sm.pillar(points, k).tolist() == expected


def test_weights_equal_repeats():
    rng = np.random.default_rng(1)
    points, weights = rng.integers(0, 99, (900, 2)), rng.integers(0, 5, 900)
    repeated = np.repeat(points, weights, axis=0)
    for scale in (1, 2.0**1020, 2.0**-1060):
        chosen = sm.pillar(points, 6, weights=weights * scale)
        assert weights[chosen].all()
        np.testing.assert_array_equal(points[chosen], repeated[sm.pillar(repeated, 6)])


def test_a_point_of_no_weight_does_not_set_the_radius():
    points = [0, 1, 2, 3, 50, 51, 52, 53, 100]
    chosen = sm.pillar([*points, 1e9], 2, weights=[1] * 9 + [0], alpha=0.5)
    assert chosen.tolist() == sm.pillar(points, 2, alpha=0.5).tolist() == [0, 7]


def test_fewer_distinct_points_give_fewer_pillars():
    assert sm.pillar([5, 5, 9, 9, 5], 4).tolist() == [2, 0]
    assert sm.pillar(np.zeros((100_000, 3)), 4, alpha=100).tolist() == [0]
    assert sm.pillar([7], 10**400).tolist() == [0]
    assert sorted(sm.pillar([[1, 0], [1, 1e-300]], 2)) == [0, 1]


def test_when_all_are_outliers_the_most_neighbours_win():
    assert sm.pillar([0, 40, 41, 42, 100], 1, alpha=1, beta=0.02).tolist() == [2]


@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**1010])
def test_scale_does_not_matter(scale):
    points = np.random.default_rng(2).normal(size=(3000, 3))
    assert sm.pillar(points * scale, 5).tolist() == sm.pillar(points, 5).tolist()


def test_quick_pillars_sample_by_weight_and_still_find_rare_points():
    points = np.random.default_rng(3).normal(size=(20_000, 5))
    weights = np.where(np.arange(20_000) % 1000, 1e-12, 1)
    assert quick_pillars(points, 4, weights).tolist() == (1000 * sm.pillar(points[::1000], 4)).tolist()
    assert quick_pillars(points[:900], 4).tolist() == sm.pillar(points[:900], 4).tolist()
    points[3:] = 0
    assert sorted(quick_pillars(points, 9)) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 0}, "k is 0"),
        ({"k": 2.5}, "k is 2.5"),
        ({"alpha": -1}, "alpha is -1"),
        ({"beta": np.nan}, "beta is nan"),
        ({"weights": [1, -1]}, "weights runs"),
        ({"weights": [1]}, "weights has shape"),
        ({"points": [1, np.inf]}, "points holds"),
        ({"points": []}, "points has shape"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sm.pillar(**{"points": [1, 2], "k": 2, **arguments})
