"""Labels from grey thresholds. A value lies in interval i when i thresholds are below it."""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, cast, count_bits, iota, load, splat, store, total, view, where

FEW_FOR_INTEGERS = 32  # Beyond this many thresholds, a table is quicker than comparing with each.
# The same limits for floats, beyond which a binary search is quicker.
_FEW_FOR_FLOAT32 = 96
_FEW_FOR_FLOAT64 = 64
_TILE = 256


@helper
def _search(thresholds: np.ndarray, value: float) -> int:
    """The interval of a value, by binary search."""
    first, size = 0, thresholds.size + 1
    while size > 1:  # The number of steps does not depend on the value, so no branch is mispredicted.
        half = size // 2
        first += half * (thresholds[np.uint64(first + half - 1)] < value)
        size -= half
    return first


@helper
def _label(names: np.ndarray | None, interval: int) -> int:
    return interval if names is None else np.int64(names[interval])


@helper
def _round_down(thresholds: np.ndarray, lowest: float, highest: float, cuts: np.ndarray) -> int:
    """Fill `cuts` with the thresholds, rounded down to its dtype. Returns how many are below `lowest`."""
    below = 0
    for at in range(thresholds.size):
        below += thresholds[at] < lowest
        threshold = min(max(thresholds[at], lowest), highest)
        cuts[at] = threshold
        if cuts[at] > threshold and highest < 2.0**16:
            cuts[at] -= 1
        elif cuts[at] > threshold:
            cuts[at] = np.nextafter(np.float32(threshold), np.float32(-np.inf))
    return below


@helper
def _by_one_cut(
    values: np.ndarray, keep: np.ndarray, cut: float, start: int, stop: int, labels: np.ndarray
) -> tuple[int, int]:
    """Label pixels 0 or 1 by one cut. Returns how many pixels are kept, and how many are labelled 1."""
    kept, upper = stop - start, 0
    for first in range(start, stop, 32 * 255):  # Each lane counts in a byte, so at most 255 vectors.
        ones = dropped = splat(0, np.uint8, 32)
        for at in range(first, min(first + 32 * 255, stop), 32):
            label = cast(load(values, at, 32) > cut, np.uint8)
            if keep.size:
                live = load(keep, at, 32) != 0
                ones, dropped = ones + where(live, label, 0), where(live, dropped, dropped + 1)
                store(labels, at, where(live, cast(label, labels), -1))
            else:
                ones = ones + label
                store(labels, at, label)
        kept, upper = kept - total(cast(dropped, np.int16)), upper + total(cast(ones, np.int16))
    return kept, upper


@helper
def _by_cuts(
    values: np.ndarray,
    keep: np.ndarray,
    cuts: np.ndarray,
    base: int,
    names: np.ndarray | None,
    start: int,
    stop: int,
    labels: np.ndarray,
    above: np.ndarray,
) -> int:
    """Label pixels by ``cuts[base:]``, and return how many are kept.

    The number of kept pixels above cut i is added to ``above[i + 1]``.
    """
    kept, below = stop - start, splat(_label(names, base), labels, 64)
    for at in range(start, stop, 128):
        one, two = load(values, at, 64), load(values, at + 64, 64)
        first = second = below
        live_one = live_two = -1
        if keep.size:
            live_one, live_two = bits(load(keep, at, 64) != 0), bits(load(keep, at + 64, 64) != 0)
            kept -= count_bits(~live_one) + count_bits(~live_two)
        for index in range(np.uint64(base), np.uint64(cuts.size)):
            over_one, over_two, upper = one > cuts[index], two > cuts[index], index + np.uint64(1)
            above[upper] += count_bits(bits(over_one) & live_one) + count_bits(bits(over_two) & live_two)
            if names is None:  # Decided when compiling. Without names, each cut just adds 1.
                first, second = where(over_one, first + 1, first), where(over_two, second + 1, second)
            else:
                step = splat(names[upper] - names[index], labels, 64)
                first, second = first + where(over_one, step, 0), second + where(over_two, step, 0)
        if keep.size:
            first = where(load(keep, at, 64) != 0, first, -1)
            second = where(load(keep, at + 64, 64) != 0, second, -1)
        store(labels, at, first)
        store(labels, at + 64, second)
    return kept


