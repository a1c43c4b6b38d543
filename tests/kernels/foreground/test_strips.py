import numpy as np
import pytest
from numpy.testing import assert_allclose

from segmeans._kernels.foreground.strips import MARGIN, blur_strip, fill_strip
from segmeans._pixels import read_only
from tests.kernels.foreground.grids import SHAPES, strip_with_gaps
from tests.reference.foreground import strips as plain


@pytest.mark.parametrize("dtype", ["u1", "f8"])
@pytest.mark.parametrize(("columns", "depth"), [(1, 1), (3, 3), (4, 3), (2, 2), (4, 4), (7, 7)])
@pytest.mark.parametrize("width", [5, 37])
@pytest.mark.parametrize("gaps", [False, True])
def test_fill_strip(dtype, columns, depth, width, gaps):
    rng = np.random.default_rng(0)
    values, keep = (
        rng.uniform(0, 255, (3 * width, columns)).astype(dtype),
        rng.random(3 * width) < 1 - 0.2 * gaps,
    )
    centers, strip = rng.uniform(90, 110, depth), np.full((min(depth, 2), 5, 80), 7, np.float32)
    expected = strip.copy()
    expected[:, 1:4, MARGIN : MARGIN + width] = plain.layers(values, keep, centers, 9).reshape(-1, 3, width)
    for start, stop in (0, width + 2), (width + 2, 3 * width):
        some = keep[start : stop if gaps else start].view(np.uint8)
        fill_strip(read_only(values[start:stop]), read_only(some), centers, 9.0, width + start, width, strip)
    assert_allclose(strip, expected, atol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("gaps", [False, True])
def test_blur_strip(shape, gaps):
    strip = strip_with_gaps(2, shape)
    if not gaps:
        strip = np.nan_to_num(strip)
    for pixels, blurred in zip(strip, blur_strip(strip), strict=True):
        assert_allclose(blurred[1:-1, 8:-8], plain.blur(pixels)[1:-1, 8:-8], atol=1e-6)
