import itertools
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import segmeans as sm
from benchmarks.discs import MOTIONS, film, links_kept
from benchmarks.measure import memory_gained


def discs(*places, **options):
    """Each place is a row, a column and, unless that is 6, a radius."""
    y, x = np.ogrid[:80, :240]
    mask = np.zeros((80, 240), bool)
    for row, column, *radius in places:
        mask |= np.hypot(y - row, x - column) <= (radius or [6])[0]
    return sm.objects(mask, **options)


def ids_of(frames, tracker=None, **options):
    """For each frame, the id at each of its places."""
    tracker = tracker or sm.Tracker()
    labels = [tracker(discs(*places, **options)).labels for places in frames]
    return [[int(plane[place[:2]]) for place in places] for plane, places in zip(labels, frames, strict=True)]


def along_a_row(*columns):
    return [[] if column is None else [(40, column)] for column in columns]


@pytest.mark.parametrize("motion", MOTIONS)
def test_discs_keep_their_ids(motion):
    moving, tracker = film(100, 60, 2, **MOTIONS[motion]), sm.Tracker()
    labels = (tracker(sm.objects(mask)).labels for mask in moving.masks())
    from_frame_to_frame, after_being_joined = links_kept(moving, labels)
    assert from_frame_to_frame >= 0.99
    assert after_being_joined >= 0.95 or motion != "crossing"


def test_the_score_fails_ids_that_are_given_anew_in_each_frame():
    moving = film(100, 20, 2, **MOTIONS["crossing"])
    assert max(links_kept(moving, (sm.objects(mask).labels for mask in moving.masks()))) < 0.6


@pytest.mark.parametrize("max_distance", [None, 5, 1e300])
@pytest.mark.parametrize("speed", [0, 1, 3])
def test_discs_that_pass_through_each_other_get_their_own_ids_back(speed, max_distance):
    ids = ids_of([[(40, 60 + 2 * t), (42, 120 - speed * t)] for t in range(40)], sm.Tracker(max_distance))
    assert ids[0] == ids[-1] == [1, 2] and any(first == second for first, second in ids)
    assert np.max(ids) == 2


@pytest.mark.parametrize(("joined", "expected"), [(50, [1, 2]), (53, [1, 3])])
def test_things_that_stay_joined_become_one(joined, expected):
    apart = [(40, 100, 9), (40, 118)]
    assert ids_of([apart] * 3 + [[*apart, (40, 110, 3)]] * joined + [apart])[-1] == expected


@pytest.mark.parametrize("memory", [0, 2, 5])
def test_a_track_lasts_for_its_memory_and_its_id_is_never_used_again(memory):
    for unseen, expected in (memory, 1), (memory + 1, 2):
        frames = along_a_row(10, 30, *[None] * unseen, 50 + 20 * unseen)
        assert ids_of(frames, sm.Tracker(memory=memory))[-1] == [expected]


def test_the_reach_follows_size_and_speed():
    assert ids_of([[(40, 40, 20)], [(40, 90, 20)]]) == [[1], [1]]
    assert ids_of(along_a_row(40, 90)) == [[1], [2]]
    assert ids_of(along_a_row(10, 30, 70, 130, 210, 150)) == [[1]] * 6  # It speeds up, and bounces.


def test_max_distance_is_in_the_units_of_the_spacing():
    assert ids_of(along_a_row(20, 120), sm.Tracker(50), spacing=(3, 0.5)) == [[1], [1]]
    assert ids_of(along_a_row(20, 121), sm.Tracker(50), spacing=(3, 0.5)) == [[1], [2]]


def test_size_decides_between_equally_near_things():
    assert ids_of([[(20, 50, 4), (60, 50, 12)], [(40, 30, 12), (40, 70, 4)]], sm.Tracker(40))[1] == [2, 1]


def test_a_row_of_touching_cells_stays_put_when_one_end_dies_and_the_other_grows():
    cells, tracker = np.kron(np.arange(1, 31), np.ones((10, 10), int)), sm.Tracker()
    tracker(sm.Objects.from_labels(np.where(cells == 30, 0, cells)))
    assert tracker(sm.Objects.from_labels(np.where(cells == 1, 0, cells))).ids.tolist() == [*range(2, 31)]


def test_volumes():
    tracker, volume = sm.Tracker(), np.zeros((40, 9, 9), bool)
    volume[:3, :3, :3] = volume[20:23, 6:, 6:] = True
    ids = [tracker(sm.objects(np.roll(volume, 5 * t, axis=0))).ids.tolist() for t in range(5)]
    assert ids == [[1, 2]] * 4 + [[3, 1]]


