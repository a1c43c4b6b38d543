"""What every result promises, on seeded images of every dtype, shape, content and way to leave pixels out."""

import dataclasses
import pickle
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from skimage.data import coffee

import segmeans as sm
from tests.judge import (
    DTYPES,
    GREY_METHODS,
    METHODS,
    assert_same,
    assert_sound,
    luma,
    method_for,
    squared_error,
)

every_method = pytest.mark.parametrize("method", METHODS)
SHAPES = [(0, 4), (1,), (3,), (1, 1), (2, 3), (1, 70), (67, 1), (17, 31), (64, 64), (3, 9, 11), (131, 259)]
CHANNELS = [(None, 1)] * 4 + [("rgb", 3)] * 3 + [("bgr", 3), ("rgb", 4), ("rgba", 4), ("bgra", 4), ("la", 2)]
CHANNELS += [("bands", 2), ("bands", 4), ("bands", 7)]


HUES, NORMALIZATIONS = st.sampled_from(["circular", "linear"]), st.sampled_from(["softmax", "zscore", None])


class Scene(NamedTuple):
    image: np.ndarray  # Channels last.
    options: dict
    keep: np.ndarray
    k: int

    def segment(self, method, image=None, **changes):
        image = self.image if image is None else image
        return sm.segment(image, self.k, method=method_for(method, self.image), **self.options | changes)

    def clustered(self, method):
        """The values that the method is defined on."""
        image, channels = np.where(np.isfinite(self.image), self.image, False), self.options["channels"]
        image = np.asarray(image, self.image.dtype)
        if channels in (None, "la"):
            return image[..., 0] if channels else image
        if channels == "bands":
            return image
        if method in GREY_METHODS:
            return luma(image[..., 2::-1] if channels[0] == "b" else image[..., :3])
        return image[..., :3]


def content(rng, kind, shape, count):
    """Values from 0 to 1."""
    if kind == "noise":
        return rng.random((*shape, count))
    if kind == "ramp":
        return np.linspace(0, rng.random(count), np.prod(shape)).reshape(*shape, count)
    colours = rng.random((1 if kind == "flat" else rng.integers(2, 7), count))
    values = colours[(rng.random(shape) ** 3 * len(colours)).astype(int)]
    return np.clip(values + rng.normal(0, 0.02, values.shape), 0, 1) if kind == "blobs" else values


@st.composite
def scenes(draw, method):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))

    def pick(options):
        return options[rng.integers(len(options))]

    dtype, shape = np.dtype(pick(DTYPES + ("u1",) * 4)), pick(SHAPES)
    channels, count = pick([each for each in CHANNELS if each[0] != "bands" or method not in GREY_METHODS])
    values = content(rng, pick(["noise", "ramp", "flat", "few", "blobs"]), shape, count)
    signed = method != "pillar" or count < 3  # Colour spaces start at black, and work in float32.
    if dtype.kind == "b":
        image = values > 0.5
    elif dtype.kind == "f":
        image = ((values - pick([0, 0.5 * signed])) * pick([1, 1, 1000])).astype(dtype)
    else:
        low, high = max(np.iinfo(dtype).min * signed, -(2**40)), min(np.iinfo(dtype).max, 2**40)
        low, high = pick(
            [(low, high), (0, min(high, 4095)), (high - 20, high) if signed or high < 2**16 else (0, 20)]
        )
        image = np.rint(low + values * (high - low)).astype(dtype)

    def some():
        return rng.random(shape) < pick([0.02, 0.3, 0.3, 0.9, 1])

    options = {"channels": channels, "channel_axis": -1 if channels else None}
    keep, depth = np.ones(shape, bool), count if channels in (None, "bands") else 1 if channels == "la" else 3
    if channels and channels.endswith("a"):
        image[..., -1] = keep = ~some()
    if dtype.kind == "f" and rng.random() < 0.4:
        holes = some()
        image[holes, rng.integers(depth)] = pick([np.nan, np.inf, -np.inf])
        keep = keep & ~holes
    if rng.random() < 0.25:
        image[some(), :depth] = options["nodata"] = pick([0, 1])
        keep = keep & (image[..., :depth] != options["nodata"]).any(axis=-1)
    if rng.random() < 0.3:
        options["mask"] = (~some()).astype(pick(["?", "u1", "i4", "f4"]))
        keep = keep & (options["mask"] != 0)
    image = image if channels else image[..., 0].copy()
    image.setflags(write=False)
    return Scene(image, options, keep, pick([1, 2, 2, 3, 4, 5, 8, 17, 40, 255, 300]))


