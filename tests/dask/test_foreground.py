import collections

import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal
from skimage import data

import segmeans as sm
from segmeans._dask import Tiling
from segmeans._foreground import noise
from segmeans._foreground.lazy import sizes
from tests.dask.tools import assert_same_tables, cluster, counted, one_thread  # noqa: F401
from tests.foreground.scenes import discs, noisy, parts

# Long and low, so that a few pixels make several blocks, with seams beyond the reach of each other's halos.
COINS = np.tile(data.coins()[:150], (1, 6))
PARTS = noisy(100 + 60 * np.tile(np.any(parts(), axis=0), (1, 5)), 5)


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(sizes, "_SIDES", (448, 1024))
    monkeypatch.setattr(sizes, "_VOLUME_SIDES", (448, 1024))


def check(image, chunks, **options):
    lazy = da.from_array(image, chunks)
    found, expected = sm.foreground(lazy, **options), sm.foreground(image, **options)
    assert found.chunks == lazy.chunks[: expected.ndim] and found.dtype == bool
    assert np.count_nonzero(found.compute() != expected) <= expected.size // 100_000
    return expected


@pytest.mark.parametrize("chunks", [(77, 333), (-1, 700), -1])
@pytest.mark.parametrize("turned", [False, True])
def test_any_chunks_give_the_mask_in_memory(chunks, turned):
    image, chunks = (COINS.T, np.flip(chunks).tolist()) if turned else (COINS, chunks)
    assert 0.2 < check(image, chunks).mean() < 0.6


def test_seams_in_both_directions_under_uneven_light():
    assert check(np.tile(data.page(), (5, 3)), 470).any()


@pytest.mark.parametrize("options", [{}, {"size": 100}, {"size": 300, "min_contrast": 50}])
def test_wide_things_are_found_in_shrunk_copies(options):
    assert check(PARTS, 500, **options).mean() > 0.25


def test_a_faint_piece_is_judged_whole_and_against_the_whole_plane():
    image = np.where(discs((100, 2000)), 200.0, 50)
    image[:, 500:] = 50
    image[48:52, 520:] += np.linspace(30, 0, 1480)
    image[discs((100, 2000), 5) & (np.arange(2000) > 1500)] += 12
    for least in None, 10, 25:
        check(noisy(image, 3), 500, min_contrast=least)


def test_colour_with_alpha_and_a_lazy_mask():
    image = np.tile(data.astronaut()[::4, ::2], (1, 5, 1))
    alpha = np.uint8(255) * (np.arange(1280) < 700) * np.ones((128, 1), np.uint8)
    mask = np.random.default_rng(0).random(alpha.shape) < 0.99
    assert check(np.dstack([image, alpha]), (64, 300, 2), mask=da.from_array(mask, 99), min_contrast=9).any()


def test_pixels_left_out():
    image = np.ma.masked_greater(COINS.astype("f4"), 230)
    image[:, 400:1100] = np.nan
    assert check(image, 300, nodata=77).any()
    assert not check(np.full((9, 1000), np.nan), 300).any()


@pytest.mark.parametrize("leading", [(12,), (3, 4)])
def test_planes_see_their_neighbours_in_other_blocks(leading):
    z, y, x = np.ogrid[:12, :40, :900]
    balls = np.sqrt(4 * (z - 5) ** 2 + (y - 20) ** 2 + (x % 50 - 25) ** 2) < 9
    assert check(
        noisy(50 + 30 * balls, 5).reshape(*leading, 40, 900),
        (*(2 for _ in leading), 40, 450),
        channel_axis=None,
    ).any()


@pytest.mark.parametrize("shape", [(1500,), (1500, 1), (1, 1), (0, 5)])
def test_lines_and_tiny_images(shape):
    check(noisy(np.resize(np.arange(60) < 9, shape) * 50, 1), 400)


def test_integers_far_from_zero():
    assert check(COINS.astype("i8") + 2**60, 500).any()


def test_drawings_keep_their_shapes():
    drawn = discs((100, 1200))
    assert_array_equal(check(np.where(drawn, 3, 9), 500), drawn)
    ink = np.dstack([np.full((*drawn.shape, 3), 40), 255 * drawn]).astype("u1")
    assert_array_equal(check(ink, (99, 500, 4)), drawn)


def test_the_noise_of_a_nearly_flat_image_comes_from_rounded_ranges(monkeypatch):
    monkeypatch.setattr(noise, "_EXACT_TILES", 1000)
    image = np.zeros((700, 1000), "f4")
    image[300:400, 400:520] = noisy(50 + 40 * discs((100, 120)), 3)
    assert check(image, 500).any()


@pytest.mark.parametrize("size", [30, 300])
def test_the_mask_does_not_read_the_image_again(size):
    image, reads = counted(da.from_array(COINS, 512))
    mask = sm.foreground(image, size=size)
    reads.clear()
    assert_array_equal(mask.compute(), sm.foreground(COINS, size=size))
    assert not reads


def test_a_cluster_finds_lost_cuts_again(tmp_path):
    with (
        dask.config.set(scheduler=None),
        cluster(tmp_path, n_workers=2, processes=False, protocol="tcp") as client,
    ):
        mask = sm.foreground(da.from_array(COINS, 512))
        fullest = max(client.cluster.workers.values(), key=lambda worker: len(worker.data))
        assert fullest.data
        client.sync(fullest.close)
        assert_array_equal(mask.compute(), sm.foreground(COINS))


def test_a_key_has_the_same_recipe_in_every_pass():
    recipes = collections.defaultdict(set)

    def scheduler(expression, keys, **options):
        graph = dict(expression.__dask_graph__())
        for key, task in graph.items():
            recipes[key].add(frozenset(getattr(task, "dependencies", ())))
        return dask.get(graph, keys)

    planes = da.from_zarr(zarr.ones((40, 40), chunks=(10, 10)))[..., None].reshape((1, 40, 40, 1))
    tiling = Tiling.near(planes.chunks[:-1], (0, 2, 2))
    with dask.config.set(scheduler=scheduler):
        for only in None, [0]:
            tiling.gather(lambda place, block: 1, tiling.cut(planes), only=only)
    assert {len(each) for each in recipes.values()} == {1}


def test_from_an_image_to_its_table():
    image, options = da.from_array(COINS, 500), {"fill_holes": True, "split": True, "min_area": 20}
    found, expected = (sm.objects(sm.foreground(each), each, **options) for each in (image, COINS))
    assert_same_tables(found.table(), expected.table())
    assert_array_equal(found.labels.compute(), expected.labels)


def test_bad_arguments_are_refused_before_anything_is_read():
    image, reads = counted(da.from_array(COINS, 500))
    for options in {"out": np.empty(COINS.shape, bool)}, {"polarity": "up"}, {"mask": np.ones((3, 3))}:
        with pytest.raises((TypeError, ValueError), match=next(iter(options))):
            sm.foreground(image, **options)
    assert not reads
