"""`render`, `isolate` and `out=`."""

import numpy as np
import pytest
from PIL import Image
from skimage.data import coffee

import segmeans as sm
from tests.judge import DTYPES, METHODS, assert_same, method_for

RGB = coffee()[::7, ::7].copy()
GREY = RGB[..., 1].copy()
KEEP = np.random.default_rng(0).random(GREY.shape) < 0.7
grey_and_colour = pytest.mark.parametrize("image", [GREY, RGB], ids=["grey", "rgb"])


def outs(shape, dtype):
    """Empty arrays in every layout."""
    yield np.zeros(shape, dtype)
    yield np.zeros(shape, dtype, order="F")
    yield np.zeros(shape, dtype)[::-1]
    yield np.zeros([side + 2 for side in shape], dtype)[(slice(1, -1),) * len(shape)]
    yield np.zeros(np.prod(shape) * np.dtype(dtype).itemsize + 1, np.uint8)[1:].view(dtype).reshape(shape)


@pytest.mark.parametrize("method", ["optimal", "eam", "kmeans", "pillar"])
@pytest.mark.parametrize("dtype", [*DTYPES, ">u2", ">f4"])
@grey_and_colour
def test_render_shows_each_pixel_as_its_centre(method, dtype, image):
    image = image > 99 if dtype == "?" else (image // 2).astype(dtype)
    result, floats = (
        sm.segment(image, 4, method=method_for(method, image), mask=KEEP),
        image.dtype.kind == "f",
    )
    centers = result.centers if floats else np.rint(result.centers)
    expected = np.full(image.shape, np.nan if floats else 0, dtype)
    expected.reshape(*KEEP.shape, -1)[KEEP] = centers.reshape(result.k, -1)[result.labels[KEEP]]
    np.testing.assert_array_equal(result.render(), expected, strict=True)


def test_render_fills_what_was_left_out():
    assert sm.segment(np.array([-9, 1, 3], "i2"), 1, nodata=-9).render().tolist() == [-9, 2, 2]
    assert sm.segment(np.array([-9, 1, 3], "f4"), 1, nodata=-9).render().tolist() == [-9, 2, 2]
    assert sm.segment(np.array([-9, 1, 3], "f4"), 1, nodata=-9).render(fill=0.5).tolist() == [0.5, 2, 2]
    assert sm.segment(np.array([7, 1, 3], "u1"), 1, nodata=-9, mask=[0, 1, 1]).render().tolist() == [0, 2, 2]
    assert (sm.segment(RGB, mask=KEEP).render(fill=(255, 0, 9))[~KEEP] == (255, 0, 9)).all()
    assert (sm.segment(RGB, mask=KEEP & False).render(fill=3) == 3).all()


def test_render_keeps_the_channel_order_and_the_transparency():
    picture = sm.segment(RGB, 3, mask=KEEP).render()
    result = sm.segment(np.dstack([RGB[..., ::-1], KEEP]), 3, channels="bgra")
    np.testing.assert_array_equal(result.render(), np.dstack([picture[..., ::-1], KEEP * 255]))


@pytest.mark.parametrize("k", [3, 300])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_render_into_out(k, dtype, axis):
    image = (coffee()[..., 0] if axis is None else np.moveaxis(coffee(), -1, axis)).astype(dtype)
    result = sm.fit(image[::2, ::2] if axis is None else image, k, method="eam", channel_axis=axis).segment(
        image
    )
    colours = (result.centers if dtype == "f4" else np.rint(result.centers)).astype(dtype)[result.labels]
    expected = colours if axis is None else np.stack([colours] * 3, axis)
    for out in outs(image.shape, dtype):
        assert result.render(out=out) is out
        np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("fill", [256, -1, 0.5, np.nan, (1, 2), "white", 1j])
def test_a_fill_that_the_image_cannot_hold_is_refused(fill):
    result = sm.segment(RGB)
    with pytest.raises((TypeError, ValueError), match=r"^fill"):
        result.render(fill=fill)
    with pytest.raises((TypeError, ValueError), match=r"^fill"):
        result.isolate(RGB, 0, fill)


def test_render_refuses_a_wrong_out():
    result = sm.segment(GREY)
    for out in (GREY.astype(float), GREY.T.copy(), result.labels):
        with pytest.raises((TypeError, ValueError), match=r"^out"):
            result.render(out=out)


@grey_and_colour
@pytest.mark.parametrize(
    ("dtype", "scale", "white"), [("u1", 1, 255), ("u2", 257, 65535), ("f4", 1 / 256, 1)]
)
def test_isolate_keeps_one_class_and_whitens_the_rest(image, dtype, scale, white):
    image = image.astype(dtype) * scale
    result = sm.segment(image, 3, mask=KEEP)
    for label, fill in enumerate([None, 0, 7]):
        picture, chosen = result.isolate(image, label, fill), result.labels == label
        np.testing.assert_array_equal(picture[chosen], image[chosen], strict=True)
        assert (picture[~chosen] == (white if fill is None else fill)).all()
        assert not np.shares_memory(picture, image)


def test_isolate_takes_the_image_as_it_was_given():
    expected, first = sm.segment(RGB).isolate(RGB, 1, (1, 2, 3)), np.moveaxis(RGB, -1, 0)
    picture = sm.segment(first, channel_axis=0).isolate(first, 1, (1, 2, 3))
    np.testing.assert_array_equal(np.moveaxis(picture, 0, -1), expected)
    np.testing.assert_array_equal(sm.segment(RGB).isolate(Image.fromarray(RGB), 1, (1, 2, 3)), expected)


@pytest.mark.parametrize(
    ("name", "image", "label"),
    [("label", RGB, 2), ("label", RGB, -1), ("label", RGB, 0.5), ("image", RGB[1:], 0)],
)
def test_isolate_refuses(name, image, label):
    with pytest.raises((TypeError, ValueError), match=f"^{name}"):
        sm.segment(RGB).isolate(image, label)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("k", "dtype"), [(3, "u1"), (256, "u2")])
@grey_and_colour
def test_labels_go_to_out(method, k, dtype, image, tmp_path):
    expected = sm.segment(image, k, method=method, mask=KEEP)
    for out in (*outs(KEEP.shape, dtype), np.memmap(tmp_path / "labels", dtype, "w+", shape=KEEP.shape)):
        result = sm.segment(image, k, method=method, mask=KEEP, out=out)
        assert result.labels is out
        np.testing.assert_array_equal(out, expected.labels)
        np.testing.assert_array_equal(result.render(), expected.render())
        out[...] = 9
        assert expected.model.segment(image, mask=KEEP, out=out).labels is out
        np.testing.assert_array_equal(out, expected.labels)


def test_out_may_lie_between_the_pixels_of_its_image():
    frame = np.dstack([RGB, GREY])
    assert_same(sm.segment(frame[..., :3], 3, out=frame[..., 3]), sm.segment(RGB, 3))
    np.testing.assert_array_equal(frame[..., :3], RGB)
