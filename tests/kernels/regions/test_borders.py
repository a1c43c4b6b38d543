import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from segmeans._kernels.regions import borders, thumbnail
from segmeans._pixels import EVERY_PIXEL
from tests.kernels.regions.inputs import BANDS, SEEDS, SHARES, SMALL, STRETCH, patches, pixels
from tests.reference.regions import borders as borders_twin
from tests.reference.regions import thumbnail as thumbnail_twin


@given(SEEDS, st.tuples(st.integers(1, 9), st.integers(1, 25)), SMALL, BANDS, SHARES)
def test_draw_borders(rng, shape, grid, layout, noise):
    (count, bands), (height, width) = layout, shape
    values, cells = pixels(rng, shape, count, 1), patches(rng, grid, noise, 0) * 2 + rng.integers(0, 2, grid)
    owners, tones = np.arange(6, dtype=np.int16) // 2, rng.random((6, len(bands) + 1), "f4")
    tones[:, -1] /= 50
    sketch = np.pad(cells, borders.MARGIN, "edge").astype(np.int32), owners, tones
    out = np.full(shape, 99, np.int16)
    for row in range(grid[0] + 1):
        top, bottom = (borders.first_pixel(each, height, grid[0]) for each in (row, row + 1))
        some = thumbnail.stretch(values[top * width : bottom * width], EVERY_PIXEL, *STRETCH)
        borders.draw_borders(some, np.array(bands), height, tuple(sketch), row, row + 1, out[top:bottom])
    image = thumbnail_twin.stretched(values[:, bands], STRETCH).reshape(*shape, -1)
    misfits = borders_twin.misfits(image, cells, owners, tones, borders.NOISE, borders.REACH)
    assert_allclose(np.take_along_axis(misfits, out[..., None], -1)[..., 0], misfits.min(axis=-1), rtol=1e-4)


@given(st.integers(1, 30), st.integers(1, 30))
def test_first_pixel(length, cells):
    found = [borders.first_pixel(gap, length, cells) for gap in range(cells + 2)]
    assert found == [borders_twin.first_pixel(gap, length, cells) for gap in range(cells + 2)]
