"""`foreground` keeps the promises of `segment`: any units, layout and shape, pixels left out, and `out`."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from skimage import data

import segmeans as sm
from tests.foreground.scenes import discs, letters, noisy, page

PAGE = data.page()


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a.astype(np.uint16) << 4,
        lambda a: a / np.float32(255),
        lambda a: a.astype(float),
        lambda a: 255 - a,
        lambda a: (a + np.uint16(33000)).astype(">u2"),
        lambda a: a.astype(np.int64) - 2**62,
        lambda a: a + 6e10,
        lambda a: a * 1e-300,
        lambda a: (a - 128.0) * 1.3e306,
        lambda a: np.dstack([a] * 3),
        lambda a: np.asfortranarray(a),
        Image.fromarray,
    ],
)
def test_units_and_storage_do_not_matter(convert):
    assert np.mean(sm.foreground(convert(PAGE)) != sm.foreground(PAGE)) < 0.001


@pytest.mark.parametrize("place", [(0, 0), (10, 6), (11, 8), (100, 103), (255, 255)])
@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30])
def test_one_bad_pixel_affects_only_itself(place, value):
    image = page()
    expected = sm.foreground(image)
    image[place] = value
    found = sm.foreground(image)
    if value == -1e30:  # A valid pixel, which is ink itself and may move the cut beside it.
        assert np.count_nonzero(found != expected) < 150
    else:
        expected[place] = False
        assert_array_equal(found, expected)


@pytest.mark.parametrize("kind", ["disc", "half", "scattered"])
def test_pixels_left_out_are_false_and_sway_nothing(kind):
    y, x = np.mgrid[:256, :256]
    keep = {"disc": np.hypot(y - 120, x - 130) < 100, "half": x > 131, "scattered": noisy(0 * x, 1) < 1}[kind]
    image = page().round().astype(np.uint8)
    found = sm.foreground(np.where(keep, image, 0), mask=keep)
    assert not found[~keep].any() and np.mean(found != letters() & keep) < 0.002
    assert_array_equal(sm.foreground(np.where(keep, image, 255), nodata=255), found)
    assert_array_equal(sm.foreground(np.ma.array(image, mask=~keep)), found)
    assert_array_equal(sm.foreground(np.where(keep, image, np.float32(np.nan))), found)
    assert_array_equal(sm.foreground(np.dstack([image, keep * np.uint8(255)]), channels="la"), found)


def test_nothing_kept():
    assert not sm.foreground(PAGE, mask=np.zeros(PAGE.shape, bool)).any()
    assert not sm.foreground(np.full((9, 9, 3), np.nan, np.float32), polarity="dark").any()


def test_channels_may_be_anywhere_and_many():
    image = noisy(50 + discs()[..., None] * np.array([30, -20, 0, 10, -25]), 2)
    assert_array_equal(sm.foreground(np.moveaxis(image, -1, 0), channel_axis=0), discs())


@pytest.mark.parametrize("shape", [(0, 5), (3, 0, 5), (1,), (1, 1), (2, 2), (3, 17), (40, 2), (2, 3, 9, 1)])
def test_any_shape_is_taken(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    found = sm.foreground(image, channel_axis=None)
    assert found.shape == shape and found.dtype == bool


@pytest.mark.parametrize("shape", [(400,), (1, 400), (400, 1)])
def test_a_single_line(shape):
    truth = np.arange(400) % 80 // 6 == 5
    image = noisy(np.linspace(100, 200, 400) - 60 * truth, 1)
    assert_array_equal(sm.foreground(image.reshape(shape)), truth.reshape(shape))


def test_a_tiny_drawing():
    image = np.full((12, 12), 200, np.uint8)
    image[4:8, 4:8], image[5, 5] = 40, 30
    assert_array_equal(sm.foreground(image), image < 100)


def test_out_is_filled_whatever_its_layout():
    volume = np.stack([PAGE, PAGE * 0 + 200, PAGE[::-1]])
    out = np.ones((384, 191, 6), bool).T[::2]
    assert sm.foreground(volume, channel_axis=None, out=out) is out
    assert_array_equal(out, sm.foreground(volume, channel_axis=None))
    assert out[0].any() and not out[1].any()


def test_threads_change_nothing():
    images = np.tile(PAGE, (6, 4)), np.tile(noisy(20 * discs(), 10), (5, 4))
    before = sm.set_threads(1)
    try:
        alone = [sm.foreground(image) for image in images]
        sm.set_threads(3)
        for image, expected in zip(images, alone, strict=True):
            assert expected.any()
            assert_array_equal(sm.foreground(image), expected)
    finally:
        sm.set_threads(before)


def test_memory_beside_the_mask():
    image, out = np.tile(PAGE, (6, 5)), np.empty((191 * 6, 384 * 5), bool)
    sm.foreground(image, out=out)
    tracemalloc.start()
    try:
        sm.foreground(image, out=out)
        assert tracemalloc.get_traced_memory()[1] < 8 * image.size
    finally:
        tracemalloc.stop()


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="polarity is 'light'; pass one of 'auto', 'dark', 'bright'"):
        sm.foreground(PAGE, polarity="light")
    for name, value in ("size", 0.5), ("size", np.inf), ("min_contrast", -1), ("min_contrast", np.nan):
        with pytest.raises(ValueError, match=f"{name} is {value}; pass a finite number of at least"):
            sm.foreground(PAGE, **{name: value})
    with pytest.raises(TypeError, match="out has dtype uint8"):
        sm.foreground(PAGE, out=np.empty_like(PAGE))
    with pytest.raises(ValueError, match="out overlaps an input"):
        sm.foreground(PAGE, mask=(mask := PAGE > 9), out=mask)
    with pytest.raises(ValueError, match="pass sides of at most"):
        sm.foreground(np.broadcast_to(np.uint8(0), (1, 2**31)))


@pytest.mark.filterwarnings("error")
def test_no_small_image_raises():
    rng = np.random.default_rng(0)
    for _ in range(400):
        shape = rng.integers(1, rng.choice([4, 20, 90]), 2)
        image = (rng.random(shape) ** rng.choice([1, 30]) * rng.choice([2, 4, 255])).astype(np.uint8)
        keep = rng.random(shape) < rng.choice([0.05, 0.5, 1])
        wishes = {"size": rng.choice([None, 1, 70, 1e300]), "min_contrast": rng.choice([None, 2, 1e300])}
        found = sm.foreground(image, mask=keep, polarity=rng.choice(["auto", "dark", "bright"]), **wishes)
        assert not found[~keep].any()
