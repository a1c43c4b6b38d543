"""Counting 8- and 16-bit grey levels. Each kernel takes a (pixels, 1) block of fewer than 2³² pixels.

Every table has room for any value, so no index depends on a range that an earlier pass found.
"""

import numpy as np

from ..runtime.arrays import empty, flattened, zeros
from ..runtime.compile import helper, kernel, pasted
from ..runtime.vector import (
    Vector,
    bits,
    cast,
    count_bits,
    iota,
    load,
    splat,
    store,
    store_chosen,
    total,
    view,
    where,
)

_PAIRS_FROM = 1 << 15  # With fewer pixels, folding the table of pairs costs more than it saves.
_TILE = 256  # Pixels that vector code prepares before scalar code counts them.
_TILES_A_FOLD = 511  # Their pairs cannot overflow 16 bits.


@helper
def is_flat(values: np.ndarray, at: int) -> bool:
    """Whether 64 values are equal. Those are slowest to count singly, as each addition waits in line."""
    return bits(load(values, at, 64) != values[np.uint64(at), 0]) == 0


@helper
def _count_four(shorts: np.uint64, even: np.ndarray, odd: np.ndarray) -> None:
    """Count the four 16-bit parts of a word, in two tables by turns. That takes one load, not four."""
    even[shorts & np.uint64(0xFFFF)] += np.uint32(1)
    odd[shorts >> np.uint64(16) & np.uint64(0xFFFF)] += np.uint32(1)
    even[shorts >> np.uint64(32) & np.uint64(0xFFFF)] += np.uint32(1)
    odd[shorts >> np.uint64(48)] += np.uint32(1)


@helper
def _count_pairs(tile: np.ndarray, pairs: np.ndarray) -> None:
    """Count a tile's pairs of neighbours. Its four quarters take turns."""
    for at in range(0, 64, 4):
        for pair in (0, 2):
            for quarter in (0, 64, 128, 192):
                pairs[total(view(load(tile, at + pair + quarter, 2), np.uint16))] += np.uint16(1)


@helper
def _fold_pairs(pairs: np.ndarray, folded: np.ndarray, counts: np.ndarray) -> None:
    """Add the pairs that were counted since the last fold, fewer than 2¹⁶, to the counts of their levels.

    `pairs` is never cleared, and wraps around. `folded` holds its sums by row and by column at the last fold.
    """
    rows, columns = folded[0], splat(0, np.uint16, 256)
    for row in range(256):
        some = load(pairs, 256 * row, 256)
        columns = columns + some
        counts[row] += np.uint16(total(some) - rows[row])
        rows[row] = total(some)
    store(counts, 0, load(counts, 0, 256) + cast(columns - load(folded, 256, 256), np.int64))
    store(folded, 256, columns)


@helper
def _count_singles(values: np.ndarray, at: int, even: np.ndarray, odd: np.ndarray) -> None:
    for lane in range(0, 64, 4):
        _count_four(total(view(load(values, at + lane, 4), np.uint64)), even, odd)


@helper
def _count_or_set_aside(
    values: np.ndarray, keep: np.ndarray, at: int, counts: np.ndarray, aside: np.ndarray, waiting: int
) -> int:
    """Handle the special cases among 64 pixels. Returns how many were put `aside`, or -1 if none applied.

    Pixels that are all equal, or all left out, are counted here. If only some are left out, all 64 are put
    aside to be counted later. Those left out become 0 there, and ``counts[0]`` is lowered to make up for it.
    """
    kept = -1
    if keep.size:
        live = load(keep, at, 64) != 0
        kept = bits(live)
        if kept != 0 and kept != -1 and not is_flat(values, at):
            store(aside, waiting, where(live, load(values, at, 64), 0))
            counts[0] -= count_bits(~kept)
            return 64
    if kept == 0 or is_flat(values, at):
        counts[values[np.uint64(at), 0]] += count_bits(kept)
        return 0
    return -1


@kernel
def occupied(histogram: np.ndarray, low: int, levels: np.ndarray, counts: np.ndarray) -> int:
    """List the levels present and their counts, and return how many. `histogram[0]` counts the level `low`.

    `levels` is float64. It and `counts` are as long as the histogram, whose length is a multiple of 8.
    """
    size = 0
    for at in range(0, histogram.size, 8):
        some = load(histogram, at, 8)
        store_chosen(levels, size, cast(iota(8) + at, np.float64) + low, some != 0)
        store_chosen(counts, size, some, some != 0)
        size += count_bits(bits(some != 0))
    return size


_occupied = pasted(occupied)


