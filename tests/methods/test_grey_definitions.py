"""The one-channel methods against their definitions, in exact arithmetic where that is affordable."""

import itertools
import statistics
from fractions import Fraction

import ckwrap
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmeans as sm
from segmeans._pixels import read_pixels
from segmeans._summaries.levels import count_levels
from tests.judge import squared_error

RANGES = [("u1", 0, 12), ("u1", 0, 255), ("i1", -128, 127), ("u2", 0, 65535), ("i2", -9, 9), ("f4", -99, 99)]
RANGES += [("i8", 2**40, 2**40 + 30)]


@st.composite
def small_images(draw, most):
    dtype, low, high = draw(st.sampled_from(RANGES))
    counts = draw(
        st.dictionaries(st.integers(low, high), st.sampled_from([1, 1, 1, 2, 3, 90]), max_size=most)
    )
    return np.repeat([low, *counts], [1, *counts.values()]).astype(dtype)


def brute_force(image, k):
    """Labels with the least error over all cuts; among equals, the lowest cuts."""
    levels, ranks, counts = np.unique(image.astype(int), return_inverse=True, return_counts=True)
    sums = [int(level) * int(count) for level, count in zip(levels, counts, strict=True)]

    def explained(cuts):
        runs = itertools.pairwise((0, *cuts, len(levels)))
        return sum(Fraction(sum(sums[a:b]) ** 2, int(counts[a:b].sum())) for a, b in runs)

    best = max(itertools.combinations(range(1, len(levels)), min(k, len(levels)) - 1), key=explained)
    return np.searchsorted(best, ranks, side="right")


@settings(max_examples=400)
@given(small_images(10), st.integers(1, 6))
def test_optimal_equals_brute_force(image, k):
    result = sm.segment(image, k, method="optimal")
    np.testing.assert_array_equal(result.labels, brute_force(image, k))
    means = [image[result.labels == label].mean(dtype=float) for label in range(result.k)]
    np.testing.assert_array_equal(result.centers, means)
    np.testing.assert_array_equal(result.thresholds, (result.centers[1:] + result.centers[:-1]) / 2)


@pytest.mark.parametrize("size", range(2, 14))
def test_optimal_takes_the_lowest_cuts_of_a_ramp(size):
    ramp = np.arange(size, dtype=np.uint8) * 3 + 100
    for k in range(2, size):
        np.testing.assert_array_equal(sm.segment(ramp, k).labels, brute_force(ramp, k))


def least_error(values, k):
    levels, ranks, counts = np.unique(values.astype(float), return_inverse=True, return_counts=True)
    return squared_error(
        values, ckwrap.ckmeans(levels - np.median(levels), k, counts.astype(float)).labels[ranks]
    )


@pytest.mark.parametrize(
    ("top", "k"), [(255, 9), (255, 100), (4095, 5), (4095, 300), (65535, 8), (65535, 40)]
)
def test_optimal_is_exact_on_many_levels(top, k):
    values = (np.random.default_rng(k).beta(0.6, 2, 60_000) * top).astype(np.uint16)
    assert squared_error(values, sm.segment(values, k).labels) <= least_error(values, k) * (1 + 1e-10)


FLOATS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "offset": lambda rng, n: 1e4 + rng.random(n),
    "heavy-tailed": lambda rng, n: rng.lognormal(0, 3, n),
    "outliers": lambda rng, n: np.append(rng.random(n), [1e5, -3e5]),
    "tight-clusters": lambda rng, n: rng.integers(0, 2, n) * 100 + rng.normal(0, 1e-3, n),
    "mostly-zero": lambda rng, n: rng.random(n) * (rng.random(n) < 0.01),
}


@pytest.mark.parametrize("kind", FLOATS)
@pytest.mark.parametrize(("dtype", "size", "k"), [("f4", 50_000, 2), ("f4", 50_000, 20), ("f8", 300_000, 5)])
def test_optimal_is_within_a_ten_thousandth_on_floats(kind, dtype, size, k):
    values = FLOATS[kind](np.random.default_rng(0), size).astype(dtype)
    assert squared_error(values, sm.segment(values, k).labels) <= least_error(values, k) * 1.0001


@pytest.mark.parametrize("outlier", [1e9, 1e20, -3.39e38])
def test_a_far_outlier_takes_one_class_and_leaves_the_rest_optimal(outlier):
    values = np.random.default_rng(0).random(50_000, np.float32)
    labels = sm.segment(np.append(values, np.float32(outlier)), 5).labels
    assert np.count_nonzero(labels == labels[-1]) == 1
    assert squared_error(values, labels[:-1]) <= least_error(values, 4) * 1.0001


