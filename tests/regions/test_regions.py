import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import data as samples
from skimage import measure

import segmeans as sm
from benchmarks import regions as scoring
from benchmarks.measure import threads

PHOTO = samples.coffee()[::3, ::3].copy()
PALETTE = np.array([[40, 90, 60], [200, 40, 40], [50, 60, 220], [128, 128, 128], [220, 220, 60]], np.uint8)


def shapes(height, width):
    """A background, a disc, two rectangles that touch and a narrow triangle, from the largest."""
    y, x = np.ogrid[:height, :width]
    y, x, truth = y / height, x / width, np.zeros((height, width), np.uint8)
    truth[(y - 0.3) ** 2 + (x - 0.3) ** 2 < 0.045] = 1
    truth[(y > 0.6) & (y < 0.9) & (x > 0.3) & (x < 0.7)] = 2
    truth[(y > 0.7) & (y < 0.85) & (x >= 0.7)] = 3
    truth[(y > 0.15) & (x > 0.7) & (y + 2 * x < 1.9)] = 4
    return truth


def check(found, image, kept=None):
    """Everything that a result promises about itself."""
    kept = np.ones(image.shape[:2], bool) if kept is None else kept
    assert_array_equal(found.labels != found.ignored, kept)
    assert measure.label(found.labels + 1, connectivity=1).max(initial=0) == found.n
    parts = measure.regionprops(found.labels + 1, image.astype(float))
    assert found.counts.tolist() == [part.area for part in parts] == sorted(found.counts, reverse=True)
    assert found.boxes.tolist() == [list(part.bbox) for part in parts]
    assert_allclose(found.centers, np.reshape([part.intensity_mean for part in parts], found.centers.shape))


@pytest.mark.parametrize("n", [1, 2, 8, 255, 256, 1024])
@pytest.mark.parametrize("image", [PHOTO, samples.camera()], ids=["colour", "grey"])
def test_a_photograph_gives_n_connected_regions(image, n):
    found = sm.regions(image, n)
    check(found, image)
    assert found.n == n and found.labels.dtype == (np.uint8 if n <= 255 else np.uint16)


@given(
    st.sampled_from([(1, 1), (1, 300), (300, 1), (2, 3), (17, 31), (2, 50_000)]),
    st.sampled_from([(), (1,), (2,), (3,)]),
    st.integers(1, 20),
    st.sampled_from([0, 0.5, 0.9, 0.9999, 1]),
    st.sampled_from([1, 2, 256]),
)
def test_any_image_and_mask_gives_a_sound_result(shape, channels, n, share, levels):
    rng = np.random.default_rng(n)
    image = rng.integers(0, levels, shape + channels, np.uint8)
    kept = rng.random(shape) < (share if image.size < 10_000 else share**0.001)
    found, sizes = (
        sm.regions(image, n, mask=kept),
        np.bincount(measure.label(kept, connectivity=1).ravel())[1:],
    )
    islands, specks = sizes.size, (100 * sizes < sizes.max(initial=0)).sum()
    check(found, image, kept)
    assert islands <= found.n <= max(n + specks, islands)
    assert levels > 1 or found.n == islands


@pytest.mark.parametrize("shape", [(40, 50), (700, 900), (700, 900, 3)])
@pytest.mark.parametrize("n", [8, 100])
def test_noise_gives_n_connected_regions(shape, n):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    found = sm.regions(image, n)
    check(found, image)
    assert found.n == n


@pytest.mark.parametrize("shape", [(24, 32), (150, 200), (301, 403)])
def test_flat_shapes_are_found_to_the_pixel_and_no_more(shape):
    truth = shapes(*shape)
    found = sm.regions(PALETTE[truth])
    assert_array_equal(found.labels, truth)
    assert_array_equal(found.centers, PALETTE)
    assert_array_equal(found.render(), PALETTE[truth], strict=True)


def test_a_large_drawing_loses_only_tips_narrower_than_a_cell():
    truth, cell = shapes(3000, 4000), 18
    found, triangle = sm.regions(PALETTE[truth]), truth == 4
    tips = triangle & ~ndimage.grey_opening(triangle, cell)
    assert found.n == 5 and (found.labels == truth)[~tips].all()
    assert (found.labels != truth).sum() < cell**2 / 2


def test_borders_stay_sharp_in_a_large_noisy_image():
    truth = shapes(1500, 2000)
    image = PALETTE[truth] + np.random.default_rng(0).integers(0, 30, (*truth.shape, 3), np.uint8)
    border = (truth[1:] != truth[:-1]).sum() + (truth[:, 1:] != truth[:, :-1]).sum()
    assert (sm.regions(image, 5).labels != truth).sum() < border / 10


