import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.label import nearest
from segmeans._kernels.label import nearest_rgb as rgb
from segmeans._kernels.label import nearest_rgb_grid as rgb_grid
from segmeans._kernels.label.counts import count_labels
from segmeans._kernels.label.nearest_values import label_values
from segmeans._kernels.pixels.planes import new_planes
from segmeans._pixels import EVERY_PIXEL, read_only, read_pixels
from segmeans._summaries.points import make_points
from segmeans.features.recipe import Recipe
from tests.kernels.blocks import block, cloud, guarded, rngs
from tests.reference.label import nearest as plain


def check_labelling(run, rows, keep, centers, dtype, rng, limited=True):
    (labels, intact), counts = guarded(len(rows), dtype, rng), np.ones(len(centers), "i8")
    # A limit that some pixel meets exactly.
    limit = rng.choice([np.inf, np.nan_to_num(plain.squared(rows[:1], centers).min())]) if limited else np.inf
    error = run(keep, centers, labels, counts, limit)
    expected = plain.label(rows, keep, centers, dtype, limit)
    assert_array_equal(labels, expected[0])
    assert_array_equal(counts - 1, expected[1])
    assert_allclose(error, expected[2], 1e-6)
    assert intact()


def grid_centers(rng, values, k):
    """Multiples of a sixteenth, with whole numbers, extremes and repeats to make ties."""
    centers = values[rng.integers(len(values), size=k), :3] + rng.integers(-48, 49, (k, 3)) / rng.choice(
        [1, 16]
    )
    centers[rng.random(k) < 0.1] = rng.choice([0, 255], 3)
    return centers.clip(0, 255)


@pytest.mark.parametrize(
    ("kernel", "most", "dtype"),
    [
        (rgb.label_rgb, 32, "u1"),
        (rgb_grid.label_rgb_by_grid, 255, "u1"),
        (rgb_grid.label_rgb_by_grid, 1024, "u2"),
    ],
)
@given(rngs, st.sampled_from([3, 4]), st.booleans())
def test_labelling_of_bytes(kernel, most, dtype, rng, columns, long):
    values, keep = block(rng, "u1", columns, int(rng.integers(4000, 9000)) if long and most == 32 else None)
    centers = grid_centers(rng, values, rng.choice([1, most, rng.integers(1, most)]))
    check_labelling(lambda *rest: kernel(values, *rest), values[:, :3], keep, centers, dtype, rng)


def test_the_grid_is_right_once_its_lists_are_full():
    rng = np.random.default_rng(0)
    values, centers = read_only(rng.integers(0, 256, (40000, 3), "u1")), rng.integers(0, 4081, (40, 3)) / 16
    check_labelling(
        lambda *rest: rgb_grid.label_rgb_by_grid(values, *rest),
        values,
        EVERY_PIXEL,
        centers,
        "u1",
        rng,
        False,
    )


def test_the_largest_errors_do_not_overflow():
    rng = np.random.default_rng(0)
    for pixel, center in ((0, 255.0), (255, 0.0)):
        values = read_only(np.full((5000, 3), pixel, "u1"))
        for kernel in (rgb.label_rgb, rgb_grid.label_rgb_by_grid):
            run = lambda *rest: kernel(values, *rest)  # noqa: B023, E731
            check_labelling(run, values, EVERY_PIXEL, np.full((1, 3), center), "u1", rng, False)
            check_labelling(run, values, EVERY_PIXEL, np.array([[center] * 3, [pixel] * 3]), "u1", rng, False)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@given(rngs, st.sampled_from([1, 2, 3, 7, 70]), st.sampled_from([1, 2, 5, 25, 33, 130]))
def test_label_planes(dtype, rng, dims, k):
    values, keep = block(rng, dtype, dims)
    values = np.rint(values / 8)  # Small whole numbers: ties are common, and float32 is exact.
    centers = np.nan_to_num(values[rng.integers(len(values), size=k)]).astype(float) + rng.integers(
        -1, 2, (k, dims)
    )
    points = make_points(values, None, dtype)
    check_labelling(
        lambda *rest: nearest.label_planes(points.planes, *rest), values, keep, centers, "u1", rng
    )


@pytest.mark.parametrize(("stored", "dtype"), [("u1", "f4"), ("u1", "f8"), ("f4", "f8")])
@given(rngs, st.sampled_from([2, 3, 4, 70]), st.sampled_from([1, 5, 33]), st.booleans())
def test_label_values(stored, dtype, rng, columns, k, flip):
    values, keep = block(rng, stored, columns)
    values = read_only(np.rint(values / 8).astype(stored))
    bands = np.arange(3 if columns == 4 else columns)[:: -1 if flip else 1].copy()
    rows = np.nan_to_num(values[:, bands])
    centers = (rows[rng.integers(len(rows), size=k)] + rng.integers(-1, 2, (k, bands.size))).astype(dtype)

    def run(keep, *rest):
        error, finite = label_values(values, keep, bands, None, *rest)
        assert finite == np.isfinite(values[:, bands]).all()
        return error

    check_labelling(run, rows, keep, centers, "u1", rng)


@given(
    rngs, st.sampled_from([3, 4]), st.sampled_from([1, 5, 33]), st.booleans(), st.sampled_from([255.0, 210.0])
)
def test_lab_by_a_table_has_the_bits_of_lab_by_planes(rng, columns, k, flip, white):
    values, keep = block(rng, "u1", columns, int(rng.choice([1, 5, 511, 512, 515, 516, 1300])))
    pixels = read_pixels(values, channel_axis=-1, channels="bgr" if flip else "rgb")
    recipe, planes = (
        Recipe("lab", "circular", white, (0.0,) * 3, (white,) * 3),
        new_planes(3, len(values), "f4"),
    )
    recipe.fill(pixels, 0, len(values), planes)
    centers = planes[:, rng.integers(len(values), size=k)].T.copy()
    labels, counts, limit = (
        np.empty((2, len(values)), "u1"),
        np.zeros((2, k), "i8"),
        rng.choice([900, np.inf]),
    )
    error, _ = label_values(values, keep, pixels.bands, recipe.light, centers, labels[0], counts[0], limit)
    assert error == nearest.label_planes(planes, keep, centers.astype(float), labels[1], counts[1], limit)
    assert_array_equal(*labels)
    assert_array_equal(*counts)


@given(rngs, st.integers(40, 600), st.sampled_from([1, 4, 30]))
def test_error_uncertainty(rng, size, k):
    rows, _, points = cloud(rng, size, 3, weighted=False)
    errors = plain.squared(rows, rows[:k]).min(axis=1)
    found = nearest.error_uncertainty(points.planes, size, rows[:k], errors.sum())
    assert_allclose(found, np.linalg.norm(errors) / errors.sum())


def test_a_workspace_has_room_for_a_tile_and_for_every_centre():
    table, gaps, found = nearest.workspace(new_planes(3, 1, "f4"), np.zeros((1000, 3)))
    assert table.shape == (3, 1032) and table.dtype == gaps.dtype == "f4"
    assert gaps.shape[1] == found.shape[1] >= max(1032, nearest.TILE)


@given(rngs, st.sampled_from([1, 33, 9001]), st.sampled_from([1, 5, 49, 255]), st.booleans())
def test_count_labels(rng, size, k, flat):
    labels, counts = rng.choice([0] if flat else [*range(k), 255], size).astype("u1"), np.ones(k, "i8")
    count_labels(labels, counts)
    assert_array_equal(counts - 1, plain.counts(labels, k))
