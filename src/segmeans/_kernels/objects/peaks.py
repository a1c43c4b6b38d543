"""Parting objects between the peaks of their heights, on the sheets that `distances` describes.

`heights` is positive within objects. `links` is an int32 sheet in which each of their cells names another,
or itself at a peak. A row of `moves` is a neighbour's offset along z, y and x; the first half lead to
earlier cells.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, fma, iota, load, lowest_bit, maximum, splat, where
from .distances import AT, LANES, LENGTH, PLANE, ROW, RUN, X, store_some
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


@kernel
def merge_peaks(
    pairs: np.ndarray, passes: np.ndarray, share: float, margin: float, heights: np.ndarray, links: np.ndarray
) -> None:
    """Take passes from the highest, and link the lower peak of each to the higher unless it stands out.

    To stand out is to rise above the pass by `share` of its height plus `margin`.
    """
    for row in range(passes.size):
        a, b = find_root(links, pairs[row, 0]), find_root(links, pairs[row, 1])
        lower, higher = (a, b) if heights[a] < heights[b] else (b, a)
        if heights[lower] - passes[row] < share * heights[lower] + margin:
            links[lower] = higher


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
