"""Pictures whose frame, caption, light or colour could hide the things in them."""

import av
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import segmeans as sm
from benchmarks.nuclei import each_image
from benchmarks.nuclei import found as share_found
from tests.foreground.scenes import dice, discs, letters, noisy


def print_of(shape, height=20, rows=None):
    """How much of each pixel is covered by lines of type."""
    sheet = Image.new("L", shape[::-1])
    for row in rows or range(10, shape[0] - height - 10, height * 8 // 5):
        words = "Pack my box with five dozen liquor jugs, then sort them by their weight."
        ImageDraw.Draw(sheet).text((12, row), words, 255, ImageFont.load_default(height))
    return np.asarray(sheet) / 255


def read(path):
    with Image.open(path) as image:
        return np.array(image)


def count(mask):
    return sm.objects(mask, split=True, fill_holes=True, min_area=15).n


def bar(image):
    image[-20:-15, -70:-15] = 255


def caption(image):
    image[-30:, -150:][print_of((30, 150), 18, [4]) > 0.5] = 255


def data_strip(image):
    image[-24:] = 255 * (print_of((24, image.shape[1]), 14, [4]) < 0.5)


@pytest.mark.parametrize("mark", [bar, caption, data_strip])
def test_a_few_steep_edges_hide_nothing(data, mark):
    image = read(data / "nuclei/fluorescent_077f026f4a.png")
    before = sm.foreground(image)
    mark(image)
    assert dice(sm.foreground(image)[:-32], before[:-32]) > 0.93


def test_one_extreme_pixel_hides_nothing(data):
    image = read(data / "nuclei/fluorescent_077f026f4a.png").astype(np.uint16) * 4
    before = sm.foreground(image)
    image[100, 100] = 65535
    assert dice(sm.foreground(image), before) > 0.97


def some_image(data, prefix):
    folder = "pages" if prefix.startswith("dibco") else "nuclei"
    return read(min((data / folder).glob(f"{prefix}*.png")))


def turned(image):
    """The image, its mask and its own area, each rotated with black corners."""
    arrays = image, sm.foreground(image), np.ones(image.shape[:2], bool)
    return [np.asarray(Image.fromarray(each).rotate(3)) for each in arrays]


@pytest.mark.parametrize("prefix", ["stained", "dibco2009_p01"])
def test_black_corners_hide_nothing(data, prefix):
    image, expected, _ = turned(some_image(data, prefix))
    assert dice(sm.foreground(image), expected) > 0.9


@pytest.mark.parametrize("prefix", ["stained", "dibco2009_p01"])
def test_black_corners_are_background(data, prefix):
    image, _, seen = turned(some_image(data, prefix))
    assert sm.foreground(image)[~seen].mean() < 0.02


@pytest.mark.parametrize(
    ("prefix", "width", "value"), [("stained", 2, 0), ("dibco2009_p01", 2, 0), ("fluorescent_077f", 40, 255)]
)
def test_padding_is_background(data, prefix, width, value):
    image = some_image(data, prefix)
    widths = [(width, width)] * 2 + [(0, 0)] * (image.ndim - 2)
    found = sm.foreground(np.pad(image, widths, constant_values=value))
    assert dice(found, np.pad(sm.foreground(image), width)) > 0.9


@pytest.mark.parametrize("prefix", ["stained", "fluorescent_077f"])
def test_the_seams_of_a_mosaic_are_background(data, prefix):
    def mosaic(tile):
        rest = [(0, 0)] * (tile.ndim - 2)
        return np.tile(np.pad(tile, [(0, 5), (0, 5), *rest]), (2, 2, 1)[: tile.ndim])[:-5, :-5]

    image = some_image(data, prefix)
    assert dice(sm.foreground(mosaic(image)), mosaic(sm.foreground(image))) > 0.9


@pytest.mark.parametrize("noise", [0, 2])
def test_one_line_on_a_sheet_in_a_dark_frame(noise):
    ink = print_of((300, 500), 28, [130])
    image = np.pad(230 - 190 * ink, 40, constant_values=12)
    assert dice(sm.foreground(noisy(image, noise).round()), np.pad(ink > 0.5, 40)) > 0.85


@pytest.mark.parametrize("noise", [0, 3])
def test_colonies_in_a_dish(noise):
    y, x = np.mgrid[-300:300, -300:300]
    image = np.select([np.hypot(y, x) < 270, np.hypot(y, x) < 278], [90, 210], 15)
    places = [(row, column) for row in range(-175, 176, 70) for column in range(-175, 176, 70)]
    for at, (row, column) in enumerate(place for place in places if np.hypot(*place) < 230):
        image[np.hypot(y - row - at % 7, x - column + at % 5) < 7 + at % 6] = 180
    assert count(sm.foreground(noisy(ndimage.gaussian_filter(image * 1.0, 1), noise).round())) == 32


@pytest.mark.parametrize("level", [60, 240])
def test_a_few_parts_on_a_belt(level):
    rng, right = np.random.default_rng(level), []
    y, x = np.mgrid[:480, :640]
    for _ in range(10):
        image = np.where(np.abs(y - 240) < rng.uniform(110, 200), 160, 40)
        places = rng.uniform((180, 60), (300, 580), (2, 2))
        parts = np.any([np.hypot(y - row, x - column) < 12 for row, column in places], axis=0)
        image[parts] = level
        right.append(dice(sm.foreground(noisy(image, 3)), parts) > 0.9)
    assert np.mean(right) >= 0.9


@pytest.mark.parametrize("name", ["worms", "emps", "monuseg"])
def test_the_things_are_found_rather_than_the_gaps(data, name):
    right = []
    for _, image, truth in each_image(data / "things" / name):
        found = sm.foreground(image)
        right.append(found[truth > 0].mean() > found[truth == 0].mean())
    assert np.mean(right) >= 0.9


@pytest.mark.parametrize("pitch", [24, 50, 110])
@pytest.mark.parametrize("cover", [0.5, 0.58, 0.65])
def test_discs_that_cover_most_of_the_picture(cover, pitch):
    y, x = np.mgrid[7:407, 11:511]
    truth = np.hypot(y % pitch - pitch / 2, x % pitch - pitch / 2) < pitch * np.sqrt(cover / np.pi)
    assert dice(sm.foreground(noisy(40 + 120 * truth, 3)), truth) > 0.97


def test_large_grainy_nuclei_are_whole(data):
    for _, image, truth in each_image(data / "things/u2os", 5):
        assert (
            share_found(
                truth, sm.objects(sm.foreground(image), split=True, fill_holes=True, min_area=15).labels
            )
            > 0.6
        )


def test_large_grainy_nuclei_are_counted(data):
    for _, image, truth in each_image(data / "things/u2os", 5):
        assert count(sm.foreground(image)) == pytest.approx(np.unique(truth).size - 1, rel=0.2)


def test_red_and_black_marker_on_a_brown_board():
    red = letters() & (np.arange(256) < 126)
    black = letters() & ~red
    image = np.select([red[..., None], black[..., None]], [(145, 65, 62), (55, 50, 45)], (125, 112, 90))
    found = sm.foreground(noisy(image, 2))
    assert min(found[red].mean(), found[black].mean(), dice(found, letters())) > 0.95


@pytest.mark.parametrize("band", [(100, 240, 90), (255, 150, 30)])
def test_print_under_a_highlighter(band):
    ink, paper = print_of((300, 500)), np.full((300, 500, 3), 245.0)
    paper[40:68, 30:400] = paper[168:196, 100:480] = band
    assert dice(sm.foreground(noisy(paper * (1 - 0.9 * ink[..., None]), 2)), ink > 0.5) > 0.85


def test_plants_on_soil(data):
    scores = [dice(sm.foreground(image), truth > 0) for _, image, truth in each_image(data / "things/cwfid")]
    assert np.mean(scores) >= 0.7


def test_a_compressed_blank_wall(data):
    with av.open(data / "video/bottle-detection.mp4") as film:
        for _, frame in zip(range(5), film.decode(video=0), strict=False):
            for wall in frame.to_ndarray(format="rgb24"), frame.to_ndarray(format="gray"):
                assert sm.foreground(wall[10:95, 130:600]).mean() < 0.01


@pytest.mark.parametrize("noise", [0, 2])
def test_min_contrast_drops_print_from_the_back(noise):
    ink = print_of((300, 500), 28)
    back = noisy(235 - 16 * ndimage.gaussian_filter(ink[:, ::-1], 1), noise)
    assert not sm.foreground(back, min_contrast=30).any()
    front = back - 40 * (ink > 0.5) * (np.arange(300) < 140)[:, None]
    found = sm.foreground(front, min_contrast=30)
    assert not found[142:].any() and found[:140][ink[:140] > 0.5].mean() > 0.9


@pytest.mark.parametrize("gain", [1, -1, 1e-6, 257])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_min_contrast_is_in_the_units_of_the_image(gain, channels):
    strong = np.arange(300) < 150
    grey = noisy(100 + discs() * np.where(strong, 60, 40), 1) * gain
    image = np.dstack([grey] * 3) if channels else grey
    for least, expected in (35, discs()), (50, discs() & strong), (65, discs() & False):
        assert_array_equal(sm.foreground(image, min_contrast=least * abs(gain)), expected)


def test_min_contrast_far_beyond_the_usual_range():
    image = noisy(np.full((256, 256), 100), 2)
    image[100:106, 100:106] = 60000
    assert sm.foreground(image, min_contrast=59000).sum() == 36
    assert not sm.foreground(image, min_contrast=61000).any()


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("width", [2, 5])
@pytest.mark.parametrize("slope", [0, 0.05])
def test_a_long_straight_wire_is_not_a_seam(sign, width, slope):
    y, x = np.mgrid[:500, :900]
    wire = np.abs(y - 230.3 - slope * x) < width / 2
    image = noisy(128 + 70 * sign * wire, 3)
    assert dice(sm.foreground(image), wire) > 0.95
    assert dice(sm.foreground(image.T), wire.T) > 0.95


def test_the_rules_of_a_form_are_ink():
    rules = np.zeros((400, 700), bool)
    rules[75::100, 30:-30] = rules[76::100, 30:-30] = True
    ink = print_of(rules.shape, 20, range(40, 400, 100)) * (np.arange(700) < 250)
    assert sm.foreground(noisy(220 - 170 * np.maximum(ink, rules), 3))[rules].mean() > 0.95


def test_min_contrast_holds_for_two_values():
    image = (235 - 16 * letters()).astype(np.uint8)
    assert_array_equal(sm.foreground(image, min_contrast=16), letters())
    assert not sm.foreground(image, min_contrast=17).any()


@pytest.mark.parametrize("zoom", [1, 3])
def test_size_chooses_the_cell_or_its_specks(zoom):
    y, x = np.mgrid[: 300 * zoom, : 400 * zoom] / zoom
    cells = np.hypot(y % 100 - 50, x % 100 - 50) < 35
    specks = (np.hypot(y % 20 - 10, x % 20 - 10) < 3) & (np.hypot(y % 100 - 50, x % 100 - 50) < 32)
    image = noisy(ndimage.gaussian_filter(20.0 + 60 * cells + 100 * specks, 0.7), 2)
    assert dice(sm.foreground(image, size=70 * zoom), cells) > 0.97
    assert dice(sm.foreground(image, size=6 * zoom), specks) > 0.9


def test_print_in_deep_shade():
    ink = print_of((300, 500))
    light = 1 - 0.65 * ndimage.gaussian_filter(np.tile(np.arange(500) > 250, (300, 1)) * 1.0, 12)
    found = sm.foreground(noisy((230 - 190 * ink) * light, 2).round())
    for part in np.s_[:, :230], np.s_[:, 230:270], np.s_[:, 270:]:
        assert dice(found[part], ink[part] > 0.5) > 0.85 and found[part][ink[part] > 0.8].mean() > 0.99


@pytest.mark.parametrize("noise", [0, 2])
def test_size_and_hole_in_soft_focus(noise):
    radii = np.hypot(*np.mgrid[-150:150, -150:150])
    image = ndimage.gaussian_filter(40.0 + 160 * ((radii < 50) & (radii >= 4)), 3)
    found = sm.foreground(noisy(image, noise).round())
    assert 2 * np.sqrt(ndimage.binary_fill_holes(found).sum() / np.pi) == pytest.approx(100, abs=1)
    assert not found[150, 150]


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 20, 20)])
def test_ink_on_nothing(colour):
    image = np.zeros((256, 256, 4), np.uint8)
    image[letters()] = *colour, 255
    assert_array_equal(sm.foreground(image), letters())
    assert_array_equal(sm.foreground(Image.fromarray(image).convert("LA")), letters())
    image[...] = *colour, 255
    assert not sm.foreground(image, mask=letters()).any()


@pytest.mark.parametrize(("radius", "sigma"), [(8, 1), (12, 1.5), (12, 2), (20, 2)])
def test_blurred_balls_keep_their_volume(radius, sigma):
    z, y, x = np.mgrid[-28:28, :128, :128]
    balls = np.sqrt(z**2 + (y % 64 - 32) ** 2 + (x % 64 - 32) ** 2) < radius
    image = noisy(ndimage.gaussian_filter(100.0 + 200 * balls, sigma), 4)
    found = sm.foreground(image, channel_axis=None)
    assert found.sum() == pytest.approx(balls.sum(), rel=0.1)
    assert found.any((1, 2))[np.abs(z[:, 0, 0]) < radius - 1].all()


def test_the_nuclei_of_an_embryo_are_found_in_every_plane(data):
    image, truth = (tifffile.imread(data / f"things/volume_embryo/000{end}.tif") for end in ("", "_mask"))
    found = sm.foreground(image, channel_axis=None)
    assert found.any((1, 2))[truth.any((1, 2))].all()
    assert found.sum() == pytest.approx(np.count_nonzero(truth), rel=0.1)
