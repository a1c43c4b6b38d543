import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import ndimage

import segmeans as sm
from benchmarks import nuclei
from benchmarks.measure import threads
from segmeans._objects import splitting
from tests.objects.masks import MASKS, ball, label


def pair(radius, apart, turn=0.0, axes=2):
    """Two balls about the middle of an image."""
    side, offset = 2 * radius + apart + 6, apart / 2 * np.array([np.sin(turn), np.cos(turn), 0])[:axes]
    return [ball((side,) * axes, side / 2 + sign * offset, radius) for sign in (-1, 1)]


@given(MASKS, st.integers(1, 3), st.sampled_from([None, (3, 1, 0.7)]))
def test_a_split_only_cuts_objects_into_connected_parts(mask, connectivity, spacing):
    connectivity, spacing = min(connectivity, mask.ndim), spacing and spacing[: mask.ndim]
    found = sm.objects(mask, split=True, connectivity=connectivity, spacing=spacing, channel_axis=None)
    assert_array_equal(np.append(0, found.values)[found.labels], mask)
    assert_array_equal(found.labels, label(found.labels, connectivity))
    assert_array_equal(found.areas, np.bincount(found.labels.ravel())[1:])


@pytest.mark.parametrize("turn", [0, 0.4, np.pi / 4, np.pi / 2, 2])
@pytest.mark.parametrize(("radius", "apart", "axes"), [(14, 24, 2), (5, 9, 2), (200, 340, 2), (14, 24, 3)])
def test_two_balls_are_parted_at_their_neck(radius, apart, axes, turn):
    a, b = pair(radius, apart, turn, axes)
    found = sm.objects(a | b, split=True)
    assert found.n == 2
    for own in (a & ~b, b & ~a):
        assert np.bincount(found.labels[own]).max() > 0.97 * own.sum()


@pytest.mark.parametrize("turn", np.linspace(0, np.pi / 2, 9))
def test_bars_and_ellipses_stay_whole(turn):
    y, x = np.mgrid[-45:46, -45:46]
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    for mask in ((abs(along) < 35) & (abs(across) < 5.5), np.hypot(along / 40, across / 12) < 1):
        assert sm.objects(mask, split=True).n == 1


def rod(length, width, turn, kind="bar", offset=(0, 0)):
    reach = np.abs([np.sin(turn), np.cos(turn)]) * length / 2 + width + 3
    y, x = np.meshgrid(
        *(np.arange(-int(side), side) + by for side, by in zip(reach, offset, strict=True)), indexing="ij"
    )
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    return {
        "bar": (abs(along) < length / 2) & (abs(across) < width / 2),
        "ellipse": np.hypot(along / length, across / width) < 0.5,
        "bent": (abs(along) < length / 2) & (abs(across - 2 * np.cos(along / length * 6)) < width / 2),
    }[kind]


def test_rods_near_an_axis_are_not_shredded():
    for mask in rod(240, 11, np.radians(8)), rod(120, 7, np.radians(6), "ellipse"):
        assert sm.objects(mask, split=True).n == 1


@pytest.mark.parametrize(
    ("kind", "shortest", "most_cut"), [("bar", 1, 0), ("ellipse", 1, 0), ("bent", 10, 2)]
)
def test_rods_of_any_angle_and_width_stay_whole(kind, shortest, most_cut):
    rng, cut = np.random.default_rng(0), 0
    for turn in [*rng.uniform(0, np.pi, 150), *rng.uniform(-0.2, 0.2, 150)]:
        width = rng.uniform(2, 16)
        mask = rod(width * rng.uniform(shortest, 20), width, turn, kind, rng.random(2))
        cut += sm.objects(mask, split=True).n > sm.objects(mask).n
    assert cut <= most_cut


def ring(count, turn=0.0, radius=10.5, apart=20):
    """Discs that touch around a gap in the middle of the image."""
    reach, turns = apart / 2 / np.sin(np.pi / count), turn + np.arange(count) * 2 * np.pi / count
    centers = 40 + reach * np.stack([np.sin(turns), np.cos(turns)], axis=1)
    return np.any([ball((81, 81), center, radius) for center in centers], axis=0)


@pytest.mark.parametrize("turn", [0, 0.3, np.pi / 4, np.pi / 2])
@pytest.mark.parametrize("count", [3, 4, 6])
def test_a_gap_between_things_is_no_hole(count, turn):
    mask = ring(count, turn)
    found = sm.objects(mask, split=True, fill_holes=True)
    assert found.n == count and found.labels[40, 40] == 0
    assert sm.objects(mask, fill_holes=True).labels[40, 40] == 1


def test_a_hole_in_one_thing_of_a_ring_is_filled():
    found = sm.objects(ring(6) & ~ball((81, 81), (40, 62), 2), split=True, fill_holes=True)
    assert found.n == 6 and found.labels[40, 40] == 0 and found.labels[40, 62] > 0


def test_every_disc_of_a_packed_sheet_is_found():
    centers = [(15 + 17.32 * row, 15 + 20 * column + 10 * (row % 2)) for row, column in np.ndindex(5, 5)]
    sheet = np.any([ball((100, 120), center, 10.5) for center in centers], axis=0)
    assert sm.objects(sheet, split=True, fill_holes=True).n == 25


@pytest.mark.parametrize(
    "spots", [[(30, 30, 12)], [(30, 22, 4), (30, 39, 4)], [(22, 24, 3), (24, 38, 4), (40, 30, 3)]]
)
def test_a_washer_and_a_spotted_nucleus_stay_whole(spots):
    disc = ball((61, 61), (30, 30), 20)
    holes = np.any([ball(disc.shape, (y, x), radius) for y, x, radius in spots], axis=0)
    assert_array_equal(sm.objects(disc & ~holes, split=True, fill_holes=True).labels, disc)


