"""Inputs that break other tools. Each stands for a kind, so it runs in every method that it applies to."""

import numpy as np
import pytest
from PIL import Image

import segmeans as sm
from segmeans._drawing import find_window
from tests.judge import DTYPES, GREY_METHODS, METHODS, assert_same, method_for
from tests.objects.masks import ball

every_method = pytest.mark.parametrize("method", METHODS)
least_variance = pytest.mark.parametrize("method", ["auto", "optimal", "kmeans"])
by_colour = pytest.mark.parametrize("method", ["auto", "kmeans", "pillar"])
# Pillar's filter mixes neighbours, so which of a handful of pixels go together is not a fact about values.
pointwise = pytest.mark.parametrize(
    "method", ["auto", *GREY_METHODS, "kmeans", pytest.param(sm.methods.Pillar(denoise=False), id="pillar")]
)


def u8(*values):
    return np.array(values, np.uint8)


def labels(image, k, method, **options):
    return sm.segment(image, k, method=method, **options).labels.ravel().tolist()


@every_method
@pytest.mark.parametrize("shape", [(9, 9), (9, 9, 3), (1, 1), (1,), (200, 200), (200, 200, 3)])
@pytest.mark.parametrize("value", [np.uint8(7), np.uint8(0), np.uint16(65535), np.float32(0.25)])
def test_a_blank_frame_is_one_class(method, shape, value):
    result = sm.segment(np.full(shape, value), 3, method=method)
    assert result.k == 1 and not result.labels.any()
    assert (result.centers == value).all()
    assert result.thresholds is None or result.thresholds.size == 0


@every_method
@pytest.mark.parametrize("k", [3, 255, 256, 1024])
def test_fewer_values_than_k(method, k):
    result = sm.segment(u8(0, 255), k, method=method)
    assert (result.labels.tolist(), result.k, result.centers.tolist()) == ([0, 1], 2, [0, 255])
    assert result.labels.dtype == (np.uint8 if k <= 255 else np.uint16)


@pytest.mark.parametrize("method", ["optimal", "kmeans", "pillar", sm.methods.KMeans("lab", max_value=255)])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_one_class_has_the_mean_as_its_centre(method, dtype):
    image = (np.random.default_rng(0).random((300, 301, 3)) ** 2 * 255).astype(dtype)
    for some in [image[..., 0]] + [image] * (method != "optimal"):
        result = sm.segment(some, 1, method=method_for(method, some))
        assert not result.labels.any()
        np.testing.assert_allclose(result.centers[0], some.mean(axis=(0, 1), dtype=float), rtol=1e-12)


@least_variance
@pytest.mark.parametrize("dtype", DTYPES[1:])
@pytest.mark.parametrize(
    ("values", "k", "expected"),
    [
        pytest.param((3, 6, 7, 9), 2, [0, 1, 1, 1], id="optimum"),
        pytest.param((4, 6, 8), 2, [0, 1, 1], id="tie"),
        pytest.param((1, 3, 3, 5, 8), 3, [0, 1, 1, 1, 2], id="tie-of-three"),
    ],
)
def test_the_optimum_and_its_ties(method, dtype, values, k, expected):
    assert labels(np.array(values, dtype), k, method) == expected
    assert labels(np.tile(np.array(values, dtype), 7001), k, method) == expected * 7001


@pointwise
def test_thresholds_are_on_the_right_side(method):
    assert labels(u8(10, 100, 200), 3, method) == [0, 1, 2]
    assert labels(u8(0, 1, 254, 255), 4, method) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("method", "channels"), [*((name, ()) for name in METHODS), ("kmeans", (3,)), ("pillar", (3,))]
)
def test_a_tiny_class(method, channels):
    image = np.full((3000, 3000, *channels), 10, np.uint8)
    image[1234, 567] = 200
    result = sm.segment(image, 2, method=method)
    assert result.counts.tolist() == [8_999_999, 1] and result.labels[1234, 567] == 1


@pointwise
@pytest.mark.parametrize("repeats", [1, 10_000])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("values", "k", "expected"),
    [
        pytest.param((0, 0.0007, 0.1257), 3, [0, 1, 2], id="close"),
        pytest.param((1000, 1001, 1009, 1010), 2, [0, 0, 1, 1], id="offset"),
        pytest.param((0, 1, np.nan, 9, 10), 2, [0, 0, 255, 1, 1], id="nan"),
        pytest.param((0, -np.inf, np.inf, 9), 2, [0, 255, 255, 1], id="infinity"),
    ],
)
def test_floats(method, repeats, dtype, values, k, expected):
    assert labels(np.tile(np.array(values, dtype), repeats), k, method) == expected * repeats


