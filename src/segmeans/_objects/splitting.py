"""Splitting objects that touch, where they narrow."""

import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._heap import keep_memory
from .._kernels.objects.convex import drop_convex
from .._kernels.objects.distances import (
    LANES,
    LENGTH,
    blur_spans,
    claim_pages,
    distances_across_rows,
    distances_in_rows,
    lay_out,
)
from .._kernels.objects.peaks import climb, cut_runs, cut_spans, find_saddles, link_to_peaks, merge_peaks
from .._kernels.objects.sweeps import new_sweep, sweep
from .._threads import Result, over_slices, share_out
from .measures import find_positions
from .pieces import Pieces, find_pieces
from .runs import MOST, Runs, check_count

# The pass between two peaks is a neck if it lies below the lower one by a share of its height, plus a margin.
NECK = 0.06  # That share. A larger one cuts less.
_MARGIN = 0.25  # In a pixel's longest side, since thick slices leave larger steps in a slanting shape.
# The steps in a slanting edge make ripples all along a rod, so a neck in a rod must be deeper than those.
_RIPPLE = 0.25  # The share of a peak's height that a ripple may have,
_RIPPLE_MARGIN = 0.5  # and the pixels that it may have on top of that and the margin.
_ROD_LENGTH = 6.0  # A chain of ripples is a rod if it is this many times as long as its highest peak is high.
_SHEET = 1 << 18  # Cells in a sheet of small objects. On smaller ones, threads wait for Python's lock.
_WORKING_BYTES = 64  # For each cell of a flat sheet. Most is room for saddles, of which little is touched.
_STEP_NS = 0.7  # About the time of one step for one cell.
_SWEPT_AT_ONCE = 1 << 24  # Cells, so that Ctrl-C is prompt.
_THIN = 200  # While the average pixel's run is shorter than this, searching nearby is the faster way.


class _Grid(NamedTuple):
    """An image's pixels along z, y and x, in units of their shortest side."""

    shape: tuple[int, ...]
    steps: tuple[float, ...]
    shares: tuple[float, ...]  # Of `blur_spans`.
    moves: np.ndarray
    nearness: np.ndarray


def split_pieces(pieces: Pieces, connectivity: int, spacing: tuple[float, ...], neck: float = NECK) -> Pieces:
    """Part each piece at the necks between the peaks of its distance transform."""
    runs, grid = pieces.runs, _make_grid(pieces.runs.shape, connectivity, spacing)
    spans, first_spans, sheet_edges, cell_edges = _lay_out(pieces)
    keep_memory(_WORKING_BYTES * int(np.diff(cell_edges).max(initial=0)))

    def job(sheet: int, _: int) -> np.ndarray:
        firsts = first_spans[sheet_edges[sheet] : sheet_edges[sheet + 1] + 1]
        some, places = spans[firsts[0] : firsts[-1]], firsts - firsts[0]
        drop_convex(some, places, runs.shape[-2])  # They have no neck.
        return _cut_sheet(some[: places[-1]], int(cell_edges[sheet + 1] - cell_edges[sheet]), grid, neck)

    sheets = list(over_slices(job, len(cell_edges) - 1, 1, 5.0 * _SHEET))
    cuts = np.concatenate(sheets)
    peaks = cuts[:, -1] + cell_edges[:-1].repeat([len(sheet) for sheet in sheets])  # Unique across sheets.
    places, starts, stops, peaks = cut_runs(pieces.arguments, cuts, peaks)
    check_count(starts.size)
    cut = Runs(runs.shape, places[runs.firsts].astype(np.int32), starts, stops, peaks.view(np.uint64))
    values = runs.values.repeat(np.diff(places))
    return find_pieces(cut, connectivity)._replace(runs=cut._replace(values=values))


@functools.lru_cache(8)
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


