"""Every kind of array that people have is read as the plain array of the same picture."""

import array
import io

import dask.array as da
import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage.data import coffee

import segmeans as sm
from tests.judge import GREY_METHODS, METHODS, assert_same, assert_sound, luma, method_for

every_method = pytest.mark.parametrize("method", METHODS)
RGB = coffee()[::7, ::7].copy()
GREY = RGB[..., 1].copy()
KEEP = np.random.default_rng(0).random(GREY.shape) < 0.7
ALPHA = KEEP * np.random.default_rng(1).integers(16, 256, GREY.shape, np.uint8)


class ByMethod:
    def __init__(self, values):
        self._values = values

    def __array__(self, dtype=None, copy=None):
        return self._values


class ByInterface:
    def __init__(self, values):
        self._values, self.__array_interface__ = values, values.__array_interface__


class Subclass(np.ndarray):
    pass


@every_method
@pytest.mark.parametrize("image", [GREY, RGB], ids=["grey", "rgb"])
def test_anything_with_the_array_protocol(method, image, tmp_path):
    np.save(tmp_path / "image.npy", image)
    mapped = np.load(tmp_path / "image.npy", mmap_mode="r")
    plain, fitted = sm.segment(image, 3, method=method), sm.fit(image, 3, method=method)
    kinds = ByMethod, ByInterface, memoryview, np.ma.array, Image.fromarray, lambda a: a.view(Subclass)
    for given in (mapped, *(kind(image) for kind in kinds)):
        result = sm.segment(given, 3, method=method)
        assert type(result.labels) is np.ndarray
        assert_same(result, plain)
        np.testing.assert_array_equal(sm.fit(given, 3, method=method).centers, fitted.centers)


def test_sequences():
    for values in ([1, 2, 9], (1.0, 2, 9), array.array("h", [1, 2, 9]), bytearray([1, 2, 9])):
        assert sm.segment(values).labels.tolist() == [0, 0, 1]
        assert sm.fit(values).centers.tolist() == [1.5, 9]
    assert sm.segment([[9, 9, 9], [0, 0, 1]], channel_axis=-1).labels.tolist() == [1, 0]


@pytest.mark.parametrize("dtype", ["u1", ">u2", "f4", "f8"])
@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[3:-2, 5:-9, :3],
        lambda a: a[..., 2::-1],
        lambda a: a[..., :3].copy()[..., ::-1],
        lambda a: a[..., :3].copy()[:, ::-1],
        lambda a: a[..., :3].copy()[::-1],
        lambda a: a[..., :3].copy()[5:, 7:],
        lambda a: np.rot90(a[..., :3].copy()),
        lambda a: np.moveaxis(np.moveaxis(a, -1, 0).copy()[:0:-1], 0, -1),
        lambda a: np.broadcast_to(a[..., :1], (*a.shape[:2], 3)),
        lambda a: np.broadcast_to(a[:1, :, :3], (*a.shape[:2], 3)),
        lambda a: a.reshape(4, 100, -1, 4)[::-1, 1:, 1:, 1:],
        lambda a: a[..., 1],
        lambda a: a[..., 1].copy().T,
    ],
)
def test_views_of_many_blocks(view, dtype):
    image = view(np.dstack([coffee(), coffee()[::-1, :, 0]]).astype(dtype))
    assert_same(sm.segment(image, 4), sm.segment(image.copy(), 4))


def test_booleans_stored_as_any_byte():
    image = np.array([[0, 1, 255, 2]], np.uint8).view(bool)
    assert sm.segment(image, 3).labels.tolist() == [[0, 1, 1, 1]]
    assert sm.segment(GREY[:1, :4], 1, mask=image).counts.tolist() == [3]


