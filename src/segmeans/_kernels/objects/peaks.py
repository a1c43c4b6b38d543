"""Parting objects between the peaks of their heights, on the sheets that `distances` describes.

`heights` is positive within objects. `links` is an int32 sheet in which each of their cells names another,
or itself at a peak. A row of `moves` is a neighbour's offset along z, y and x; the first half lead to
earlier cells.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.prefetch import prefetch
from ..runtime.vector import bits, fma, iota, load, lowest_bit, maximum, splat, store, where
from .distances import AT, LANES, LENGTH, PLANE, ROW, RUN, X, Y, Z, store_some
from .union_find import find_root

_ALL_LANES = (1 << LANES) - 1
_LONG = 2 * LANES  # In a shorter span, following each cell's links is the quickest way to its peak.


@helper
def _find_offsets(span: np.ndarray, moves: np.ndarray, offsets: np.ndarray) -> None:
    """Give `offsets` the cells that each of the first moves goes, in the box of a span."""
    plane, row = span[PLANE], span[ROW]
    for move in range(offsets.size):
        offsets[move] = moves[move, 0] * plane + moves[move, 1] * row + moves[move, 2]


@helper
def _first_lanes(count: int) -> int:
    """The bits of the first `count` lanes at most."""
    return (1 << min(count, LANES)) - 1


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
    offsets, nudges = empty(len(moves), np.int32), zeros(len(moves), np.float32)
    for move in range(len(moves) // 2):
        nudges[move] = 1e-30
    for span in spans:
        _find_offsets(span, moves, offsets)
        start, length, step = span[AT], span[LENGTH], span[ROW]
        for x in range(0, length, LANES):
            at = start + x
            prefetch(heights, at + 2 * step)
            prefetch(links, at + step)
            own = load(heights, at, LANES)
            steepest, best = splat(0, np.float32, LANES), splat(0, np.int32, LANES)
            for move in range(len(moves)):
                offset = offsets[move]
                slope = fma(load(heights, at + offset, LANES) - own, nearness[move], nudges[move])
                steepest, best = maximum(slope, steepest), where(slope > steepest, offset, best)
            store_some(links, at, iota(LANES) + at + best, length - x)


@helper
def _link_to_peak(links: np.ndarray, start: int) -> None:
    """Link a cell, and all on its way, straight to the peak."""
    peak = links[np.uint64(links[np.uint64(start)])]
    if links[np.uint64(peak)] != peak:
        while links[np.uint64(peak)] != peak:
            peak = links[np.uint64(peak)]
        cell = links[np.uint64(start)]
        while cell != peak:
            links[np.uint64(cell)], cell = peak, links[np.uint64(cell)]
    links[np.uint64(start)] = peak


@helper
def _inherit(links: np.ndarray, at: int, way: int, row: int, reach: int) -> int:
    """Give a vector of cells the peaks of the cells that they link to, where a pass has plainly found those.

    Returns the bits of the cells that are left for this pass. A link is either a peak or one move, of at most
    `reach` cells, so one that goes farther is a peak.
    """
    own, cells = load(links, at, LANES), iota(LANES) + at
    moved, onward = own - cells, own
    wanted = moved < 0 if way > 0 else moved > 0
    if not bits(wanted):
        return 0
    for side in (-1, 0, 1):
        offset = side - way * row
        onward = where(moved == offset, load(links, at + offset, LANES), onward)
    beside = at - 1 if way > 0 else at + LANES  # The cell that the pass has just left.
    peak = links[np.uint64(beside)]
    if bits((onward == peak) | (moved == -way)) == _ALL_LANES and peak and links[np.uint64(peak)] == peak:
        store(links, at, splat(peak, np.int32, LANES))
        return 0
    far = (onward - cells > 2 * reach) | (cells - onward > 2 * reach)
    store(links, at, where(far, onward, own))
    return bits(wanted) & ~bits(far)


@kernel
def link_to_peaks(spans: np.ndarray, way: int, links: np.ndarray) -> None:
    """Link cells straight to the peak that their climb ends at. It takes a pass each `way`, 1 and -1.

    A pass forwards takes the cells that link backwards, and the other the rest. So a cell's neighbour mostly
    has its peak already. Threads may share `links`, since a cell only ever holds its first link or its peak.
    """
    for turn in range(len(spans)):
        span = np.uint64(turn if way > 0 else len(spans) - 1 - turn)
        start, length = np.int64(spans[span, AT]), np.int64(spans[span, LENGTH])
        row = np.int64(spans[span, ROW])
        reach = spans[span, PLANE] + row + 1
        body = length - length % LANES if length >= _LONG else 0
        for x in range(0, body, LANES):
            at = start + (x if way > 0 else body - LANES - x)
            prefetch(links, at + way * row)
            lanes = _inherit(links, at, way, row, reach)
            while lanes:
                _link_to_peak(links, at + lowest_bit(lanes))
                lanes &= lanes - 1
        for cell in range(start + body, start + length if way > 0 else 0):
            _link_to_peak(links, cell)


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
    offsets = empty(len(moves) // 2, np.int32)
    for span in spans:
        _find_offsets(span, moves, offsets)
        start, length, step = span[AT], span[LENGTH], span[ROW]
        for x in range(0, length, LANES):
            at = start + x
            prefetch(links, at + step)
            own, inside = load(links, at, LANES), _first_lanes(length - x)
            for move in range(offsets.size):
                offset = offsets[move]
                theirs = load(links, at + offset, LANES)
                lanes = bits((theirs != own) & (theirs != 0)) & inside
                if lanes:
                    prefetch(heights, at + step)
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
        start, length, step = span[AT], span[LENGTH], span[ROW]
        for x in range(0, length, LANES):
            at = start + x
            prefetch(links, at + step)
            lanes = bits(load(links, at, LANES) != load(links, at - 1, LANES)) & _first_lanes(length - x)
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