@st.composite
def method_options(draw):
    space, hue = draw(st.sampled_from(["native", "hsv", "hsl", "lab", "hybrid", "chroma"])), draw(HUES)
    if draw(st.booleans()):
        return sm.methods.KMeans(space, hue)
    return sm.methods.Pillar(space, hue, None, draw(NORMALIZATIONS), draw(st.booleans()))


def storages(image):
    """The same values, stored in other ways."""
    yield np.asfortranarray(image)
    yield image.astype(image.dtype.newbyteorder())
    yield np.flip(np.flip(image).copy())
    yield np.repeat(image, 2, axis=-1)[..., ::2]
    yield np.pad(image, 1)[(slice(1, -1),) * image.ndim]
    yield np.frombuffer(b"." + image.tobytes(), image.dtype, offset=1).reshape(image.shape)


@every_method
@settings(max_examples=150)
@given(data=st.data())
def test_a_valid_image_gives_an_ordered_and_consistent_result(method, data):
    scene = data.draw(scenes(method))
    result, values = scene.segment(method), scene.clustered(method)
    if method in GREY_METHODS and scene.image.dtype.kind == "f" and scene.image.ndim > values.ndim:
        # Luma of floats is defined only up to rounding, and so is its nearest centre.
        if result.k:
            apart = np.abs(values - result.centers[np.minimum(result.labels, result.k - 1)])[scene.keep]
            least = np.min([np.abs(values[scene.keep] - center) for center in result.centers], axis=0)
            np.testing.assert_allclose(apart, least, atol=1e-9)
        np.testing.assert_array_equal(result.labels != result.ignored, scene.keep)
    else:
        assert_sound(result, values, scene.keep, scene.k, method)
    for model in (result.model, pickle.loads(pickle.dumps(result.model))):
        assert_same(model.segment(scene.image, mask=scene.options.get("mask")), result)


@settings(max_examples=150)
@given(scenes("pillar"), method_options())
def test_so_do_every_space_and_option(scene, method):
    assume(scene.options["channels"] != "bands" or method.space == "native")
    method = dataclasses.replace(method, max_value=method_for("pillar", scene.image).max_value)
    result = scene.segment(method)
    assert_sound(result, scene.clustered("pillar"), scene.keep, scene.k, "pillar")
    assert_same(result.model.segment(scene.image, mask=scene.options.get("mask")), result)


@every_method
@settings(max_examples=40)
@given(data=st.data())
def test_storage_does_not_matter(method, data):
    scene = data.draw(scenes(method))
    plain = scene.segment(method)
    for image in storages(scene.image):
        assert_same(scene.segment(method, image), plain)
    if scene.options["channels"]:
        assert_same(scene.segment(method, np.moveaxis(scene.image, -1, 0).copy(), channel_axis=0), plain)
    if "mask" in scene.options:
        assert_same(scene.segment(method, mask=np.asfortranarray(scene.options["mask"])), plain)


@every_method
@settings(max_examples=40)
@given(data=st.data())
def test_the_values_of_pixels_left_out_do_not_matter(method, data):
    scene = data.draw(scenes(method))
    spoilt = scene.image.copy()
    spoilt[~scene.keep] = np.finfo(spoilt.dtype).max if spoilt.dtype.kind == "f" else ~spoilt[~scene.keep]
    assert_same(scene.segment(method, spoilt, mask=scene.keep), scene.segment(method))