def _lay_out(pieces: Pieces) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The spans of `_kernels.objects.distances`, and three lists of starts that each end with the total.

    They are each piece's first span, each sheet's first piece, and each sheet's first cell.
    """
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
    return spans, places, edges, cells[edges]


def _cut_sheet(spans: np.ndarray, cells: int, grid: _Grid, neck: float) -> np.ndarray:
    """The rows of `cut_spans` for one sheet."""
    _, steps, shares, moves, nearness = grid
    # A large object takes each step in parts, so threads share it, Ctrl-C is noticed and lists stay short.
    parts = [spans]
    if cells > 4 * _SHEET:
        parts = np.split(spans, np.flatnonzero(np.diff(spans[:, LENGTH].cumsum() // _SHEET)) + 1)
    distances, heights = _find_distances(spans, parts, cells, grid)
    _write_parts(parts, blur_spans, shares, distances, heights)
    links = distances.view(np.int32)
    _write_parts(parts, climb, moves, nearness, heights, links)
    for way in 1, -1:
        _each_part(parts[::way], link_to_peaks, way, links)
    saddles = _each_part(parts, find_saddles, moves, heights, links)
    pairs, passes = (np.concatenate(each) for each in zip(*saddles, strict=True))
    order = _highest_first(pairs, passes)
    margin = _MARGIN * max(steps)
    rule = (neck, margin), (_RIPPLE, margin + _RIPPLE_MARGIN), _ROD_LENGTH
    merge_peaks(spans, steps, pairs[order], passes[order], rule, heights, links)
    return np.concatenate(_each_part(parts, cut_spans, links))


def _highest_first(pairs: np.ndarray, passes: np.ndarray) -> np.ndarray:
    """The order of the saddles. Equal ones go by their peaks, so an object is cut alike anywhere on a sheet.

    Sorting integers twice is several times quicker than `np.lexsort`. Positive floats sort as their bits do.
    """
    by_peaks = np.argsort(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1])
    depths = -passes.view(np.int32)[by_peaks].astype(np.int64)
    keys = depths << 32 | np.arange(depths.size)  # The lower half remembers each one's place.
    return by_peaks[np.sort(keys).astype(np.uint32)]


def _find_distances(
    spans: np.ndarray, parts: list[np.ndarray], cells: int, grid: _Grid
) -> tuple[np.ndarray, np.ndarray]:
    """A sheet of each cell's distance from the outside, and a spare one that is zero outside too."""
    shape, steps, is_deep = grid.shape, grid.steps, grid.shares[0] > 0
    distances, spare = np.zeros(cells + LANES, np.float32), np.zeros(cells + LANES, np.float32)
    for sheet in distances, spare:
        _each_part(parts, claim_pages, sheet)
    lengths = spans[:, LENGTH].astype(np.float64)
    thin = bool(np.square(lengths).sum() < _THIN * lengths.sum() and lengths.max(initial=0) < shape[2])
    if not thin and not is_deep and steps[1] == steps[2]:
        _sweep_both_ways(spans, shape, distances)
        return distances, spare
    far = sum(size * step for size, step in zip(shape, steps, strict=True))
    _write_parts(parts, distances_in_rows, shape[2], steps[2], far, distances)
    for axis in (0, 1) if is_deep else (1,):
        _write_parts(parts, distances_across_rows, axis, shape[axis], steps[axis], thin, distances, spare)
        distances, spare = spare, distances
    return distances, spare


def _sweep_both_ways(spans: np.ndarray, shape: tuple[int, ...], sheet: np.ndarray) -> None:
    """Two threads can sweep at once, from the top and from the bottom, and pass each other in the middle.

    A few spans there keep them apart, for the reason that `_write_parts` gives.
    """
    cells = spans[:, LENGTH].cumsum()
    total = int(cells[-1]) if cells.size else 0
    half = cells.searchsorted(total // 2)
    rounds = total // _SWEPT_AT_ONCE + 1
    top, bottom = (np.array_split(some, rounds) for some in (spans[:half], spans[half + LANES :]))
    states = {way: new_sweep(len(spans), shape[2]) for way in (1, -1)}

    def take(part: np.ndarray, way: int, second: bool) -> None:
        sweep(part, shape, way, second, states[way], sheet)

    def together(downwards: list[np.ndarray], upwards: list[np.ndarray], second: bool) -> None:
        for down, up in zip(downwards, upwards[::-1], strict=True):
            turns = [(down, 1, second), (up, -1, second)]
            _each_part(turns, lambda turn: take(*turn), cells=total // (2 * rounds))

    together(top, bottom, False)
    take(spans[half : half + LANES], 1, False)
    take(spans[half : half + LANES], -1, True)
    together(bottom, top, True)


def _each_part(
    parts: list[Any], step: Callable[..., Result], *arguments: Any, cells: int = _SHEET
) -> list[Result]:
    """``step(part, *arguments)`` of each part, shared among threads. A part has about so many `cells`."""
    if len(parts) == 1:
        return [step(parts[0], *arguments)]

    def job(first: int, stop: int) -> list[Result]:
        return [step(part, *arguments) for part in parts[first:stop]]

    return [each for some in share_out(job, len(parts), _STEP_NS * cells, 64) for each in some]


def _write_parts(parts: list[np.ndarray], step: Callable[..., None], *arguments: Any) -> None:
    """`_each_part` for a step that writes with `store_some`.

    That writes back up to `LANES` cells after a span, which another thread may have changed since they were
    read. So the first spans of each part wait until the threads are done.
    """
    if len(parts) == 1:
        step(parts[0], *arguments)
        return
    _each_part([part[LANES:] for part in parts], step, *arguments)
    step(np.concatenate([part[:LANES] for part in parts]), *arguments)
