"""Choosing an even sample of pixels, and fetching it. A pixel's rank is its number among those kept."""

import numpy as np

from ..runtime.arrays import empty
from ..runtime.compile import kernel
from ..runtime.prefetch import prefetch
from ..runtime.vector import cast, count_bits, floor, iota, store, view, where

_GOLDEN = 0x9E3779B97F4A7C15  # The step of the random state: 2⁶⁴ over the golden ratio.
_MIXER = 0xD6E8FEB86659FD93  # Multiplying by this scrambles the state.
_WHOLE = 2.0**52  # Added to a smaller whole number, this leaves it in the float's low bits, as an integer.
_BITS_OF_WHOLE = 0x4330000000000000
_AHEAD = 64  # Rows that are on their way from memory while one is copied.


@kernel
def spread_ranks(count: int, population: int) -> np.ndarray:
    """`count` increasing ranks below `population`: one at random from each of `count` equal ranges."""
    ranks, size = empty(count + 8, np.int64), population / count
    index, state = cast(iota(8), np.float64), cast(iota(8) + 1, np.uint64) * _GOLDEN
    for at in range(0, count, 8):
        # The float `_WHOLE`, plus 24 random bits.
        noise = (state ^ state >> 32) * _MIXER >> 40 | _BITS_OF_WHOLE
        low = floor(index * size)
        high = where(index == count - 1, population, floor((index + 1) * size))
        rank = low + floor((view(noise, np.float64) - _WHOLE) * (high - low) * 2.0**-24)
        store(ranks, at, view(rank + _WHOLE, np.int64) & (1 << 52) - 1)
        index, state = index + 8, state + np.uint64(8) * np.uint64(_GOLDEN)
    return ranks[:count]


@kernel
def locate_ranks(kept: np.ndarray, ranks: np.ndarray, first: int) -> tuple[np.ndarray, int]:
    """Positions of the kept pixels with these increasing ranks, and how many pixels are kept.

    `kept` is from `pack_keep`. Its first kept pixel has rank `first`. Ranks past its last get no position.
    """
    positions, words = empty(ranks.size, np.int64), empty(ranks.size, np.int64)
    found, seen, last = np.uint64(0), first, np.uint64(ranks.size)
    # First note each rank's word, and how many set bits come before its own. A branch on whether a word holds
    # a rank would often be mispredicted, so the note is always written, and `found` moves on only if it does.
    # A word seldom holds two ranks.
    for at in range(kept.size):
        word = kept[at]
        after = seen + count_bits(word)
        while found < last:
            rank = ranks[found]
            positions[found], words[found] = 64 * at + (rank - seen & 63), word
            found += np.uint64(rank < after)
            if found == last or ranks[found] >= after:
                break
        seen = after
    for index in range(found):
        word, skip, lane = words[index], positions[index] & 63, 0
        if word == -1:  # All 64 are kept, as in most of a mask, so the note is the position.
            continue
        for half in (32, 16, 8, 4, 2, 1):  # A binary search for the set bit, with no branch.
            below = count_bits(word >> lane & ((1 << half) - 1))
            beyond = np.int64(skip >= below)
            skip, lane = skip - below * beyond, lane + half * beyond
        positions[index] = (positions[index] & -64) + lane
    return positions[:found], seen - first


@kernel
def gather_rows(values: np.ndarray, positions: np.ndarray, out: np.ndarray) -> None:
    """``out[i] = values[positions[i]]``."""
    if values.shape[1] == 3:
        for at in range(positions.size):
            prefetch(values, 3 * positions[min(at + _AHEAD, positions.size - 1)])
            source = np.uint64(positions[at])
            out[at, 0], out[at, 1], out[at, 2] = values[source, 0], values[source, 1], values[source, 2]
    else:
        for at in range(positions.size):
            prefetch(values, values.shape[1] * positions[min(at + _AHEAD, positions.size - 1)])
            source = np.uint64(positions[at])
            for column in range(values.shape[1]):
                out[at, column] = values[source, column]
