import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.features.colour_spaces import (
    CHROMA,
    CIRCULAR,
    HSL,
    HSV,
    LAB,
    blank,
    load_channels,
    transform,
)
from segmeans._kernels.pixels.planes import new_planes
from segmeans._summaries.points import make_points
from tests.kernels.blocks import block, rngs
from tests.reference.features import colour_spaces as plain

FLAGS = {"hsv": HSV, "hsl": HSL, "lab": LAB, "hybrid": HSL | LAB, "chroma": CHROMA}


@pytest.mark.parametrize("dtype", ["u1", "f8"])
@given(rngs, st.integers(1, 5), st.booleans(), st.integers(0, 40))
def test_load_channels_and_blank(dtype, rng, columns, flip, at):
    values, keep = block(rng, dtype, columns)
    bands = np.arange(3 if columns == 4 else columns)[:: -1 if flip else 1].copy()
    scales, offsets = 2.0 ** rng.integers(-9, 3, bands.size), rng.choice([0, 4, 0.3], bands.size)
    planes, expected = new_planes(bands.size, at + len(values), "f4"), values[:, bands] * scales - offsets
    load_channels(values, bands, np.array([scales, offsets]), planes, at)
    blank(planes, bands.size, at, keep)
    expected[np.flatnonzero(keep == 0)] = np.nan
    assert_array_equal(planes[:, at : at + len(values)].T, expected.astype("f4"))


@given(
    rngs,
    st.sampled_from([1, 15, 33, 1031]),
    st.sampled_from([[0, 255], [0, 1, 2, 10, 11, 254, 255], range(256)]),
    st.sampled_from(list(FLAGS)),
    st.sampled_from(["circular", "linear"]),
)
def test_transform_to_colour_spaces(rng, size, levels, space, hue):
    colours, planes = rng.choice(levels, (size, 3)), new_planes(6, size, "f4")
    planes[:3, :size] = colours.T / 256
    transform(planes, size, FLAGS[space] | CIRCULAR * (hue == "circular"), 255 / 256, np.empty((2, 0)), False)
    expected = plain.convert(colours / 255, space, hue)
    tolerance = {"lab": [0.006] * 3, "hybrid": [1e-6] * 3 + [0.006] * 3}.get(space, 1e-6)
    assert (np.abs(planes[: expected.shape[1], :size].T - expected) <= tolerance).all()


@pytest.mark.parametrize("squash", [False, True])
def test_transform_normalises(squash):
    values = np.linspace(-100, 100, 4001, dtype="f4")
    planes, scores = make_points(values[:, None], dtype="f4").planes, (values - 3.0) * np.float64(2)
    transform(planes, values.size, 0, 0.0, np.array([[3.0], [2.0]]), squash)
    assert_allclose(planes[0, : values.size], 1 / (1 + np.exp(-scores)) if squash else scores, 1e-5, 1e-17)
