import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import segmeans as sm
from segmeans._kernels.tracks.advancing import advance_tracks
from segmeans._kernels.tracks.candidates import MOST_CANDIDATES, find_candidates
from segmeans._tracks import matching
from tests.kernels.blocks import rngs
from tests.reference.tracks import tracks as plain

counts, max_distances = st.integers(0, 40), st.sampled_from([0.0, 3.0, 1e3])


def random_things(rng, count, room):
    return np.column_stack([rng.uniform(-1, room, (count, 3)), rng.uniform(1, 4, count)])


def random_tracks(rng, count, room):
    frames = [rng.choice(some, count) for some in ([1, 2, 3, 9], [1, 1, 4], [0, 0, 1, 2], [0, 0, 49, 50])]
    velocities = rng.normal(0, rng.choice([0.1, 3]), (count, 3))
    return np.column_stack([random_things(rng, count, room), velocities, np.arange(count) + 1, *frames])


@given(rngs, counts, counts, st.integers(0, 2), max_distances)
def test_find_candidates(rng, track_count, count, axis, max_distance):
    tracks, things = random_tracks(rng, track_count, 20), random_things(rng, count, 20)
    candidates, worths = find_candidates(tracks, things, things[:, axis].argsort(), axis, max_distance)
    table = np.pad(plain.worths(tracks, things, max_distance), [(0, 0), (0, MOST_CANDIDATES)])
    assert_allclose(worths, -np.sort(-table)[:, :MOST_CANDIDATES])
    assert_allclose(worths, np.take_along_axis(table, candidates, axis=1))


@pytest.mark.parametrize("dense_up_to", [0, 100])
@given(rngs, counts, counts, st.sampled_from([0.03, 0.1, 0.5]), st.sampled_from([2, 10**6]))
def test_settling_and_either_solver_reach_the_greatest_total(dense_up_to, rng, tracks, things, share, levels):
    table = np.zeros((tracks, things + 4))
    table[:, :things] = (rng.integers(1, levels + 1, (tracks, things)) / levels) ** 4
    table *= rng.random(table.shape) < share
    candidates = np.argsort(-table)[:, :4].copy()
    np.put_along_axis(table, np.argsort(-table)[:, 4:], 0, axis=1)
    worths = np.take_along_axis(table, candidates, axis=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_DENSE_UP_TO", dense_up_to)
        matches = matching.match(np.where(worths > 0, candidates, -1), worths, things)
    paired = np.flatnonzero(matches >= 0)
    assert np.unique(matches[paired]).size == paired.size and table[paired, matches[paired]].all()
    assert_allclose(table[paired, matches[paired]].sum(), plain.greatest_total(table))


@given(rngs, counts, st.sampled_from([1, 5]), st.sampled_from([0.0, 2.0]))
def test_advance_tracks(rng, count, planes, memory):
    found = sm.Objects.from_labels(rng.integers(0, 9, (planes, 6, 5)), channel_axis=None)
    labels, steps = np.append(0, found.ids).searchsorted(found.labels), rng.uniform(0.8, 2, 3)
    tracks, things = random_tracks(rng, count, 6), random_things(rng, found.n, 6)
    matches = rng.permutation(np.append(np.arange(found.n), np.full(count, -1)))[:count]
    options = steps, memory, 77
    following, size, ids = advance_tracks(tracks, things, matches.copy(), found._pieces.arguments, *options)
    expected, expected_ids = plain.advance(tracks, things, matches, labels, *options)
    assert_allclose(following[:size], expected, atol=1e-12)
    assert_array_equal(ids, expected_ids)
