import numpy as np
import pytest
from scipy import signal, stats
from skimage import color
from skimage import data as samples

import segmeans as sm
from segmeans.features import convert, softmax, wiener, zscore
from segmeans.methods import KMeans
from tests.reference.features import colour_spaces as spaces
from tests.reference.features import wiener as reference

PHOTO = samples.astronaut()[::4, ::4]


@pytest.mark.parametrize("size", [3, 5])
def test_wiener_matches_scipy_inside(size):
    image, inside = np.random.default_rng(0).random((30, 41)), (slice(2, -2),) * 2
    np.testing.assert_allclose(wiener(image, size, 0.07)[inside], signal.wiener(image, size, 0.07)[inside])


def test_wiener_keeps_channels_and_planes_apart_and_skips_holes():
    volume = np.random.default_rng(1).random((2, 3, 9, 11))
    volume[:, 1, 4, 5] = np.nan
    expected = [reference.wiener(channel) for channel in volume]
    np.testing.assert_allclose(wiener(volume, channel_axis=0), expected)


@pytest.mark.parametrize("value", [0, 100, 0.1, -1.7e308, 5e-324])
def test_wiener_leaves_flat_images_unchanged(value):
    assert (wiener(np.full((5, 6), value)) == value).all()


def test_wiener_of_bytes_does_not_overflow():
    np.testing.assert_allclose(wiener(np.uint8([[10, 10, 200, 10, 10]])), [[10, 48, 124, 48, 10]])


def test_wiener_leaves_alpha_and_hidden_pixels_unchanged():
    image = np.random.default_rng(2).integers(0, 4, (8, 8, 4), np.uint8)
    filtered, hidden = wiener(image), image[..., 3] == 0
    assert (filtered[hidden] == image[hidden]).all() and (filtered[..., 3] == image[..., 3]).all()


@pytest.mark.parametrize("image", [PHOTO, PHOTO.astype("u2") * 257, PHOTO / 255, (PHOTO / 255).astype("f4")])
def test_convert_matches_scikit_image(image):
    np.testing.assert_allclose(convert(image, "lab"), color.rgb2lab(PHOTO), atol=0.01)
    np.testing.assert_allclose(convert(image, "hsv", hue="linear"), color.rgb2hsv(PHOTO), atol=1e-5)


def test_convert_follows_the_layout():
    planar = np.moveaxis(PHOTO[..., ::-1].astype(np.int32) * 4, -1, 0)
    found = convert(planar, "hybrid", max_value=1020, channel_axis=0, channels="bgr")
    np.testing.assert_array_equal(np.moveaxis(found, 0, -1), convert(PHOTO, "hybrid"))


def test_convert_keeps_what_is_not_colour():
    np.testing.assert_array_equal(convert(PHOTO, "native"), PHOTO)
    np.testing.assert_array_equal(convert(PHOTO[..., 0], "lab"), PHOTO[..., 0])
    assert np.isnan(convert(np.array([[[0.5, np.nan, 0.5]]]), "lab")).all()


def test_circular_hue_does_not_split_red():
    reds = np.uint8([[[255, 0, 4], [255, 4, 0]]])
    assert np.linalg.norm(np.subtract(*convert(reds, "hsl")[0])) < 0.05
    assert np.linalg.norm(np.subtract(*convert(reds, "hsl", hue="linear")[0])) > 0.99


def test_grey_has_exactly_no_colour():
    greys = np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(1, -1, 3)
    assert not convert(greys, "hybrid")[..., [0, 1, 4, 5]].any()


def test_normalisations_match_their_definitions():
    points = np.random.default_rng(3).normal([0, 1e6, 5], [1, 3, 1e-3], (200, 3))
    np.testing.assert_allclose(zscore(points), stats.zscore(points), atol=1e-8)
    np.testing.assert_allclose(softmax(points, 4), spaces.softmax(points, 4), atol=1e-8)
    for scale in (2.0**1000, 2.0**-1000):
        np.testing.assert_array_equal(zscore(points * scale), zscore(points))
    assert zscore(np.array([2**62, 2**62 + 2])).tolist() == zscore([-(2**63), 2**63 - 1]).tolist() == [-1, 1]


def test_a_column_that_is_constant_up_to_rounding_normalises_to_a_constant():
    points = [[0.3, 0], [0.1 + 0.2, 0], [0.3, 0]]
    assert not zscore(points).any() and (softmax(points) == 0.5).all()


@pytest.mark.parametrize("space", ["hsv", "hsl", "lab", "hybrid", "chroma"])
def test_kmeans_labels_by_the_nearest_centre_in_its_space(space):
    result = sm.segment(PHOTO, 4, method=KMeans(space))
    gaps = np.linalg.norm(
        convert(PHOTO, space)[..., None, :] - result.model._classifier.rule.anchors, axis=-1
    )
    np.testing.assert_array_equal(result.labels, gaps.argmin(axis=-1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: convert(PHOTO, "rgb"), "space is 'rgb'"),
        (lambda: convert(PHOTO, "hsl", hue="round"), "hue is 'round'"),
        (lambda: convert(PHOTO.astype(float), "lab"), "from 0 to 255.*max_value"),
        (lambda: convert(PHOTO / 127.5 - 1, "lab"), "from -1 to 1.*max_value"),
        (lambda: convert(PHOTO, "lab", max_value=100), "max_value, which is 100"),
        (lambda: convert(PHOTO.astype(int), "lab"), "max_value is not set"),
        (lambda: convert(PHOTO, "lab", channels="bands"), "3 bands"),
        (lambda: wiener(PHOTO, 4), "size is 4"),
        (lambda: wiener(PHOTO, noise=-1), "noise is -1"),
        (lambda: softmax([1, 2], 0), "spread is 0"),
        (lambda: zscore([1, np.nan]), "NaN"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