@every_method
@pytest.mark.parametrize("axis", [0, 1, 2, 3, -1, -2, -3, -4])
def test_any_channel_axis(method, axis):
    stack = np.stack([RGB, RGB[::-1] // 2])
    image = np.moveaxis(stack, -1, axis).copy()
    result, plain = (
        sm.segment(image, 3, method=method, channel_axis=axis),
        sm.segment(stack, 3, method=method),
    )
    assert_same(result, plain)
    assert_same(result.model.segment(image), plain)
    np.testing.assert_array_equal(result.render(), np.moveaxis(plain.render(), -1, axis))


@every_method
@pytest.mark.parametrize("shape", [(6, 20, 30), (20, 30, 3), (20, 30, 1), (2, 3, 4, 5, 6)])
def test_a_volume(method, shape):
    volume = np.random.default_rng(0).integers(0, 4096, shape, np.uint16)
    result = sm.segment(volume, 3, method=method, channel_axis=None)
    assert_sound(result, volume, np.ones(shape, bool), 3, method)
    assert_same(result.model.segment(volume), result)


@every_method
def test_a_last_axis_of_one_is_the_channel(method):
    result = sm.segment(GREY[..., None], 3, method=method)
    assert_same(result, sm.segment(GREY, 3, method=method))
    assert result.render().shape == (*GREY.shape, 1)


@every_method
def test_channel_names(method):
    whole, masked = sm.segment(RGB, 4, method=method), sm.segment(RGB, 4, method=method, mask=KEEP)
    bgr = RGB[..., ::-1]
    for image, channels, expected in [
        (bgr, "bgr", whole),
        (np.dstack([RGB, ALPHA]), "rgb", whole),
        (np.dstack([bgr, ALPHA]), "bgr", whole),
        (np.dstack([RGB, ALPHA * 0]), None, whole),
        (np.dstack([RGB, ALPHA]), None, masked),
        (np.dstack([RGB, ALPHA]), "rgba", masked),
        (np.dstack([bgr, ALPHA]), "bgra", masked),
        (np.dstack([GREY, ALPHA]), "la", sm.segment(GREY, 4, method=method, mask=KEEP)),
    ]:
        result = sm.segment(image, 4, method=method, channels=channels)
        flip = channels in ("bgr", "bgra") and method not in GREY_METHODS
        np.testing.assert_array_equal(result.labels, expected.labels)
        np.testing.assert_array_equal(result.centers, expected.centers[:, ::-1] if flip else expected.centers)
        assert_same(result.model.segment(image), result)


@pytest.mark.parametrize("method", GREY_METHODS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "i4"])
def test_a_grey_method_takes_the_luma_of_colour(method, dtype):
    image = np.random.default_rng(0).integers(0, min(np.iinfo(dtype).max, 65535), (99, 101, 3), dtype)
    assert_same(sm.segment(image, 4, method=method), sm.segment(luma(image), 4, method=method))


@every_method
@pytest.mark.parametrize("bands", [2, 4, 5, 13])
def test_bands(method, bands):
    image = np.random.default_rng(0).integers(0, 20, (30, 40, bands), np.uint16)
    image[10:] += 5000
    result = sm.segment(image, method=method, channel_axis=-1, channels="bands")
    assert result.counts.tolist() == [400, 800]
    assert result.render().shape == image.shape


@every_method
@pytest.mark.parametrize("image", [GREY, RGB], ids=["grey", "rgb"])
def test_every_way_to_leave_pixels_out_is_a_mask(method, image):
    expected = sm.segment(image, 3, method=method, mask=KEEP)
    masks = [ALPHA, KEEP * -0.5, KEEP * 256, KEEP.astype(">u2"), KEEP.tolist(), da.from_array(KEEP, 20)]
    masks += [Image.fromarray(KEEP), Image.fromarray(ALPHA), np.ma.array(np.ones(KEEP.shape), mask=~KEEP)]
    for mask in masks:
        assert_same(sm.segment(image, 3, method=method, mask=mask), expected)
    hidden = np.zeros(image.shape, bool)
    hidden.reshape(*KEEP.shape, -1)[..., -1] = ~KEEP  # One channel is enough.
    assert_same(sm.segment(np.ma.array(image, mask=hidden), 3, method=method), expected)


@every_method
def test_a_mask_broadcasts_over_a_stack(method):
    stack = np.stack([RGB, RGB // 2, RGB[::-1]])
    expected = sm.segment(stack, 3, method=method, mask=np.stack([KEEP] * 3))
    for mask in (KEEP, KEEP[None]):
        assert_same(sm.segment(stack, 3, method=method, mask=mask), expected)


@pytest.mark.parametrize(
    ("values", "dtype", "nodata", "kept"),
    [
        ([0, 1, 255], "u1", -1, 3),
        ([0, 1, 255], "u1", 256, 3),
        ([0, 1, 255], "u1", 0.5, 3),
        ([0, 1, 255], "u1", np.nan, 3),
        ([0, 1, 255], "u1", 255.0, 2),
        ([0, 1, 1], "?", True, 1),
        ([-32768, 1, 5], ">i2", np.float64(-32768), 2),
        ([2**62, 2**62 + 1, 2**62 + 2], "i8", 2**62 + 1, 2),
        ([-3.4e38, 1, 5], "f4", -3.4e38, 2),
        ([0.1, 1, 5], "f4", 0.1, 2),
        ([0, 1, 5], "f2", 1e30, 3),
        ([np.nan, 1, 5], "f8", np.nan, 2),
    ],
)
def test_nodata_is_compared_as_the_image_would_store_it(values, dtype, nodata, kept):
    result = sm.segment(np.array(values, dtype), nodata=nodata)
    assert result.counts.sum() == kept
    assert result.render().dtype == dtype


def test_nodata_must_match_in_every_channel():
    image = np.array([[[0, 0, 0], [0, 0, 9], [1, 2, 3], [3, 2, 1]]], np.uint8)
    assert sm.segment(image, 1, nodata=0).labels.tolist() == [[255, 0, 0, 0]]
    assert sm.segment(image, 1, nodata=(1, 2, 3)).labels.tolist() == [[0, 0, 255, 0]]
    assert sm.segment(image, 1, nodata=(1, 2, 3), channels="bgr").labels.tolist() == [[0, 0, 255, 0]]


@every_method
@pytest.mark.parametrize(("channels", "count"), [("rgba", 4), ("la", 2), ("rgb", 4)])
def test_nan_in_the_last_channel_counts_unless_that_is_skipped(method, channels, count):
    image = np.random.default_rng(0).uniform(0.1, 1, (150, 150, count))
    image[3, 4, -1] = np.nan
    result = sm.segment(image, method=method, channels=channels)
    assert (result.labels[3, 4] == 255) == (channels != "rgb")
    assert result.counts.sum() == 150 * 150 - (channels != "rgb")


@every_method
@pytest.mark.parametrize("mode", Image.MODES)
def test_every_pillow_mode(method, mode):
    picture = Image.fromarray(np.dstack([RGB, ALPHA]))
    if mode.startswith("I;16"):
        picture = Image.frombytes(mode, picture.size, GREY.astype(">u2" if "B" in mode else "u2").tobytes())
        shown = GREY.astype(np.uint16)
    elif mode in ("1", "I", "F", "L"):
        picture = picture.convert("L").convert(mode)
        shown = np.array(picture)
    elif mode in ("LA", "La"):
        picture = picture.convert("LA").convert(mode)
        shown = np.array(picture.convert("LA"))
    else:
        picture = picture.convert(mode) if mode[-1] in "Aa" else picture.convert("RGB").convert(mode)
        shown = np.array(picture.convert("RGBA" if mode[-1] in "Aa" else "RGB"))
    expected = sm.segment(shown, 3, method=method, channels="la" if mode in ("LA", "La") else None)
    assert_same(sm.segment(picture, 3, method=method), expected)


@pytest.mark.parametrize(("mode", "clear"), [("L", 0), ("P", 0), ("RGB", (0, 0, 0)), ("I;16", 0), ("1", 0)])
def test_a_pillow_image_with_a_transparent_colour(mode, clear):
    picture, file = Image.fromarray(np.array([[0, 255, 255]], np.uint8)).convert(mode), io.BytesIO()
    picture.save(file, "png", transparency=clear)
    assert sm.segment(Image.open(file)).labels.tolist() == [[255, 0, 0]]


def test_a_wholly_transparent_pillow_image_has_no_classes():
    assert sm.segment(Image.new("RGBA", (3, 3), (9, 9, 9, 0))).k == 0


SCIENCE = {
    "ct_abdomen_hu.tif": {},
    "ct_head_hu.tif": {"nodata": -3024},
    "dem_luxembourg.tif": {"nodata": -32768},
    "dem_vinschgau.tif": {"nodata": -3.4e38},
    "doxa_2john.png": {},
    "doxa_2john_gt.png": {},
    "mri_abdomen_12bit.tif": {},
    "mri_head_stack.tif": {"channel_axis": None},
    "nuclei_dsb2018.tif": {},
    "nuclei_dsb2018_gt.tif": {},
    "nuclei_hela_t13.tif": {},
    "nuclei_hela_t13_gt.tif": {},
    "sentinel2.tif": {"channels": "bands"},
    "thermal_flir_raw.tif": {},
}


def test_no_science_image_is_missed(data):
    assert {path.name for path in (data / "science").iterdir()} == set(SCIENCE)


@every_method
@pytest.mark.parametrize("name", SCIENCE)
def test_science_images(data, method, name):
    path, options = data / "science" / name, SCIENCE[name]
    values = image = tifffile.imread(path) if path.suffix == ".tif" else np.array(Image.open(path))
    keep = image != options.get("nodata", np.nan)
    if path.suffix == ".png":
        keep, values = image[..., 3] > 0, luma(image[..., :3]) if method in GREY_METHODS else image[..., :3]
    elif "channels" in options:
        keep = np.isfinite(image).all(axis=-1)
        values = image.mean(axis=-1, dtype=float) if method in GREY_METHODS else image
    result = sm.segment(image, 4, method=method, **options)
    assert_sound(result, values, keep, 4, method)
    assert_same(result.model.segment(image), result)
    assert (result.render().shape, result.render().dtype) == (image.shape, image.dtype)


@every_method
def test_padding_that_nobody_declared_is_left_out(data, method):
    image = tifffile.imread(data / "science" / "dem_vinschgau.tif")
    result = sm.segment(image, 4, method=method_for(method, image))
    assert result.k == 4 and result.centers.min() > 0
    np.testing.assert_array_equal(result.labels == result.ignored, image < -1e38)


def test_a_transparent_grey_level_belongs_to_its_own_image():
    levels = np.array([[0, 0, 900, 5000]], np.uint16)
    picture = Image.fromarray(levels)
    picture.info["transparency"] = 0
    result = sm.segment(picture)
    assert result.labels.tolist() == [[255, 255, 0, 1]]
    assert result.model.segment(levels).labels.tolist() == [[0, 0, 0, 1]]
