import pickle

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import ndimage
from skimage import data

import segmeans as sm
from tests.dask.tools import assert_same_tables, cluster, counted, one_thread  # noqa: F401
from tests.objects.masks import MASKS, ball

COINS = data.coins()[::2, ::2]
MASK = COINS > 110


def assert_same(found, expected):
    assert_array_equal(found.labels.compute(), expected.labels, strict=True)
    assert_same_tables(found.table(), expected.table())


def check(mask, chunks, image=None, **options):
    lazy_image = None if image is None else da.from_array(image, 33)
    found = sm.objects(da.from_array(mask, chunks), lazy_image, **options)
    assert_same(found, sm.objects(mask, image, **options))
    return found


@pytest.mark.parametrize("whole", [False, True], ids=["joined", "gathered"])
@settings(max_examples=30)
@given(MASKS, st.data())
def test_any_chunks_give_the_result_in_memory(whole, mask, drawn):
    chunks = tuple(drawn.draw(st.integers(-(-side // 3), side)) for side in mask.shape)
    fill_holes, split = drawn.draw(st.sampled_from([(True, False), (False, True), (True, True)]))
    options = {
        "connectivity": drawn.draw(st.integers(1, mask.ndim)),
        "min_area": drawn.draw(st.sampled_from([1, 5])),
        "opening": drawn.draw(st.sampled_from([0, 0, 1])),
        "closing": drawn.draw(st.sampled_from([0, 0, 2])),
        "spacing": drawn.draw(st.sampled_from([None, (3, 0.7, 1.1)[-mask.ndim :]])),
    }
    rng = np.random.default_rng(0)
    image = np.where(rng.random(mask.shape) < 0.3, np.nan, rng.random(mask.shape))
    check(
        mask,
        chunks,
        image,
        fill_holes=fill_holes and whole,
        split=split and whole,
        channel_axis=None,
        **options,
    )


@pytest.mark.parametrize("chunks", [1, (1, -1), ((2, 0, 3), 4)])
@pytest.mark.parametrize("connectivity", [1, 2])
def test_the_smallest_blocks(chunks, connectivity):
    mask = np.random.default_rng(3).random((5, 7)) < 0.6
    assert check(mask, chunks, connectivity=connectivity).labels.chunks == da.from_array(mask, chunks).chunks


@pytest.mark.parametrize("options", [{}, {"fill_holes": True, "split": True, "opening": 1}])
@pytest.mark.parametrize(
    "mask", [np.zeros((9, 9), bool), np.ones((9, 9), "i2"), np.zeros((0, 9), bool), np.zeros((9, 0), bool)]
)
def test_blank_full_and_empty_masks(mask, options):
    check(mask, 4, np.ones(mask.shape, "u1"), **options)


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("island", [1, 2])
def test_an_island_in_a_hole_that_crosses_seams(island, split):
    shape = 90, 120
    mask = (ball(shape, (45, 45), 42) & ~ball(shape, (45, 45), 34)).astype("u1")
    mask[ball(shape, (45, 45), 5)] = island
    mask[45, 45], mask[33, 40], mask[10:14, 100:104] = 0, island, 1
    found = check(mask, 30, fill_holes=True, split=split, min_area=2)
    assert found.n == 1 + island


def test_equal_passes_are_cut_alike_whatever_is_split_with_them():
    field = ndimage.zoom(ndimage.gaussian_filter(np.random.default_rng(1).random((150, 150)), 3), 8, order=1)
    mask = field > np.quantile(field, 0.55)
    mask[100:400, 100:900] = True
    check(mask, 330, split=True)


def test_a_ring_of_cells_keeps_its_gap():
    turns = np.arange(6) * np.pi / 3
    mask = np.any([ball((80, 80), (40 + 20 * np.sin(turn), 40 + 20 * np.cos(turn)), 11) for turn in turns], 0)
    assert check(mask, 25, fill_holes=True, split=True).n == 6


@pytest.mark.parametrize("options", [{}, {"closing": 1}, {"fill_holes": True, "split": True}])
def test_masked_entries(options):
    hidden = np.random.default_rng(0).random(MASK.shape) < 0.002
    found = check(np.ma.array(MASK, mask=hidden), (19, 40), COINS, **options)
    assert 0 < found.on_edge.sum() < found.n


@pytest.mark.parametrize("beyond", [(2, 4), (4, 2), (2, 0), (0, 2)])
def test_a_pixel_left_out_counts_across_a_seam_but_not_across_a_block(beyond):
    mask = np.ma.zeros((12, 12), bool)
    mask[6, 7] = mask[7, 6] = mask[5, 4] = mask[4, 5] = True
    mask[4 + beyond[0], 4 + beyond[1]] = np.ma.masked
    check(mask, 4, connectivity=1)


@pytest.mark.parametrize("chunks", [-1, 7, 3], ids=["one block", "seam between", "many seams"])
@pytest.mark.parametrize("options", [{}, {"fill_holes": True}, {"split": True}])
def test_a_pixel_left_out_counts_once_the_object_that_closed_over_it_is_dropped(chunks, options):
    mask = np.ma.zeros((12, 13), "u1")
    mask[4:7, 6:9] = 2  # A small cap,
    mask[2:10, 2:5] = mask[5, 5:7] = 1  # on the stalk of a larger thing,
    mask[5, 7] = np.ma.masked  # with a pixel left out between the two.
    found = check(mask, chunks, closing=1, **options)
    assert not found.on_edge.any()
    assert found.select(found.values == 1).on_edge.all()
    assert not found.select(found.values == 2).on_edge.any()
    assert check(mask, chunks, closing=1, min_area=12, **options).on_edge.tolist() == [True]


def test_either_input_may_be_in_memory_and_channels_may_come_first():
    image = np.ma.masked_less(np.stack([COINS, COINS[::-1]]), 120)
    expected = sm.objects(MASK, image, channel_axis=0)
    assert_same(sm.objects(MASK, da.from_array(image, (1, 50, 60)), channel_axis=0), expected)
    assert_same(sm.objects(da.from_array(MASK[..., None], 70), COINS), sm.objects(MASK, COINS))
    assert_same(sm.objects(da.from_array(MASK, 70), image, channel_axis=0), expected)


def test_an_xarray_keeps_its_no_data_value():
    image = xr.DataArray(COINS, attrs={"_FillValue": 150})
    assert_same(sm.objects(xr.DataArray(MASK).chunk(60), image.chunk(50)), sm.objects(MASK, image))


def test_huge_and_flat_intensities():
    image = np.where(np.arange(8) < 4, 1e308, -1e308) * np.ones((4, 1))
    check(np.ones((4, 8), bool), 4, np.abs(image))
    assert sm.objects(da.ones((4, 8), dtype=bool, chunks=4), image).table()["intensity_std"] == 1e308
    flat = sm.objects(da.ones((7, 7), dtype=bool, chunks=3), np.full((7, 7), 0.1)).table()
    assert (flat["intensity_mean"], flat["intensity_std"]) == (0.1, 0)


@pytest.mark.parametrize("within", [None, 40])
def test_the_objects_of_a_class(within):
    model, options = sm.Model.from_centers([60, 170], within=within), {"nodata": 200}
    image = da.from_array(COINS, 60)
    expected = model.segment(COINS, **options).objects(1, COINS, min_area=9)
    assert_same(model.segment(image, **options).objects(1, image, min_area=9), expected)


def test_select_and_measure_keep_the_ids():
    found, expected = sm.objects(da.from_array(MASK, 60)), sm.objects(MASK)
    assert found.means is None
    found, expected = (each.select(each.areas > 30) for each in (found, expected))
    assert_same(found, expected)
    assert_same(pickle.loads(pickle.dumps(found)).measure(COINS), expected.measure(COINS))
    assert "lazy" in found._repr_html_()


@pytest.mark.parametrize("options", [{}, {"opening": 1}, {"fill_holes": True, "split": True}])
def test_the_mask_is_computed_once_for_the_table_and_once_for_the_labels(options):
    mask, reads = counted(da.from_array(ball((60, 60), (30, 30), 12), 25))
    found = sm.objects(mask, da.ones((60, 60)), **options)
    found.table()
    labels = found.labels
    assert set(reads.values()) == {1}
    labels.compute()
    assert set(reads.values()) == {2}


def test_a_crop_of_the_labels_reads_one_block():
    mask, reads = counted(da.from_array(MASK, 50))
    labels = sm.objects(mask).labels
    reads.clear()
    labels[:9, :9].compute()
    assert reads == {(0, 0): 1}


def test_a_mask_that_has_changed_is_noticed():
    stored = np.zeros((8, 8), bool)
    found = sm.objects(da.zeros((8, 8), chunks=8).map_blocks(lambda _: stored, dtype=bool))
    stored[3, 3] = True
    with pytest.raises(RuntimeError, match="mask has changed"):
        found.labels.compute()


@pytest.mark.parametrize(("stated", "actual"), [("i8", "u1"), ("i4", "i8"), ("u2", "?")])
def test_blocks_of_another_dtype_are_read_in_the_stated_one(stated, actual):
    mask = da.from_array(MASK.astype(actual), 99).map_blocks(np.copy, dtype=stated)
    assert_same(sm.objects(mask), sm.objects(MASK.astype(stated)))


@pytest.mark.parametrize("options", [{}, {"closing": 1}, {"split": True}])
def test_blocks_that_are_not_as_stated_are_refused(options):
    mask = da.ones((16, 16), dtype="u1", chunks=8)
    with pytest.raises(TypeError, match="dtype uint8, but a block of it holds int64"):
        sm.objects(mask.map_blocks(lambda block: block * np.int64(300), dtype="u1"), **options)
    for resize in lambda block: block[:, 1:], lambda block: np.pad(block, 1):
        resized = mask.map_blocks(resize, dtype="u1")
        with pytest.raises(ValueError, match="mask has a block of shape"):
            sm.objects(resized, **options)
        with pytest.raises(ValueError, match="image has a block of shape"):
            sm.objects(mask, resized, **options)


def test_what_would_need_the_whole_image_is_refused():
    found, eager = sm.objects(da.from_array(MASK, 99)), sm.objects(MASK)
    calls = {
        "grow": lambda: found.grow(2),
        "outlines": found.outlines,
        "rotated_boxes": lambda: found.rotated_boxes,
        "parents": lambda: found.parents(eager),
        "this call": lambda: eager.parents(found),
        "overlay": lambda: found.overlay(COINS),
        "intensity_median": lambda: found.measure(COINS, median=True),
    }
    for name, call in calls.items():
        with pytest.raises(TypeError, match=f"^{name} would need the whole image"):
            call()
    assert found.from_labels(eager.labels).n == eager.n


def test_bad_arguments_are_refused_before_anything_is_read():
    mask, reads = counted(da.from_array(MASK, 99))
    for arguments, options, complaint in [
        ([mask], {"out": np.empty(MASK.shape, "i4")}, "out is set"),
        ([mask * 1.0], {}, "mask has dtype float64"),
        ([mask[0]], {}, "mask has shape"),
        ([mask, COINS[1:]], {}, "image has shape"),
        ([mask], {"connectivity": 3}, "connectivity is 3"),
        ([mask[mask[:, 0]]], {}, "unknown size"),
    ]:
        with pytest.raises((TypeError, ValueError), match=complaint):
            sm.objects(*arguments, **options)
    assert not reads


def test_on_a_cluster_an_object_too_large_to_split_is_named(tmp_path):
    wire = da.eye(2000, chunks=1000, dtype=bool)[:, 3:]
    # A worker's process is far above so small a limit, so it must not act on that.
    acts = "target", "spill", "pause", "terminate"
    unwatched = dask.config.set({f"distributed.worker.memory.{act}": False for act in acts})
    with unwatched, cluster(tmp_path, n_workers=1, memory_limit="40MB"):
        check(MASK, 60, COINS, split=True)
        with pytest.raises(ValueError, match=r"at \(3, 0\), whose box is \[3, 0, 2000, 1997\].* 20 MB"):
            sm.objects(wire, split=True)
