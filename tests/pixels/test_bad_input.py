"""A wrong argument is refused with an error that names it, before any kernel runs and with nothing lost."""

import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

import segmeans as sm
from tests.judge import METHODS

GREY = np.arange(48, dtype=np.uint8).reshape(6, 8)
RGB = np.dstack([GREY] * 3)
POINTS = RGB.reshape(-1, 3).astype(float)


class OnCuda:
    __cuda_array_interface__ = property(lambda self: {"shape": (6, 8), "typestr": "|u1", "version": 3})


class OnMetal:
    def __dlpack_device__(self):
        return 8, 0

    def __array__(self, dtype=None, copy=None):
        raise AssertionError("a GPU array was copied")


@pytest.fixture
def no_kernels(monkeypatch):
    """Call this to make every kernel fail from then on."""

    def reached(*_):
        raise AssertionError("a kernel ran")

    def disable():
        for name in ("segment", "Segmenter", "kmeans", "pillar"):
            getattr(sm, name)
        for name, module in list(sys.modules.items()):
            for attribute, value in list(vars(module).items()) if name.startswith("segmeans.") else ():
                if isinstance(value, Dispatcher):
                    monkeypatch.setattr(module, attribute, reached)

    return disable


def test_the_guard_on_kernels_works(no_kernels):
    no_kernels()
    with pytest.raises(AssertionError, match="a kernel ran"):
        sm.segment(GREY)


IMAGES = [GREY.astype(kind) for kind in (complex, object, str, "M8[s]", "m8[s]", [("grey", "u1")])]
IMAGES += [None, "photo.png", Path("photo.png"), b"\x89PNG", OnCuda(), OnMetal()]
BAD_READING = [
    *((TypeError, "image", {"image": image}) for image in IMAGES),
    *((ValueError, "image", {"image": image}) for image in (7, np.array(7.0), [[1, 2], [3]])),
    (ValueError, "channel_axis", {"image": np.zeros((60, 16, 16))}),
    (ValueError, "channel_axis", {"image": np.zeros((3, 16, 16))}),
    (ValueError, "channel_axis", {"image": np.zeros((2, 2, 513)), "channel_axis": -1}),
    (ValueError, "channel_axis", {"image": np.zeros((2, 2, 0)), "channel_axis": -1}),
    *((ValueError, "channel_axis", {"channel_axis": axis}) for axis in (2, -3, "last")),
    *((TypeError, "channel_axis", {"channel_axis": axis}) for axis in (1.0, True, (0, 1))),
    *((ValueError, "channels", {"image": np.ones((6, 8, 4), dtype)}) for dtype in ("u2", "f4")),
    *((ValueError, "channels", {"channels": name}) for name in ("rgb", "la", "cmyk")),
    (ValueError, "channels", {"image": RGB, "channels": "rgba"}),
    *((TypeError, "channels", {"channels": name}) for name in (3, ["r", "g", "b"])),
    *((ValueError, "mask", {"mask": np.ones(shape)}) for shape in ((8, 6), (48,), (6, 7), (2, 6, 8), ())),
    *((TypeError, "mask", {"mask": mask}) for mask in (GREY.astype(complex), "mask.png", OnCuda())),
    *((TypeError, "nodata", {"nodata": value}) for value in ("0", 1j, [None])),
    *((ValueError, "nodata", {"nodata": value}) for value in ((0, 0), (), 10**400)),
]
BAD_FITTING = [
    *((ValueError, "k", {"k": k}) for k in (0, -1, 1025, 10**30)),
    *((TypeError, "k", {"k": k}) for k in (2.5, 2.0, "2", None, True, np.array([2, 3]))),
    *((ValueError, "method", {"method": name}) for name in ("otsu", "", "KMeans")),
    *((TypeError, "method", {"method": value}) for value in (None, 3, ["eam"], sm.methods.EAM)),
]


def refused(error, name):
    """The message names the argument and says what to pass."""
    return pytest.raises(error, match=rf"(?s)^{name}\b.*\bpass\b")


@pytest.mark.parametrize(("error", "name", "arguments"), BAD_READING + BAD_FITTING)
def test_segment_fit_and_segmenter(no_kernels, error, name, arguments):
    options, out = {"k": 2} | arguments, np.full((6, 8), 77, np.uint8)
    image, k = options.pop("image", GREY), options.pop("k")
    no_kernels()
    with refused(error, name):
        sm.segment(image, k, out=out, **options)
    with refused(error, name):
        sm.fit(iter([image]), k, **options)
    with refused(error, name):
        sm.Segmenter(k, **options)(image, out=out)
    assert (out == 77).all()


@pytest.mark.parametrize(("error", "name", "arguments"), BAD_READING)
def test_a_model(no_kernels, error, name, arguments):
    model, options = sm.fit(GREY), {"image": GREY} | arguments
    no_kernels()
    with refused(error, name):
        model.segment(**options)


