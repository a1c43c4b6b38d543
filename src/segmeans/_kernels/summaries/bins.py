"""Counting one channel of floats in bins of equal width, each of which keeps the mean of its values."""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    Vector,
    bits,
    cast,
    count_bits,
    fma,
    iota,
    load,
    maximum,
    minimum,
    splat,
    store,
    store_chosen,
    view,
    where,
)
from .histogram import is_flat

FRACTION_BITS = 21  # How finely `count_bins` places a value within its bin.
COUNT_SHIFT = 2 * FRACTION_BITS
MOST_BINNED = 1 << FRACTION_BITS  # Pixels that one table of `count_bins` can take.
_TILE = 256  # Pixels that vector code prepares before scalar code counts them.
_RUN = 512  # The table has a gap of 8 words after each run of this many bins.
_RUN_WITH_GAP = _RUN + 8


@helper
def _slot(index: int) -> int:
    """Where a bin lies in the table. The gaps keep evenly spaced values from competing for one cache set."""
    return index + (index >> 9 << 3)


def new_bins(size: int) -> np.ndarray:
    """An empty table for at least `size` bins."""
    return np.zeros((size // _RUN + 1) * _RUN_WITH_GAP, np.uint64)


@kernel
def count_bins(values: np.ndarray, keep: np.ndarray, low: float, density: float, table: np.ndarray) -> None:
    """Count values in bins of width 1 / `density`, from `low` up. A value out of range may land in any bin.

    `table` is from `new_bins`. The bits of a bin's word from `COUNT_SHIFT` up hold its count. The lower bits
    hold the sum of its values' offsets from the bin's edge, in fixed point. One addition updates both.
    """
    count = values.shape[0]
    scale = 2.0**FRACTION_BITS * density
    whole = 2.0**52  # Adding this leaves a rounded integer in the mantissa.
    bins, words = empty(_TILE, np.uint32), empty(_TILE, np.uint64)
    last = np.uint32(table.size // _RUN_WITH_GAP * _RUN - 1)
    body = count - count % 64
    for start in range(0, body, _TILE):
        waiting = 0
        for first in range(start, min(start + _TILE, body), 64):
            kept = bits(load(keep, first, 64) != 0) if keep.size else -1
            if kept == 0:
                continue
            for at in range(0, 64, 16):
                some = cast(load(values, first + at, 16), np.float64)
                fixed = view(fma(some - low, scale, whole), np.uint64) & (1 << 52) - 1
                word = fixed & (1 << FRACTION_BITS) - 1 | 1 << COUNT_SHIFT
                if kept != -1:  # Pixels left out add 0, to different bins so that they do not wait in line.
                    live = load(keep, first + at, 16) != 0
                    fixed = where(live, fixed, cast(iota(16), np.uint64) << FRACTION_BITS)
                    word = where(live, word, 0)
                store(bins, waiting + at, _slot(minimum(cast(fixed >> FRACTION_BITS, np.uint32), last)))
                store(words, waiting + at, word)
            if kept == -1 and is_flat(values, first):  # Add all 64 at once.
                table[bins[waiting]] += words[waiting] << np.uint64(6)
            else:
                waiting += 64
        for at in range(0, waiting, 16):
            for lane in range(16):
                table[bins[np.uint64(at + lane)]] += words[np.uint64(at + lane)]
    for at in range(body, count):
        if keep.size == 0 or keep[at]:
            place = (np.float64(values[at, 0]) - low) * scale
            one = np.int64(np.rint(place)) if 0 <= place < last * 2.0**FRACTION_BITS + MOST_BINNED - 1 else 0
            table[_slot(one >> FRACTION_BITS)] += np.uint64(one & (1 << FRACTION_BITS) - 1 | 1 << COUNT_SHIFT)


@helper
def _unpack(table: np.ndarray, at: int) -> tuple[Vector, Vector]:
    """The counts and summed offsets of eight words."""
    words = load(table, at, 8)
    return view(words >> COUNT_SHIFT, np.int64), view(words & (1 << COUNT_SHIFT) - 1, np.int64)


@kernel
def spill_bins(table: np.ndarray, spilled: np.ndarray) -> None:
    """Add a table's counts and offsets to int64 (2, table.size) totals, which have room for any image."""
    for at in range(0, table.size, 8):
        found, offsets = _unpack(table, at)
        store(spilled, at, load(spilled, at, 8) + found)
        store(spilled, table.size + at, load(spilled, table.size + at, 8) + offsets)


@kernel
def bin_means(
    table: np.ndarray, spilled: np.ndarray, low: float, density: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and count of each occupied bin. The totals of `spill_bins` are added, if there are any."""
    means, counts = empty(table.size + 8, np.float64), empty(table.size + 8, np.int64)
    size = 0
    for at in range(0, table.size // _RUN_WITH_GAP * _RUN, 8):
        found, offsets = _unpack(table, _slot(at))
        if spilled.size:
            found = found + load(spilled, _slot(at), 8)
            offsets = offsets + load(spilled, table.size + _slot(at), 8)
        within = cast(offsets, np.float64) / maximum(cast(found, np.float64), splat(1, np.float64, 8))
        place = cast(iota(8) + at, np.float64) + within * 2.0**-FRACTION_BITS
        store_chosen(means, size, place / density + low, found != 0)
        store_chosen(counts, size, found, found != 0)
        size += count_bits(bits(found != 0))
    return means[:size], counts[:size]
