import numpy as np
import pytest
from numpy.testing import assert_array_equal

import segmeans as sm
from benchmarks.regions import NUCLEI, nuclei_dice
from tests.reference.label.majority_vote import majority

NOISE = np.random.default_rng(0).random((600, 2100))


@pytest.mark.parametrize(
    ("shape", "k", "radius"),
    [
        ((1, 1), 2, 2),
        ((5, 2100), 3, 2),
        ((600, 5), 2, 7),
        ((7, 1100), 40, 3),
        ((300, 9), 300, 8),
        ((20, 30), 3, 1000),
        ((20, 30), 3, 0),
        ((7, 9, 70), 3, 2),
        ((9, 8, 10), 2, 3),
        ((3, 270, 2), 40, 1),
        ((12, 2, 3), 2, 50),
    ],
)
def test_it_is_a_majority_vote_across_tiles(shape, k, radius):
    image = np.resize(NOISE, shape)
    result = sm.segment(image, k, channel_axis=None, mask=image * 1000 % 1 > 0.1)
    before, smoothed = result.labels.copy(), result.smooth(radius)
    assert_array_equal(smoothed.labels, majority(before, result.k, radius), strict=True)
    assert_array_equal(smoothed.counts, [(smoothed.labels == label).sum() for label in range(result.k)])
    assert_array_equal(smoothed.centers, result.centers)
    assert_array_equal(result.labels, before)
    assert smoothed.thresholds is None and not np.shares_memory(smoothed.labels, result.labels)


def test_pixels_left_out_stay_out_and_do_not_vote():
    image = np.array([[0, 0, np.nan, np.nan, np.nan, 9, np.nan, np.nan, np.nan]])
    assert sm.segment(image).smooth(3).labels.tolist() == [[0, 0, 255, 255, 255, 1, 255, 255, 255]]


@pytest.mark.parametrize(("dtype", "k"), [("u1", 3), ("u1", 100), ("u2", 300)])
def test_a_strided_out_that_was_overwritten_is_safe(dtype, k):
    out = np.empty((60, 40), dtype)[::-2, ::2].T
    result = sm.segment(NOISE[:20, :30], k, out=out)
    out[...] = NOISE[20:40, :30] ** 9 * np.iinfo(dtype).max
    assert_array_equal(result.smooth().labels, majority(out, k, 2))


@pytest.mark.parametrize("image", [np.zeros((0, 4)), np.full((3, 4), np.nan)])
def test_no_pixels(image):
    smoothed = sm.segment(image).smooth()
    assert smoothed.labels.shape == image.shape and (smoothed.labels == 255).all() and smoothed.k == 0


@pytest.mark.parametrize(
    ("radius", "error"), [(-1, ValueError), (1001, ValueError), (1.5, TypeError), (True, TypeError)]
)
def test_a_bad_radius_is_refused(radius, error):
    with pytest.raises(error, match=f"radius is {radius}"):
        sm.segment(NOISE[:4, :4]).smooth(radius)


@pytest.mark.parametrize("shape", [(8,), (1, 2, 2, 2)])
def test_only_images_and_volumes_are_smoothed(shape):
    with pytest.raises(ValueError, match="2-D"):
        sm.segment(np.arange(8).reshape(shape), channel_axis=None).smooth()


def test_a_full_window_of_a_volume_does_not_overflow_and_its_radius_is_limited():
    volume = np.zeros((7, 7, 7), np.uint8)
    volume[2] = volume[3, :2] = volume[3, 3, 3] = 1  # 279 votes against 64, but 279 % 256 is 23.
    result = sm.segment(volume, channel_axis=None)
    assert result.smooth(3).labels[3, 3, 3] == 0
    with pytest.raises(ValueError, match="radius is 51; pass a whole number from 0 to 50"):
        result.smooth(51)


def test_lazy_labels_are_refused():
    dask = pytest.importorskip("dask.array")
    with pytest.raises(TypeError, match="Dask"):
        sm.segment(dask.from_array(NOISE[:8, :8], 4)).smooth()


@pytest.mark.parametrize("name", [NUCLEI, "nuclei_hela_t13"])
def test_it_improves_noisy_nuclei(data, name):
    before, after = nuclei_dice(data / "science", name)
    assert after > before