def test_nuclei_with_many_dark_spots_are_seldom_cut():
    rng, disc, cut = np.random.default_rng(0), ball((101, 101), (50, 50), 45), 0
    for _ in range(200):
        spots = [ball(disc.shape, rng.uniform(22, 78, 2), rng.uniform(1, 3)) for _ in range(10)]
        cut += sm.objects(disc & ~np.any(spots, axis=0), split=True, fill_holes=True).n > 1
    assert cut <= 4


def test_a_bar_that_fills_the_image_stays_whole():
    assert sm.objects(np.ones((11, 70), bool), split=True).n == 1


@pytest.mark.parametrize("center", [(5, 10), (0, 10), (0, 0), (19, 14)])
def test_a_disc_on_the_border_keeps_every_pixel(center):
    disc = ball((20, 20), center, 5)
    assert_array_equal(sm.objects(disc, split=True).labels, disc)


def test_spacing_shapes_the_split():
    a, b = pair(24, 40, np.pi / 2, 3)
    thick = (a | b)[::6]
    assert sm.objects(thick, split=True, spacing=(6, 1, 1)).n == 2
    assert sm.objects(thick, split=True).n == 1
    assert sm.objects(a[::6], split=True, spacing=(3, 0.5, 0.5)).n == 1


@pytest.mark.parametrize("tilt", np.linspace(0.1, 1.5, 8))
def test_a_slanting_ellipsoid_in_thick_slices_stays_whole(tilt):
    z, y, x = np.mgrid[-40:41:8, -16:17, -38:39]
    along, across = x * np.cos(tilt) + z * np.sin(tilt), z * np.cos(tilt) - x * np.sin(tilt)
    mask = (along / 35) ** 2 + (y / 14) ** 2 + (across / 12) ** 2 < 1
    assert sm.objects(mask, split=True, spacing=(8, 1, 1)).n == 1


def test_a_stack_too_thin_to_hold_the_balls_is_split():
    assert sm.objects(np.stack([np.logical_or(*pair(14, 24))] * 2), split=True).n == 2


def test_objects_of_other_values_are_background_to_each_other():
    both = np.logical_or(*pair(14, 24))
    found = sm.objects(np.where(both, 5, 9), split=True)
    assert found.areas[found.values == 5].size == 2


def test_small_parts_are_dropped_after_the_split():
    both = np.logical_or(*pair(14, 24))
    assert sm.objects(both, split=True, min_area=700).n == 0


def test_sheets_and_threads_do_not_show(monkeypatch):
    mask = np.tile(np.logical_or(*pair(14, 24, 1.0)), (9, 9))
    with threads(1):
        expected = sm.objects(mask, split=True)
    assert expected.n == 162
    monkeypatch.setattr(splitting, "_SHEET", 200)
    with threads(3):
        assert_array_equal(sm.objects(mask, split=True).labels, expected.labels)


def test_an_object_too_large_to_split_is_refused(monkeypatch):
    monkeypatch.setattr(splitting, "MOST", 100_000)
    with pytest.raises(ValueError, match="split is True, but an object spans"):
        sm.objects(np.eye(400, dtype=bool), split=True)


def test_touching_nuclei_are_parted(data):
    images = nuclei.each_image(data / "nuclei")
    scores = [nuclei.found(truth, sm.objects(truth > 0, split=True).labels) for _, _, truth in images]
    assert len(scores) == 166 and min(np.mean(scores[::2]), np.mean(scores[1::2])) >= 0.92
    assert np.mean(scores) >= 0.935


def test_worms_are_no_worse_for_a_split(data):
    truths = [truth for _, _, truth in nuclei.each_image(data / "things" / "worms")]
    for half in truths[::2], truths[1::2]:
        whole, split = (
            np.mean([nuclei.found(truth, sm.objects(truth > 0, split=split).labels) for truth in half])
            for split in (False, True)
        )
        assert split >= whole


def test_the_score_counts_matches_inventions_and_misses():
    assert nuclei.found(np.array([1, 1, 1, 2, 2, 0, 4]), np.array([1, 1, 0, 2, 0, 3, 0])) == 1 / 5


@pytest.mark.parametrize(("axis", "step"), [(0, 5), (1, 0.1), (2, 1)])
def test_a_volume_of_one_plane_is_split_as_that_image(axis, step):
    mask = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(90, 120)), 3) > 0
    spacing = np.insert([1.0, 1.0], axis, step)
    found = sm.objects(np.expand_dims(mask, axis), split=True, spacing=spacing, channel_axis=None)
    plain = sm.objects(mask, split=True)
    assert found.n == plain.n > sm.objects(mask).n
    # The blur adds in another order along other axes, so a tie on a cut can round the other way.
    assert (found.labels.squeeze() != plain.labels).mean() <= (0.002 if axis == 2 else 0)


@pytest.mark.parametrize("spacing", [None, (1, 1.5)])
def test_a_large_object_is_split_alike_on_any_threads(monkeypatch, spacing):
    """Its steps are shared among threads in parts, here made small so that there are many seams."""
    waves = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(300, 700)), 9)
    mask = waves > np.quantile(waves, 0.1)
    whole = sm.objects(mask, split=True, spacing=spacing)
    monkeypatch.setattr(splitting, "_SHEET", 1000)
    monkeypatch.setattr(splitting, "_STEP_NS", 1000)
    monkeypatch.setattr(splitting, "_SWEPT_AT_ONCE", 50_000)
    with threads(1):
        alone = sm.objects(mask, split=True, spacing=spacing)
    with threads(4):
        assert_array_equal(sm.objects(mask, split=True, spacing=spacing).labels, alone.labels)
    assert alone.n == whole.n > 10
