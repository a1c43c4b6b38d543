"""Parting objects between the peaks of their heights, on the sheets that `distances` describes.

`heights` is positive within objects. `links` is an int32 sheet in which each of their cells names another,
or itself at a peak. A row of `moves` is a neighbour's offset along z, y and x; the first half lead to
earlier cells.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, fma, iota, load, lowest_bit, maximum, splat, where
from .distances import AT, LANES, LENGTH, PLANE, ROW, RUN, X, Y, Z, store_some
from .union_find import find_root


@helper
def _offset(span: np.ndarray, moves: np.ndarray, move: int) -> int:
    return moves[move, 0] * span[PLANE] + moves[move, 1] * span[ROW] + moves[move, 2]


@helper
def _cells(spans: np.ndarray) -> int:
    count = 0
    for span in range(len(spans)):
        count += spans[span, LENGTH]
    return count


@kernel
def climb(
    spans: np.ndarray, moves: np.ndarray, nearness: np.ndarray, heights: np.ndarray, links: np.ndarray
) -> None:
    """Link each cell to the neighbour most steeply above it; on level ground, to an earlier one.

    `nearness` is one over the length of each move.
    """
    for span in spans:
        for x in range(0, span[LENGTH], LANES):
            at = span[AT] + x
            own = load(heights, at, LANES)
            steepest, best = splat(0, np.float32, LANES), splat(0, np.int32, LANES)
            for move in range(len(moves)):
                offset, nudge = _offset(span, moves, move), 1e-30 if 2 * move < len(moves) else 0.0
                slope = fma(load(heights, at + offset, LANES) - own, nearness[move], nudge)
                steepest, best = maximum(slope, steepest), where(slope > steepest, offset, best)
            store_some(links, at, iota(LANES) + at + best, span[LENGTH] - x)


@kernel
def link_to_peaks(spans: np.ndarray, links: np.ndarray) -> None:
    """Link each cell straight to the peak that its climb ends at."""
    for span in spans:
        for start in range(np.uint64(span[AT]), np.uint64(span[AT] + span[LENGTH])):
            peak = links[np.uint64(links[start])]
            if links[np.uint64(peak)] != peak:
                while links[np.uint64(peak)] != peak:
                    peak = links[np.uint64(peak)]
                cell = links[start]
                while cell != peak:
                    links[np.uint64(cell)], cell = peak, links[np.uint64(cell)]
            links[start] = peak


@kernel
def find_saddles(
    spans: np.ndarray, moves: np.ndarray, heights: np.ndarray, links: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of peaks whose cells touch, and the height of a pass between them.

    A pair may be listed more than once. Its highest pass is always among those.
    """
    room = _cells(spans) * (len(moves) // 2)
    pairs, passes, count = empty((room, 2), np.int32), empty(room, np.float32), 0
    recent = zeros(256, np.int64)  # The row of the last pair with each hash, which spares most repeats.
    for span in spans:
        for x in range(0, span[LENGTH], LANES):
            at = span[AT] + x
            own, inside = load(links, at, LANES), iota(LANES) < span[LENGTH] - x
            for move in range(len(moves) // 2):
                offset = _offset(span, moves, move)
                theirs = load(links, at + offset, LANES)
                lanes = bits(inside & (theirs != own) & (theirs != 0))
                while lanes:
                    cell, lanes = at + lowest_bit(lanes), lanes & (lanes - 1)
                    here, there = np.uint64(cell), np.uint64(cell + offset)
                    a, b = min(links[here], links[there]), max(links[here], links[there])
                    slot = (a * 31 + b) & 255
                    row = recent[slot]
                    if row >= count or pairs[row, 0] != a or pairs[row, 1] != b:
                        row = recent[slot] = count
                        pairs[row, 0], pairs[row, 1], passes[row], count = a, b, 0, count + 1
                    passes[row] = max(passes[row], min(heights[here], heights[there]))
    return pairs[:count].copy(), passes[:count].copy()


@helper
def _number_peaks(pairs: np.ndarray, links: np.ndarray, cells: np.ndarray) -> int:
    """Replace the cells in `pairs` by numbers from 0, and list them in `cells`. Returns how many.

    This spoils the link of each of those peaks, which holds -1 - number.
    """
    count = 0
    for row in range(len(pairs)):
        for side in range(2):
            cell = pairs[row, side]
            if links[cell] == cell:
                links[cell], cells[count] = -1 - count, cell
                count += 1
            pairs[row, side] = -1 - links[cell]
    return count


@helper
def _group_peaks(
    pairs: np.ndarray,
    passes: np.ndarray,
    cells: np.ndarray,
    heights: np.ndarray,
    depth: tuple[float, float],
    rods: np.ndarray,
    tops: np.ndarray,
) -> None:
    """Fill `tops` with the highest peak that each numbered peak is joined to.

    A pass joins two groups if it is less than `depth` below the lower one's top, or lies within a rod.
    """
    share, margin = depth
    for peak in range(tops.size):
        tops[peak] = peak
    for row in range(passes.size):
        a, b = find_root(tops, pairs[row, 0]), find_root(tops, pairs[row, 1])
        height_a, height_b = heights[cells[a]], heights[cells[b]]
        lower, higher = (a, b) if height_a < height_b else (b, a)
        height = min(height_a, height_b)
        in_rod = (rods[a] != 0) & (rods[a] == rods[b])
        joined = in_rod | (height - passes[row] < share * height + margin)
        tops[lower] = higher if joined else lower
    for peak in range(tops.size):
        tops[peak] = find_root(tops, peak)


@helper
def _span_of(spans: np.ndarray, cell: int) -> int:
    """The span that holds a cell. Spans are in the order of their cells."""
    first, count = np.uint64(0), np.uint64(len(spans))
    while count > 1:
        half = count >> np.uint64(1)
        first += half * np.uint64(spans[first + half, AT] <= cell)
        count -= half
    return first


@helper
def _find_boxes(
    spans: np.ndarray, cells: np.ndarray, tops: np.ndarray, lows: np.ndarray, highs: np.ndarray
) -> None:
    """Give each top peak the least and greatest z, y and x of the peaks in its group."""
    for peak in range(tops.size):
        span = _span_of(spans, cells[peak])
        x = spans[span, X] + cells[peak] - spans[span, AT]
        lows[peak, 0], lows[peak, 1], lows[peak, 2] = spans[span, Z], spans[span, Y], x
        highs[peak, 0], highs[peak, 1], highs[peak, 2] = spans[span, Z], spans[span, Y], x
    for peak in range(tops.size):
        top = np.uint64(tops[peak])
        for axis in range(3):
            lows[top, axis] = min(lows[top, axis], lows[peak, axis])
            highs[top, axis] = max(highs[top, axis], highs[peak, axis])


@kernel
def merge_peaks(
    spans: np.ndarray,
    steps: tuple[float, ...],
    pairs: np.ndarray,
    passes: np.ndarray,
    rule: tuple,
    heights: np.ndarray,
    links: np.ndarray,
) -> None:
    """Link each peak to the highest one from which no neck parts it. `pairs` is spoilt.

    `passes` run from the highest. `rule` is (neck, ripple, rod length). The first two are depths below a
    peak, each as (share of the peak's height, margin). Peaks with only ripples between them are a ridge, and
    a ridge of over `rod length` times its height is a rod. A pass outside rods, as deep as `neck`, is a neck.
    """
    neck, ripple, rod_length = rule
    cells = empty(pairs.size, np.int32)
    count = _number_peaks(pairs, links, cells)
    tops = empty(count, np.int32)
    lows, highs = empty((count, 3), np.int32), empty((count, 3), np.int32)
    rods = zeros(count, np.int32)  # A number for each peak's rod, or 0 if it is in none.
    _group_peaks(pairs, passes, cells, heights, ripple, rods, tops)
    _find_boxes(spans, cells, tops, lows, highs)
    for peak in range(count):
        top, square = tops[peak], 0.0
        for axis in range(3):
            square += ((highs[top, axis] - lows[top, axis]) * steps[axis]) ** 2
        if square > (rod_length * heights[cells[top]]) ** 2:
            rods[peak] = top + 1
    _group_peaks(pairs, passes, cells, heights, neck, rods, tops)
    for peak in range(count):
        links[cells[peak]] = cells[tops[peak]]


@kernel
def cut_spans(spans: np.ndarray, links: np.ndarray) -> np.ndarray:
    """A row (run, rank within the run, first column, peak) for each stretch whose links lead to one peak."""
    cuts, count = empty((_cells(spans), 4), np.int32), 0
    for span in spans:
        rank = last = 0
        for x in range(0, span[LENGTH], LANES):
            at = span[AT] + x
            lanes = bits(
                (load(links, at, LANES) != load(links, at - 1, LANES)) & (iota(LANES) < span[LENGTH] - x)
            )
            lanes |= np.int64(x == 0)  # Every run starts a stretch, even one that abuts another.
            while lanes:
                lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
                peak = find_root(links, links[at + lane])
                if peak != last:
                    cut = cuts[count]
                    cut[0], cut[1], cut[2], cut[3] = span[RUN], rank, span[X] + x + lane, peak
                    count, rank, last = count + 1, rank + 1, peak
    return cuts[:count].copy()


@kernel
def cut_runs(
    pieces: tuple, cuts: np.ndarray, peaks: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Put the rows of `cut_spans` in reading order. `peaks` has a positive number for each one's peak.

    Returns where each run's stretches begin in the other three arrays, then their starts, stops and peaks.
    A run with no row is one stretch, and its peak is -1 - its piece's name.
    """
    _, run_starts, run_stops, names, _ = pieces
    places = zeros(names.size + 1, np.int64)
    for cut in cuts:
        places[cut[0] + 1] += 1
    for run in range(names.size):
        places[run + 1] = places[run] + max(places[run + 1], 1)
    count = places[names.size]
    starts, stops, keys = empty(count, np.int32), empty(count, np.int32), empty(count, np.int64)
    for run in range(names.size):
        starts[places[run]], keys[places[run]] = run_starts[run], -1 - names[run]
        stops[places[run + 1] - 1] = run_stops[run]
    for row in range(len(cuts)):
        run, rank, start = cuts[row, 0], cuts[row, 1], cuts[row, 2]
        stretch = places[run] + rank
        starts[stretch], keys[stretch] = start, peaks[row]
        if rank:
            stops[stretch - 1] = start
    return places, starts, stops, keys
