"""Fitting one model to a stream of images."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

import segmeans as sm
from tests.judge import GREY_METHODS, METHODS, assert_same, error_about_centers, squared_error

every_method = pytest.mark.parametrize("method", METHODS)
PHOTOS = [data.coffee()[::3, ::3], data.chelsea()[::2, ::2], data.astronaut()[::5, ::3] // 3]


def joined(images):
    """One image, a pixel high, of all their pixels."""
    return np.concatenate([image.reshape(1, -1, *image.shape[2:]) for image in images], axis=1)


@pytest.mark.parametrize("method", GREY_METHODS)
@pytest.mark.parametrize("k", [1, 2, 7])
@pytest.mark.parametrize(
    "convert",
    [
        pytest.param(lambda image: image, id="rgb"),
        pytest.param(lambda image: image[..., 0], id="uint8"),
        pytest.param(lambda image: image[..., 0] * np.uint16(256) + image[..., 1], id="uint16"),
        pytest.param(lambda image: image[..., 0] * np.int16(-100) + image[..., 1], id="int16"),
    ],
)
def test_grey_methods_give_exactly_what_one_large_image_would(method, k, convert):
    images = [convert(photo) for photo in PHOTOS]
    whole = joined(images)
    assert_same(sm.fit(iter(images), k, method=method).segment(whole), sm.segment(whole, k, method=method))


def test_floats_on_different_ranges_stay_near_the_optimum():
    rng = np.random.default_rng(0)
    images = [rng.normal(3 * index, 10.0 ** (index % 3 - 1), (300, 300)) for index in range(8)]
    whole = joined(images)
    least = squared_error(whole, sm.segment(whole, 5).labels)
    assert squared_error(whole, sm.fit(images, 5).segment(whole).labels) <= least * 1.0001


@pytest.mark.parametrize("k", [2, 5, 16])
def test_kmeans_is_as_good_as_on_one_large_image(k):
    whole = joined(PHOTOS)
    errors = [error_about_centers(whole, r) for r in (sm.fit(PHOTOS, k).segment(whole), sm.segment(whole, k))]
    assert errors[0] <= 1.03 * errors[1]


@pytest.mark.parametrize("place", [0, 20, 39])
def test_kmeans_summarises_every_pixel(place):
    rng = np.random.default_rng(0)
    frames = [rng.integers(0, 30, (60, 80, 3)).astype(np.uint16) for _ in range(40)]
    frames[place][7, 9] = (60000, 50000, 1)
    centers = sm.fit(frames, 2).centers
    assert centers[1].tolist() == [60000, 50000, 1]
    rest = joined(frames)[0]
    np.testing.assert_allclose(centers[0], rest[rest[:, 0] < 30].mean(axis=0), rtol=1e-6)


@pytest.mark.parametrize("method", ["optimal", "kmeans", "pillar"])
@pytest.mark.parametrize("order", [1, -1])
def test_images_weigh_by_their_size(method, order):
    images = [np.full((600, 500, 3), 200, np.uint8)] + [np.full((100, 50, 3), 100, np.uint8)] * 20
    np.testing.assert_allclose(sm.fit(images[::order], 1, method=method).centers, 175, atol=1)


@every_method
def test_a_stream_is_read_once_and_may_reuse_its_buffer(method):
    frames = [photo[:60, :80] for photo in PHOTOS]

    def camera():
        buffer = np.empty_like(frames[0])
        for frame in frames:
            buffer[...] = frame
            yield buffer
        buffer[...] = 0

    expected = sm.fit(frames, 4, method=method).centers
    for images in (camera(), tuple(frames), map(Image.fromarray, frames), [*map(Image.fromarray, frames)]):
        np.testing.assert_array_equal(sm.fit(images, 4, method=method).centers, expected)


@every_method
@pytest.mark.parametrize("channels", [(), (3,)])
def test_frames_with_no_pixels_change_nothing(method, channels):
    frame = np.random.default_rng(0).random((40, 50, *channels))
    stream = [frame * np.nan, frame[:0], frame, frame * 0, frame * np.nan]
    np.testing.assert_allclose(
        sm.fit(stream, 3, method=method, nodata=0).centers,
        sm.fit([frame], 3, method=method).centers,
        atol=0.02,
    )
    assert sm.fit(stream[:2], 3, method=method).k == 0


@every_method
def test_a_mask_applies_to_each_image(method):
    frames = [np.array([[level, 255]], np.uint8) for level in (10, 100)]
    assert sm.fit(frames, 3, method=method, mask=[[1, 0]]).centers.tolist() == [10, 100]


@every_method
def test_images_that_do_not_belong_together_are_refused(method):
    photo = PHOTOS[0]
    for images, complaint in [
        ([], "empty"),
        (iter([]), "empty"),
        ([photo, photo[..., 0]], "channels"),
        ([photo[..., 0], photo], "channels"),
        ([photo, photo / 255], "dtype"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            sm.fit(images, method=method)
