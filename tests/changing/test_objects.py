"""Objects and regions, while their input changes."""

import numpy as np
import pytest
from skimage import measure

import segmeans as sm
from segmeans._objects import driver
from segmeans._objects.runs import read_runs
from tests.changing.harness import frames, masks, while_changing

SHAPE = (67, 131)


def assert_sound(labels, n, counts, connectivity):
    """Labels from 1 that are connected, and agree with their counts."""
    assert np.bincount(labels.ravel(), minlength=1)[1:].tolist() == counts.tolist()
    assert counts.all() and measure.label(labels, connectivity=connectivity).max() == n


@pytest.mark.parametrize("shape", [SHAPE, (5, 9, 131)])
def test_objects(shape):
    def call(mask, image):
        found = sm.objects(mask, image, fill_holes=True, split=True, min_area=2)
        found.table()
        return found

    kinds = np.random.default_rng(0).integers(1, 3, shape, np.uint8)
    contents = [(mask * values).astype(np.uint8) for mask in masks(shape) for values in (1, kinds)]
    for found in while_changing(call, contents, frames("f8", shape), rounds=15):
        assert_sound(found.labels, found.n, found.areas, None)


@pytest.mark.parametrize("shape", [(31, 40), (5, 9, 40)])
@pytest.mark.parametrize("fill_holes", [False, True])
@pytest.mark.parametrize("share", [0.6, 0.97])
def test_values_that_change_once_the_runs_are_found(monkeypatch, shape, fill_holes, share):
    """That happens inside one kernel, which a thread seldom hits. It leaves runs of one value that abut."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        mask = ((rng.random(shape) < share) * rng.integers(1, 3, shape)).astype(np.uint8)
        runs = read_runs(mask)
        runs.values[rng.integers(runs.values.size) :] = 1
        monkeypatch.setattr(driver, "read_runs", lambda _, runs=runs: runs)
        found = sm.objects(mask, fill_holes=fill_holes, split=True)
        assert_sound(found.labels, found.n, found.areas, None)
        assert found.labels[mask != 0].all()


@pytest.mark.parametrize("shape", [SHAPE, (5, 9, 131)])
def test_objects_that_keep_their_ids(shape):
    def call(mask, image):
        smoothed = sm.objects(mask, opening=1, closing=2)
        found = sm.Objects.from_labels(mask, image).grow(2, mask).measure(image, median=True)
        found.table(), found.parents(smoothed)
        if len(shape) == 2:
            assert len(found.outlines()) == len(found.rotated_boxes) == found.n
        return found

    kinds = np.random.default_rng(0).integers(1, 3, shape, np.uint8)
    contents = [(mask * values).astype(np.uint8) for mask in masks(shape) for values in (1, kinds)]
    for found in while_changing(call, contents, frames("f8", shape), rounds=15):
        assert np.bincount(found.labels.ravel())[found.ids].tolist() == found.areas.tolist()


def test_components():
    def call(mask):
        return sm.compat.cv2.connectedComponentsWithStats(mask), sm.compat.skimage.label(mask, 1)

    for (count, labels, stats, _), _ in while_changing(call, masks(SHAPE), rounds=15):
        assert_sound(labels, count - 1, stats[1:, 4], 2)


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize(("dtype", "channels"), [("u1", (4,)), ("u1", ()), ("f8", ())])
def test_regions(dtype, channels, masked):
    def call(image, mask):
        found = sm.regions(image, mask=mask if masked else None)
        found.render()
        return found

    images = frames(dtype, SHAPE + channels)
    images.append(images[0] / 1000 if dtype == "f8" else images[0] // 100)
    images[-1][:4, :20] = images[0][:4, :20]  # Far values, which are read twice.
    holed = np.ones(SHAPE, bool)
    holed[20:30, 40:] = False
    for found in while_changing(call, images, [holed, ~holed, *masks(SHAPE)], rounds=30):
        assert_sound(found.labels + 1, found.n, found.counts, 1)
        assert np.isfinite(found.centers).all()