@least_variance
def test_nan(method):
    assert labels(np.array([0, 1, np.nan, 9]), 2, method) == [0, 0, 255, 1]


@least_variance
@pytest.mark.parametrize("repeats", [1, 10_000])
@pytest.mark.parametrize("dtype", ["u2", "i4", "u8", "f4", "f8"])
def test_the_dtype_does_not_move_the_cut(method, dtype, repeats):
    assert (
        labels(np.tile(np.array([0, 100, 110, 60000], dtype), repeats), 3, method) == [0, 1, 1, 2] * repeats
    )


@pytest.mark.parametrize("method", [*GREY_METHODS, "kmeans"])
@pytest.mark.parametrize(("dtype", "low"), [("u2", 0), ("i2", -32768), ("i4", 10**9), ("f4", -5)])
def test_full_16_bits(method, dtype, low):
    result = sm.segment(np.arange(low, low + 65536).astype(dtype), 4, method=method)
    np.testing.assert_array_equal(result.labels, np.arange(65536) // 16384)


@pointwise
@pytest.mark.parametrize("repeats", [1, 10_000])
@pytest.mark.parametrize(
    ("dtype", "low"),
    [("i8", 2**40), ("i8", 2**62 + 1), ("i8", -(2**63)), ("u8", 2**64 - 10), ("u4", 2**32 - 10)],
)
def test_wide_integers(method, repeats, dtype, low):
    image = np.tile(np.array([low, low + 1, low + 9], dtype), repeats)
    assert labels(image, 2, method) == [0, 0, 1] * repeats
    np.testing.assert_array_equal(sm.segment(image, 3, method=method).render(), image, strict=True)


@pointwise
def test_a_no_data_value(method):
    assert labels(np.array([-9999, 0.1, 0.2, 0.8, 0.9]), 2, method, nodata=-9999) == [255, 0, 0, 1, 1]


@pointwise
def test_a_mask(method):
    image = u8(0, 0, 100, 110, 200, 210)
    assert labels(image, 2, method, mask=image) == [255, 255, 0, 0, 1, 1]
    assert labels(np.ma.masked_equal(image, 0), 2, method) == [255, 255, 0, 0, 1, 1]


@by_colour
@pytest.mark.parametrize("colour", [(0, 159, 60), (255, 255, 255), (1, 0, 254)])
def test_a_solid_colour_is_not_shifted(method, colour):
    result = sm.segment(np.full((9, 9, 3), colour, np.uint8), 1, method=method)
    assert result.centers.tolist() == [list(colour)]


@every_method
def test_no_duplicate_centres(method):
    result = sm.segment(u8([[0, 0, 0]] * 3 + [[255, 255, 255]] * 3), 3, method=method)
    assert result.counts.tolist() == [3, 3]


@every_method
def test_transparent_pixels_are_not_counted(method):
    result = sm.segment(u8([[0, 0, 0, 0]] * 3 + [[255, 194, 0, 255]]), 1, method=method)
    assert result.centers.tolist() == ([190] if method in GREY_METHODS else [[255, 194, 0]])
    assert (result.counts.tolist(), result.labels.tolist()) == ([1], [[255, 255, 255, 0]])


@every_method
def test_sums_over_a_4k_frame_are_exact(method):
    assert (sm.segment(np.full((2160, 3840, 3), 201, np.uint8), 1, method=method).centers == 201).all()


@by_colour
@pytest.mark.parametrize("side", [2, 400])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_close_colours_stay_apart(method, side, dtype):
    image = np.full((side, side, 3), 100, dtype)
    image[side // 2 :, :, 0] = 102
    result = sm.segment(image, 2, method=method_for(method, image))
    assert result.centers.tolist() == [[100, 100, 100], [102, 100, 100]]


@every_method
@pytest.mark.parametrize("shape", [(40, 50), (40, 50, 3)])
@pytest.mark.parametrize("dtype", ["f8", "f4", "u2", "i8"])
def test_fit_and_apply_in_other_dtypes(method, shape, dtype):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    result = sm.segment(image, 5, method=method)
    assert_same(result.model.segment(image.astype(dtype)), result)


def test_red_is_not_split_in_two():
    reds = u8([[255, 0, 4], [255, 4, 0]])
    circular, linear = (sm.features.convert(reds, "hsl", hue=hue)[0] for hue in ("circular", "linear"))
    assert np.linalg.norm(circular[0] - circular[1]) < 0.05
    assert 0.95 < np.linalg.norm(linear[0] - linear[1]) <= 1


@every_method
@pytest.mark.parametrize("mode", ["CMYK", "P", "LA"])
def test_pillow_modes_are_read_as_shown(method, mode):
    result = sm.segment(Image.new("RGB", (5, 4), "red").convert(mode), method=method)
    assert result.centers.tolist() == ([76] if method in GREY_METHODS or mode == "LA" else [[255, 0, 0]])
    assert result.counts.tolist() == [20]


def test_wiener_on_flat_and_8_bit_input():
    for flat in (np.zeros((5, 5)), np.full((5, 5), 100, np.uint8)):
        np.testing.assert_array_equal(sm.features.wiener(flat), flat)
    filtered = sm.features.wiener(u8([10, 10, 200, 10, 10]))
    assert filtered.min() >= 10 and filtered.max() <= 200


@every_method
@pytest.mark.parametrize("shape", [(150, 160), (150, 160, 3)])
def test_a_still_frame_does_not_flicker(method, shape):
    frame = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    segmenter = sm.Segmenter(5, method=method)
    first, *rest = (segmenter(frame).labels for _ in range(3))
    np.testing.assert_array_equal(rest, [first, first])


def leave_out(how, image, gone):
    """The image and the keywords that leave out the pixels where `gone` is true."""
    return {
        "nodata": (np.where(gone, -9999, image), {"nodata": -9999}),
        "mask": (np.where(gone, 5000, image), {"mask": ~gone}),
        "masked": (np.ma.array(np.where(gone, 5000, image), mask=gone), {}),
        "nan": (np.where(gone, np.nan, image), {}),
    }[how]


every_way_to_leave_out = pytest.mark.parametrize("how", ["nodata", "mask", "masked", "nan"])
fitted_or_within_reach = pytest.mark.parametrize(
    ("segment", "label"), [(sm.segment, 1), (sm.Model.from_centers([100], within=10).segment, 0)]
)


@every_way_to_leave_out
@fitted_or_within_reach
def test_no_data_in_a_filled_hole_is_not_measured(how, segment, label):
    square = np.pad(np.full((10, 10), 100.0), 5)
    image, options = leave_out(how, square, ball(square.shape, (9, 9), 1))
    table = segment(image, **options).objects(label, np.asarray(image), fill_holes=True).table()
    assert [table[f"intensity_{name}"].tolist() for name in ("mean", "min", "max")] == [[100]] * 3
    assert (table["area"].tolist(), table["on_edge"].tolist()) == ([100], [False])


@every_way_to_leave_out
@fitted_or_within_reach
def test_a_disc_halved_by_the_edge_of_what_was_seen(how, segment, label):
    discs = (ball((30, 70), (15, 15), 8) | ball((30, 70), (18, 45), 8)) * 100.0
    image, options = leave_out(how, discs, np.indices(discs.shape)[1] > 45)
    result = segment(image, **options)
    for each in result, result.smooth(1):
        assert each.objects(label).on_edge.tolist() == [False, True]


def test_pixels_out_of_reach_were_seen():
    image = np.pad(np.pad([[10.0]], 1, constant_values=100), 2)
    found = sm.Model.from_centers([100], within=10).segment(image).objects(0, image, fill_holes=True)
    assert (found.means.tolist(), found.on_edge.tolist()) == ([90], [False])


@pytest.mark.parametrize("shape", [(9, 9), (9, 9, 9)])
@pytest.mark.parametrize("channels", [(), (1,), (3,)])
def test_a_mask_with_one_channel(shape, channels):
    washer = ball(shape, (4, 4, 4), 3) & ~ball(shape, (4, 4, 4), 1)
    found = sm.objects(washer[..., None], np.ones(shape + channels), fill_holes=True)
    np.testing.assert_array_equal(found.labels, ball(shape, (4, 4, 4), 3))
    assert found.on_edge.tolist() == [False] and (found.means == 1).all()


@pytest.mark.parametrize("other", [0.32500001, 0.326])
def test_nearly_square_pixels(other):
    disc = ball((50, 50), (25, 25), 20)
    table, square = (sm.objects(disc, spacing=(0.325, step)).table() for step in (other, 0.325))
    for name in "perimeter_crofton", "circularity":
        np.testing.assert_allclose(table[name], square[name], rtol=0.002)


BYTES = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)


@pytest.mark.parametrize("method", ["auto", "optimal", "eam", sm.methods.Pillar("native")])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("small", "large"), [(BYTES, BYTES.astype("u2") * 257), (BYTES > 99, BYTES), (BYTES / 255, BYTES * 1.0)]
)
def test_two_scales_in_one_fit(method, order, small, large):
    with pytest.raises(ValueError, match=f"two scales.* {small.dtype} with .* {large.dtype} with"):
        sm.fit([small, large][::order], 3, method=method)


