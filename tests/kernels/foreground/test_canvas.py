"""The full-size kernels of `foreground` against their twins. Blurring rounds twice, by half a level each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._foreground.canvas import Canvases
from segmeans._kernels.foreground.canvas import GAP, MARGIN, TOP, fill_canvas
from segmeans._kernels.foreground.cells import measure_cells
from segmeans._kernels.foreground.cutting import cut, end_slopes, sum_pieces
from segmeans._kernels.foreground.resizing import double_canvas, halve_canvas
from segmeans._kernels.foreground.specks import despeckle
from segmeans._kernels.objects.runs import find_runs
from segmeans._pixels import EVERY_PIXEL, read_only
from tests.reference.foreground import canvas as plain


@pytest.fixture(
    params=[(1, 1, 0), (1, 40, 0), (9, 2, 0.2), (16, 48, 0), (27, 83, 0), (27, 83, 0.01), (33, 49, 0.7)]
)
def image(request):
    *shape, gaps = request.param
    rng = np.random.default_rng(0)
    return np.where(rng.random(shape) < gaps, np.nan, rng.integers(0, TOP + 1, shape))


def canvases_of(image):
    canvases = Canvases.blank(1, *image.shape)
    canvases.planes[0, :-1, MARGIN : MARGIN + image.shape[1]] = np.nan_to_num(image, nan=GAP)
    return canvases


def assert_holds(canvas, image, tolerance):
    expected = canvases_of(image.round()).planes[0]
    assert_array_equal(canvas == GAP, expected == GAP)
    assert_allclose(canvas, expected, atol=tolerance)


@pytest.mark.parametrize("dtype", ["u1", "f8"])
@pytest.mark.parametrize("width", [5, 16, 37])
@pytest.mark.parametrize(
    ("columns", "weights"), [(1, [1]), (3, [0.5, -0.3, 0.2]), (4, [0.2, 0.7, 0.1]), (4, [0.25, -0.25] * 2)]
)
@pytest.mark.parametrize("masked", [False, True])
def test_fill_canvas(dtype, width, columns, weights, masked):
    rng, canvases, weights = np.random.default_rng(0), Canvases.blank(2, 3, width), np.float32(weights)
    values, keep = (
        (rng.random((6 * width, columns)) * 255).astype(dtype),
        rng.random(6 * width) > 0.3 * masked,
    )
    for start, stop in (0, 22), (22, 6 * width):
        flags = read_only(keep[start:stop].view(np.uint8)) if masked else EVERY_PIXEL
        scale = 20.0, 220.0, TOP / 100
        fill_canvas(read_only(values[start:stop]), flags, scale, weights, start, width, canvases.planes)
    expected = plain.fill_canvas(values, keep, 20, 220, weights).reshape(2, 3, width)
    for canvas, image in zip(canvases.planes, expected, strict=True):
        assert_holds(canvas, image, 1)


def test_halve_canvas_and_double_canvas(image):
    expected, canvas = plain.halve_canvas(image), canvases_of(image).planes[0]
    half = Canvases.blank(1, *expected.shape).planes[0]
    halve_canvas(canvas, 0, len(expected), half)
    assert_holds(half, expected, 1)
    for top in range(0, len(image), 8):
        double_canvas(half, top, min(top + 8, len(image)), canvas)
    assert_holds(canvas, plain.double_canvas(expected, image), 2)


def test_despeckle(image):
    out = Canvases.blank(1, *image.shape).planes[0]
    for top in range(0, len(image), 8):
        despeckle(canvases_of(image).planes[0], top, min(top + 8, len(image)), out)
    assert_holds(out, plain.despeckle(image), 0)


def test_measure_cells(image):
    canvases = canvases_of(image)
    cells = np.empty((6, *canvases.grid), np.float32)
    for first, last in (0, 1), (1, cells.shape[1]):
        measure_cells(canvases.planes[0], first, last, cells)
    assert_allclose(cells, plain.measure_cells(image), atol=3)


@pytest.mark.parametrize(("sign", "sharp"), [(1.0, 1.0), (-1.0, 0.3)])
def test_cut_and_end_slopes(image, sign, sharp):
    canvases, (height, width) = canvases_of(image), image.shape
    gains = np.random.default_rng(1).uniform(0.5, 1.5, canvases.grid).astype(np.float32)
    thresholds = gains * (sign * TOP / 2)
    margins = plain.margins(image, thresholds, sign, sharp)
    for top in range(0, height, 16):
        mask, smooth = cut(canvases.planes[0], thresholds, sign, sharp, top, min(top + 16, height))
        near = margins[top : top + 16]
        assert ((mask[:, :width] == (near > 0)) | (np.abs(near) < 1)).all() and not mask[:, width:].any()
        firsts, starts, stops, _ = find_runs(read_only(mask.reshape(-1)), mask.shape[1], True, True)
        runs = zip(top + np.arange(len(mask)).repeat(np.diff(firsts)), starts, stops, strict=True)
        found = end_slopes(canvases.planes[0], smooth, gains, top, (firsts, starts, stops))
        expected = plain.end_slopes(image, gains, runs)
        assert_array_equal(found[:, 1], expected[:, 1])
        assert_allclose(np.sqrt(found[:, 0]), np.sqrt(expected[:, 0]), atol=3)


def test_sum_pieces():
    rng = np.random.default_rng(0)
    (names, starts, lengths), ends = rng.integers(0, 9, (3, 200), np.int32), rng.random((200, 2), np.float32)
    assert_allclose(
        sum_pieces(names, starts, starts + lengths, ends, 9), plain.sum_pieces(names, lengths, ends)
    )
