"""`objects` against scikit-image and SciPy, and on masks whose answer is known."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import measure

import segmeans as sm
from benchmarks.measure import threads
from segmeans._objects import runs
from tests.objects.masks import MASKS, ball, label
from tests.reference.objects import runs as twin

BLOBS = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(70, 150)), 2) > 0.05


@given(MASKS, st.integers(1, 3), st.sampled_from([1, 3]))
def test_labels_and_positions_equal_scikit_image(mask, connectivity, min_area):
    connectivity = min(connectivity, mask.ndim)
    found = sm.objects(mask, connectivity=connectivity, min_area=min_area, channel_axis=None)
    expected = label(mask, connectivity)
    expected[np.bincount(expected.ravel())[expected] < min_area] = 0
    expected = np.unique(np.append(0, expected), return_inverse=True)[1][1:].reshape(mask.shape)
    assert_array_equal(found.labels, expected.astype(np.int32), strict=True)
    parts = measure.regionprops(expected)
    assert found.n == len(parts)
    assert found.areas.tolist() == [part.area for part in parts]
    assert found.boxes.tolist() == [list(part.bbox) for part in parts]
    assert_allclose(found.centroids, np.reshape([part.centroid for part in parts], (-1, mask.ndim)))
    assert found.values.tolist() == [mask[tuple(part.coords[0])] for part in parts]
    inner = np.bincount(expected[(slice(1, -1),) * mask.ndim].ravel(), minlength=found.n + 1)[1:]
    assert_array_equal(found.on_edge, inner < found.areas)


@given(MASKS, st.sampled_from([None, 0.5, (2, 0.5, 3)]), st.sampled_from([(), (2,)]))
def test_the_table_equals_regionprops_table(mask, spacing, channels):
    mask = mask[..., :20]
    spacing = spacing[-mask.ndim :] if isinstance(spacing, tuple) else spacing
    image = np.random.default_rng(0).integers(0, 256, mask.shape + channels, np.uint8)
    found = sm.objects(mask, image, spacing=spacing, channel_axis=-1 if channels else None)
    table = found.table()
    names = ["label", "area", "centroid", "bbox", "axis_major_length", "axis_minor_length"]
    names += ["intensity_mean", "intensity_min", "intensity_max"]
    names += ["perimeter_crofton"] * (mask.ndim == 2 and not isinstance(spacing, tuple))
    assert ("circularity" in table) == ("perimeter_crofton" in table) == ("perimeter_crofton" in names)
    for name, column in measure.regionprops_table(found.labels, image, names, spacing=spacing).items():
        assert_allclose(table[name], column, atol=1e-5, err_msg=name)
    assert pd.DataFrame(table).shape == (found.n, len(table))
    assert all(np.isfinite(column).all() for column in table.values())
    if mask.ndim == 2:  # An axis has no sign, and a round object has no axis.
        turns = table["orientation"] - [
            part.orientation for part in measure.regionprops(found.labels, spacing=spacing)
        ]
        long = table["axis_major_length"] > table["axis_minor_length"] + 1e-3
        assert_allclose(np.sin(turns[long]), 0, atol=1e-6)


@pytest.mark.parametrize(
    "mask", [[[1]], [[1, 1, 1]], [[1], [1]], np.eye(3, dtype=int), np.eye(3, dtype=int)[::-1]]
)
def test_orientation_breaks_ties_as_scikit_image_does(mask):
    expected = measure.regionprops(np.array(mask))[0].orientation
    assert_allclose(sm.objects(mask).table()["orientation"], [expected])


def test_the_three_axes_of_an_ellipsoid_in_the_units_of_spacing():
    table = sm.objects(ball((41, 41, 41), (20, 20, 20), 18), spacing=(3, 1, 2)).table()
    lengths = [table[f"axis_{name}_length"][0] for name in ("minor", "middle", "major")]
    assert_allclose(lengths, [36, 72, 108], rtol=0.01)


@given(MASKS)
def test_holes_are_filled_as_by_scipy_or_with_the_value_of_their_wall(mask):
    found = sm.objects(mask != 0, fill_holes=True, channel_axis=None)
    assert_array_equal(found.labels, measure.label(ndimage.binary_fill_holes(mask)))
    found = sm.objects(mask, fill_holes=True, channel_axis=None)
    assert_array_equal(np.append(0, found.values)[found.labels], twin.fill_holes(mask))
    assert_array_equal(found.labels, label(twin.fill_holes(mask)))


def test_an_island_is_no_wall_and_a_gap_between_objects_is_no_hole():
    ring = np.pad(np.pad([[2]], 1), 1, constant_values=1)
    assert sm.objects(ring, fill_holes=True).areas.tolist() == [24, 1]
    ring[-1] = 3
    assert sm.objects(ring, fill_holes=True).areas.tolist() == [11, 1, 5]


def test_holes_are_filled_before_small_objects_are_dropped():
    assert sm.objects(np.pad([[0]], 1, constant_values=1), fill_holes=True, min_area=9).n == 1


@given(MASKS, st.booleans())
def test_an_object_beside_a_masked_entry_is_on_the_edge(mask, fill_holes):
    left_out = np.random.default_rng(0).random(mask.shape) < 0.05
    found = sm.objects(np.ma.array(mask, mask=left_out), fill_holes=fill_holes, channel_axis=None)
    near = ndimage.binary_dilation(left_out & (found.labels == 0), border_value=1)
    assert_array_equal(found.on_edge, np.isin(np.arange(1, found.n + 1), found.labels[near]))


def test_closing_over_part_of_a_masked_row_leaves_the_rest_an_edge():
    mask, left_out = np.zeros((13, 20), bool), np.zeros((13, 20), bool)
    mask[3:10, 3:8] = mask[3:6, 12:17] = left_out[6] = True
    found = sm.objects(np.ma.array(mask, mask=left_out), closing=1)
    assert (found.areas.tolist(), found.on_edge.tolist()) == ([33, 15], [True, True])


def test_many_objects():
    mask = np.zeros((520, 520), bool)
    mask[::2, ::2] = True
    found = sm.objects(mask)
    assert found.n == 67_600
    assert_array_equal(found.labels[mask], np.arange(1, 67_601))


@pytest.mark.parametrize("options", [{}, {"split": True, "fill_holes": True, "min_area": 2}])
@pytest.mark.parametrize(
    ("mask", "n"),
    [
        (np.ones((4, 6), int), 1),
        *((np.zeros(shape, bool), 0) for shape in [(4, 6), (0, 5), (5, 0), (2, 0, 5)]),
    ],
)
def test_no_background_or_no_object_gives_no_junk_row(mask, n, options):
    found = sm.objects(mask, np.ones(mask.shape, np.uint8), **options)
    assert_array_equal(found.labels, mask)
    assert found.boxes.shape == (n, 2 * mask.ndim) and found.centroids.shape == (n, mask.ndim)
    for column in (found.areas, found.values, found.on_edge, found.means, *found.table().values()):
        assert column.shape == (n,)


def test_which_pixels_join():
    diagonal = np.eye(3, dtype=bool)
    assert (sm.objects(diagonal).n, sm.objects(diagonal, connectivity=1).n) == (1, 3)
    assert sm.objects([[1, 1, 2, 2]]).n == sm.objects([[1, 2], [2, 1]]).n == 2


def test_tiny_shapes_have_finite_measures_and_a_disc_is_circular():
    for mask in ([[True]], np.ones((1, 5), bool)):
        table = sm.objects(mask).table()
        assert all(np.isfinite(column).all() for column in table.values())
        assert table["axis_minor_length"] == 0
    assert abs(sm.objects(ball((111, 111), (55, 55), 50)).table()["circularity"] - 1) < 0.02


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", ">u2", ">i4", "u4", "i8", "u8"])
def test_every_integer_dtype_keeps_its_values_apart(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [low or 1, high, high - 1, high // 2 + 1]
    found = sm.objects(np.array([[*values, 0]] * 2, dtype).repeat(40, axis=1))
    assert found.values.tolist() == values and found.areas.tolist() == [80] * 4
    assert found.values.dtype == np.dtype(dtype).newbyteorder("=")


def unaligned(array):
    stored = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    stored[...] = array
    return stored


@pytest.mark.parametrize(
    "store",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        Image.fromarray,
        lambda mask: mask[::-1, ::-1].copy()[::-1, ::-1],
        lambda mask: np.dstack([mask, ~mask])[..., 0],
        lambda mask: unaligned(mask.astype("i4")),
        lambda mask: (mask * np.arange(1, 151, dtype="u1")).view(bool),
        lambda mask: np.ma.array(np.ones_like(mask), mask=~mask),
    ],
)
def test_storage_does_not_matter(store):
    assert_array_equal(sm.objects(store(BLOBS)).labels, measure.label(BLOBS))


@pytest.mark.parametrize("shape", [(2300, 2100), (9, 700, 700)])
def test_bands_and_threads_do_not_show(shape):
    small = np.random.default_rng(0).random([-(-side // 4) for side in shape]) < 0.2
    mask = small[np.ix_(*(np.arange(side) // 4 for side in shape))]
    expected = measure.label(mask)
    for count in (1, 3):
        with threads(count):
            found = sm.objects(mask[::-1].copy()[::-1] if count == 1 else mask, mask)
            assert np.array_equal(found.labels, expected)
        assert_array_equal(found.areas, np.bincount(expected.ravel())[1:])
        assert (found.means == 1).all()


@pytest.mark.parametrize(
    "store", [np.copy, np.asfortranarray, unaligned, lambda a: np.dstack([a, a])[::-1, :, 0]]
)
def test_out_is_filled_during_the_call(store):
    out = store(np.full(BLOBS.shape, -7, np.int32))
    found = sm.objects(BLOBS, out=out)
    assert_array_equal(out, measure.label(BLOBS))
    assert found.labels is out


def test_a_result_shares_nothing_and_pickles():
    mask, image = BLOBS.copy(), np.arange(BLOBS.size, dtype="u1").reshape(BLOBS.shape)
    expected, found = sm.objects(mask, image).table(), sm.objects(mask, image)
    assert_array_equal(mask, BLOBS)
    arrays = [found.areas, found.boxes, found.centroids, found.values, found.on_edge, found.means]
    for array in (mask, image, *arrays, *found.table().values()):
        array.fill(0)
    for each in (pickle.loads(pickle.dumps(found)), found):
        assert_array_equal(each.labels, measure.label(BLOBS))
        assert pd.DataFrame(each.table()).equals(pd.DataFrame(expected))


def test_means_leave_out_what_is_missing_and_cannot_overflow():
    mask = [[1, 1, 1, 0, 2, 0, 3, 3]]
    image = np.array([[np.nan, 0.1, 0.1, 5, np.inf, 5, 1.7e308, 1.7e308]])
    assert_array_equal(sm.objects(mask, image).table()["intensity_max"], [0.1, np.nan, 1.7e308])
    assert_allclose(sm.objects(mask, image).means, [0.1, np.nan, 1.7e308])
    assert_array_equal(
        sm.objects(mask, np.ma.masked_equal([[1.0, 9, 2, 0, 9, 0, 4, 4]], 9)).means, [1.5, np.nan, 4]
    )
    assert sm.objects(mask).means is None


def test_a_huge_value_elsewhere_does_not_round_a_mean_away():
    image = np.array([[1e-30, 3e-30, np.finfo(float).min, -1.7e308, 1.7e308, 1.7e308]])
    assert_allclose(sm.objects([[1, 1, 0, 2, 2, 2]], image).means, [2e-30, 1.7e308 / 3], rtol=1e-15)


def test_means_leave_out_the_no_data_that_an_image_declares():
    class Declared(np.ndarray):
        attrs = property(lambda _: {"_FillValue": -9999})

    assert sm.objects([[1, 1, 1]], np.array([[2.0, -9999, 4]]).view(Declared)).means.tolist() == [3]


@pytest.mark.parametrize(
    ("palette", "values"),
    [
        ([0, 0, 0, 128, 0, 0, 0, 65, 0], [1, 2]),  # Two colours of equal luma.
        ([31, 119, 180, 255, 127, 14, 44, 160, 44], [1, 2]),  # The background is not black.
        ([255, 255, 255, 0, 0, 0, 9, 9, 9, 255, 0, 0], [255, 9]),  # Greys, which a GIF keeps in any order.
    ],
)
def test_a_palette_in_colour_only_shows_the_labels(palette, values):
    mask = Image.fromarray(np.uint8([[0, 1, 2]]))
    mask.putpalette(palette)
    assert sm.objects(mask).values.tolist() == values


def test_overlay_reads_channels_as_told_or_as_they_were_read_before():
    image = np.stack([BLOBS * 200, BLOBS * 90, ~BLOBS * 30], axis=-1).astype(np.uint8)
    expected, moved = sm.objects(BLOBS).overlay(image), np.moveaxis(image, -1, 1)
    assert_array_equal(sm.objects(BLOBS).overlay(moved, channel_axis=1), expected)
    assert_array_equal(sm.objects(BLOBS, moved, channel_axis=1).overlay(moved), expected)
    result = sm.segment(moved[:, ::-1], channel_axis=1, channels="bgr")
    assert_array_equal(result.objects(1).overlay(moved[:, ::-1]), expected)
    with pytest.raises(ValueError, match="channel_axis is 3"):
        sm.objects(BLOBS).overlay(image, channel_axis=3)


def test_every_channel_is_measured_on_any_axis():
    image = np.random.default_rng(0).integers(0, 3, (*BLOBS.shape, 4), np.uint8)
    expected = [part.intensity_mean for part in measure.regionprops(measure.label(BLOBS), image)]
    assert_allclose(sm.objects(BLOBS, image).means, expected)
    assert_allclose(sm.objects(BLOBS, Image.fromarray(image)).means, expected)
    assert_allclose(sm.objects(BLOBS, np.moveaxis(image, -1, 0), channel_axis=0).means, expected)


def test_memory_goes_by_the_runs_until_labels_are_asked_for():
    mask = np.zeros((6000, 6000), bool)
    mask[100:140, 100:3900] = mask[3000:3020, 50:70] = True
    sm.objects(BLOBS, split=True, fill_holes=True).table()
    tracemalloc.start()
    try:
        assert sm.objects(mask, split=True, fill_holes=True).table()["area"].tolist() == [152_000, 400]
        assert tracemalloc.get_traced_memory()[1] < mask.size / 3
    finally:
        tracemalloc.stop()


def test_more_runs_than_labels_hold_are_refused(monkeypatch):
    monkeypatch.setattr(runs, "MOST", 200)
    assert sm.objects(np.ones_like(BLOBS)).n == 1
    monkeypatch.delattr(runs, "gather_runs")  # The refusal comes before any run is stored.
    with pytest.raises(ValueError, match=r"over 200 runs.*too many objects for int32"):
        sm.objects(BLOBS)


def test_a_colour_picture_is_a_volume_only_when_that_is_said():
    mask = np.ones((5, 6, 3), np.uint8)
    with pytest.raises(ValueError, match=r"colour picture.*channel_axis=None"):
        sm.objects(mask)
    assert sm.objects(mask, channel_axis=None).boxes.tolist() == [[0, 0, 0, 5, 6, 3]]
    assert sm.objects(mask.T).boxes.tolist() == [[0, 0, 0, 3, 6, 5]]


@pytest.mark.parametrize(
    ("mask", "options", "error", "message"),
    [
        (np.ones((4, 6)), {}, TypeError, "float64; pass booleans or integers"),
        ("mask.png", {}, TypeError, "mask is a str"),
        ([1, 0, 1], {}, ValueError, "2-D image or a 3-D volume"),
        (np.ones((2,) * 4, bool), {}, ValueError, "2-D image or a 3-D volume"),
        (Image.new("LA", (5, 6)), {}, ValueError, "colour picture"),
        (BLOBS, {"image": BLOBS.T}, ValueError, "image has shape"),
        (BLOBS, {"image": BLOBS[None]}, ValueError, "channel_axis names"),
        (BLOBS, {"image": BLOBS, "channel_axis": 0}, ValueError, "channel_axis is 0"),
        (BLOBS, {"channel_axis": "last"}, TypeError, "channel_axis is 'last'"),
        (BLOBS, {"connectivity": 8}, ValueError, "connectivity is 8; pass a whole number from 1 to 2"),
        (BLOBS, {"min_area": -1}, ValueError, "min_area is -1"),
        (BLOBS, {"split": 7}, TypeError, "split is 7"),
        (BLOBS, {"spacing": (1, 2, 3)}, ValueError, "spacing is"),
        (BLOBS, {"spacing": (1, 0)}, ValueError, "spacing is 0"),
        (BLOBS, {"spacing": np.nan}, ValueError, "spacing is nan"),
        (BLOBS, {"out": np.empty(BLOBS.shape, "i8")}, TypeError, "out has dtype int64"),
        (same := BLOBS.astype("i4"), {"out": same}, ValueError, "overlaps an input"),
        (BLOBS, {"image": same, "out": same}, ValueError, "overlaps an input"),
    ],
)
def test_bad_arguments_are_refused(mask, options, error, message):
    with pytest.raises(error, match=message):
        sm.objects(mask, **options)


def test_the_objects_of_a_class():
    image = np.stack([BLOBS * 200, BLOBS * 90, ~BLOBS * 30]).astype(np.uint8)
    result = sm.segment(image, 3, channel_axis=0)
    found = result.objects(1, image, min_area=9)
    assert_array_equal(found.labels, sm.objects(BLOBS, min_area=9).labels)
    assert found.means.tolist() == [[200, 90, 0]] * found.n
    assert (result.objects(1, image[0]).means == 200).all()
    assert result.k == 2 and result.objects(2).n == 0
    with pytest.raises(ValueError, match="label is 3; pass a whole number from 0 to 2"):
        result.objects(3)
    assert sm.segment(image.T, channel_axis=None).objects(0).boxes.shape[1] == 6