@pytest.mark.parametrize("method", METHODS)
def test_a_bad_out(no_kernels, method):
    frame, mask, frozen = np.zeros((7, 8), np.uint8), np.ones((6, 8), np.uint8), np.zeros((6, 8), np.uint8)
    image, hidden = frame[:6], np.ma.array(frame[:6], mask=np.eye(6, 8))
    frozen.setflags(write=False)
    model = sm.fit(GREY, method=method)
    no_kernels()
    for error, out in [
        (TypeError, GREY.tolist()),
        (TypeError, np.ma.array(GREY.copy())),
        *((TypeError, np.zeros((6, 8), dtype)) for dtype in ("i1", "u2", "i8", "?")),
        *((ValueError, np.zeros(shape, np.uint8)) for shape in ((8, 6), (48,), (6, 8, 1), (5, 8))),
        *((ValueError, out) for out in (frozen, image, frame[1:], image[::-1], mask)),
        (ValueError, hidden.mask.view(np.uint8)),
        (ValueError, np.lib.stride_tricks.as_strided(np.zeros(8, np.uint8), (6, 8), (0, 1))),
    ]:
        with refused(error, "out"):
            sm.segment(hidden, method=method, mask=mask, out=out)
        with refused(error, "out"):
            model.segment(hidden, mask=mask, out=out)
        with refused(error, "out"):
            sm.Segmenter(method=method)(hidden, mask=mask, out=out)
    with refused(TypeError, "out"):
        sm.segment(image, 256, method=method, out=np.zeros((6, 8), np.uint8))
    assert not frame.any() and mask.all()


@pytest.mark.parametrize("function", ["kmeans", "pillar"])
@pytest.mark.parametrize(
    ("error", "name", "value"),
    [
        *((ValueError, "weights", np.r_[bad, np.ones(47)]) for bad in (-1, np.nan, np.inf)),
        *((ValueError, "weights", weights) for weights in (np.zeros(48), np.ones(47), np.ones((48, 1)), 1)),
        (ValueError, "weights", np.ma.masked_less(np.arange(48.0), 5)),
        (TypeError, "weights", np.ones(48, complex)),
        *((ValueError, "points", np.where(POINTS == 5, bad, POINTS)) for bad in (np.nan, -np.inf)),
        *((ValueError, "points", points) for points in (RGB, POINTS[:0], np.ma.masked_equal(POINTS, 5))),
        *((TypeError, "points", points) for points in (POINTS.astype(complex), OnCuda(), None)),
        (ValueError, "k", 0),
        (TypeError, "k", 2.5),
    ],
)
def test_points_and_weights(no_kernels, function, error, name, value):
    no_kernels()
    with refused(error, name):
        getattr(sm, function)(**{"points": POINTS, "k": 2, name: value})


@pytest.mark.parametrize(
    ("function", "name", "value"),
    [
        *(("kmeans", "init", init) for init in ("k-means++", np.zeros((3, 3)), np.full((2, 3), np.nan))),
        ("kmeans", "max_iter", 0),
        ("kmeans", "tol", -1),
        ("kmeans", "tol", np.nan),
        ("kmeans", "tol", 10**400),
        ("kmeans", "seed", -1),
        ("pillar", "alpha", -1),
        ("pillar", "beta", np.nan),
    ],
)
def test_clustering_options(no_kernels, function, name, value):
    no_kernels()
    with refused(ValueError, name):
        getattr(sm, function)(POINTS, 2, **{name: value})


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        ("EAM", "operator", "mean"),
        *((method, "space", "xyz") for method in ("KMeans", "Pillar")),
        *((method, "hue", None) for method in ("KMeans", "Pillar")),
        *((method, "max_value", value) for method in ("KMeans", "Pillar") for value in (0, np.nan, "255")),
        ("Pillar", "normalize", "minmax"),
        ("Pillar", "alpha", -1),
        ("Pillar", "beta", np.inf),
        *(("Pillar", "fraction", value) for value in (0, 1.5)),
    ],
)
def test_method_options(method, name, value):
    with refused((TypeError, ValueError), name):
        getattr(sm.methods, method)(**{name: value})


@pytest.mark.parametrize("method", ["Pillar", "KMeans"])
@pytest.mark.parametrize("image", [RGB.astype("i4"), RGB.astype("i2"), RGB.astype("f4"), RGB / 47 - 0.5])
def test_a_colour_space_asks_for_max_value(method, image):
    out = np.full((6, 8), 77, np.uint8)
    with pytest.raises((TypeError, ValueError), match="max_value"):
        sm.segment(image, method=getattr(sm.methods, method)(space="lab"), out=out)
    assert (out == 77).all()


@pytest.mark.parametrize(
    ("error", "n"), [(ValueError, 0), (ValueError, -2), (TypeError, 1.5), (TypeError, "2")]
)
def test_set_threads(error, n):
    with refused(error, "n"):
        sm.set_threads(n)
