"""What `foreground` finds, in scenes that break global or windowed thresholds."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import data as samples
from skimage import filters

import segmeans as sm
from tests.foreground.scenes import LIGHT, dice, discs, letters, noisy, page, parts


@pytest.mark.parametrize(
    "image",
    [page(), noisy(LIGHT * np.where(letters(), 2, 1), 2), noisy(LIGHT - 30 * letters(), 2)],
    ids=["ink", "chalk", "glare"],
)
def test_uneven_light(image):
    assert np.mean(sm.foreground(image) != letters()) < 0.001


def test_a_real_page_is_legible_to_its_left_edge():
    image = samples.page()
    found, local = sm.foreground(image), image < filters.threshold_sauvola(image, 25)
    for columns in np.s_[:40], np.s_[40:128], np.s_[128:]:
        assert dice(found[:140, columns], local[:140, columns]) > 0.85


@pytest.mark.parametrize(("value", "noise"), [(40, 0), (40, 3), (100, 3)])
def test_a_thick_shape_beside_thin_strokes_is_solid(value, noise):
    truth = letters()
    truth[90:170, 90:170] = False
    image = np.where(truth, 40, 200)
    truth[110:150, 110:150], image[110:150, 110:150] = True, value
    assert_array_equal(sm.foreground(noisy(image, noise)), truth)


@pytest.mark.parametrize("seed", [0, 11, 19])
def test_rare_foreground(seed):
    rng, spot = np.random.default_rng(seed), np.zeros((1000, 1000), bool)
    noise, (y, x) = rng.normal(100, 5, spot.shape), rng.integers(0, 980, 2)
    spot[y : y + 20, x : x + 20] = True
    assert_array_equal(sm.foreground((noise + 100 * spot).astype(np.float32)), spot)


_RADII = np.hypot(*np.mgrid[-1:1:300j, -1:1:400j])


@pytest.mark.parametrize("polarity", ["auto", "dark", "bright"])
@pytest.mark.parametrize(
    "image",
    [np.full((50, 60), 7), np.full((50, 60, 3), (200, 0, 9)), LIGHT, LIGHT // 8, 200 - 60 * _RADII**2],
    ids=["flat", "flat colour", "ramp", "rounded ramp", "vignette"],
)
def test_shading_alone_has_no_foreground(image, polarity):
    assert not sm.foreground(image.astype(np.float32), polarity=polarity).any()


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(100, 5, (600, 600)),
        lambda rng: rng.normal(100, 5, (32, 32)),
        lambda rng: rng.normal(100, 0.4, (300, 300)).round(),
        lambda rng: rng.random((300, 300)),
        lambda rng: rng.normal(LIGHT, 2),
        lambda rng: rng.poisson(LIGHT - 55),
        lambda rng: ndimage.gaussian_filter(rng.normal(100, 5, (400, 400)), 2),
    ],
    ids=["normal", "small", "under a level", "uniform", "on a ramp", "shot", "blurred"],
)
def test_noise_alone_has_next_to_none(make):
    assert sm.foreground(make(np.random.default_rng(0)).astype(np.float32)).mean() < 0.001


def test_the_empty_planes_of_a_volume_stay_empty():
    z, y, x = np.mgrid[:30, :64, :72]
    ball = np.sqrt((z - 15) ** 2 + (y - 30) ** 2 + (x - 40) ** 2) < 9
    found = sm.foreground(noisy(100 + 60 * ball, 3), channel_axis=None)
    assert dice(found, ball) > 0.98 and not found[~ball.any((1, 2))].any()


@pytest.mark.parametrize("ramp", [0, 1500])
def test_dim_nuclei_beside_bright_ones(data, ramp):
    image, truth = (tifffile.imread(data / f"science/nuclei_hela_t13{end}.tif") for end in ("", "_gt"))
    image = image + np.linspace(0, ramp, image.shape[1]).astype(np.uint16)
    found = sm.foreground(image)
    assert 55 <= sm.objects(found, image, split=True, fill_holes=True, min_area=15).n <= 63
    assert dice(found, truth > 0) > 0.85


def test_dim_discs_beside_bright_ones():
    image = noisy(100 + discs() * np.where(np.arange(300) // 50 % 3 == 1, 120, 600), 5)
    assert dice(sm.foreground(image), discs()) > 0.98


@pytest.mark.parametrize("noise", [0, 3])
def test_hue_alone(noise):
    image = noisy(np.where(discs()[..., None], (200, 60, 60), (60, 131, 60)), noise).round().astype(np.uint8)
    assert_array_equal(sm.foreground(image), discs())


def test_shapes_of_several_colours_are_all_found():
    image = noisy(20 + discs()[..., None] * 200 * np.eye(3)[np.arange(300) // 100], 2)
    assert dice(sm.foreground(image), discs()) > 0.99


@pytest.mark.parametrize(
    ("blur", "noise", "least"), [(0, 3, 0.999), (1.5, 3, 0.99), (5, 3, 0.96), (0, 100, 0.96)]
)
def test_parts_on_an_unevenly_lit_belt(blur, noise, least):
    truth = np.any(parts(), axis=0)
    image = ndimage.gaussian_filter(40.0 + 100 * truth, blur) * np.linspace(0.7, 1.3, 800)
    assert dice(sm.foreground(noisy(image, noise)), truth) > least


def test_parts_that_are_dim_textured_or_labelled_are_whole():
    washer, plate, rod = parts()
    image = (
        40
        + washer * ndimage.gaussian_filter(noisy(np.full(washer.shape, 100), 100), 2)
        + 100 * plate
        + 40 * rod
    )
    image[420:480, 500:650] = 230
    found = sm.foreground(noisy(image, 2))
    assert min(found[part].mean() for part in parts()) > 0.99 and dice(found, washer | plate | rod) > 0.99


@pytest.mark.parametrize("place", [np.s_[30:270, 30:370], np.s_[40:260, :140], np.s_[130:170]])
def test_a_part_that_fills_enters_or_crosses_the_picture(place):
    truth = np.zeros((300, 400), bool)
    truth[place] = True
    assert dice(sm.foreground(noisy(40 + 100 * truth, 3)), truth) > 0.99


def test_a_dark_border_is_not_ink():
    image = np.pad(np.where(letters(), 60, 200), 20, constant_values=200)
    image = np.pad(image, ((0, 30), (45, 0)), constant_values=20)
    assert_array_equal(sm.foreground(noisy(image, 2)), image == 60)


@pytest.mark.parametrize("zoom", [2, 5])
def test_an_enlarged_page(zoom):
    image = ndimage.zoom(page()[:128, :128], zoom, order=1, grid_mode=True, mode="nearest")
    assert dice(sm.foreground(image), letters()[:128, :128].repeat(zoom, 0).repeat(zoom, 1)) > 0.87


def test_print_so_small_that_no_cell_is_blank():
    truth = letters()[10:230:2, 6:246:2]
    assert dice(sm.foreground(noisy(200 - 120 * truth, 2)), truth) > 0.98


def test_a_mask_comes_back_as_it_is():
    mask = np.random.default_rng(0).random((70, 90)) < 0.2
    assert_array_equal(sm.foreground(mask), mask)
    assert_array_equal(sm.foreground(np.where(mask, 3, 250).astype(np.uint8)), mask)
    assert_array_equal(sm.foreground(mask, polarity="dark"), ~mask)


def test_polarity_chooses_between_dark_and_bright_marks():
    sides = np.where(np.arange(300) < 150, -60, 60)
    image = noisy(120 + discs(radius=6) * sides, 2)
    assert dice(sm.foreground(image, polarity="dark"), discs(radius=6) & (sides < 0)) > 0.97
    assert dice(sm.foreground(image, polarity="bright"), discs(radius=6) & (sides > 0)) > 0.97


def test_a_page_on_a_whiter_lid_is_not_ink():
    image = np.pad(np.pad(np.where(letters(), 40, 140), 24, constant_values=140), 40, constant_values=255)
    assert dice(sm.foreground(noisy(image, 2)), image == 40) > 0.99


@pytest.mark.parametrize("side", [1, 30])
def test_a_hole_in_the_background_changes_nothing(side):
    truth = discs() & (np.arange(300) < 200)
    image = noisy(1000 + 100 * truth + np.linspace(0, 100, 300), 3)
    image[90 : 90 + side, 240 : 240 + side] = 800
    assert dice(sm.foreground(image, polarity="bright"), truth) > 0.98


@pytest.mark.parametrize("width", [8, 28, 40, 60])
def test_a_ring_of_any_width_is_solid(width):
    ring = np.abs(np.hypot(*np.mgrid[-150:150, -200:200]) - 90) < width / 2
    assert dice(sm.foreground(noisy(ndimage.gaussian_filter(40 + 100.0 * ring, 1.5), 3)), ring) > 0.92


@pytest.mark.parametrize("angle", range(0, 180, 15))
def test_a_ramp_in_any_direction_has_no_foreground(angle):
    y, x = np.mgrid[:200, :333]
    ramp = y * np.cos(np.radians(angle + 0.5)) + x * np.sin(np.radians(angle + 0.5))
    assert not sm.foreground(ramp.astype(np.float32)).any()


@pytest.mark.parametrize("levels", [3, 4, 6, 9, 12, 15, 18])
@pytest.mark.parametrize("tilt", [0, 0.7, -3])
def test_a_ramp_of_few_levels_has_no_foreground_but_a_mark_on_it_is_found(levels, tilt):
    y, x = np.mgrid[:200, :333]
    ramp = x + tilt * y
    ramp = (100 + np.rint((ramp - ramp.min()) / np.ptp(ramp) * (levels - 1))).astype(np.uint8)
    assert not sm.foreground(ramp).any()
    ramp[90:110, 150:170] += 60
    assert sm.foreground(ramp).sum() == 400


def test_a_soft_edged_shape_in_a_corner_is_no_ramp():
    image = np.zeros((200, 300), np.uint8)
    image[:61, :81], image[:60, :80] = 100, 200
    assert 60 * 80 <= sm.foreground(image).sum() <= 61 * 81


@pytest.mark.parametrize("value", [0, 4095])
def test_hot_and_dead_pixels_hide_nothing(value):
    image = noisy(1500 + 100 * discs(), 4)
    image[np.random.default_rng(1).random(image.shape) < 0.001] = value
    assert dice(sm.foreground(image), discs()) > 0.98


def test_lone_pixels_are_found_when_they_are_all_there_is():
    stars = np.random.default_rng(1).random((200, 300)) < 0.001
    found = sm.foreground(noisy(100 + 1000 * stars, 4))
    assert found[stars].all() and not found[~ndimage.maximum_filter(stars, 3)].any()


@pytest.mark.parametrize("colour", [(180, 180, 180), (200, 30, 30), (60, 160, 250)])
@pytest.mark.parametrize(
    ("shape", "side", "pitch"), [((405, 701), 12, 999), ((90, 120), 4, 999), ((40, 52), 4, 12)]
)
def test_the_edges_of_a_drawing_do_not_pass_for_its_noise(colour, shape, side, pitch):
    y, x = np.indices(shape) - 6
    squares = (y % pitch < side) & (x % pitch < side)
    drawing = np.where(squares[..., None], colour, 20).astype(np.uint8)
    assert dice(sm.foreground(drawing), squares) > 0.9


def test_noise_in_wide_padding_is_not_a_drawing():
    assert not sm.foreground(np.pad(noisy(np.full((100, 100), 100), 12), 60, constant_values=100)).any()


def test_flat_padding_does_not_make_noise_stand_out():
    width = (0, 0), (0, 150)
    image = np.pad(noisy(100 + 30 * discs(), 12), width, constant_values=100)
    assert dice(sm.foreground(image), np.pad(discs(), width)) > 0.95


@pytest.mark.parametrize("sign", [1, -1])
def test_a_crowd_that_covers_most_of_the_picture(sign):
    truth = np.roll(discs(radius=22), (12, 12), (0, 1))
    texture = ndimage.gaussian_filter(noisy(np.zeros(truth.shape), 60), 1.5)
    assert dice(sm.foreground(sign * noisy(truth * (100 + texture), 1)), truth) > 0.97


def test_a_glow_far_brighter_than_the_shapes_on_it():
    truth = discs(_RADII.shape, 9)
    image = ndimage.gaussian_filter(40.0 * truth, 1) + 300 * np.exp(-(_RADII**2))
    assert dice(sm.foreground(noisy(image, 1)), truth) > 0.9


@pytest.mark.parametrize("name", ["brightfield_3594684b9e", "brightfield_7f38885521"])
def test_nuclei_within_pale_cells_are_still_found_in_a_crop(data, name):
    image, truth = (np.asarray(Image.open(data / f"nuclei/{name}{end}.png")) for end in ("", "_mask"))
    assert dice(sm.foreground(image[:600, :900]), truth[:600, :900] > 0) > 0.55


@pytest.mark.parametrize(("pitch", "thickness"), [(6, 2), (7, 2), (8, 2), (8, 3), (10, 3), (12, 2), (13, 2)])
def test_close_lines_in_uneven_light(pitch, thickness):
    lines = np.zeros((256, 256), bool)
    lines[8:248] = (np.arange(240) % pitch < thickness)[:, None]
    for truth in lines, lines.T:
        assert np.mean(sm.foreground(noisy(LIGHT * np.where(truth, 0.5, 1), 2)) != truth) < 0.01
