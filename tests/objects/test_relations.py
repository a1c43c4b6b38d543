"""Objects that keep their ids: from labels, selected, grown, measured again, and within others."""

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skimage import segmentation

import segmeans as sm
from benchmarks.measure import threads
from segmeans._objects import relations
from tests.objects.masks import MASKS
from tests.reference.objects import shapes as twin

LABELS = np.array([[9, 9, 0, 0, 4], [0, 0, 0, 0, 4], [70, 0, 0, 9, 0]])
from_labels = sm.Objects.from_labels


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "i4", "u8"])
def test_from_labels_keeps_ids_and_joins_their_pieces(dtype):
    found = from_labels(LABELS.astype(dtype), LABELS * 2, spacing=2)
    assert found.ids.tolist() == found.values.tolist() == found.table()["label"].tolist() == [4, 9, 70]
    assert found.table()["area"].tolist() == [8, 12, 4] and found.means.tolist() == [8, 18, 140]
    assert_array_equal(found.labels, LABELS.astype(np.int32), strict=True)
    assert ">70<" in found._repr_html_()


@pytest.mark.parametrize("largest", [2**31 - 1, 2**31, 2**63 - 1])
def test_huge_ids_cost_nothing(largest):
    labels = np.where(LABELS == 70, largest, LABELS)
    assert_array_equal(from_labels(labels).grow(0).labels, labels)


def test_select_keeps_ids_and_intensities():
    found = sm.objects(LABELS, LABELS).measure(LABELS + 1, median=True)
    chosen = pickle.loads(pickle.dumps(found.select(found.areas == 1)))
    assert found.ids.tolist() == [1, 2, 3, 4] and chosen.ids.tolist() == [3, 4]
    assert_array_equal(chosen.labels, found.labels * (found.labels > 2))
    for name, column in chosen.table().items():
        assert_array_equal(column, found.table()[name][2:], err_msg=name)


@pytest.mark.parametrize("shape", [(4, 5), (0, 5), (2, 0, 5)])
def test_no_objects(shape):
    blank = np.zeros(shape, int)
    none = from_labels(blank).select([]).grow(2, blank).measure(blank, median=True)
    assert all(column.shape == (0,) for column in none.table().values())
    assert none.parents(sm.objects(blank, opening=1)).shape == (0,) and none.labels.shape == shape
    if len(shape) == 2:
        assert none.outlines() == [] and none.rotated_boxes.shape == (0, 4, 2)


