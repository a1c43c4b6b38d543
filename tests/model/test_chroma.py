"""Colour under changing light."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage import data

import segmeans as sm
from segmeans.methods import KMeans

RED, BROWNS = (200, 16, 46), [(139, 69, 19), (101, 67, 33), (160, 82, 45)]
LIGHTS = np.linspace(0.3, 1.2, 10)


def photographed(colours, lights, noise=2):
    """A row of 400 noisy pixels for each colour under each light."""
    rows = np.multiply.outer(lights, colours).reshape(-1, 1, 3)
    return np.random.default_rng(0).normal(rows, noise, (len(rows), 400, 3)).round().clip(0, 255).astype("u1")


def test_one_setting_takes_red_in_any_light_and_neither_brown_nor_dark_noise():
    red = sm.Model.from_centers(["#c8102e"], space="chroma", within=0.1)
    assert (red.segment(photographed([RED], LIGHTS)).labels == 0).mean(axis=1).min() > 0.99
    assert (red.segment(photographed(BROWNS, LIGHTS)).labels == 0).mean(axis=1).max() < 0.01
    dark = photographed([(5, 5, 5)], np.linspace(0, 3, 100), noise=6)
    assert red.segment(dark).fractions[0] < 1e-4  # Only a pixel that chance has made a dim, pure red.


def test_a_deeper_image_is_told_to_bring_colours_of_its_own_depth():
    image = photographed([RED], [0.5], noise=0).astype(np.uint16) * 257
    with pytest.raises(ValueError, match="give from_centers colours on the image's scale"):
        sm.Model.from_centers(["#c8102e"], space="chroma", within=0.1).segment(image)
    red = sm.Model.from_centers(np.uint16([RED]) * 257, space="chroma", within=0.1)
    assert red.segment(image).fractions.tolist() == [1]


def test_the_distances_that_the_manual_gives():
    colours = np.uint8([[[255, 0, 0], [0, 90, 0], [0, 0, 64], [0, 0, 32], [0, 0, 0], [77] * 3, [255] * 3]])
    red, green, blue, dark_blue, *greys = sm.features.convert(colours, "chroma")[0]
    assert_allclose(np.linalg.norm([red - green, green - blue, blue - red], axis=1), 1, 1e-6)
    assert_allclose(np.linalg.norm([blue, dark_blue], axis=1), [0.58, 0.29], atol=0.005)
    assert not np.any(greys)


@pytest.mark.parametrize("k", [1, 3, 24, 25])
@pytest.mark.parametrize("within", [None, 0, 0.02])
def test_bytes_are_labelled_exactly_as_the_same_values_in_floats(k, within):
    photo = data.coffee()[::3, ::3][:, :-1]
    mask = photo[..., 1] > 9
    model = sm.Model.from_centers(photo[60, 4 : 4 + 7 * k : 7], space="chroma", within=within)
    expected = model.segment(photo.astype("f4"), mask=mask)
    with_alpha = np.dstack([photo[..., ::-1], mask * np.uint8(255)])
    for result in model.segment(photo, mask=mask), model.segment(with_alpha, channels="bgra"):
        assert_array_equal(result.labels, expected.labels)
        assert_array_equal(result.counts, expected.counts)


@pytest.mark.parametrize("normalize", [None, "zscore"])
def test_kmeans_parts_colours_and_not_their_shades(normalize, tmp_path):
    image = photographed([(20, 60, 180), RED, (190, 190, 190)], LIGHTS)
    result = sm.segment(image, 3, method=KMeans("chroma", normalize=normalize))
    assert (result.labels == np.tile([0, 1, 2], 10)[:, None]).all()
    result.model.save(tmp_path / "model.json")
    assert_array_equal(sm.Model.load(tmp_path / "model.json").segment(image).labels, result.labels)


def test_normalising_does_not_magnify_the_rounding_of_a_share_that_never_changes():
    shades = np.linspace(0.4, 1, 3000)[:, None] * np.array([[[0.2, 0.4, 0.6]], [[0.6, 0.4, 0.2]]])
    result = sm.segment(shades, 2, method=KMeans("chroma", normalize="zscore"))
    assert sorted(np.unique(row).tolist() for row in result.labels) == [[0], [1]]
    assert result.explained > 0.999
