"""Counting grey levels. Each takes a (pixels, 1) block of fewer than 2³² pixels."""

import numpy as np

from .compile import kernel
from .vector import bits, cast, fma, load, splat, store, view, where

FRACTION_BITS = 21  # How finely `count_bins` places a value within its bin.
COUNT_SHIFT = 2 * FRACTION_BITS
MOST_BINNED = 1 << FRACTION_BITS  # Pixels that one table of `count_bins` can take.


@kernel
def count_bytes(values: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The 256 counts of uint8 values."""
    count = values.shape[0]
    # Neighbours are often equal, and an increment waits for the last one to its counter: so eight tables.
    tables = np.zeros((8, 272), np.uint32)
    body = count - count % 64
    for at in range(0, body, 64):
        kept = bits(load(keep, at, 64) != 0) if keep.size else -1
        if kept == -1:
            for lane in range(64):
                tables[lane & 7, values[np.uint64(at + lane), 0]] += np.uint32(1)
        elif kept:
            for lane in range(64):
                tables[lane & 7, values[np.uint64(at + lane), 0]] += np.uint32(kept >> lane & 1)
    for at in range(body, count):
        tables[0, values[at, 0]] += np.uint32(keep.size == 0 or keep[at] != 0)
    counts = np.zeros(256, np.int64)
    for table in range(8):
        for level in range(256):
            counts[level] += tables[table, level]
    return counts


@kernel
def count_words(values: np.ndarray, keep: np.ndarray, low: int, tables: np.ndarray) -> None:
    """Add 16-bit values to two interleaved tables: `tables` is uint32 (levels, 2), with row 0 for `low`.

    Every kept value must have a row.
    """
    count = values.shape[0]
    rows = np.empty(64, np.uint16)
    body = count - count % 64
    for at in range(0, body, 64):
        kept = bits(load(keep, at, 64) != 0) if keep.size else -1
        if kept == -1:
            for pair in range(32):
                tables[np.uint64(values[np.uint64(at + 2 * pair), 0] - low), 0] += np.uint32(1)
                tables[np.uint64(values[np.uint64(at + 2 * pair + 1), 0] - low), 1] += np.uint32(1)
        elif kept:
            store(rows, 0, where(load(keep, at, 64) != 0, load(values, at, 64) - low, 0))
            for lane in range(64):
                tables[rows[lane], lane & 1] += np.uint32(kept >> lane & 1)
    for at in range(body, count):
        if keep.size == 0 or keep[at]:
            tables[values[at, 0] - low, 0] += np.uint32(1)


@kernel
def count_bins(values: np.ndarray, keep: np.ndarray, low: float, width: float, table: np.ndarray) -> None:
    """Add values to bins of a power-of-two `width` from `low`. Every kept value must have a bin.

    A word of the uint64 `table` holds a bin's count above `COUNT_SHIFT`, and below it the sum of its values'
    offsets into the bin, in fixed point. One addition updates both.
    """
    count = values.shape[0]
    scale, whole = 2.0**FRACTION_BITS / width, 2.0**52  # Adding 2⁵² leaves a rounded integer in the mantissa.
    bins, words = np.empty(256, np.uint32), np.empty(256, np.uint64)
    body = count - count % 256
    for start in range(0, body, 256):
        for at in range(0, 256, 16):
            some = cast(load(values, start + at, 16), np.float64)
            fixed = view(fma(some - low, scale, whole), np.uint64) & (1 << 52) - 1
            word = fixed & (1 << FRACTION_BITS) - 1 | 1 << COUNT_SHIFT
            if keep.size:
                kept = load(keep, start + at, 16) != 0
                fixed = where(kept, fixed, splat(0, np.uint64, 16))
                word = where(kept, word, 0)
            store(bins, at, fixed >> FRACTION_BITS)
            store(words, at, word)
        if keep.size:
            for at in range(0, 256, 64):
                if bits(load(keep, start + at, 64) != 0):
                    for lane in range(at, at + 64):
                        table[bins[lane]] += words[lane]
        else:
            for lane in range(256):
                table[bins[lane]] += words[lane]
    for at in range(body, count):
        if keep.size == 0 or keep[at]:
            last = np.int64(np.rint((np.float64(values[at, 0]) - low) * scale))
            table[last >> FRACTION_BITS] += np.uint64(last & (1 << FRACTION_BITS) - 1 | 1 << COUNT_SHIFT)


@kernel
def bin_means(table: np.ndarray, low: float, width: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean and count of each occupied bin of `count_bins`."""
    size = 0
    for word in table:
        size += word != 0
    means, counts = np.empty(size), np.empty(size, np.int64)
    at = 0
    for index in range(table.size):
        word = table[index]
        if word:
            counts[at] = word >> np.uint64(COUNT_SHIFT)
            offsets = np.int64(word & np.uint64((1 << COUNT_SHIFT) - 1))
            means[at] = low + (index + offsets / counts[at] * 2.0**-FRACTION_BITS) * width
            at += 1
    return means, counts


@kernel
def occupied(histogram: np.ndarray, low: int) -> tuple[np.ndarray, np.ndarray]:
    """The levels present, as float64, and their counts. `histogram[0]` counts the level `low`."""
    levels, counts = np.empty(histogram.size), np.empty(histogram.size, np.int64)
    at = np.uint64(0)
    for index in range(histogram.size):
        levels[at], counts[at] = low + index, histogram[index]
        at += np.uint64(histogram[index] != 0)
    return levels[:at], counts[:at]