@given(MASKS, st.sampled_from([0, 1, 1.5, 3.7, 40, 1e300]), st.sampled_from([(1, 1, 1), (3, 0.5, 0.8)]))
def test_each_pixel_within_reach_goes_to_a_nearest_object(mask, distance, spacing):
    rng, spacing = np.random.default_rng(0), spacing[-mask.ndim :]
    mask = mask[..., :70]
    mask = mask * (rng.random(mask.shape) < 12 / mask.size**0.8)
    mask.flat[mask.size // 3] = 1
    found = sm.objects(mask, mask, spacing=spacing, channel_axis=None)
    grown, distances = found.grow(distance), twin.distances(found.labels, spacing)
    taken = grown.labels > 0
    assert_array_equal(taken, distances.min(axis=0) <= distance + 1e-9)
    assert_allclose(distances[grown.labels[taken] - 1, *np.nonzero(taken)], distances.min(axis=0)[taken])
    assert_array_equal(grown.areas, np.bincount(grown.labels.ravel())[1:])
    assert grown.means is None and grown.values.tolist() == found.values.tolist()
    allowed = rng.random(mask.shape) < 0.6
    assert_array_equal(found.grow(distance, allowed).labels, grown.labels * (allowed | (mask > 0)))


@pytest.mark.parametrize("distance", [6, 50, 400])
def test_grow_equals_expand_labels_in_any_bands(monkeypatch, distance):
    rng, labels = np.random.default_rng(0), np.zeros((300, 250), int)
    labels.flat[rng.choice(labels.size, 30)] = rng.integers(1, 999, 30)
    spacing = 1, 2**0.25  # No two pixels are equally far, but for mirror images.
    grown = from_labels(labels, spacing=spacing).grow(distance).labels
    expected = segmentation.expand_labels(labels, distance, spacing)
    assert_array_equal(grown > 0, expected > 0)
    assert (grown != expected).mean() < 0.002
    monkeypatch.setattr(relations, "_BAND", 999)
    with threads(3):
        assert_array_equal(from_labels(labels, spacing=spacing).grow(distance).labels, grown)


def test_rounding_does_not_shorten_the_distance():
    assert sm.objects([[1, 0, 0, 0, 0]], spacing=0.1).grow(0.3).areas == 4


def test_pixels_left_out_are_neither_taken_nor_measured():
    mask, left_out = np.zeros((2, 7, 9), bool)
    mask[2:5, 2:5] = True
    mask[3, 3], left_out[3, 3], left_out[:, 6:] = False, True, True
    found = sm.objects(np.ma.array(mask, mask=left_out), fill_holes=True)
    grown = found.grow(1.5).measure(np.where(left_out, -9999, 5), median=True)
    assert not found.on_edge and grown.on_edge and not found.grow(3).labels[:, 6:].any()
    assert grown.areas == 25 and grown.table()["intensity_sum"] == 24 * 5


@given(MASKS, st.sampled_from(["u1", "i2", "f4", "f8"]))
def test_intensities_equal_numpy(mask, dtype):
    rng = np.random.default_rng(0)
    image = np.ma.array(rng.uniform(0, 250, (2, *mask.shape)).astype(dtype), mask=False)
    image[:, rng.random(mask.shape) < 0.2] = np.ma.masked
    found = from_labels(mask, channel_axis=None).measure(image, median=True, channel_axis=0)
    table = found.table([f"intensity_{name}" for name in ("sum", "std", "median")])
    for name in "sum", "std", "median":
        values = [image[1][mask == label].compressed().astype(float) for label in found.ids]
        expected = [getattr(np, name)(each) if each.size else np.nan for each in values]
        assert_allclose(table[f"intensity_{name}-1"], expected, atol=1e-9)


def test_deviations_survive_offsets_and_huge_values():
    image = np.array([[1e12 + 1, 1e12 + 3, 1e200, 3e200, 0.1, 0.1]])
    assert_allclose(from_labels([[1, 1, 2, 2, 3, 3]], image).table()["intensity_std"], [1, 1e200, 0])


@given(MASKS, st.integers(1, 5))
def test_a_parent_is_the_object_overlapped_most(mask, shift):
    found = sm.objects(mask, channel_axis=None)
    others = from_labels(np.roll(found.labels * 7, shift, -1), channel_axis=None)
    counts = [np.bincount(others.labels[found.labels == label]) for label in found.ids]
    assert found.parents(others).tolist() == [np.append(0, each[1:]).argmax() for each in counts]
    assert not found.parents(others.select(others.ids < 0)).any()


def test_memory_goes_by_the_runs():
    def work(mask):
        found = sm.objects(mask)
        grown = found.grow(5)
        return grown.outlines(), grown.rotated_boxes, grown.table(), found.parents(grown)

    mask = np.zeros((6000, 6000), bool)
    mask[100:140, 100:3900] = mask[3000:3020, 50:70] = True
    work(mask[:200, :200])
    tracemalloc.start()
    try:
        assert work(mask)[-1].tolist() == [1, 2]
        assert tracemalloc.get_traced_memory()[1] < mask.size / 10
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: from_labels(LABELS * 1.0), TypeError, "labels has dtype float64"),
        (lambda _: from_labels(LABELS - 1), ValueError, "labels holds -1"),
        (lambda _: from_labels("labels.tif"), TypeError, "labels is a str"),
        (lambda found: found.select([0, 1, 2]), TypeError, "keep has dtype int64"),
        (lambda found: found.select([True]), ValueError, "keep has shape"),
        (lambda found: found.grow(-1), ValueError, "distance is -1"),
        (lambda found: found.grow(1, LABELS.T), ValueError, "mask has shape"),
        (lambda found: found.measure(LABELS.T), ValueError, "image has shape"),
        (lambda found: found.measure(LABELS, "yes"), TypeError, "median is 'yes'"),
        (lambda found: found.measure(LABELS, channel_axis=5), ValueError, "channel_axis is 5"),
        (lambda found: found.parents(LABELS), TypeError, "others is a ndarray"),
        (lambda found: found.parents(from_labels(LABELS.T)), ValueError, "others is of an image of shape"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(from_labels(LABELS))
