import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from PIL import Image
from skimage import data as samples

import segmeans as sm
from segmeans.compat.skimage import threshold_sauvola
from tests.dask.tools import cluster, one_thread  # noqa: F401

GREY_METHODS = ["optimal", "eam", "eam-med"]


def error(image, result):
    return ((image - result.centers[np.asarray(result.labels)]) ** 2).sum()


def refuse_to_compute(*_, **__):
    raise AssertionError("something was computed")


@pytest.mark.parametrize("method", GREY_METHODS)
@pytest.mark.parametrize("dtype", ["u1", "u2", "i2"])
@pytest.mark.parametrize("chunks", [(3, 17, 40), (1, -1, 9), -1, ((2, 0, 5), 30, 50)])
def test_grey_equals_the_in_memory_result_whatever_the_chunks(method, dtype, chunks):
    limits = np.iinfo(dtype)
    volume = np.random.default_rng(0).integers(limits.min, limits.max, (7, 40, 50), dtype)
    lazy = sm.segment(da.from_array(volume, chunks), 4, method=method, channel_axis=None)
    eager = sm.segment(volume, 4, method=method, channel_axis=None)
    labels, counts, fractions, picture = dask.compute(lazy.labels, lazy.counts, lazy.fractions, lazy.render())
    np.testing.assert_array_equal(lazy.centers, eager.centers)
    np.testing.assert_array_equal(lazy.thresholds, eager.thresholds)
    np.testing.assert_array_equal(labels, eager.labels, strict=True)
    np.testing.assert_array_equal(counts, eager.counts)
    np.testing.assert_array_equal(fractions, eager.fractions)
    np.testing.assert_array_equal(picture, eager.render(), strict=True)


@pytest.mark.parametrize("k", [2, 5, 16])
@pytest.mark.parametrize("chunks", [(100, 130, 1), (512, 512, 3), (64, 64, 3)])
def test_colour_error_is_within_one_percent(k, chunks):
    image = samples.astronaut()
    assert error(image, sm.segment(da.from_array(image, chunks), k)) <= 1.01 * error(
        image, sm.segment(image, k)
    )


def test_floats_are_within_the_bound_of_the_optimum():
    image = np.random.default_rng(0).gamma(2, size=(300, 400)).astype("f4")
    assert error(image, sm.segment(da.from_array(image, 150), 5)) <= 1.0001 * error(
        image, sm.segment(image, 5)
    )


@pytest.mark.parametrize("lazy_mask", [False, True])
@pytest.mark.parametrize("lazy_image", [False, True])
def test_masks_nodata_and_nan_leave_pixels_out(lazy_mask, lazy_image):
    rng = np.random.default_rng(1)
    stack = rng.integers(0, 50, (3, 20, 30)).astype("f4")
    stack[1, :10] = np.nan
    mask = rng.random((20, 30)) > 0.3
    options = {"nodata": 7, "channel_axis": None}
    image = da.from_array(stack, (1, 10, 8)) if lazy_image else stack
    result = sm.segment(image, 3, mask=da.from_array(mask, 7) if lazy_mask else mask, **options)
    expected = sm.segment(stack, 3, mask=mask, **options)
    np.testing.assert_array_equal(result.labels, expected.labels)
    np.testing.assert_array_equal(result.counts, expected.counts)


@pytest.mark.parametrize("kind", ["masked", "lazy masked", "palette"])
def test_every_kind_of_mask_is_repeated_over_a_stack(kind):
    stack = np.arange(48, dtype="u1").reshape(2, 4, 6)
    keep = stack[0] % 3 > 0
    mask = np.ma.array(np.ones((4, 6), bool), mask=~keep)
    if kind == "lazy masked":
        mask = da.from_array(mask, 3)
    elif kind == "palette":
        mask = Image.fromarray((~keep).astype("u1"))
        mask.putpalette([255, 255, 255, 0, 0, 0])
    result = sm.segment(da.from_array(stack, (1, 2, 4)), mask=mask, channel_axis=None)
    np.testing.assert_array_equal(result.labels != result.ignored, [keep, keep])


def test_masked_blocks_are_read_as_a_masked_array_is():
    image = np.ma.masked_equal(np.dstack([samples.coffee()[::9, ::9], np.zeros((45, 67), "u1")]), 9)
    image.data[0, 0, 3], image.mask[0, 0, 3] = 9, True
    for given in (image[..., 0], image[..., :3], image):
        lazy = sm.segment(da.from_array(given, 20), 3, method="optimal")
        np.testing.assert_array_equal(lazy.labels, sm.segment(given, 3, method="optimal").labels)


def test_a_wrapper_such_as_xarrays_stays_lazy_and_so_does_isolate():
    class Wrapper:
        def __init__(self, data):
            self.data, self.__dask_graph__ = data, data.__dask_graph__

    image = samples.camera()[::8, ::8]
    eager, lazy = sm.segment(image, 3, mask=image > 9), da.from_array(image, 30)
    with dask.config.set(scheduler=refuse_to_compute):
        result = eager.model.segment(Wrapper(lazy), mask=Wrapper(lazy > 9))
        alone = result.isolate(lazy, 1)
        with pytest.raises(TypeError, match="Dask"):
            result.smooth()
    np.testing.assert_array_equal(alone, eager.isolate(image, 1))


