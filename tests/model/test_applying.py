"""A model labels other images as they are, with the fitted image's options as defaults."""

import numpy as np
import pytest
from PIL import Image
from skimage.data import chelsea, coffee

import segmeans as sm
from tests.judge import GREY_METHODS, METHODS, assert_same, luma

every_method = pytest.mark.parametrize("method", METHODS)
RGB, OTHER = coffee()[::7, ::7].copy(), chelsea()[::5, ::5].copy()
GREY = RGB[..., 1].copy()


@pytest.mark.parametrize("method", [*GREY_METHODS, "kmeans"])
@pytest.mark.parametrize("k", [2, 5, 40, 300])
@pytest.mark.parametrize(("fitted", "applied"), [("u1", "u1"), ("u1", "i2"), ("i2", "u1"), ("i2", "u2")])
def test_another_image_gets_the_nearest_centres(method, k, fitted, applied):
    model = sm.fit(RGB.astype(fitted) if fitted == "u1" else RGB.astype(fitted) * 3 - 200, k, method=method)
    image = OTHER.astype(applied) if applied == "u1" else OTHER.astype(applied) * 2
    result = model.segment(image)
    values = luma(image)[..., None] if method in GREY_METHODS else image
    gaps = ((values[:, :, None] - model.centers.reshape(model.k, -1)) ** 2).sum(axis=-1)
    own = np.take_along_axis(gaps, result.labels[..., None], -1)[..., 0]
    np.testing.assert_allclose(own, gaps.min(axis=-1), rtol=1e-6)
    np.testing.assert_array_equal(result.centers, model.centers)
    np.testing.assert_array_equal(result.counts, np.bincount(result.labels.ravel(), minlength=model.k))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize("channels", [1, 3, 5])
@pytest.mark.parametrize("k", [2, 30, 100])
def test_ties_go_to_the_lower_label(dtype, channels, k):
    centers = np.repeat(np.arange(0, 2 * k, 2, dtype)[:, None], channels, axis=1)
    model = sm.fit(centers, k, channel_axis=-1)
    assert model.segment(np.tile(centers + 1, (99, 1))).labels.tolist() == [*range(k)] * 99


@pytest.mark.parametrize("space", ["hsv", "hsl", "lab", "hybrid", "chroma"])
@pytest.mark.parametrize("hue", ["circular", "linear"])
def test_kmeans_clusters_in_its_space(space, hue):
    result = sm.segment(RGB, 5, method=sm.methods.KMeans(space, hue))
    assert_same(result.model.segment(RGB), result)
    assert (np.diff(result.centers.mean(axis=1)) > 0).all()
    np.testing.assert_allclose(
        result.centers, [RGB[result.labels == i].mean(axis=0) for i in range(5)], atol=1
    )
    if space != "hybrid":  # How its two halves are weighed is the method's own affair.
        features = sm.features.convert(RGB, space, hue=hue)
        means = np.array([features[result.labels == label].mean(axis=0) for label in range(5)])
        nearest = ((features[:, :, None] - means) ** 2).sum(axis=-1).argmin(axis=-1)
        assert (nearest == result.labels).mean() > 0.98


@every_method
def test_either_channel_order(method):
    from_rgb = sm.fit(RGB, 4, method=method)
    from_bgr = sm.fit(RGB[..., ::-1], 4, method=method, channels="bgr")
    expected, bgr = from_rgb.segment(OTHER), OTHER[..., ::-1]
    for result in (from_rgb.segment(bgr, channels="bgr"), from_bgr.segment(bgr)):
        np.testing.assert_array_equal(result.labels, expected.labels)
        np.testing.assert_array_equal(result.render()[..., ::-1], expected.render())
    assert_same(from_bgr.segment(OTHER, channels="rgb"), expected)
    assert_same(from_bgr.segment(Image.fromarray(OTHER)), expected)


@every_method
def test_alpha_may_come_and_go(method):
    cut_out = np.dstack([RGB, GREY > 99])
    for fitted in (RGB, cut_out, np.dstack([RGB, GREY * 0])):
        model = sm.fit(fitted, 3, method=method)
        assert_same(model.segment(cut_out), model.segment(RGB, mask=GREY > 99))


@every_method
def test_nodata_is_a_default(method):
    model = sm.fit(GREY, method=method, nodata=9)
    image = np.array([[9, 8, 200]], np.uint8)
    assert (model.segment(image).labels == 255).tolist() == [[True, False, False]]
    assert (model.segment(image, nodata=8).labels == 255).tolist() == [[False, True, False]]


def test_nodata_follows_the_channel_order():
    model, image = sm.fit(RGB, 1, nodata=(1, 2, 3)), np.array([[[1, 2, 3], [3, 2, 1]]], np.uint8)
    assert model.segment(image).labels.tolist() == [[255, 0]]
    assert model.segment(image, channels="bgr").labels.tolist() == [[0, 255]]


@pytest.mark.parametrize("method", ["Pillar", "KMeans"])
def test_max_value_is_kept(method):
    image = RGB.astype(np.uint16) * 16
    result = sm.segment(image, 4, method=getattr(sm.methods, method)(space="lab", max_value=4080))
    assert_same(result.model.segment(image.astype(np.float32)), result)
    plain = sm.segment(RGB, 4, method=getattr(sm.methods, method)(space="lab"))
    assert (result.labels == plain.labels).mean() > 0.99


@every_method
def test_a_wrong_channel_count_is_refused(method):
    for fitted, applied in [(GREY, RGB), (RGB, GREY), (RGB, RGB[..., :2]), (GREY, np.moveaxis(RGB, -1, 0))]:
        with pytest.raises(ValueError, match="channel"):
            sm.fit(fitted, method=method).segment(applied)


@every_method
@pytest.mark.parametrize("image", [GREY, RGB], ids=["grey", "rgb"])
def test_floats_on_another_scale_are_refused(method, image):
    model, out = sm.fit(image, method=method), np.full(GREY.shape, 77, np.uint8)
    with pytest.raises(ValueError, match="uint8"):
        model.segment(image / 255, out=out)
    assert (out == 77).all()
    assert model.segment(image * 0.0).counts.tolist() == [GREY.size, 0]  # Black is black on any scale.


def test_a_model_of_zeros_and_ones_takes_floats():
    assert sm.fit(np.array([0, 1], np.uint8)).segment(np.array([0.1, 0.9])).labels.tolist() == [0, 1]


@every_method
@pytest.mark.parametrize("image", [GREY, RGB], ids=["grey", "rgb"])
def test_a_model_of_no_pixels_takes_only_images_of_none(method, image):
    model = sm.fit(image, method=method, mask=GREY < 0)
    with pytest.raises(ValueError, match="no classes"):
        model.segment(image)
    result = model.segment(image, mask=GREY < 0)
    assert result.k == 0 and (result.labels == 255).all() and not result.render().any()
