"""No-data and alpha leave out the pixels that users mean, however the image is stored."""

import dask.array as da
import numpy as np
import pytest
import xarray as xr
import zarr
from PIL import Image

import segmeans as sm
from tests.judge import DTYPES, assert_same


def halves(dtype, *channels):
    image = np.full((32, 32, *channels), 100, dtype)
    image[:, 16:] = 900
    return image


def kept(pixels, dtype, **options):
    """Whether each of a list of pixels is kept."""
    return (
        sm.segment(np.array(pixels, dtype), 1, method="eam", channel_axis=-1, **options).labels == 0
    ).tolist()


def segmenter(nodata, channel_axis, channels):
    return sm.Segmenter(nodata=nodata, channel_axis=channel_axis, channels=channels)


def test_nodata_for_each_channel_of_big_endian_pixels():
    image = np.array([[(1, 2, 3), (100,) * 3, (900,) * 3]], ">u2")
    assert sm.segment(image, nodata=(1, 2, 3)).labels.tolist() == [[255, 0, 1]]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_byte_order_changes_nothing_that_is_left_out(order, dtype):
    dtype = np.dtype(dtype).newbyteorder(order)
    pixels = [(1, 2, 3, 127), (1, 1, 1, 127), (3, 2, 1, 127), (9, 9, 9, 1)]
    assert kept(pixels, dtype, channels="rgba", nodata=(1, 2, 3)) == [False, True, True, False]
    assert kept(pixels, dtype, channels="rgb", nodata=1) == [True, False, True, True]
    assert kept(pixels, dtype, channels="bands", nodata=(3, 2, 1, 127)) == [True, True, False, True]


@pytest.mark.parametrize(
    ("dtype", "nodata"), [("i2", -9999), ("i2", (-9999,) * 5), ("u2", 65535), (">f4", -3.4e38), ("i8", -1)]
)
def test_a_gap_in_one_band_leaves_the_pixel_out(dtype, nodata):
    image = halves(dtype, 5)
    image[:8, :8, 2] = np.ravel(nodata)[0]
    result = sm.segment(image, nodata=nodata, channel_axis=-1)
    assert result.centers.tolist() == [[100] * 5, [900] * 5]
    np.testing.assert_array_equal(result.labels == 255, image[..., 2] != halves(dtype))
    assert_same(result.model.segment(image), result)


def test_values_that_colours_hold_must_match_in_every_channel():
    assert kept([(0, 0, 255), (0, 0, 0)], "u1", nodata=0, channels="bands") == [True, False]
    assert kept([(0, 0, 255), (255,) * 3], "u1", nodata=255, channels="bands") == [True, False]
    assert kept([(0, 0, 65535), (65535,) * 3], "u2", nodata=65535) == [True, False]
    assert kept([(50, -20, 9), (50, -20, -30)], "f4", nodata=(50, -20, -30)) == [True, False]
    assert kept([(5, 5, -9999), (5, 5, 5)], "i2", nodata=-9999) == [False, True]


def with_gap(**attrs):
    image = halves("i2")
    image[:2] = -9999
    return xr.DataArray(image, dims=("y", "x"), attrs=attrs)


@pytest.mark.parametrize(
    "attrs",
    [
        {"_FillValue": np.int16(-9999)},
        {"_FillValue": np.array([-9999.0])},
        {"_FillValue": np.nan, "missing_value": [-9999, -1]},
        {"nodata": -9999, "_FillValue": "text"},
        {"nodatavals": (None, -9999.0)},
    ],
)
def test_an_array_declares_its_own_nodata(attrs):
    image = with_gap(**attrs)
    result = sm.segment(image)
    assert result.centers.tolist() == sm.fit([image, image]).centers.tolist() == [100, 900]
    assert (result.labels[:2] == 255).all() and result.counts.sum() == 30 * 32
    assert_same(sm.Segmenter()(image), result)
    np.testing.assert_array_equal(result.render(), image)
    lazy = image.chunk(y=16)
    for found in (sm.segment(lazy), sm.fit([lazy]).segment(lazy)):
        np.testing.assert_array_equal(found.render(), image)
        assert found.centers.tolist() == [100, 900]
    assert_same(sm.fit(halves("i2")).segment(image), result)
    assert sm.histogram(image)[0].tolist() == [100, 900]
    assert sm.segment(zarr.array(image.values, attributes={"_FillValue": -9999})).centers.tolist() == [
        100,
        900,
    ]


def test_declared_nodata_adds_to_the_argument_and_belongs_to_its_own_image():
    image = with_gap(_FillValue=-9999)
    result = sm.segment(image, nodata=900)
    assert result.centers.tolist() == [100]
    assert_same(result.model.segment(image), result)
    assert sm.fit(image).segment(image.values).counts.sum() == image.size
    assert sm.segment(xr.DataArray([0, 1], attrs={"nodata": False})).counts.tolist() == [1, 1]


def test_a_fill_value_that_xarray_has_decoded_is_not_looked_for_again():
    stored = xr.DataArray(np.int16([0, 10, 30]), attrs={"_FillValue": 0, "add_offset": -10.0})
    assert sm.segment(xr.decode_cf(stored.to_dataset(name="a"))["a"]).labels.tolist() == [255, 0, 1]


def test_a_faint_background_is_clear():
    image = np.full((32, 32, 4), (0, 0, 0, 1), np.uint8)
    image[:16, :16] = 200, 30, 30, 255
    for given in (image, Image.fromarray(image)):
        assert sm.segment(given, 1).centers.tolist() == [[200, 30, 30]]