@pytest.mark.parametrize("spacing", [(1, 1, 1), (2, 0.2, 0.2), (5, 0.1, 0.1)])
def test_a_spot_is_followed_from_one_thick_slice_to_the_next(spacing):
    tracker, volume = sm.Tracker(), np.zeros((6, 9, 9), bool)
    volume[0, 4:6, 4:6] = True
    frames = [sm.objects(np.roll(volume, z, axis=0), spacing=spacing) for z in (0, 0, 1, 1, 2, 1)]
    assert [tracker(found).ids.tolist() for found in frames] == [[1]] * 6


def test_only_the_ids_differ_and_the_input_is_unchanged():
    tracker, image = sm.Tracker(), np.random.default_rng(0).random((80, 240))
    tracker(discs((60, 200)))
    found = discs((20, 20), (60, 204), image=image, spacing=1, out=np.empty((80, 240), np.int32))
    labels = found.labels.copy()
    tracked = tracker(found)
    tracker(discs())
    assert (tracked.ids.tolist(), found.ids.tolist()) == ([2, 1], [1, 2])
    assert_array_equal(found.labels, labels)
    assert_array_equal(tracked.labels, np.array([0, 2, 1])[labels])
    np.testing.assert_equal(tracked.table(), found.table() | {"label": [2, 1]})
    assert found.parents(tracked.grow(2)).tolist() == [2, 1]


def test_a_pickled_tracker_goes_on_where_it_was():
    ids_of(along_a_row(200, 10, 30), tracker := sm.Tracker())
    assert ids_of([[(40, 70), (10, 130)]], pickle.loads(pickle.dumps(tracker))) == [[2, 3]]


def test_frames_of_any_size_and_of_none():
    tracker = sm.Tracker(memory=10**400)
    shapes = (5, 5), (5, 5), (5, 5), (0, 5), (5, 0), (6, 7)
    assert [tracker(sm.objects(np.ones(shape, bool))).ids.tolist() for shape in shapes][2:] == [
        [1],
        [],
        [],
        [1],
    ]


def test_memory_stays_flat_as_tracks_come_and_go():
    frames = itertools.cycle(
        [sm.objects(mask) for mask in np.random.default_rng(0).random((50, 64, 64)) < 0.003]
    )
    tracker = sm.Tracker()
    assert memory_gained(lambda: tracker(next(frames)), 3000) < 20_000
    assert tracker(next(frames)).ids.max() > 3000


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: sm.Tracker(0), ValueError, "max_distance is 0"),
        (lambda: sm.Tracker(np.nan), ValueError, "max_distance is nan"),
        (lambda: sm.Tracker(memory=-1), ValueError, "memory is -1"),
        (lambda: sm.Tracker(memory=1.5), TypeError, "memory is 1.5"),
        (lambda: sm.Tracker()(np.ones((3, 3), bool)), TypeError, "found is a ndarray"),
    ],
)
def test_bad_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_frame_with_other_axes_or_spacing_is_refused_and_loses_nothing():
    ids_of(along_a_row(20), tracker := sm.Tracker(memory=0))
    for found in discs(spacing=2), sm.objects(np.ones((2, 2, 2), bool)):
        with pytest.raises(ValueError, match="start a new Tracker"):
            tracker(found)
    assert ids_of(along_a_row(22), tracker) == [[1]]


def test_no_frame_but_the_first_compiles_or_imports():
    script = """
import sys, numpy as np, segmeans as sm
from numba.core import event
masks = np.random.default_rng(0).random((4, 300, 300)) < [[[0]], [[0.1]], [[0.1]], [[0.001]]]
frames = [sm.objects(mask, min_area=2) for mask in masks] + [sm.objects(masks[1]).grow(1)]
tracker = sm.Tracker()
tracker(frames[0])
modules = set(sys.modules)
with event.install_recorder("numba:compiler_lock") as loaded:
    for found in frames:
        tracker(found)
assert not loaded.buffer and set(sys.modules) == modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.filterwarnings("ignore:The inplace keyword")  # What pandas says of trackpy's own code.
def test_the_manuals_table_goes_to_trackpy():
    trackpy = pytest.importorskip("trackpy")
    page = (Path(__file__).parents[2] / "docs" / "tracking.md").read_text("utf-8")
    names = {"trackpy": trackpy}
    exec("\n".join(re.findall(r"^```py(?:thon)?\n(.*?)^```", page, re.MULTILINE | re.DOTALL)), names)
    assert len(names["linked"].groupby(["label", "particle"])) == names["linked"].particle.nunique() == 3
