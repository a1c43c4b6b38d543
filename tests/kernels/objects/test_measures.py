import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from segmeans._kernels.objects.measures import add_moments, add_positions, add_values
from segmeans._objects.pieces import find_pieces
from segmeans._objects.runs import read_runs
from segmeans._pixels import EVERY_PIXEL, read_only
from tests.objects.masks import MASKS
from tests.reference.objects import measures as twin


@given(MASKS, st.sampled_from([64, 9999]), st.sampled_from([1, 0.4]))
def test_measures_in_bands(mask, band, share):
    mask, rng = mask.reshape(-1, *mask.shape[-2:])[..., :40], np.random.default_rng(0)
    pieces, width = find_pieces(read_runs(mask), 2), mask.shape[-1]
    image, kept = rng.integers(0, 256, (*mask.shape, 3), np.uint8), rng.random(mask.shape) < share
    sums, moments, table = (np.zeros((pieces.total, *shape)) for shape in ([4], [4, 4], [2, 6]))
    boxes = np.zeros((pieces.total, 6), np.int64)
    for top, bottom in pieces.runs.bands(band):
        add_positions(pieces.arguments, top, bottom, sums, boxes)
        span = slice(top * width, bottom * width)
        keep = EVERY_PIXEL if share == 1 else read_only(kept.ravel()[span].view(np.uint8))
        add_values(pieces.arguments, top, bottom, read_only(image.reshape(-1, 3)[span]), keep, 0.5, table)
    for rows in pieces.runs.bands(band):
        add_moments(pieces.arguments, *rows, boxes, moments)
    for name, points in enumerate(twin.places(pieces.paint(np.empty(mask.shape, np.int32)))):
        assert (sums[name].tolist(), boxes[name].tolist()) == twin.positions(points)
        assert_allclose(moments[name], twin.moments(points))
        values = image[*points.T][kept[*points.T]]
        assert table[name].tolist() == [twin.values(values[:, band], 0.5) for band in range(2)]