@helper
def _count_by_pairs(
    values: np.ndarray, keep: np.ndarray, body: int, scratch: tuple[np.ndarray, ...], counts: np.ndarray
) -> None:
    """Count the first `body` pixels, a multiple of 256.

    Counting pairs of neighbours halves the increments. Neighbours are alike, so the pairs that occur take up
    few cache lines. But additions to one counter wait in line, so a tile is filled from four distant places.
    """
    pairs, folded, tile = scratch
    waiting = tiles = 0
    for first in range(0, body // 4, 64):
        for quarter in range(4):
            at = first + quarter * (body // 4)
            more = _count_or_set_aside(values, keep, at, counts, tile, waiting)
            if more < 0:
                store(tile, waiting, load(values, at, 64))
            waiting += 64 if more else 0
            if waiting == _TILE:
                _count_pairs(tile, pairs)
                waiting, tiles = 0, tiles + 1
        if tiles == _TILES_A_FOLD:
            _fold_pairs(pairs, folded, counts)
            tiles = 0
    for at in range(waiting):
        counts[tile[at]] += 1
    if tiles:
        _fold_pairs(pairs, folded, counts)


@helper
def _count_singly(
    values: np.ndarray, keep: np.ndarray, start: int, tables: np.ndarray, counts: np.ndarray
) -> None:
    """Count the pixels from `start` on, a multiple of four. Four tables of zeros take turns."""
    count = values.shape[0]
    if keep.size == 0:
        for at in range(np.uint64(start), np.uint64(count - count % 4), np.uint64(4)):
            for lane in range(4):
                tables[lane, values[np.uint64(at) + np.uint64(lane), 0]] += np.uint32(1)
        start = count - count % 4
    for at in range(np.uint64(start), np.uint64(count)):
        tables[at & np.uint64(3), values[at, 0]] += np.uint32(keep.size == 0 or keep[at] != 0)
    for level in range(256):
        counts[level] += tables[0, level] + tables[1, level] + tables[2, level] + tables[3, level]


def new_pair_table() -> np.ndarray:
    """For `count_bytes`: a counter for each pair of levels, then the two rows of sums of `_fold_pairs`."""
    return np.zeros((256 + 2, 256), np.uint16)


@kernel
def count_bytes(
    values: np.ndarray, keep: np.ndarray, table: np.ndarray, levels: np.ndarray, counts: np.ndarray
) -> int:
    """As `occupied`, of uint8 values. A `new_pair_table` serves any number of calls, one at a time."""
    count, histogram = values.shape[0], zeros(256, np.int64)
    body = count - count % 256 if count >= _PAIRS_FROM else 0
    if body:
        scratch = flattened(table), table[256:], empty(_TILE, np.uint8)
        _count_by_pairs(values, keep, body, scratch, histogram)
    if body < count:
        _count_singly(values, keep, body, zeros((4, 256), np.uint32), histogram)
    return _occupied(histogram, 0, levels, counts)


def new_word_tables(pixels: int) -> np.ndarray:
    """Empty tables for `count_words`. With two, equal neighbours do not wait to add to the same counter."""
    tables = 2 if pixels > 1 << 17 else 1  # For few pixels, a second is not worth clearing.
    gap = 528  # This puts a level's two counters in different cache sets.
    return np.zeros((tables, 65536 + gap), np.uint32)


@kernel
def count_words(values: np.ndarray, keep: np.ndarray, tables: np.ndarray) -> None:
    """Add uint16 values to `new_word_tables`. A value's count is the sum over the tables, modulo 2³²."""
    count, even, odd = values.shape[0], tables[0], tables[-1]
    aside, body = empty(_TILE, np.uint16), count - count % 64
    for start in range(0, body, _TILE):
        waiting = 0
        for at in range(start, min(start + _TILE, body), 64):
            more = _count_or_set_aside(values, keep, at, even, aside, waiting)
            if more < 0:
                _count_singles(values, at, even, odd)
            else:
                waiting += more
        for at in range(0, waiting, 64):
            _count_singles(aside, at, even, odd)
    for at in range(body, count):
        even[values[at, 0]] += np.uint32(keep.size == 0 or keep[at] != 0)


@helper
def _word_counts(tables: np.ndarray, level: int) -> Vector:
    counts = load(tables, level & 0xFFFF, 32)
    return counts + load(tables, tables.shape[1] + (level & 0xFFFF), 32) if tables.shape[0] > 1 else counts


@kernel
def fold_words(tables: np.ndarray, lowest: int) -> tuple[np.ndarray, int]:
    """Sum the tables over a range of levels that holds all those in use. Returns the counts and its start.

    `lowest` is 0, or -32768 if the values that were counted are really int16.
    """
    start, stop = lowest, lowest + 65536
    while start < stop and not bits(_word_counts(tables, start) != 0):
        start += 32
    while start < stop and not bits(_word_counts(tables, stop - 32) != 0):
        stop -= 32
    counts = empty(stop - start, np.int64)
    for level in range(start, stop, 32):
        store(counts, level - start, _word_counts(tables, level))
    return counts, start
