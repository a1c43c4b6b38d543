"""Images whose right regions are known: small objects, wild values and clean drawings."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from skimage import data as samples
from skimage import measure

import segmeans as sm


def squares(background, objects, noise, shape=(600, 600)):
    """A row of touching 40 × 40 squares on a noisy background, and the true labels."""
    truth = np.zeros(shape, np.uint8)
    for at in range(len(objects)):
        truth[50:90, 50 + 40 * at : 90 + 40 * at] = at + 1
    image = np.array([background, *objects], float)[truth]
    return image + np.random.default_rng(0).normal(0, noise, image.shape), truth


def assert_same_parts(labels, truth):
    assert_array_equal(*(measure.label(each, -1, connectivity=1) for each in (labels, truth)))


@pytest.mark.parametrize(
    ("background", "objects", "noise", "dtype"),
    [
        (100, [1000, 4000], 2, "f8"),
        (100, [1000, 1100], 2, "u2"),
        (100, [1000, 4000, 60000], 2, "u2"),
        (100, [-4000, -1000, 1000, 4000], 2, "f4"),
        (0, [1e3, 1e6, 1e9], 1, "f8"),
        (101, [150, 250], 0.3, "u1"),
        ((240, 240, 240), [(150, 30, 30), (20, 100, 200)], 1.5, "u1"),
    ],
)
def test_small_objects_on_a_quiet_background_stay_apart(background, objects, noise, dtype):
    image, truth = squares(background, objects, noise)
    assert_same_parts(sm.regions(image.astype(dtype), len(objects) + 1).labels, truth)


@pytest.mark.parametrize("quiet", [False, True], ids=["noisy", "flat"])
@pytest.mark.parametrize("border", [0, 6, 30, 400])
def test_small_objects_survive_hot_pixels_and_a_border_of_no_data(border, quiet):
    image, truth = squares(100, [1000, 4000], 2)
    if quiet:
        image[truth == 0] = 100
    image[[150, 170, 190], [20, 300, 500]] = 1e6, 1e12, 1e30
    image[600 - border :], truth[600 - border :] = -3.39e38, 3
    assert_same_parts(sm.regions(image.astype("f4"), 3 + (border > 0)).labels, truth)


@pytest.mark.parametrize("wild", [-3.39e38, -9999, 65535])
@pytest.mark.parametrize("border", [0, 6, 60])
def test_wild_values_do_not_flatten_large_faint_areas(border, wild):
    truth = np.add.outer(np.arange(600) // 300 * 2, np.arange(600) // 300)
    image = np.random.default_rng(0).normal(100 + 20 * truth, 1).astype("f4")
    image[[150, 170, 400], [20, 200, 500]] = wild * np.array([1, 0.5, 0.1])
    image[:border], truth[:border] = wild, 4
    assert sm.metrics.covering(truth, sm.regions(image, 4 + (border > 0)).labels) > 0.999


def board(side, square):
    return (np.add.outer(*[np.arange(side) // square] * 2) % 2 * 255).astype("u1")


def wires():
    image = np.zeros((900, 1200, 3), "u1")
    image[:, 601], image[300, :500], image[5, 5] = (0, 0, 1), (255, 0, 0), 9
    return image


@pytest.mark.parametrize(
    ("image", "n"),
    [(board(200, 50), 16), (board(400, 50), 64), (board(32, 1), 1024), (samples.horse(), 8), (wires(), 8)],
)
def test_a_drawing_gives_its_connected_components(image, n):
    found = sm.regions(image, n)
    assert_same_parts(found.labels, image.astype(int) if image.ndim == 2 else image.sum(axis=2, dtype=int))
    assert_array_equal(found.render(), image)


def test_a_drawing_ignores_what_is_left_out_and_the_sign_of_zero():
    truth = board(200, 50).astype(int)
    image = truth.astype(float)
    image[::2, :30] *= np.where(truth[::2, :30], 1, -1)
    image[:, 75], truth[:, 75] = np.nan, 7
    assert_same_parts(sm.regions(image, 30).labels, truth)


@pytest.mark.parametrize("n", [2, 7, 15])
def test_a_drawing_of_more_than_n_pieces_has_them_merged_whole(n):
    found = sm.regions(board(200, 50), n)
    assert found.n == n
    assert_array_equal(found.labels, found.labels[::50, ::50].repeat(50, axis=0).repeat(50, axis=1))


def test_the_most_alike_pieces_of_a_drawing_merge_first():
    image = np.array([[0, 200, 210, 90]], "u1").repeat(50, axis=0).repeat(50, axis=1)
    assert sm.regions(image, 3).labels[0, ::50].tolist() == [1, 0, 0, 2]


def test_a_comb_of_many_teeth_is_one_piece():
    image = np.zeros((60, 1500), "u1")
    image[0] = image[:40, ::2] = 255
    assert_same_parts(sm.regions(image, 1024).labels, image.astype(int))


def test_a_thin_flat_border_is_one_region():
    image, truth = squares(100, [1000, 4000], 2)
    image[-6:], truth[-6:] = 0, 3
    assert_same_parts(sm.regions(image, 4).labels, truth)
