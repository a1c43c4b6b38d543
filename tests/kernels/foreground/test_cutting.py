import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from segmeans._kernels.foreground.cutting import cut, settle_rules, sum_pieces, sum_runs
from segmeans._kernels.foreground.strips import blur_strip
from segmeans._objects.pieces import find_pieces
from segmeans._objects.runs import read_runs
from segmeans._pixels import read_only
from tests.kernels.foreground.grids import SHAPES, grid, packed, random, strip_with_gaps
from tests.reference.foreground import cutting as plain


@pytest.mark.parametrize(("layers", "sign"), [(1, 1.0), (2, -1.0)])
def test_settle_rules(layers, sign):
    outputs, frames = np.rint(256 * random(4, 5, 19)), grid(random(layers, 2, 5, 19, seed=1))
    frames[:, 1] = np.abs(frames[:, 1])
    expected = plain.rules(grid(outputs / 256), frames, sign, 0.1)
    used = 2 + layers
    assert_allclose(settle_rules(packed(outputs), frames, sign, 0.1)[:used], expected[:used], atol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("layers", [1, 2])
def test_cut(shape, layers):
    height, width = shape
    strip, rules = strip_with_gaps(layers, shape), 4 * random(4, -(-height // 4), -(-width // 4), seed=2)
    blurred, own = blur_strip(strip), np.s_[:, 2 : 2 + height, 16 : 16 + width]
    found = cut(strip, grid(rules), 0)[:height]
    assert_allclose(found[:, :width], plain.confidence(strip[own], blurred[own], rules), atol=1)
    assert not found[np.isnan(strip[0, 2 : 2 + height, 16:-16])].any()


def test_sum_runs():
    confidence = (200 * random(9, 48).clip(0, 1.2)).astype(np.uint8)
    confidence[3, 2:47] = confidence[-1, 30:] = 255
    runs = read_runs(confidence, binary=True)
    spans = zip(runs.rows, runs.starts, runs.stops, strict=True)
    expected = [confidence[row, start:stop].sum() for row, start, stop in spans]
    assert_array_equal(sum_runs(read_only(confidence), runs.firsts, runs.starts, runs.stops), expected)


def test_sum_pieces():
    pieces = find_pieces(read_runs(random(9, 48) > 0.5), 2)
    values = random(pieces.names.size).astype(np.float64)
    expected = np.column_stack([pieces.sizes(), np.bincount(pieces.names, values)])
    assert_allclose(sum_pieces(pieces.arguments, values, pieces.total), expected)
