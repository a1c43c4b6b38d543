import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from segmeans._kernels.objects import convex, distances, peaks, sweeps
from segmeans._objects.pieces import find_pieces
from segmeans._objects.runs import read_runs
from segmeans._objects.splitting import _lay_out, _make_grid
from tests.kernels.blocks import rngs
from tests.objects.masks import MASKS
from tests.reference.objects import splitting as twin

SPACINGS = st.sampled_from([(1, 1, 1), (3, 1, 1.5)])


def laid_out(mask, connectivity, spacing, width=20):
    """The labels as a volume, the grid, the spans, two sheets, and each pixel's cell."""
    mask, connectivity = mask[..., :width], min(connectivity, mask.ndim)
    pieces = find_pieces(read_runs(mask), connectivity)
    grid = _make_grid(mask.shape, connectivity, spacing[-mask.ndim :])
    spans, _, _, sizes = _lay_out(pieces)
    cells = {
        (z, y, x + along): at + along for at, length, z, y, x, *_ in spans.tolist() for along in range(length)
    }
    labels = pieces.paint(np.empty(mask.shape, np.int32)).reshape(grid.shape)
    assert sorted(cells) == list(map(tuple, np.argwhere(labels))) and len(set(cells.values())) == len(cells)
    return labels, grid, spans, np.zeros((2, sizes[-1] + distances.LANES), np.float32), cells


@given(MASKS)
def test_lay_out(mask):
    pieces, rng = find_pieces(read_runs(mask), 1), np.random.default_rng(0)
    frames, counts = rng.integers(0, 99, (pieces.total, 3)), np.bincount(pieces.names)
    spans = distances.lay_out(pieces.arguments, frames, counts.cumsum() - counts)
    runs = zip(*np.divmod(pieces.runs.rows, mask.shape[-2]), *pieces.runs[2:4], pieces.names, strict=True)
    assert spans.tolist() == twin.lay_out(runs, frames)


def test_claim_pages():
    spans, sheet = np.zeros((2, 8), np.int32), np.ones(9000, np.float32)
    spans[:, [distances.AT, distances.LENGTH]] = (1020, 9), (5000, 2049)
    distances.claim_pages(spans, sheet)
    assert np.flatnonzero(sheet == 0).tolist() == [1020, 1028, 5000, 6024, 7048]


@given(MASKS.filter(lambda mask: mask[..., :9].any()), SPACINGS, st.booleans())
def test_distances_and_their_blur(mask, spacing, thin):
    labels, grid, spans, (sheet, spare), cells = laid_out(mask, 3, spacing)
    distances.distances_in_rows(spans, grid.shape[2], grid.steps[2], 99.0, sheet)
    for axis in range(3 - mask.ndim, 2):
        distances.distances_across_rows(spans, axis, grid.shape[axis], grid.steps[axis], thin, sheet, spare)
        sheet, spare = spare, sheet
    distances.blur_spans(spans, grid.shares, sheet, spare)
    assert np.count_nonzero(sheet) == np.count_nonzero(spare) == len(cells)
    for inside in (labels == label + 1 for label in range(labels.max())):
        own, expected = (
            [cells[*pixel] for pixel in np.argwhere(inside)],
            twin.distances(inside, grid.steps, 99.0),
        )
        assert_allclose(sheet[own], expected[inside], rtol=1e-5)
        assert_allclose(spare[own], twin.blur(expected, grid.shares)[inside], rtol=1e-5)


@given(MASKS.filter(lambda mask: mask[..., :9].any()), st.integers(1, 3), SPACINGS)
def test_from_heights_to_cuts(mask, connectivity, spacing):
    labels, grid, spans, (heights, links), cells = laid_out(mask[..., :9], connectivity, spacing)
    pixels, links = {cell: pixel for pixel, cell in cells.items()}, links.view(np.int32)
    heights[list(pixels)] = np.random.default_rng(0).integers(1, 6, len(pixels))  # With level ground.
    tall = {pixel: heights[cell] for pixel, cell in cells.items()}
    each = [
        {pixel: tall[pixel] for pixel in tall if labels[pixel] == label + 1} for label in range(labels.max())
    ]

    def linked():
        return {pixel: pixels[links[cell]] for pixel, cell in cells.items()}

    peaks.climb(spans, grid.moves, grid.nearness, heights, links)
    expected = {a: b for own in each for a, b in twin.climb(own, grid.moves, grid.nearness).items()}
    assert linked() == expected

    for way in 1, -1:
        peaks.link_to_peaks(spans, way, links)
    tops = {pixel: twin.peak(expected, pixel) for pixel in expected}
    assert linked() == tops

    pairs, passes = peaks.find_saddles(spans, grid.moves, heights, links)
    order = np.argsort(-passes)
    listed = [
        (pixels[a], pixels[b], height) for (a, b), height in zip(pairs[order], passes[order], strict=True)
    ]
    highest = {(a, b): height for a, b, height in reversed(listed)}
    assert highest == {pair: h for own in each for pair, h in twin.saddles(own, tops, grid.moves).items()}

    rule = (0.1, 0.55), (0.2, 1.7), 0.77
    peaks.merge_peaks(spans, grid.steps, pairs[order], passes[order], rule, heights, links)
    tops, found = twin.merge(tall, tops, listed, grid.steps, rule), []
    for _, length, z, y, x, _, _, run in spans.tolist():
        starts = [at for at in range(x, x + length) if at == x or tops[z, y, at] != tops[z, y, at - 1]]
        found += [[run, rank, at, cells[tops[z, y, at]]] for rank, at in enumerate(starts)]
    assert peaks.cut_spans(spans, links).tolist() == found