def test_two_scales_in_one_fit_of_dask_arrays():
    lazy = pytest.importorskip("dask.array").from_array(BYTES, (10, 25, 3))
    with pytest.raises(ValueError, match=r"image 0 is uint8.* image 1 is uint16"):
        sm.fit([lazy, lazy.astype("u2") * 257], 3, mask=BYTES[..., 0] > 9)


def test_dark_frames_and_no_data_are_no_other_scale():
    deep, gaps = BYTES.astype("u2") * 257, np.where(BYTES[..., :1] > 99, 65535, BYTES.astype("u2"))
    for images in [deep // 257, deep], [BYTES, deep // 257], [BYTES / 999, BYTES * 1.0], [BYTES, gaps]:
        assert sm.fit(images, 3, nodata=65535).k == 3


LIMITS = [("f4", -3.4e38), ("f4", np.finfo("f4").max), ("f8", -3.4028235e38), ("f8", np.finfo("f8").min)]


@pytest.mark.parametrize(
    "method", [*METHODS, pytest.param(sm.methods.KMeans(normalize="zscore"), id="zscore")]
)
@pytest.mark.parametrize("shape", [(30, 40), (30, 40, 3), (300, 400, 3)])
@pytest.mark.parametrize(("dtype", "limit"), LIMITS)
def test_the_limit_of_a_float_is_left_out_as_infinity_is(method, shape, dtype, limit):
    image = np.random.default_rng(0).random(shape).astype(dtype)
    infinite = image.copy()
    image.flat[100], infinite.flat[100] = limit, np.inf
    result, expected = (sm.segment(each, 3, method=method) for each in (image, infinite))
    assert (result.labels == result.ignored).sum() == 1
    assert_same(result, expected)
    for model in result.model, sm.fit([image], 3, method=method):
        np.testing.assert_array_equal(model.segment(image).labels, model.segment(infinite).labels)
        assert np.abs(model.centers).max() < 1


@pytest.mark.parametrize(("dtype", "limit"), LIMITS)
def test_the_limit_of_a_float_is_not_counted_or_measured(dtype, limit):
    image = np.array([[limit, 2, 4]], dtype)
    assert sm.histogram(image)[0].tolist() == [2, 4]
    assert sm.objects([[1, 1, 1]], image).means.tolist() == [3]
    assert sm.segment(image).isolate(image, 0).tolist() == [[4, 2, 4]]
    assert find_window(image.T, image.dtype, False) == find_window(image.T[1:], image.dtype, False)


def test_a_height_map_with_the_limit_as_no_data(data):
    heights = pytest.importorskip("tifffile").imread(data / "science" / "dem_vinschgau.tif")
    result = sm.segment(heights, 4, method="pillar")
    assert result.k == 4
    assert_same(result, sm.segment(heights, 4, method="pillar", mask=heights > -1e38))


@pytest.mark.parametrize("space", ["native", "lab"])
@pytest.mark.parametrize("channels", ["bgr", "bgra", "rgba"])
def test_a_sample_from_a_frame_in_any_order(space, channels, tmp_path):
    picture = u8([[200, 16, 46, 255], [46, 16, 200, 255]])
    frame = picture[..., ["rgba".index(letter) for letter in channels]]
    for sample in frame[0, 0], "#c8102e":
        sm.Model.from_centers([sample], space=space, within=5, channels=channels).save(tmp_path / "model")
        model = sm.Model.load(tmp_path / "model")
        assert model.centers.tolist() == [frame[0, 0, :3].tolist()]
        for image, options in (frame, {}), (frame, {"channels": channels}), (picture, {"channels": "rgba"}):
            assert model.segment(image, **options).labels.tolist() == [[0, 255]]


def test_centres_that_lack_the_channels_named_are_refused():
    with pytest.raises(ValueError, match=r"shape \(3,\), but channels is 'bgr'; pass a row of 3 or 4"):
        sm.Model.from_centers([46, 16, 200], channels="bgr")
