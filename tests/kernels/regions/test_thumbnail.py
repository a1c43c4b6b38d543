import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from segmeans._kernels.regions import thumbnail
from segmeans._pixels import EVERY_PIXEL, read_only
from tests.kernels.regions.inputs import BANDS, SEEDS, SHARES, SMALL, STRETCH, WIDE, pixels
from tests.reference.regions import thumbnail as thumbnail_twin


@given(SEEDS, WIDE, SMALL, BANDS, SHARES, st.sampled_from([None, 0.1, 0.9]))
def test_average_cells(rng, shape, grid, layout, noise, share):
    (count, bands), (height, width) = layout, shape
    values, kept = pixels(rng, shape, count, noise), rng.random(shape) < (share or 1)
    keep = read_only(kept.reshape(-1).view(np.uint8)) if share else EVERY_PIXEL
    out = np.empty((*grid, len(bands)), "f4"), np.empty(grid, "f4"), np.empty(grid, "f4")
    for row in range(grid[0]):
        span = slice(row * height // grid[0] * width, -(-(row + 1) * height // grid[0]) * width)
        some = thumbnail.stretch(values[span], keep[span], *STRETCH)
        thumbnail.average_cells(some, keep[span], np.array(bands), shape, row, row + 1, tuple(out))
    image = thumbnail_twin.stretched(values[:, bands], STRETCH).reshape(*shape, -1)
    for found, expected in zip(out, thumbnail_twin.average_cells(image, kept, grid), strict=True):
        assert_allclose(found, expected, atol=1e-5)