def test_a_large_photograph_gives_about_the_regions_of_its_thumbnail():
    image = samples.coffee()
    large = np.asarray(Image.fromarray(image).resize((3000, 2000), Image.Resampling.BICUBIC))
    assert sm.metrics.covering(sm.regions(image).labels, sm.regions(large).labels[2::5, 2::5]) > 0.8


def test_tiny_images_and_ramps_are_split():
    assert sm.regions([[0, 50], [100, 200]]).labels.tolist() == [[0, 1], [2, 3]]
    assert sm.regions(np.tile(np.arange(256.0), (100, 1))).n == 8


@pytest.mark.parametrize("shape", [(0, 5), (5, 0, 3)])
def test_an_empty_image_has_no_regions(shape):
    found = sm.regions(np.zeros(shape, np.uint8))
    assert (found.n, found.labels.shape, found.boxes.shape) == (0, shape[:2], (0, 4))
    assert found.render().shape == shape


@pytest.mark.parametrize(
    "store",
    [
        np.asfortranarray,
        Image.fromarray,
        lambda image: image[::-1].copy()[::-1],
        lambda image: image.astype(">u2") * 257,
        lambda image: image.astype(np.int16) - 1000,
        lambda image: image.astype(np.float16),
        lambda image: image.astype(np.int64) + 2**62,
        lambda image: image / 255,
        lambda image: (image - 128.0) * 2.0**1016,
        lambda image: image * 2.0**-1070,
        lambda image: np.dstack([image, np.full(image.shape[:2], 255, np.uint8)]),
    ],
)
def test_storage_and_units_do_not_matter(store):
    found = sm.regions(store(PHOTO))
    assert_array_equal(found.labels, sm.regions(PHOTO).labels)
    assert np.isfinite(found.centers).all()


def test_bgr_gives_the_same_regions_in_its_own_order():
    rgb, bgr = sm.regions(PHOTO), sm.regions(PHOTO[..., ::-1], channels="bgr")
    assert_array_equal(bgr.labels, rgb.labels)
    assert_array_equal(bgr.centers, rgb.centers[:, ::-1])
    assert_array_equal(bgr.render(), rgb.render()[..., ::-1])


def test_a_wild_pixel_does_not_flatten_the_rest():
    truth = shapes(300, 400)
    image = PALETTE[truth, 0].astype(np.float32) + truth * 50
    image[3, 3] = -3.39e38
    assert sm.metrics.covering(truth, sm.regions(image).labels) > 0.99


def test_every_way_of_leaving_pixels_out_agrees():
    y, x = np.ogrid[: len(PHOTO), : PHOTO.shape[1]]
    kept = ((y - 70) ** 2 + (x - 90) ** 2 < 3600) & (x != 100)
    expected = sm.regions(PHOTO, mask=kept)
    check(expected, PHOTO, kept)
    assert expected.n == 8
    for image in (
        np.where(kept[..., None], PHOTO, np.nan),
        np.where(kept[..., None], PHOTO, -np.inf).astype(np.float32),
        np.dstack([PHOTO, kept * np.uint8(255)]),
        np.ma.array(PHOTO * kept[..., None], mask=np.dstack([~kept] * 3)),
    ):
        assert_array_equal(sm.regions(image).labels, expected.labels)
    assert (expected.render(fill=7)[~kept] == 7).all()
    grey = PHOTO[..., 1]
    assert_array_equal(
        sm.regions(np.dstack([grey, kept * np.uint8(255)]), channels="la").labels,
        sm.regions(grey, mask=kept).labels,
    )


def test_nodata_and_a_channel_axis():
    image = PHOTO.astype(np.int16)
    image[:20, :50] = -9999
    expected = sm.regions(PHOTO, mask=image[..., 0] >= 0)
    found = sm.regions(np.moveaxis(image, -1, 0), nodata=-9999, channel_axis=0)
    assert_array_equal(found.labels, expected.labels)
    assert_array_equal(found.centers, expected.centers)
    assert_array_equal(found.render()[:, :20, :50], np.full((3, 20, 50), -9999))


@pytest.mark.parametrize("noise", [1, 9], ids=["drawing", "noisy"])
@pytest.mark.parametrize("bands", [5, 8, 70])
def test_every_one_of_many_bands_counts(bands, noise):
    truth = shapes(150, 200)
    image = np.random.default_rng(0).integers(0, noise, (*truth.shape, bands), np.uint8)
    for shape in range(1, 5):  # Each shows in one of the last bands alone.
        image[truth == shape, -shape] += 200
    found = sm.regions(image, 5, channel_axis=-1)
    check(found, image)
    assert (found.labels == truth).mean() > 0.999


