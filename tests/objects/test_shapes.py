"""Outlines, rotated boxes, the columns of shape, and opening and closing."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import measure, morphology

import segmeans as sm
from segmeans._kernels.objects.widening import widen_bits
from segmeans._objects import driver, table
from segmeans._objects.runs import read_runs
from tests.objects.masks import MASKS, ball
from tests.reference.objects import shapes as twin

FLAT = MASKS.map(lambda mask: mask.reshape(-1, mask.shape[-1])[:, :24])
SPACINGS = st.sampled_from([None, (0.5, 0.5), (2, 0.7)])


def find(mask, by_value, **options):
    """Connected objects, or one for each value, which may then be in many pieces."""
    return (sm.Objects.from_labels if by_value else sm.objects)(mask, channel_axis=None, **options)


def unit_steps(ring):
    for start, stop in pairwise(ring):
        points = np.linspace(start, stop, int(np.abs(stop - start).sum()) + 1).round(1)
        yield from pairwise(map(tuple, points.tolist()))


def signed_area(ring):
    y, x = ring.T
    return (y[:-1] @ x[1:] - x[:-1] @ y[1:]) / 2


@given(FLAT, st.booleans())
def test_outlines_are_valid_polygons_of_exactly_the_pixels(mask, by_value):
    found = find(mask, by_value)
    for label, polygons in zip(found.ids, found.outlines(), strict=True):
        parts, count = ndimage.label(found.labels == label)
        assert len(polygons) == count
        for part, rings in enumerate(polygons, 1):
            steps = [list(unit_steps(ring)) for ring in rings]
            assert sorted(step for ring in steps for step in ring) == sorted(twin.edges(parts == part))
            assert all(len({start for start, _ in ring}) == len(ring) for ring in steps)  # None meets itself.
            assert [signed_area(ring) > 0 for ring in rings] == [True] + [False] * (len(rings) - 1)
            assert all((ring[0] == ring[-1]).all() for ring in rings)


def test_runs_that_abut_have_no_outline_between_them(monkeypatch):
    runs = read_runs(np.uint8([[1, 2, 2], [3, 3, 4]]))
    runs.values[:] = 1  # As when the mask changes while it is read.
    monkeypatch.setattr(driver, "read_runs", lambda _: runs)
    [[[ring]]] = sm.objects(np.ones((2, 3), np.uint8)).outlines()
    assert len(ring) == 5 and signed_area(ring) == 6


@given(FLAT, st.booleans(), SPACINGS)
def test_rotated_boxes_are_the_least_rectangles(mask, by_value, spacing):
    found, steps = find(mask, by_value, spacing=spacing), spacing or (1, 1)
    widths = found.table(["feret_diameter_min"])["feret_diameter_min"]
    for label, box, width in zip(found.ids, found.rotated_boxes * steps, widths, strict=True):
        points = twin.corners(found.labels == label) * steps
        sides = np.array([box[1] - box[0], box[3] - box[0]])
        lengths = np.linalg.norm(sides, axis=1)
        assert_allclose([lengths.prod(), width], twin.least_area_and_width(points))
        assert_allclose([sides[0] @ sides[1], *(box[0] + sides.sum(axis=0) - box[2])], 0, atol=1e-9)
        assert lengths[0] >= lengths[1] - 1e-9
        assert (np.abs((points - box[0]) @ sides.T / lengths**2 - 0.5) <= 0.5 + 1e-9).all()


def assert_shapes_equal_scikit_image(found, spacing):
    names = ["label", "equivalent_diameter_area", "euler_number"]
    names += ["eccentricity", "solidity", "feret_diameter_max"] * (found.labels.ndim == 2)
    ours = found.table(names)
    for name, column in measure.regionprops_table(found.labels, None, names, spacing=spacing).items():
        assert_allclose(ours[name], column, atol=1e-6, err_msg=name)


@given(MASKS, st.booleans(), st.sampled_from([None, (3, 2, 0.7)]))
def test_shapes_equal_scikit_image(mask, by_value, spacing):
    spacing = spacing and spacing[-mask.ndim :]
    assert_shapes_equal_scikit_image(find(mask[..., :20], by_value, spacing=spacing), spacing)


def test_large_and_scattered_shapes_equal_scikit_image():
    rng = np.random.default_rng(0)
    blobs = ndimage.gaussian_filter(rng.normal(size=(300, 400)), 7) > 0.01
    assert_shapes_equal_scikit_image(sm.objects(blobs), None)
    scattered = rng.integers(1, 60, (90, 70)) * (rng.random((90, 70)) < 0.03)
    assert_shapes_equal_scikit_image(sm.Objects.from_labels(scattered), None)


def test_only_the_columns_asked_for_are_computed(monkeypatch):
    found = sm.objects(np.eye(3, dtype=bool), np.ones((3, 3, 2)))
    for name in "covariances", "perimeters", "drawn_hulls", "euler_numbers", "rectangles":
        monkeypatch.delattr(table, f"find_{name}")
    columns = found.table(["intensity_sum", "centroid-1", "area"])
    assert list(columns) == ["intensity_sum-0", "intensity_sum-1", "centroid-1", "area"]
    assert [column.item() for column in columns.values()] == [3, 3, 1, 3]
    assert list(found.table("label")) == ["label"]


@pytest.mark.parametrize("columns", [["size"], ["centroid-2"], ["intensity_mean"], [3], 3])
def test_a_column_that_is_lacking_is_named(columns):
    with pytest.raises((TypeError, ValueError), match=r"columns (has|is) .*; pass"):
        sm.objects([[1]]).table(columns)


def test_a_volume_has_no_outlines():
    found = sm.objects(np.ones((2, 2, 2), bool))
    with pytest.raises(ValueError, match="outlines is for 2-D"):
        found.outlines()
    with pytest.raises(ValueError, match="rotated_boxes is for 2-D"):
        _ = found.rotated_boxes


@given(MASKS)
def test_the_runs_of_the_background(mask):
    for ours, expected in zip(read_runs(mask).inverted(), read_runs(mask == 0), strict=True):
        assert_array_equal(ours, expected)


def test_widening_bits():
    bits = np.random.default_rng(0).random(64 * 41) < 0.2
    out = np.zeros(41, np.uint64)
    widen_bits(np.packbits(bits, bitorder="little").view(np.uint64), out)
    assert_array_equal(np.unpackbits(out.view(np.uint8), bitorder="little")[64:-64], twin.widen(bits)[64:-64])


@given(MASKS, st.integers(0, 2), st.integers(0, 4), st.sampled_from(["?", "u1", ">i2"]))
def test_opening_and_closing_equal_scikit_image_for_each_value(mask, opening, closing, dtype):
    mask, shape = mask.astype(dtype), morphology.disk if mask.ndim == 2 else morphology.ball
    values, expected = np.unique(mask[mask != 0]), np.zeros_like(mask)
    for value in values:
        expected[morphology.opening(mask == value, shape(opening), mode="ignore")] = value
    claims = np.array(
        [morphology.closing(expected == value, shape(closing), mode="ignore") for value in values]
    )
    for value, closed in zip(values, claims, strict=True):
        expected[closed & (claims.sum(axis=0) == 1)] = value
    found = sm.objects(mask, opening=opening, closing=closing, channel_axis=None)
    assert_array_equal(np.append(0, found.values)[found.labels], expected)


@pytest.mark.parametrize("radius", [63, 64, 70, 200, 10**30])
def test_a_radius_wider_than_a_word(radius):
    mask = np.zeros((90, 192), bool)
    mask[3, -1] = mask[80, 150] = mask[5, 20] = True
    reach = min(radius, 999)
    dilated = ndimage.distance_transform_edt(~mask) <= reach
    closed = dilated if dilated.all() else ndimage.distance_transform_edt(dilated) > reach
    assert_array_equal(sm.objects(mask, closing=radius).labels > 0, closed)
    assert_array_equal(sm.objects(~mask, opening=radius).labels > 0, ~closed)
    assert_array_equal(sm.objects(mask + 1, opening=radius).labels > 0, ~closed)


def test_many_scattered_values_are_closed_each_by_itself():
    mask = np.zeros((1000, 1000), np.int32)
    mask[::5, ::5] = np.arange(40_000).reshape(200, 200) % 19_997  # Each value lies all over the image.
    assert_array_equal(sm.objects(mask, closing=1).labels > 0, mask > 0)


def test_closing_comes_before_holes_are_filled():
    cracked = ball((41, 41), (20, 20), 18) & ~ball((41, 41), (20, 20), 9)
    cracked[20, :20] = False
    assert sm.objects(cracked, fill_holes=True).labels[20, 20] == 0
    assert sm.objects(cracked, closing=1, fill_holes=True).labels[20, 20] == 1


def test_a_larger_neck_cuts_less():
    def pair(apart):
        return ball((40, 70), (20, 20), 14) | ball((40, 70), (20, 20 + apart), 14)

    mask = np.vstack([pair(18), pair(26)])
    assert [sm.objects(mask, split=True, neck=neck).n for neck in (None, 0.06, 0.4, 1)] == [4, 4, 3, 2]


@pytest.mark.parametrize(
    "options", [{"opening": -1}, {"closing": 1.5}, {"neck": 0.1}, {"neck": np.nan, "split": True}]
)
def test_bad_options_are_named(options):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(options))} is "):
        sm.objects([[1]], **options)
