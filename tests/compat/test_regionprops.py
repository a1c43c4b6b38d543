"""`regionprops_table` against scikit-image's."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from skimage import measure

from segmeans.compat.skimage import regionprops_table
from tests.objects.masks import MASKS

INTENSITIES = [f"intensity_{name}" for name in ("mean", "min", "max", "std", "median")]
SHAPES = "area label bbox centroid axis_major_length axis_minor_length equivalent_diameter_area euler_number"
LABELS = np.array([[9, 9, 0, -1, 4], [9, 0, 0, 0, 4], [70, 0, 0, 9, 4]])


def assert_same(*arguments, **options):
    ours, theirs = (call(*arguments, **options) for call in (regionprops_table, measure.regionprops_table))
    assert list(ours) == list(theirs)
    for name, column in theirs.items():
        assert_allclose(ours[name], column, 1e-6, 1e-5, err_msg=name, strict=True)


@given(MASKS, st.sampled_from([None, 0.5, (2, 0.5, 3)]), st.sampled_from([(), (1,), (3,)]))
def test_the_same_columns_dtypes_and_values(mask, spacing, channels):
    labels = mask[..., :20] * np.int16(7)
    spacing = spacing[-mask.ndim :] if isinstance(spacing, tuple) else spacing
    image = np.random.default_rng(0).integers(0, 256, labels.shape + channels, np.uint8)
    names = SHAPES.split() + INTENSITIES
    if mask.ndim == 2:
        names += ["eccentricity", "solidity", "feret_diameter_max"]
        names += ["perimeter_crofton"] * (not isinstance(spacing, tuple))
    assert_same(labels, image, names, spacing=spacing, separator="_")


def test_defaults_and_no_regions():
    assert_same(LABELS)
    assert_same(LABELS * 0, np.ones((3, 5, 2)), ["centroid", "orientation", "perimeter", *INTENSITIES])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("odd", [np.nan, np.inf, np.finfo(float).min])
@pytest.mark.parametrize("channels", [(), (2,)])
def test_missing_values_count_as_in_scikit_image(odd, channels):
    image = np.random.default_rng(0).random(LABELS.shape + channels)
    image.flat[0] = odd
    assert_same(LABELS, image, INTENSITIES)


def test_other_properties_go_to_scikit_image():
    def brightest(region, intensities):
        return intensities[region].max()

    names = ["perimeter", "label", "mean_intensity", "centroid_local", "brightest", "orientation"]
    assert_same(LABELS, LABELS * 1.5, names, extra_properties=[brightest])
    with pytest.raises(NotImplementedError):
        regionprops_table(LABELS, properties=["perimeter_crofton"], spacing=(1, 1.001))


def test_without_scikit_image(monkeypatch):
    monkeypatch.setitem(sys.modules, "skimage.measure", None)
    assert regionprops_table(LABELS, LABELS, ["solidity", *INTENSITIES])["intensity_max"].tolist() == [
        4,
        9,
        70,
    ]
    with pytest.raises(ImportError, match=r"'perimeter'.*pip install scikit-image"):
        regionprops_table(LABELS, properties=["perimeter"])


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ([LABELS > 0], TypeError),
        ([LABELS * 1.0], TypeError),
        ([LABELS[0]], TypeError),
        ([LABELS, LABELS.T], ValueError),
        ([LABELS, None, ["intensity_mean"]], AttributeError),
        ([LABELS, None, ["circularity"]], AttributeError),
    ],
)
def test_the_same_errors(arguments, error):
    for call in regionprops_table, measure.regionprops_table:
        with pytest.raises(error):
            call(*arguments)