def test_specks_of_a_mask_do_not_crowd_out_the_regions():
    clean = np.zeros(PHOTO.shape[:2], bool)
    clean[10:120, 20:180] = True
    clean[50:60, 70:90] = False
    ragged = clean.copy()
    ragged[2, ::2] = ragged[55, 75:80] = ragged[30:100:3, 190] = True
    found, specks = sm.regions(PHOTO, mask=ragged), 100 + 1 + 24
    check(found, PHOTO, ragged)
    assert found.n == 8 + specks
    assert_array_equal(found.labels[clean], sm.regions(PHOTO, mask=clean).labels[clean])
    assert_array_equal(found.labels[2, ::2], np.arange(9, 109))


def test_a_piece_as_large_as_the_average_region_is_no_speck():
    kept = np.ones(PHOTO.shape[:2], bool)
    kept[12, :13] = kept[:13, 12] = False
    assert sm.regions(PHOTO, 8, mask=kept).n == 9
    assert sm.regions(PHOTO, 200, mask=kept).n == 200


def test_a_small_masked_area_is_treated_as_a_picture_of_its_own():
    image, kept = (np.pad(each, ((700, 5), (3, 900))) for each in (PHOTO[..., 0], np.ones(PHOTO.shape[:2])))
    assert_array_equal(sm.regions(image, mask=kept).labels[700:-5, 3:-900], sm.regions(PHOTO[..., 0]).labels)


def test_a_cut_finer_than_the_thumbnail_still_separates():
    kept = np.ones((900, 1200), bool)
    kept[:, 701] = False
    found = sm.regions(np.zeros(kept.shape, np.uint8), mask=kept)
    assert found.boxes.tolist() == [[0, 0, 900, 701], [0, 702, 900, 1200]]


@pytest.mark.parametrize(("side", "dtype"), [(22, np.uint8), (24, np.uint16), (364, np.uint32)])
def test_labels_widen_for_a_mask_of_many_pieces(side, dtype):
    kept = np.indices((side, side)).sum(axis=0) % 2 == 0
    found = sm.regions(np.zeros(kept.shape, np.uint8), mask=kept)
    assert found.labels.dtype == dtype
    assert_array_equal(found.labels[kept], np.arange(kept.sum()))
    assert_array_equal(found.render(fill=1), ~kept)


def test_threads_do_not_matter():
    image = samples.coffee().repeat(3, axis=0).repeat(3, axis=1)
    with threads(1):
        alone = sm.regions(image)
    with threads(3):
        shared = sm.regions(image)
    assert_array_equal(shared.labels, alone.labels)
    assert_array_equal(shared.centers, alone.centers)


def test_a_result_shares_nothing_and_pickles():
    image = PHOTO.copy()
    found = sm.regions(image)
    assert_array_equal(image, PHOTO)
    for array in (image, found.counts, found.centers, found.boxes):
        array.fill(0)
    check(pickle.loads(pickle.dumps(found)), PHOTO)
    assert_allclose(found.fractions * found.labels.size, found.counts)


@pytest.mark.parametrize(
    ("image", "options", "error", "message"),
    [
        (np.zeros(5), {}, ValueError, "2-D"),
        ([1, 2, 3], {}, ValueError, "2-D"),
        (np.zeros((3, 8, 8)), {}, ValueError, "2-D image.*channel_axis"),
        (np.zeros((3, 8, 8)), {"channel_axis": None}, ValueError, "2-D"),
        (np.zeros((2, 8, 8, 3)), {}, ValueError, "2-D"),
        ("photo.jpg", {}, TypeError, "image is a str"),
        (PHOTO, {"n": 0}, ValueError, "n is 0"),
        (PHOTO, {"n": 1025}, ValueError, "n is 1025"),
        (PHOTO, {"n": 2.0}, TypeError, "n is 2.0"),
        (PHOTO, {"mask": np.ones((2, 2))}, ValueError, "mask has shape"),
        (PHOTO, {"channels": "hsv"}, ValueError, "channels is 'hsv'"),
    ],
)
def test_bad_arguments_are_refused(image, options, error, message):
    with pytest.raises(error, match=message):
        sm.regions(image, **options)


def test_regions_agree_with_people(data):
    scores = scoring.score_each(data / "bsds")
    for half in (scores[::2], scores[1::2]):
        mean = scoring.Scores(*half.mean(axis=0))
        assert mean.covering >= 0.56 and mean.variation <= 1.85


@pytest.mark.slow
def test_regions_beat_the_best_felzenszwalb(data):
    assert scoring.best_felzenszwalb(data / "bsds") == scoring.FELZENSZWALB
    peer = scoring.mean_scores(data / "bsds", scoring.felzenszwalb)
    assert scoring.mean_scores(data / "bsds").covering >= peer.covering + 0.03