def thick_mask(rng, shape):
    """Blobs of one or two values, with specks missing, and perhaps a straight cut."""
    waves = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([2, 6]))
    mask = np.digitize(waves, np.quantile(waves, [rng.choice([0, 0.1, 0.4]), rng.choice([0.7, 1])])).astype(
        "u1"
    )
    mask[rng.random(shape) < rng.choice([0, 0.002, 0.05])] = 0
    mask[..., rng.integers(shape[-2]), rng.integers(shape[-1]) :][..., : rng.choice([1, 50])] = 0
    return mask


@given(rngs, st.sampled_from([(2, 90), (70, 3), (40, 70)]), st.integers(1, 2), st.integers(1, 5))
def test_sweeps_give_exact_distances(rng, shape, connectivity, parts):
    labels, grid, spans, (sheet, _), cells = laid_out(thick_mask(rng, shape), connectivity, (1, 1), None)
    for way in 1, -1:
        state = sweeps.new_sweep(len(spans), shape[1])
        for part in np.array_split(spans, parts)[::way]:
            sweeps.sweep(part, grid.shape, way, way < 0, state, sheet)
    assert np.count_nonzero(sheet) == len(cells)
    for inside in (labels == label + 1 for label in range(labels.max())):
        own = [cells[*pixel] for pixel in np.argwhere(inside)]
        assert_array_equal(sheet[own], twin.distances(inside, grid.steps, None)[inside].astype(np.float32))


@given(rngs, st.sampled_from([(40, 110), (4, 5, 70)]), st.integers(1, 3), st.booleans())
def test_long_spans_are_linked_to_their_peaks_in_any_order(rng, shape, connectivity, shuffled):
    _, grid, spans, (heights, links), cells = laid_out(thick_mask(rng, shape), connectivity, (1, 1, 1), None)
    hills = ndimage.gaussian_filter(rng.random(grid.shape), rng.choice([0, 3, 12])).round(rng.choice([2, 6]))
    own, links = list(cells.values()), links.view(np.int32)
    heights[own] = 1 + hills[tuple(np.transpose(list(cells)))]
    peaks.climb(spans, grid.moves, grid.nearness, heights, links)
    first_links = links.tolist()
    for way in 1, -1:
        peaks.link_to_peaks(rng.permutation(spans) if shuffled else spans, way, links)
    assert links[own].tolist() == [twin.peak(first_links, cell) for cell in own]
    assert np.count_nonzero(links) == len(own)


@given(MASKS)
def test_drop_convex(mask):
    pieces = find_pieces(read_runs(mask), mask.ndim)
    labels = pieces.paint(np.empty(mask.shape, np.int32)).reshape(-1, *mask.shape[-2:])
    spans, places, _, _ = _lay_out(pieces)
    expected = [
        [] if twin.is_convex(labels == name + 1) else spans[first:stop].tolist()
        for name, (first, stop) in enumerate(itertools.pairwise(places))
    ]
    convex.drop_convex(spans, places, mask.shape[-2])
    assert [spans[first:stop].tolist() for first, stop in itertools.pairwise(places)] == expected


@given(MASKS)
def test_cut_runs(mask):
    pieces, rng = find_pieces(read_runs(mask[..., :20]), 1), np.random.default_rng(0)
    runs = list(zip(pieces.runs.starts, pieces.runs.stops, pieces.names, strict=True))
    cuts = [
        (run, rank, at, 0)
        for run, (start, stop, _) in enumerate(runs)
        for rank, at in enumerate(range(start, stop, 3)[: rng.integers(4)])
    ]
    cuts, numbers = rng.permutation(np.int32(cuts).reshape(-1, 4)), rng.integers(1, 99, len(cuts))
    places, *columns = peaks.cut_runs(pieces.arguments, cuts, numbers)
    stretches = list(zip(*columns, strict=True))
    found = [stretches[first:stop] for first, stop in itertools.pairwise(places)]
    assert found == twin.cut_runs(runs, cuts, numbers)
