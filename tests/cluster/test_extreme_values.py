"""A few values far beyond the rest, such as an undeclared no-data, take one class and harm no other."""

import numpy as np
import pytest
from skimage import data

import segmeans as sm

LEAST, ROWS = 0.99 * np.finfo(np.float64).min, 20  # Any nearer to the limit would be left out.
# The size of the picture's values, and what its first rows hold instead.
CASES = [
    (1, LEAST),
    (1, -LEAST),
    (1, 1e200),
    (1, 1.2345678e30),
    (1, 0.99 * float(np.finfo(np.float32).min)),
    (1, (0.5, LEAST, 0.5)),
    (1e-9, LEAST),
    (1e-250, -9999),
    (1e-300, LEAST),
]
extremes = pytest.mark.parametrize(("size", "extreme"), CASES)


@pytest.fixture(scope="module")
def picture():
    return data.astronaut()[::2, ::2] / 255


def error(picture, labels):
    """Of the pixels below the first rows, about their classes' means."""
    pixels, labels = picture[ROWS:].reshape(-1, 3), labels[ROWS:].ravel()
    return sum(
        pixels[labels == label].var(axis=0).sum() * (labels == label).sum() for label in np.unique(labels)
    )


def spoilt(picture, size, extreme):
    image = picture * size
    image[:ROWS] = extreme
    return image


def assert_unharmed(picture, labels, centers, extreme):
    labels = labels.reshape(picture.shape[:2])
    assert len(centers) == 4 and (centers[labels[0, 0]] == extreme).all()
    assert ((labels == labels[0, 0]) == (np.arange(len(labels)) < ROWS)[:, None]).all()
    best = sm.segment(picture, 3, mask=np.indices(labels.shape)[0] >= ROWS)
    assert error(picture, labels) <= 1.01 * error(picture, best.labels)


@extremes
def test_segment_fit_and_a_stream(picture, size, extreme):
    image, segmenter = spoilt(picture, size, extreme), sm.Segmenter(4)
    segmenter(picture * size)
    fitted = sm.fit([image[:100], image[100:]], 4).segment(image)
    for result in sm.segment(image, 4), fitted, segmenter(image), segmenter(image):
        assert_unharmed(picture, result.labels, result.centers, extreme)
        assert (result.model.segment(image).labels == result.labels).all()
    assert len(np.unique(segmenter(picture * size).labels)) == 4


@extremes
def test_kmeans(picture, size, extreme):
    points = spoilt(picture, size, extreme).reshape(-1, 3)
    start = np.vstack([points[0] / 1.1, size * np.array([[0.1] * 3, [0.5] * 3, [0.8] * 3])])
    found = sm.kmeans(points, 4, init=start)
    assert_unharmed(picture, found.labels, found.centers, extreme)
    np.testing.assert_allclose(
        found.inertia, error(picture, found.labels.reshape(256, 256)) * size * size, 1e-3
    )
    assert len(sm.kmeans(points, 4).centers) == len(np.unique(points[sm.pillar(points, 4)], axis=0)) == 4


def test_extremes_of_several_sizes(picture):
    image = spoilt(picture, 1, LEAST)
    image[0], image[1], image[2] = -LEAST, 1e150, 3e150
    result = sm.segment(image, 7)
    assert result.centers[[0, -3, -2, -1], 0].tolist() == [LEAST, 1e150, 3e150, -LEAST]
    assert result.k == 7 and result.counts[[0, -3, -2, -1]].tolist() == [17 * 256, 256, 256, 256]


def test_one_class_is_still_the_mean(picture):
    np.testing.assert_allclose(sm.segment(spoilt(picture, 1, LEAST), 1).centers, LEAST / 256 * ROWS)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_standardised_bands_keep_finite_centres(picture, dtype):
    extreme = dtype(0.99) * np.finfo(dtype).min
    image = spoilt(picture.astype(dtype), 1, extreme)
    result = sm.segment(image, 2, method=sm.methods.KMeans(normalize="zscore"))
    assert (result.centers[0] == extreme).all()
    np.testing.assert_allclose(result.centers[1], picture[ROWS:].mean(axis=(0, 1)), 0.02)
