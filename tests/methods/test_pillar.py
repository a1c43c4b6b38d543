import pickle
import tracemalloc

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data as samples

import segmeans as sm
from segmeans._cluster.refining import Band
from segmeans._model.storage import from_json, to_json
from segmeans.features import convert, softmax, wiener, zscore
from segmeans.methods import Pillar
from tests.reference.cluster.pillar_points import pillars

PHOTO = samples.astronaut()[::2, ::2]
GREY = PHOTO[..., 1]


def points_of(image, method):
    """The paper's first three steps, from the public functions."""
    image = wiener(image) if method.denoise else image
    converted = convert(image, method.space, hue=method.hue, max_value=255)
    normalise = {"softmax": softmax, "zscore": zscore, None: np.float64}[method.normalize]
    return normalise(converted.reshape(image.shape[0] * image.shape[1], -1))


def class_means(points, labels):
    return np.array([points[labels == label].mean(axis=0) for label in range(labels.max() + 1)])


def nearest(points, centers):
    return ((points[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)


def agreement(a, b):
    return (np.asarray(a) == np.asarray(b)).mean()


OPTIONS = [
    Pillar(),
    Pillar("hsl", "linear", normalize="zscore"),
    Pillar("hsv", denoise=False, fraction=0.5),
    Pillar("lab", normalize=None),
    Pillar("native", normalize=None, denoise=False),
    Pillar("native", alpha=0.1, beta=0.2),
]


@pytest.mark.parametrize("method", OPTIONS, ids=repr)
@pytest.mark.parametrize("image", [PHOTO, GREY], ids=["colour", "grey"])
def test_classes_are_a_fixed_point_of_k_means_on_every_pixel(image, method):
    result, points = sm.segment(image, 5, method=method), points_of(image, method)
    labels = result.labels.ravel()
    assert agreement(nearest(points, class_means(points, labels)), labels) > 0.999
    np.testing.assert_array_equal(result.centers, class_means(image.reshape(-1, *image.shape[2:]), labels))


@pytest.mark.parametrize("method", OPTIONS, ids=repr)
def test_a_small_image_gets_the_plain_pipeline(method):
    image = PHOTO[::6, ::6]
    points = points_of(image, method)
    labels = nearest(points, points[pillars(points, 4, None, method.alpha, method.beta)])
    for _ in range(100):
        labels = nearest(points, class_means(points, labels))
    assert sm.metrics.rand_index(sm.segment(image, 4, method=method).labels.ravel(), labels) > 0.998


@pytest.mark.parametrize("k", [2, 7, 40])
def test_skipping_pixels_far_from_a_boundary_changes_no_label(k):
    noise = np.random.default_rng(k).integers(0, 256, PHOTO.shape, np.uint8)
    for image, mask in ((PHOTO, None), (PHOTO, GREY > 50), (noise, None)):
        result = sm.segment(image, k, method="pillar", mask=mask)
        again = result.model.segment(image, mask=mask)
        assert (
            result.k == k and (again.labels == result.labels).all() and (again.counts == result.counts).all()
        )


@st.composite
def images(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    shape = draw(st.sampled_from([(1,), (2,), (9,), (6, 1), (7, 9), (2, 3, 5), (70, 90)]))
    depth, dtype = (
        draw(st.sampled_from([1, 1, 2, 3, 3, 7])),
        draw(st.sampled_from(["u1", "u1", "i8", "f8", "f8"])),
    )
    dtype = "u1" if depth == 3 and dtype == "i8" else dtype
    palette = rng.integers(0, 256, (draw(st.sampled_from([1, 2, 3, 6, 500])), depth)).astype(dtype)
    if dtype == "i8":
        palette += draw(st.sampled_from([0, -(2**40)]))
    elif dtype == "f8":
        palette = palette / 255
        if depth != 3:
            palette = (palette - draw(st.sampled_from([0, 0.5]))) * draw(
                st.sampled_from([1, 1.7e308, 1e-320])
            )
    picks = rng.integers(0, len(palette), shape)
    image = palette[np.sort(picks) if draw(st.booleans()) else picks]
    mask = rng.random(shape) >= draw(st.sampled_from([0, 0, 0.3, 1]))
    if dtype == "f8" and draw(st.booleans()):
        image[rng.random(shape) < 0.1, 0] = np.nan
    return image, mask


@settings(max_examples=150)
@given(
    images(), st.sampled_from([1, 2, 3, 8]), st.sampled_from([Pillar(), Pillar(denoise=False), *OPTIONS[4:]])
)
def test_promises(drawn, k, method):
    image, mask = drawn
    options = {"mask": mask, "channel_axis": -1}
    kept = mask & np.isfinite(image).all(axis=-1)
    distinct = len(np.unique(image[kept], axis=0))
    result = sm.segment(image, k, method=method, **options)
    assert ((result.labels != 255) == kept).all()
    assert result.k == min(k, distinct) == len(np.unique(result.centers, axis=0))
    assert result.counts.tolist() == np.bincount(result.labels[kept]).tolist() and result.counts.all()

    centers = result.centers.reshape(result.k, image.shape[-1])
    assert (np.diff((centers / 1024).sum(axis=1)) >= 0).all()
    for label, center in enumerate(centers):
        members = image[result.labels == label]
        assert (members.min(axis=0) <= center).all() and (center <= members.max(axis=0)).all()
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(result.model)).segment(image, **options).labels, result.labels
    )
    np.testing.assert_array_equal(
        sm.segment(np.asfortranarray(image), k, method=method, **options).labels, result.labels
    )

    fitted = sm.fit([image, image], k, method=method, **options)
    assert min(distinct, 1) <= fitted.k <= min(k, distinct)
    assert pickle.loads(pickle.dumps(fitted)).segment(image, **options).counts.sum() == kept.sum()
    segmenter = sm.Segmenter(k, method=method, **options)
    first, other = segmenter(image), segmenter(image[::-1] // 2)
    np.testing.assert_array_equal(first.labels, result.labels)
    np.testing.assert_array_equal(other.model.segment(image[::-1] // 2, **options).labels, other.labels)


@pytest.fixture
def _one_thread():
    before = sm.set_threads(1)
    yield
    sm.set_threads(before)


@pytest.mark.usefixtures("_one_thread")
def test_threads_and_channel_order_change_no_bit():
    image = samples.coffee()
    alone = sm.segment(image, 6, method="pillar")
    sm.set_threads(3)
    shared = sm.segment(image[..., ::-1], 6, method="pillar", channels="bgr")
    np.testing.assert_array_equal(alone.labels, shared.labels)
    np.testing.assert_array_equal(alone.model._classifier.rule.anchors, shared.model._classifier.rule.anchors)


@pytest.mark.parametrize("denoise", [True, False])
def test_one_channel_ignores_dtype_and_offset(denoise):
    method = Pillar(denoise=denoise)
    expected = sm.segment(GREY, 4, method=method).labels
    for image in (GREY.astype("f8"), GREY.astype("i8") + 2**60, GREY * 2.0**-900):
        np.testing.assert_array_equal(sm.segment(image, 4, method=method).labels, expected)


def test_thresholds_exist_only_when_grey_alone_decides():
    result = sm.segment(GREY, 4, method=Pillar(denoise=False))
    np.testing.assert_array_equal(result.labels, np.digitize(GREY, result.thresholds, right=True))
    assert sm.segment(GREY, 4, method="pillar").thresholds is None


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize(
    ("method", "spots"), [(Pillar(), [200]), (Pillar(normalize="zscore", denoise=False), [120, 250])]
)
def test_pixels_that_the_sample_misses_still_get_a_class(depth, method, spots):
    image, expected = np.full((600, 600, depth), 10, np.uint8), [360_000 - len(spots)] + [1] * len(spots)
    image[77, 78 : 78 + len(spots)] = np.array(spots)[:, None]
    assert sm.segment(image, 5, method=method).counts.tolist() == expected
    assert sm.fit(image, 5, method=method).segment(image).counts.tolist() == expected


def test_rounding_in_a_grey_picture_is_not_taken_for_colour():
    grey = np.repeat(GREY[..., None] / 255, 3, axis=2)
    jittered = grey * np.random.default_rng(0).uniform(1 - 1e-7, 1 + 1e-7, grey.shape)
    assert agreement(*(sm.segment(each, 4, method="pillar").labels for each in (grey, jittered))) > 0.999


def test_pixels_left_out_have_no_influence():
    mask = np.random.default_rng(0).random(GREY.shape) > 0.2
    expected = sm.segment(PHOTO, 4, method="pillar", mask=mask).labels
    cutout = np.dstack([np.where(mask[..., None], PHOTO, 255), mask]).astype(np.uint8)
    np.testing.assert_array_equal(sm.segment(cutout, 4, method="pillar").labels, expected)


def test_a_band_grows_past_what_was_expected():
    band, piece = Band(np.array([[0.0], [1.0]]), 1.0, 0), np.float32([[0.9] * 50, [0] * 50, range(50)])
    for block in (0, 100, 200):
        band.add(block, piece)
    labels = np.zeros(300, np.uint8)
    band.relabel(np.array([[0.0], [1.0]]), labels)
    assert labels.tolist() == ([1] * 50 + [0] * 50) * 3


def test_more_than_255_classes():
    result = sm.segment(PHOTO[::3, ::3], 300, method="pillar")
    assert result.k == 300 and result.counts.all()
    np.testing.assert_array_equal(result.model.segment(PHOTO[::3, ::3]).labels, result.labels)


def test_a_model_keeps_its_white():
    model = sm.fit(PHOTO, 4, method="pillar")
    np.testing.assert_array_equal(model.segment(PHOTO.astype(float)).labels, model.segment(PHOTO).labels)
    with pytest.raises(ValueError, match="max_value, which is 255"):
        model.segment(PHOTO.astype(np.uint16) * 257)


@pytest.mark.parametrize(
    "damage", [{"space": "lab"}, {"noise": [1.0]}, {"gains": []}, {"lows": [0, 0, "x"]}, {"max_value": 0}]
)
def test_an_unsound_recipe_is_refused(damage):
    stored = to_json(sm.fit(PHOTO[:9], 2, method="pillar"))
    with pytest.raises((TypeError, ValueError)):
        from_json({**stored, "recipe": {**stored["recipe"], **damage}})


@pytest.mark.usefixtures("_one_thread")
def test_memory_stays_under_32_bytes_a_pixel():
    bands = (
        np.random.default_rng(0).integers(0, 256, (512, 512, 12), np.uint8) // 8
        + samples.camera()[..., None] // 2
    )
    for image in (samples.astronaut(), bands):
        sm.segment(image[:99], 5, method="pillar", channel_axis=-1)
        tracemalloc.start()
        sm.segment(image, 5, method="pillar", channel_axis=-1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 32 * 512 * 512


def test_a_stream_is_sampled_evenly_and_shares_one_noise():
    frames = [np.full((200, 200), 0, np.uint8)] * 3 + [np.full((10, 100), 200, np.uint8)] * 120
    assert sm.fit(frames, 1, method="pillar").centers.tolist() == [100]
    recipe = sm.fit([*frames, np.uint8([[100]])], 2, method="pillar")._classifier.rule.recipe
    assert recipe.means[0] / recipe.scales[0] == pytest.approx(100, abs=2)

    stack = np.stack([GREY, GREY // 4])
    whole = sm.segment(stack, 3, method="pillar", channel_axis=None)
    model = sm.fit(iter(stack), 3, method="pillar")
    assert model._classifier.rule.recipe.noise == pytest.approx(
        whole.model._classifier.rule.recipe.noise, rel=1e-5
    )
    assert agreement(model.segment(stack, channel_axis=None).labels, whole.labels) > 0.98


@pytest.mark.parametrize(
    ("image", "method"), [(PHOTO, Pillar()), (GREY, Pillar()), (GREY, Pillar(denoise=False))]
)
@pytest.mark.parametrize("k", [4, 24])
def test_video_keeps_ids_and_does_not_flicker(image, method, k):
    segmenter = sm.Segmenter(k, method=method)
    first = segmenter(image)
    for _ in range(2):
        np.testing.assert_array_equal(segmenter(image).labels, first.labels)
    assert segmenter(np.zeros_like(image)).k == k
    assert (segmenter(image, mask=np.zeros(GREY.shape)).labels == 255).all()
    np.testing.assert_array_equal(segmenter(image).labels, first.labels)
    if k == 4 and first.thresholds is None:  # Thresholds keep their ids by their order.
        for gain in (0.9, 0.8, 0.7):
            assert agreement(segmenter((image * gain).astype(np.uint8)).labels, first.labels) > 0.95


@pytest.mark.parametrize(("bands", "method"), [(slice(3), Pillar()), (1, Pillar(denoise=False))])
def test_video_recovers_from_a_cut(bands, method):
    segmenter, image = sm.Segmenter(5, method=method), samples.coffee()[::2, ::2, bands]
    segmenter(PHOTO[..., bands])
    results, points = (segmenter(image), sm.segment(image, 5, method=method)), points_of(image, method)
    tracked, fresh = (sm.metrics.variance_within(points, result.labels.ravel()) for result in results)
    assert tracked < 1.04 * fresh


@pytest.mark.parametrize("chunks", [(100, 70), (256, 256), (255, 128)])
@pytest.mark.parametrize("image", [PHOTO, GREY], ids=["colour", "grey"])
def test_dask_denoises_across_block_borders(image, chunks):
    mask = np.random.default_rng(0).random(GREY.shape) > 0.1
    eager = sm.segment(image, 3, method="pillar", mask=mask)
    lazy = sm.segment(da.from_array(image, chunks + image.shape[2:]), 3, method="pillar", mask=mask)
    found, expected = (result.model._classifier.rule.recipe for result in (lazy, eager))
    assert found.noise == pytest.approx(
        expected.noise, rel=1e-4
    )  # Each pixel once, with its true neighbours.
    assert found.gains == pytest.approx(expected.gains, rel=0.02)  # These come from the sample.
    labels = lazy.labels.compute()
    np.testing.assert_array_equal(labels, lazy.model.segment(image, mask=mask).labels)
    np.testing.assert_allclose(lazy.centers, class_means(image[mask], labels[mask]))
    assert agreement(labels, eager.labels) > 0.99


def test_dask_without_a_pixel_or_without_denoising():
    lazy, method = da.from_array(GREY, 100), Pillar(denoise=False)
    assert sm.segment(lazy, 3, method="pillar", mask=np.zeros(GREY.shape)).k == 0
    result = sm.segment(lazy, 3, method=method)
    labels = result.labels.compute()
    np.testing.assert_array_equal(labels, np.digitize(GREY, result.thresholds, right=True))
    np.testing.assert_allclose(result.centers, class_means(GREY.ravel(), labels.ravel()))
    assert agreement(labels, sm.segment(GREY, 3, method=method).labels) > 0.99


@pytest.mark.parametrize(
    "option",
    [
        {"space": "xyz"},
        {"hue": 1},
        {"max_value": 0},
        {"normalize": "l2"},
        {"denoise": "no"},
        {"alpha": -1},
        {"beta": None},
        {"fraction": 0},
        {"fraction": 5},
    ],
)
def test_bad_options(option):
    with pytest.raises((TypeError, ValueError), match=f"^{next(iter(option))} is"):
        Pillar(**option)


def test_fitting_one_image_gives_the_classes_of_segmenting_it():
    image = samples.astronaut()
    fitted = sm.fit(image, 5, method="pillar").segment(image)
    np.testing.assert_array_equal(fitted.labels, sm.segment(image, 5, method="pillar").labels)