@pytest.mark.parametrize(
    ("dtype", "faint", "visible", "opaque"),
    [
        *((dtype, 15, 16, 255) for dtype in ("u1", "u2", "i2", "i4", "u8", "f2", "f4")),
        *((dtype, 4095, 4096, 65535) for dtype in ("u2", ">u2", "i8", "f8")),
        *((dtype, 0.062, 0.0625, 1) for dtype in ("f2", "f4", "f8", "g")),
        ("u1", 15, 16, 16),
        ("u1", 0, 1, 1),
        ("i8", 0, 1, 1),
        ("u2", 255, 256, 4095),
        ("i1", -1, 8, 127),
        ("u4", 2**28 - 1, 2**28, 2**32 - 1),
        ("?", 0, 1, 1),
    ],
)
@pytest.mark.parametrize(("channels", "colour"), [("bgra", (1, 1, 1)), ("la", (1,))])
def test_alpha_under_a_sixteenth_of_opaque_is_clear(dtype, faint, visible, opaque, channels, colour):
    pixels = [(*colour, alpha) for alpha in (0, faint, visible, opaque)]
    assert kept(pixels * 20, dtype, channels=channels) == [False, False, True, True] * 20


@pytest.mark.parametrize(
    ("dtype", "faint", "opaque"),
    [("u1", 1, 255), ("u1", 0, 1), ("u2", 255, 65535), ("f4", 1, 255), ("f4", 0.03, 1)],
)
def test_a_block_with_nothing_opaque_takes_the_scale_of_the_whole_image(dtype, faint, opaque):
    image = np.full((8, 8, 2), (0, faint), dtype)
    image[:2, :2], image[6:, 6:] = (opaque, opaque), (opaque, opaque / 2 if opaque > 1 else 1)
    expected, lazy = sm.segment(image, channels="la"), da.from_array(image, 4)
    assert expected.counts.tolist() == [8]
    for result in (sm.segment(lazy, channels="la"), expected.model.segment(lazy)):
        np.testing.assert_array_equal(result.labels, expected.labels)
        np.testing.assert_array_equal(result.centers, expected.centers)


@pytest.mark.parametrize(("dtype", "opaque"), [("u1", 255), ("u2", 65535), ("u2", 255), ("f4", 1)])
def test_a_block_with_plain_alpha_needs_no_other(dtype, opaque):
    def only_the_first(block, block_id=None):
        assert not any(block_id)
        return block

    image = np.full((8, 8, 2), opaque, dtype)
    lazy = da.from_array(image, 4).map_blocks(only_the_first, meta=image[:0, :0, :0])
    assert not sm.fit(image, channels="la").segment(lazy).labels[:3, :3].compute().any()


@pytest.mark.parametrize(
    ("dtype", "opaque", "other"), [("u1", 1, 255), ("u2", 255, 65535), ("i4", 255, 2**30)]
)
def test_the_alpha_of_pixels_left_out_does_not_set_the_scale(dtype, opaque, other):
    image = np.array([[(5, 0), (5, opaque), (6, opaque), (9, other)]], dtype)
    for given, options in [
        (image, {"mask": [[1, 1, 1, 0]]}),
        (image, {"nodata": 9}),
        (np.ma.masked_equal(image, 9), {}),
        (da.from_array(image, (1, 1, 2)), {"mask": [[1, 1, 1, 0]]}),
    ]:
        labels = sm.segment(given, channels="la", **options).labels
        assert np.asarray(labels).tolist() == [[255, 0, 1, 255]]


@pytest.mark.parametrize("odd", [np.nan, np.inf, 1e30])
def test_an_odd_alpha_does_not_make_the_rest_faint(odd):
    assert kept([(5, 0.01), (5, 1), (5, odd)], "f4", channels="la") == [False, True, odd == 1e30]


@pytest.mark.parametrize(
    ("options", "error", "name"),
    [
        ((None, "auto", "nonsense"), ValueError, "channels"),
        ((None, None, "rgb"), ValueError, "channels"),
        ((None, "last", None), ValueError, "channel_axis"),
        ((None, 1.5, None), TypeError, "channel_axis"),
        (("none", "auto", None), TypeError, "nodata"),
        (((), "auto", None), ValueError, "nodata"),
        (((1, 2), "auto", "rgba"), ValueError, "nodata"),
        (((1, 2), None, None), ValueError, "nodata"),
    ],
)
def test_options_that_suit_no_image_are_refused_without_one(options, error, name):
    with pytest.raises(error, match=f"^{name} is .*; pass"):
        segmenter(*options)


@pytest.mark.parametrize(
    "options", [(None, "auto", None), (0, None, "bands"), ((1, 2), 0, None), ((1, 2, 3), -1, "bgra")]
)
def test_options_that_suit_some_image_pass(options):
    assert segmenter(*options).model is None


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8"])
@pytest.mark.parametrize(
    "call",
    [
        lambda image, mask: sm.segment(image, mask=mask).labels,
        lambda image, mask: sm.segment(da.from_array(image, 9), mask=da.from_array(mask, 9)).labels,
        lambda image, mask: sm.fit(da.from_array(image, 9), method="pillar", mask=mask).centers,
        lambda image, mask: sm.objects(image == 0).grow(50, mask).labels,
        lambda image, mask: sm.metrics.rand_index(image > 100, image > 200, mask=mask),
    ],
    ids=["segment", "dask", "dask with a halo", "grow", "metrics"],
)
def test_nan_in_a_mask_counts_as_zero(call, dtype):
    image = np.arange(256, dtype="u1").reshape(16, 16)
    mask = np.where(image < 170, -0.5, np.nan).astype(dtype)
    np.testing.assert_array_equal(call(image, mask), call(image, image < 170))