@pytest.mark.parametrize(("method", "middle"), [("eam", statistics.mean), ("eam-med", statistics.median)])
@settings(max_examples=200)
@given(small_images(40), st.integers(1, 45))
def test_eam_equals_its_definition(method, middle, image, k):
    levels = sorted(set(map(Fraction, image.tolist())))
    e, classes = len(levels), min(k, len(levels))
    centers = [middle(levels[i * e // classes : (i + 1) * e // classes]) for i in range(classes)]
    nearest = {r: min(range(classes), key=lambda i, r=r: abs(centers[i] - r)) for r in levels}
    result = sm.segment(image, k, method=method)
    assert result.centers.tolist() == [float(center) for center in centers]
    assert result.labels.tolist() == [nearest[value] for value in image.tolist()]


@pytest.mark.parametrize("method", ["eam", "eam-med"])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_eam_takes_no_account_of_counts(method, dtype):
    rng = np.random.default_rng(0)
    levels = rng.choice(256, 77, replace=False).astype(dtype)
    image = np.concatenate([np.repeat(levels[:5], 200_000), levels])
    np.testing.assert_array_equal(
        sm.segment(image, 6, method=method).centers, sm.segment(levels, 6, method=method).centers
    )


@pytest.mark.parametrize("span", [1, 3, 255, 1000, 40_000, 65_535, 65_536])
@pytest.mark.parametrize("low", [0, -77, 10**9 + 1])
def test_whole_numbers_come_through_the_float_bins_exactly(span, low):
    image = np.append(np.random.default_rng(span).integers(0, span + 1, 50_000), [0, span]) + low
    found = count_levels(read_pixels(image.astype(float)), 2)
    for part, expected in zip(found, np.unique(image, return_counts=True), strict=True):
        np.testing.assert_array_equal(part, expected)


@pytest.mark.parametrize("size", [1000, 50_000])
@pytest.mark.parametrize(("offset", "k"), [(6e10, 2), (6e10, 12), (-1e100, 5)])
def test_optimal_keeps_its_bound_down_to_the_stated_precision(size, offset, k):
    values = offset + np.random.default_rng(0).random(size) * offset * 1e-13 * k * 12**0.5
    detail = (values - offset) / offset * 1e13
    assert squared_error(detail, sm.segment(values, k).labels) <= least_error(detail, k) * 1.0001


@pytest.mark.parametrize("sign", [1, -1])
def test_huge_integers_are_exact_unless_they_reach_back_to_zero(sign):
    huge = sign * (2**60 + np.array([0, 1, 100, 101]))
    assert sm.segment(huge).labels.tolist() == [0, 0, 1, 1][::sign]
    assert sm.segment(np.append(0, huge), 3).counts.tolist() == [1, 4][::sign]


@pytest.mark.parametrize("size", [50_000, 300_000])
@pytest.mark.parametrize(("marker", "share"), [(-9999, 0), (-9999, 0.4), (3.39e38, 0.01)])
def test_outliers_are_set_apart_and_the_rest_is_binned(size, marker, share):
    rng = np.random.default_rng(0)
    values, mask = rng.beta(2, 5, size).astype("f4"), rng.random(size) < 0.9
    values[rng.random(size) < share] = marker
    values[:4], mask[:4] = (marker, 77, 78, np.nan), (True, True, False, True)
    levels, counts = count_levels(read_pixels(values, mask), 5)
    kept = values[mask & ~np.isnan(values)]
    far, near = np.abs(levels) > 1, np.abs(kept) <= 1
    for part, expected in zip((levels, counts), np.unique(kept[~near], return_counts=True), strict=True):
        np.testing.assert_array_equal(part[far], expected)
    assert counts.sum() == kept.size and levels.size < np.unique(kept).size * 0.9
    assert np.average(levels[~far], weights=counts[~far]) == pytest.approx(kept[near].mean(dtype=float), 1e-9)


@pytest.mark.parametrize("low", [0, -77, 10**9 + 1])
def test_whole_numbers_beside_an_outlier_are_exact(low):
    image = np.append(np.random.default_rng(0).integers(0, 1000, 50_000), [10**8, -(10**7)]) + low
    found = count_levels(read_pixels(image.astype(float)), 3)
    for part, expected in zip(found, np.unique(image, return_counts=True), strict=True):
        np.testing.assert_array_equal(part, expected)


@pytest.mark.parametrize("tail", [0.001, 0.05])
def test_threads_do_not_change_which_outliers_are_kept(tail):
    rng = np.random.default_rng(0)
    values = rng.random(3_000_000, np.float32)
    values[: int(tail * values.size)] *= np.where(np.arange(int(tail * values.size)) % 2, 1e3, -1e3)
    values[-1], found = 1e9, []
    for threads in (1, 3):
        before = sm.set_threads(threads)
        found.append(count_levels(read_pixels(values), 4))
        sm.set_threads(before)
    np.testing.assert_array_equal(*found)
    assert found[0].counts.sum() == values.size