@kernel
def classify(
    values: np.ndarray,
    keep: np.ndarray,
    thresholds: np.ndarray,
    names: np.ndarray | None,
    lowest: float,
    highest: float,
    labels: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Label (pixels, 1) values, and add the size of each interval to `counts`.

    A value's label is its interval's number, or that interval's entry in `names` if there are names.
    The values' dtype runs from `lowest` to `highest`. Pixels left out get the largest value of the labels'
    unsigned type. `labels` may be the values' own memory.
    """
    size = labels.size
    intervals = thresholds.size + 1
    whole = highest < 2.0**16  # Whether the values are integers.
    few = FEW_FOR_INTEGERS if whole else _FEW_FOR_FLOAT32 if values.itemsize == 4 else _FEW_FOR_FLOAT64
    head = body = 0  # Vectors label the pixels from `head` to `body`.
    if thresholds.size <= few:
        cuts, above = empty(thresholds.size, values), zeros(intervals + 1, np.int64)
        base = _round_down(thresholds, lowest, highest, cuts)
        # Stores that straddle cache lines are slow, so the vectors start at a line's edge.
        head = min(np.int64(-labels.ctypes.data % 64) // labels.itemsize, size)
        body = head + (size - head) // 128 * 128
        if intervals == 2 and base == 0 and names is None:
            above[0], above[1] = _by_one_cut(values, keep, cuts[0], head, body, labels)
        else:
            above[base] = _by_cuts(values, keep, cuts, base, names, head, body, labels, above)
        for interval in range(base, intervals):
            counts[interval] += above[interval] - above[interval + 1]
    for rest in range(size - body + head):  # The pixels that the vectors did not label.
        at = rest if rest < head else rest - head + body
        if keep.size == 0 or keep[at]:
            interval = _search(thresholds, values[at, 0])
            labels[at] = _label(names, interval)
            counts[interval] += 1
        else:
            labels[at] = -1


@kernel
def classify_by_table(
    values: np.ndarray,
    keep: np.ndarray,
    thresholds: np.ndarray,
    names: np.ndarray | None,
    lowest: float,
    highest: float,
    labels: np.ndarray,
    counts: np.ndarray,
) -> None:
    """As `classify`, for integers and many thresholds."""
    # An interval has four tallies, so that equal neighbours do not wait to add to the same one. The last four
    # are for pixels left out.
    tallies = zeros(4 * thresholds.size + 8, np.int64)
    first = np.int64(lowest)
    # A value's entry has its label in the low 16 bits, and the index of its first tally in the high 16.
    table = empty(np.int64(highest) - first + 1, np.uint32)
    tile = empty(_TILE, np.uint32)
    interval = 0
    for level in range(table.size):
        while interval < thresholds.size and thresholds[interval] < lowest + level:
            interval += 1
        table[level] = 4 * interval << 16 | _label(names, interval)
    body = labels.size - labels.size % _TILE
    for start in range(0, body, _TILE):  # Looking up and counting in one loop is much slower.
        for at in range(_TILE):
            tile[at] = table[np.uint64(np.int64(values[np.uint64(start + at), 0]) - first)]
        for at in range(0, _TILE, 32):
            entries = load(tile, at, 32)
            if keep.size:
                entries = where(load(keep, start + at, 32) != 0, entries, tallies.size - 4 << 16 | 0xFFFF)
            store(labels, start + at, entries)
            store(tile, at, (entries >> 16) + view(iota(32) & 3, np.uint32))
        for at in range(0, _TILE, 16):
            for lane in range(16):
                tallies[tile[np.uint64(at + lane)]] += 1
    for at in range(body, labels.size):
        entry = table[np.int64(values[at, 0]) - first]
        kept = np.int64(keep.size == 0 or keep[at] != 0)
        labels[at] = entry | kept - 1  # Every bit is set if the pixel is left out.
        tallies[entry >> 16] += kept
    for interval in range(thresholds.size + 1):
        counts[interval] += total(load(tallies, 4 * interval, 4))