@pytest.mark.parametrize("alpha", [0, 255])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_a_model_labels_lazily_as_it_does_in_memory(alpha, axis):
    image = np.dstack([samples.coffee()[::5, ::5], np.zeros((80, 120), "u1")])
    image[40:, :, 3] = alpha  # Some blocks are wholly transparent, which alone would read as no alpha.
    model = sm.fit(image[..., :3], 300 if axis == 0 else 4)
    image = np.moveaxis(image, -1, axis)
    with dask.config.set(scheduler=refuse_to_compute):
        lazy = model.segment(da.from_array(image, 30), channel_axis=axis)
        picture, counts, _ = lazy.render(), lazy.counts, lazy.fractions
    eager = model.segment(image, channel_axis=axis)
    np.testing.assert_array_equal(lazy.labels.compute(), eager.labels, strict=True)
    np.testing.assert_array_equal(picture.compute(), eager.render(), strict=True)
    np.testing.assert_array_equal(counts, eager.counts)
    fitted = sm.segment(da.from_array(image, 30), 2, channel_axis=axis)
    assert fitted.counts.sum().compute() == eager.counts.sum()


def test_a_dark_block_is_not_taken_for_another_scale_but_a_whole_image_is():
    image = samples.camera()[::8, ::8].copy()
    image[:32] = 1
    model = sm.fit(image)
    floats = da.from_array(image.astype("f8"), 32)
    np.testing.assert_array_equal(model.segment(floats).labels, model.segment(image).labels)
    with pytest.raises(ValueError, match="scale"):
        model.segment(floats / 255).labels.compute()


def test_wide_integers_blank_and_empty_images():
    wide = da.from_array(np.array([0, 1, 9, 10]) + 2**62, 1)
    assert sm.segment(wide).labels.compute().tolist() == [0, 0, 1, 1]
    nothing = sm.segment(da.full((6, 6, 3), np.nan, chunks=2), 3)
    assert nothing.k == 0 and (nothing.labels == 255).all().compute() and nothing.counts.compute().size == 0
    assert sm.segment(da.zeros((0, 4), dtype="u1")).labels.compute().shape == (0, 4)


def test_fit_takes_dask_arrays_in_a_stream():
    image = samples.camera()
    model = sm.fit([da.from_array(image[:200], 64), image[200:]], 3)
    np.testing.assert_array_equal(model.centers, sm.segment(image, 3).centers)


def test_bad_arguments_are_refused_before_anything_is_read():
    image = da.zeros((8, 8), chunks=4)
    with dask.config.set(scheduler=refuse_to_compute):
        for options, complaint in [
            ({"out": np.empty((8, 8), "u1")}, "out"),
            ({"mask": da.ones((8, 7))}, "mask"),
            ({"method": "otsu"}, "method"),
        ]:
            with pytest.raises((TypeError, ValueError), match=complaint):
                sm.segment(image, **options)
        with pytest.raises(TypeError, match="complex"):
            sm.segment(image.astype(complex))
        with pytest.raises(ValueError, match="unknown size"):
            sm.segment(image[image[:, 0] > 0])


def test_zarr_to_zarr_on_two_worker_processes(tmp_path):
    volume = np.stack([np.roll(samples.camera(), 40 * z, 0) for z in range(6)])
    zarr.create_array(tmp_path / "in", data=volume, chunks=(2, 200, 512))
    photograph = samples.astronaut()
    with cluster(tmp_path, n_workers=2):
        result = sm.segment(da.from_zarr(tmp_path / "in"), 3, channel_axis=None)
        result.labels.to_zarr(tmp_path / "out")
        colour = sm.segment(da.from_array(photograph, (128, 256, 3)), 5)
        colour_error = error(photograph, colour)
        floats = result.model.segment(da.from_zarr(tmp_path / "in").astype("f4"), channel_axis=None)
        np.testing.assert_array_equal(
            floats.counts, result.counts
        )  # Its check of the scale is a nested pass.
    np.testing.assert_array_equal(
        zarr.open_array(tmp_path / "out")[:], sm.segment(volume, 3, channel_axis=None).labels
    )
    assert colour_error <= 1.01 * error(photograph, sm.segment(photograph, 5))


@pytest.mark.parametrize(
    "resize", [lambda block: block[:, 1:], lambda block: np.pad(block, 1), np.atleast_3d]
)
def test_blocks_of_another_shape_than_stated_are_refused(resize):
    image = da.from_array(np.arange(256, dtype=np.uint8).reshape(16, 16), 8)
    resized, model = image.map_blocks(resize, meta=image._meta), sm.Model.from_centers([0, 255])
    for call in sm.segment, sm.fit, sm.foreground, lambda lazy: model.segment(lazy).labels.compute():
        with pytest.raises(ValueError, match=r"image has a block of shape .* where its chunks give \(8, 8\)"):
            call(resized)
    with pytest.raises(ValueError, match="image has a block of shape"):
        threshold_sauvola(resized, 3).compute()
    with pytest.raises(ValueError, match="mask has a block of shape"):
        sm.segment(image, mask=resized)
