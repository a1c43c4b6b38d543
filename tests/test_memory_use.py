"""Memory beyond the input and the labels does not grow with the image. tracemalloc sees Numba's too."""

import tracemalloc

import numpy as np
import pytest
from skimage.data import coffee

import segmeans as sm
from tests.judge import METHODS

LIMIT = 16_000_000
SHAPE = (4200, 4200)  # So that one stray byte a pixel is over the limit.


@pytest.fixture(autouse=True)
def one_thread():
    before = sm.set_threads(1)
    yield
    sm.set_threads(before)


def peak(call):
    call()  # Compiling is not part of it.
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def large(small):
    return np.tile(small[:300], (14, 7, 1)[: small.ndim])


def grey(dtype):
    photo = coffee().astype(np.uint16)
    return large((photo[..., 0] if dtype == "u1" else photo[..., 0] * 128 + photo[..., 1] // 2).astype(dtype))


def test_the_measure_sees_a_copy():
    image = grey("u1")
    assert image.shape == SHAPE and peak(lambda: sm.segment(image)) > LIMIT


IMAGES = {
    "uint8": lambda: (grey("u1"), {}),
    "uint16": lambda: (grey("u2"), {}),
    "big-endian": lambda: (grey(">i2"), {"nodata": 0}),
    "int32": lambda: (grey("i4"), {}),
    "float32": lambda: (grey("f4") / 3, {}),
    "float32-outlier": lambda: (np.where(np.eye(*SHAPE, dtype=bool), -3e38, grey("f4") / 3), {}),
    "crop": lambda: (np.pad(grey("u1"), 3)[3:-3, 3:-3], {}),
    "fortran": lambda: (grey("u1").T, {}),
    "mask": lambda: (grey("u1"), {"mask": grey("u2")}),
    "numpy.ma": lambda: (np.ma.masked_less(grey("u1"), 9), {}),
    "rgb": lambda: (large(coffee()), {}),
    "rgb-reversed": lambda: (large(coffee())[..., ::-1], {"nodata": 0}),
    "rgb-float32": lambda: (large((coffee() / 255).astype("f4")), {}),
    "rgba": lambda: (large(np.dstack([coffee(), coffee()[..., 0] > 99])), {}),
    "luma": lambda: (large(coffee()), {"method": "eam"}),
}


@pytest.mark.parametrize("name", IMAGES)
def test_segment_needs_under_16_mb(name):
    (image, options), out = IMAGES[name](), np.empty(SHAPE, np.uint8)
    assert peak(lambda: sm.segment(image, 5, out=out, **options)) < LIMIT


def test_refitting_on_every_pixel_needs_under_16_mb():
    image, out = np.zeros((*SHAPE, 3), np.uint8), np.empty(SHAPE, np.uint8)
    image[1234, 567] = 200
    assert peak(lambda: sm.segment(image, out=out)) < LIMIT
    assert out.sum() == 1


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_render_into_out_needs_under_16_mb(axis):
    image = np.moveaxis(large(coffee()), -1, axis)
    result, out = sm.segment(image, channel_axis=axis), np.empty(image.shape, np.uint8)
    assert peak(lambda: result.render(out=out)) < LIMIT


def test_wide_integers_need_no_table():
    assert peak(lambda: sm.segment(np.array([0, 2**40, 2**40 + 9]))) < 100_000


@pytest.mark.parametrize(("method", "channels"), [*((name, (3,)) for name in METHODS[3:]), ("optimal", ())])
def test_a_stream_is_fitted_in_bounded_memory(method, channels):
    def fit(frames):
        rng = np.random.default_rng(0)
        sm.fit((rng.random((160, 160, *channels), np.float32) for _ in range(frames)), 4, method=method)

    assert peak(lambda: fit(90)) < peak(lambda: fit(30)) + 1_000_000