@pytest.mark.parametrize("method", [*GREY_METHODS, "kmeans"])
@pytest.mark.parametrize("size", [50, 40_000])
@pytest.mark.parametrize(("low", "high"), [(0, 128), (0, 2048), (-30000, 30000), (10**6, 10**6 + 65537)])
def test_another_dtype_gives_the_same_partition_of_one_channel(method, size, low, high):
    values = (low + np.random.default_rng(size).random(size) ** 2 * (high - low)).astype(np.int64)
    with np.errstate(over="ignore"):
        images = [image for dtype in DTYPES if ((image := values.astype(dtype)) == values).all()]
    assert len(images) >= 6
    for k in (2, 7):
        expected = sm.segment(values, k, method=method)
        for image in images:
            assert_same(sm.segment(image, k, method=method), expected)


@pytest.mark.parametrize("dtype", DTYPES[2:])
def test_another_dtype_gives_as_good_a_partition_of_colour(dtype):
    image = coffee()[::2, ::2] // 2
    errors = [squared_error(image, sm.segment(each, 5).labels) for each in (image, image.astype(dtype))]
    assert errors[1] == pytest.approx(errors[0], rel=0.01)


@pytest.mark.parametrize(
    ("method", "channels"), [*((name, ()) for name in METHODS), *((name, (3,)) for name in METHODS[::3])]
)
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_any_number_of_threads_gives_the_same_bits(method, channels, dtype):
    rng = np.random.default_rng(0)
    shape = (701, 803) if channels or method == "pillar" else (1801, 2403)
    noise = rng.random((*shape, *channels), np.float32) / 4 + np.linspace(
        0, 0.7, shape[0], dtype="f4"
    ).reshape(-1, 1, *(1 for _ in channels))
    image = noise if dtype == "f4" else (noise * np.iinfo(dtype).max).astype(dtype)
    for mask in (None, rng.random(shape, np.float32) < 0.8):
        results, before = [], sm.set_threads(1)
        try:
            for threads in (1, 2, 7):
                sm.set_threads(threads)
                result = sm.segment(image, 4, method=method, mask=mask)
                results.append((result, result.render()))
        finally:
            sm.set_threads(before)
        for result, picture in results[1:]:
            assert_same(result, results[0][0])
            assert picture.tobytes() == results[0][1].tobytes()


@every_method
@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 3)])
def test_nothing_is_shared(method, shape):
    rng = np.random.default_rng(0)
    image, mask = rng.integers(0, 256, shape, np.uint8), rng.random(shape[:2]) < 0.9
    originals = image.copy(), mask.copy()
    result = sm.segment(image, 3, method=method, mask=mask)
    for array, original in zip((image, mask), originals, strict=True):
        assert array.flags.writeable and (array == original).all()

    def state():
        parts = [result.centers, result.counts, result.fractions, result.thresholds, result.model.centers]
        return [part for part in (*parts, result.model.thresholds, result.render()) if part is not None]

    before = [part.copy() for part in (result.labels, *state())]
    for part in (image, mask, *state()):
        if part.flags.writeable:
            part[...] = 1
    sm.segment(rng.integers(0, 256, shape, np.uint8), 3, method=method)
    result.model.segment(image)
    for now, then in zip((result.labels, *state()), before, strict=True):
        np.testing.assert_array_equal(now, then)


@pytest.mark.parametrize("method", [*GREY_METHODS, "kmeans", sm.methods.Pillar("native", denoise=False)])
@pytest.mark.parametrize("repeats", [1, 5000])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("dtype", "scale"), [("f4", 3.39e38), ("f4", 1e-42), ("f8", 1.79e308), ("f8", 1e-200), ("f8", 1e-320)]
)
def test_the_ends_of_the_floats(method, repeats, channels, dtype, scale):
    values = np.tile(np.array([-1, -0.9, 0, 0.1, 0.9, 1]) * scale, repeats).astype(dtype)
    image = np.repeat(values[None, :, None], channels, axis=2)
    result = sm.segment(image, 3, method=method)
    assert result.labels[0].tolist() == [0, 0, 1, 1, 2, 2] * repeats
    assert np.isfinite(result.render()).all()
    assert_same(result.model.segment(image), result)
