"""Splitting objects that touch, where they narrow."""

import itertools
from typing import NamedTuple

import numpy as np

from .._kernels.objects.distances import (
    LANES,
    LENGTH,
    blur_spans,
    distances_across_rows,
    distances_in_rows,
    lay_out,
)
from .._kernels.objects.peaks import climb, cut_spans, find_saddles, link_to_peaks, merge_peaks
from .._threads import over_slices
from .measures import find_positions
from .pieces import Pieces, find_pieces
from .runs import MOST, Runs, check_count

# A peak is an object of its own if it rises above the pass to a higher one by this share of its height,
# plus this many pixels.
_SHARE, _MARGIN = 0.03, 0.4
_SHEET = 1 << 16  # Cells in a sheet of small objects, which then stays in the second-level cache.
_THIN = 200  # While the average pixel's run is shorter than this, searching nearby is the faster way.


class _Grid(NamedTuple):
    """An image's pixels along z, y and x, in units of their shortest side."""

    shape: tuple[int, ...]
    steps: tuple[float, ...]
    shares: tuple[float, ...]  # Of `blur_spans`.
    moves: np.ndarray
    nearness: np.ndarray


def split_pieces(pieces: Pieces, connectivity: int, spacing: tuple[float, ...]) -> Pieces:
    """Part each piece between the peaks of its distance transform that stand out."""
    runs, grid = pieces.runs, _make_grid(pieces.runs.shape, connectivity, spacing)
    spans, span_edges, cell_edges = _lay_out(pieces)

    def job(sheet: int, _: int) -> np.ndarray:
        some = spans[span_edges[sheet] : span_edges[sheet + 1]]
        return _cut_sheet(some, int(cell_edges[sheet + 1] - cell_edges[sheet]), grid)

    parts = list(over_slices(job, len(cell_edges) - 1, 1, 5.0 * _SHEET))
    sources, ranks, starts, peaks = np.concatenate(parts).T
    check_count(sources.size)
    places = np.append(0, np.bincount(sources).cumsum()).astype(np.int32)
    order = np.empty(sources.size, np.intp)
    order[places[sources] + ranks] = np.arange(sources.size)
    starts, keys = starts[order], (peaks + cell_edges[:-1].repeat([len(part) for part in parts]))[order]
    stops = np.roll(starts, -1)
    stops[places[1:] - 1] = runs.stops
    cut = Runs(runs.shape, places[runs.firsts], starts, stops, keys.view(np.uint64))
    return find_pieces(cut, connectivity)._replace(runs=cut._replace(values=runs.values[sources[order]]))


def _make_grid(shape: tuple[int, ...], connectivity: int, spacing: tuple[float, ...]) -> _Grid:
    flat = len(shape) == 2
    shape, spacing = (1,) * flat + shape, (1.0,) * flat + spacing
    # An axis of length 1 plays no part, so a volume of one plane is split as that image would be.
    axes = [axis for axis in range(3) if shape[axis] > 1]
    steps, shares = [1.0] * 3, [0.0] * 3
    for axis in axes:
        steps[axis] = min(spacing[axis] / min(spacing[each] for each in axes), 1e6)  # Squares fit float32.
        shares[axis] = 0.25 / steps[axis] ** 2  # A Gaussian of 0.7 pixels.
    offsets = itertools.product((0,) if flat else (-1, 0, 1), (-1, 0, 1), (-1, 0, 1))
    moves = np.array([move for move in offsets if 0 < sum(map(abs, move)) <= connectivity])
    nearness = (1 / np.linalg.norm(moves * steps, axis=1)).astype(np.float32)
    return _Grid(shape, tuple(steps), tuple(shares), moves, nearness)


def _lay_out(pieces: Pieces) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The spans of `_kernels.objects.distances`, and the span and the cell at which each sheet starts."""
    boxes, deep = find_positions(pieces).boxes, len(pieces.runs.shape) == 3
    corners, sides = boxes[:, :3] - 1, boxes[:, 3:] - boxes[:, :3] + 2
    row, plane = sides[:, 2], sides[:, 1] * sides[:, 2]
    sizes = plane * sides[:, 0] if deep else plane
    if sizes.max(initial=0) > MOST - _SHEET - LANES:
        raise ValueError(
            f"split is True, but an object spans a box of {sizes.max():,} pixels, and at most 2 billion can "
            "be split; pass a part of the mask at a time"
        )
    cells, places = (np.append(0, each.cumsum()) for each in (sizes, np.bincount(pieces.names)))
    edges = np.concatenate([[0], np.flatnonzero(np.diff(cells[:-1] // _SHEET)) + 1, [pieces.total]])
    plane = plane * deep
    origins = cells[:-1] - cells[edges[:-1]].repeat(np.diff(edges))
    origins -= corners[:, 0] * plane + corners[:, 1] * row + corners[:, 2]
    spans = lay_out(pieces.arguments, np.stack([origins, plane, row], axis=1), places.copy())
    return spans, places[edges], cells[edges]


def _cut_sheet(spans: np.ndarray, cells: int, grid: _Grid) -> np.ndarray:
    """The rows of `cut_spans` for one sheet."""
    shape, steps, shares, moves, nearness = grid
    # A large object takes each step in parts, so that Ctrl-C is noticed and lists stay short.
    parts = [spans]
    if cells > 4 * _SHEET:
        parts = np.split(spans, np.flatnonzero(np.diff(spans[:, LENGTH].cumsum() // _SHEET)) + 1)
    distances, heights = np.zeros(cells + LANES, np.float32), np.zeros(cells + LANES, np.float32)
    far = sum(size * step for size, step in zip(shape, steps, strict=True))
    for part in parts:
        distances_in_rows(part, shape[2], steps[2], far, distances)
    lengths = spans[:, LENGTH].astype(np.float64)
    thin = bool(np.square(lengths).sum() < _THIN * lengths.sum() and lengths.max(initial=0) < shape[2])
    for axis in (0, 1) if shares[0] else (1,):
        for part in parts:
            distances_across_rows(part, axis, shape[axis], steps[axis], thin, distances, heights)
        distances, heights = heights, distances
    for part in parts:
        blur_spans(part, shares, distances, heights)
    links = distances.view(np.int32)
    for part in parts:
        climb(part, moves, nearness, heights, links)
    for part in parts:
        link_to_peaks(part, links)
    saddles = [find_saddles(part, moves, heights, links) for part in parts]
    pairs, passes = (np.concatenate(each) for each in zip(*saddles, strict=True))
    order = np.argsort(-passes, kind="stable")
    margin = _MARGIN * max(steps) ** 0.75  # Thick slices leave false passes in a slanting shape.
    merge_peaks(pairs[order], passes[order], _SHARE, margin, heights, links)
    return np.concatenate([cut_spans(part, links) for part in parts])
