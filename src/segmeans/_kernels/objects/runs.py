"""Masks as runs, so that work on their shapes costs by the outline, not by the area.

A run is a stretch of one non-zero value within one row. Run i covers the columns from ``starts[i]`` up to
``stops[i]``. Runs are in reading order, and those of row r are ``firsts[r]`` up to ``firsts[r + 1]``. All
three arrays are int32. A volume's rows are numbered through its planes, each of `height` rows.
`runs` is (firsts, starts, stops, values). `pieces` is (firsts, starts, stops, names, height), where `names`
gives the number of each run's piece, from 0.

Kernels that take rows `top` to `bottom` also look at the rows before those.
"""

import numpy as np

from ..runtime.arrays import empty, zeros
from ..runtime.compile import helper, kernel
from ..runtime.vector import bits, count_bits, load, lowest_bit, splat, store
from .union_find import join

_ONE = np.uint64(1)
_LANES = 16


@helper
def _compare(mask: np.ndarray, at: int, count: int, binary: bool) -> tuple[int, int]:
    """For up to 64 pixels from `at`, bits for those that are set and for those unlike the one before."""
    if at > 0 and at + 64 <= mask.size:
        pixels, wanted = load(mask, at, 64), -1 if count >= 64 else (1 << count) - 1
        return bits(pixels != 0) & wanted, 0 if binary else bits(pixels != load(mask, at - 1, 64))
    filled = unlike = 0
    for lane in range(min(count, 64)):
        filled |= np.int64(mask[at + lane] != 0) << lane
        unlike |= np.int64(mask[at + lane] != mask[max(at + lane - 1, 0)]) << lane
    return filled, 0 if binary else unlike


@helper
def _list_ends(
    opens: np.ndarray, closes: np.ndarray, rows: int, starts: np.ndarray, stops: np.ndarray
) -> None:
    """Write the columns of the bits that open and close runs. Both lists need four spare places."""
    start = stop = 0
    for row in range(rows):
        for word in range(opens.shape[1]):
            opening, closing = opens[row, word], closes[row, word]
            while opening | closing:  # Four at a time, wanted or not: the loop's end is hard to predict.
                opened, closed = min(count_bits(opening), 4), min(count_bits(closing), 4)
                for each in range(4):
                    starts[np.uint64(start + each)] = 64 * word + lowest_bit(opening)
                    stops[np.uint64(stop + each)] = 64 * word + lowest_bit(closing)
                    opening, closing = opening & (opening - 1), closing & (closing - 1)
                start, stop = start + opened, stop + closed


@kernel
def find_runs(
    mask: np.ndarray, width: int, binary: bool, listed: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The firsts, starts, stops and values of some flat rows. With `binary`, every non-zero value is 1.

    The ends of runs are noted as bits and counted, then read from those bits. The mask is not searched twice,
    so the count holds even if another thread is writing to it, though runs of one value may then abut. Unless
    `listed`, the runs are only counted: `firsts` is as usual, and the rest are empty.
    """
    rows, words = mask.size // width, width // 64 + 1
    opens, closes = empty((rows, words), np.int64), empty((rows, words), np.int64)
    firsts, count = zeros(rows + 1, np.int32), 0
    for row in range(rows):
        carry = 0
        for word in range(words):
            at = row * width + 64 * word
            if at + 64 <= mask.size and not (carry | bits(load(mask, at, 64) != 0)):
                opens[row, word] = closes[row, word] = 0  # Most of a sparse mask is blank.
                continue
            filled, unlike = _compare(mask, at, width - 64 * word, binary)
            follows, carry = filled << 1 | carry, filled >> 63 & 1
            opens[row, word], closes[row, word] = filled & (~follows | unlike), follows & (~filled | unlike)
            count += count_bits(opens[row, word])
        firsts[row + 1] = count
    if not listed:
        rows = count = 0
    starts, stops = empty(count + 4, np.int32), empty(count + 4, np.int32)
    values = empty(count, mask)
    _list_ends(opens, closes, rows, starts, stops)
    for row in range(rows):
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            value = np.uint8(1) if binary else mask[np.uint64(row * width + starts[run])]
            values[run] = max(value, np.uint8(1))  # It is 0 only if the mask has changed since.
    return firsts, starts[:count], stops[:count], values


@kernel
def find_runs_in_bits(words: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The firsts, starts and stops of rows of int64 words, whose lowest bits come first.

    Each row has an empty word before its pixels, and another after them.
    """
    rows, length = words.shape[0], words.shape[1] - 1
    opens, closes = empty((rows, length), np.int64), empty((rows, length), np.int64)
    firsts, count = zeros(rows + 1, np.int32), 0
    for row in range(rows):
        for word in range(length):
            filled = words[row, word + 1]
            follows = filled << 1 | words[row, word] >> 63 & 1
            opens[row, word], closes[row, word] = filled & ~follows, follows & ~filled
            count += count_bits(opens[row, word])
        firsts[row + 1] = count
    starts, stops = empty(count + 4, np.int32), empty(count + 4, np.int32)
    _list_ends(opens, closes, rows, starts, stops)
    return firsts, starts[:count], stops[:count]


@kernel
def invert_runs(
    firsts: np.ndarray, starts: np.ndarray, stops: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The firsts, starts and stops of the background."""
    room = starts.size + firsts.size
    gap_firsts, gap_starts, gap_stops = zeros(firsts.size, firsts), empty(room, starts), empty(room, stops)
    count = np.uint64(0)
    for row in range(firsts.size - 1):
        start = 0
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            gap_starts[count], gap_stops[count] = start, starts[run]
            count += np.uint64(start < starts[run])
            start = stops[run]
        gap_starts[count], gap_stops[count] = start, width
        count += np.uint64(start < width)
        gap_firsts[row + 1] = count
    return gap_firsts, gap_starts[:count], gap_stops[:count]


@helper
def _list_neighbours(
    starts: np.ndarray, stops: np.ndarray, runs: tuple, others: tuple, reach: int, pairs: np.ndarray
) -> int:
    """List the pairs of a row's `runs` and an earlier row's `others` that overlap. Returns how many.

    A run counts as `reach` longer at each end. Every pair that the walk meets is written, and kept or not by
    the count: a branch would often be mispredicted.
    """
    run, end = np.uint64(runs[0]), np.uint64(runs[1])
    other, other_end, count = np.uint64(others[0]), np.uint64(others[1]), np.uint64(0)
    if (run == end) | (other == other_end):
        return count
    stop, other_stop = stops[run], stops[other]
    while (run < end) & (other < other_end):
        # The next stops are loaded a step early, so that no step waits for them.
        following = min(run + _ONE, end - _ONE)
        next_stop, next_other_stop = stops[following], stops[min(other + _ONE, other_end - _ONE)]
        pairs[0, count], pairs[1, count] = run, other
        count += np.uint64((starts[other] < stop + reach) & (starts[run] < other_stop + reach))
        # Where four runs meet at a corner, the walk passes along only one of the two diagonals.
        if starts[following] == stop and other_stop == stop and reach:
            pairs[0, count], pairs[1, count], count = run + _ONE, other, count + _ONE
        ends_first = stop < other_stop
        run, other = run + np.uint64(ends_first), other + np.uint64(not ends_first)
        stop, other_stop = (next_stop, other_stop) if ends_first else (stop, next_other_stop)
    return count


@helper
def _join_pairs(values: np.ndarray, pairs: np.ndarray, count: int, parents: np.ndarray) -> None:
    """Join the first `count` pairs of runs if their values are equal.

    Most runs simply take the set of their first neighbour, with no branch. That leaves few sets to unite.
    """
    left = np.uint64(0)
    for pair in range(count):
        run, other = np.uint64(pairs[0, pair]), np.uint64(pairs[1, pair])
        own, theirs = parents[run], parents[np.uint64(parents[other])]
        equal, alone = values[run] == values[other], np.uint64(own) == run
        parents[run] = own + (theirs - own) * (equal & alone)
        pairs[0, left], pairs[1, left] = own, theirs
        left += np.uint64(equal & (not alone) & (own != theirs))
    for pair in range(left):
        join(parents, pairs[0, pair], pairs[1, pair])


@kernel
def connect(
    runs: tuple, height: int, connectivity: int, top: int, bottom: int, seam: bool, parents: np.ndarray
) -> None:
    """Put a band's neighbouring runs of equal value in one set of `parents` (see `union_find`).

    That reads and writes only the band's own entries, so threads can take a band each. Then call it for each
    band in order with `seam`, which joins the band to the rows before it. Neighbours differ by one along at
    most `connectivity` axes.
    """
    firsts, starts, stops, values = runs
    most = 0
    for row in range(max(top - height - 1, 0), bottom):
        most = max(most, firsts[row + 1] - firsts[row])
    pairs = empty((2, 3 * most), np.int32)
    if not seam:
        for run in range(np.uint64(firsts[top]), np.uint64(firsts[bottom])):
            parents[run] = run
    for row in range(top, bottom):
        own, y = (firsts[row], firsts[row + 1]), row % height
        for back, up in ((0, 1), (1, 0), (1, 1), (1, -1)):
            other, spare = row - back * height - up, connectivity - back - abs(up)
            if spare >= 0 and other >= 0 and 0 <= y - up < height and (other < top) == seam:
                others = firsts[other], firsts[other + 1]
                count = _list_neighbours(starts, stops, own, others, min(spare, 1), pairs)
                _join_pairs(values, pairs, count, parents)


@helper
def _fill(out: np.ndarray, start: int, stop: int, value: int) -> None:
    """``out[start:stop] = value``. What follows is spoilt, up to a vector."""
    if stop + _LANES > out.size:
        for at in range(max(start, out.size - _LANES), stop):
            out[at] = value
        stop = out.size - _LANES
        if start >= stop:
            return
    values = splat(value, out, _LANES)
    store(out, start, values)
    if stop - start > _LANES:
        for at in range((start + _LANES) & -_LANES, stop, _LANES):
            store(out, at, values)


@kernel
def paint_runs(pieces: tuple, top: int, bottom: int, width: int, background: int, out: np.ndarray) -> None:
    """Fill flat `out` with the rows: `background`, and ``background + 1 + name`` for a run."""
    (firsts, starts, stops, names, _), done = pieces, 0
    for row in range(top, bottom):
        left = (row - top) * width
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            start, stop = left + starts[run], left + stops[run]
            _fill(out, done, start, background)
            _fill(out, start, stop, background + 1 + names[run])
            done = stop
    _fill(out, done, out.size, background)


@kernel
def overlaps(pieces: tuple, shifts: np.ndarray, same: bool, top: int, bottom: int) -> np.ndarray:
    """A row (name, other name, pixels) for each run that a shifted run overlaps, if their names are `same`.

    A row of `shifts` is (planes, rows, columns) backwards, of which only the last may be negative.
    """
    firsts, starts, stops, names, height = pieces
    room = 0
    for shift in range(len(shifts)):
        back = shifts[shift, 0] * height + shifts[shift, 1]
        room += firsts[bottom] - firsts[top] + firsts[max(bottom - back, 0)] - firsts[max(top - back, 0)]
    found, count = empty((room, 3), np.int64), 0
    others, ends = empty(len(shifts), np.int64), empty(len(shifts), np.int64)
    for row in range(top, bottom):
        for shift in range(len(shifts)):
            other = row - shifts[shift, 0] * height - shifts[shift, 1]
            inside = other >= 0 and row % height >= shifts[shift, 1]
            others[shift] = firsts[other if inside else 0]
            ends[shift] = firsts[other + 1 if inside else 0]
        for run in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
            for shift in range(len(shifts)):
                start, stop = starts[run] - shifts[shift, 2], stops[run] - shifts[shift, 2]
                while others[shift] < ends[shift]:
                    other = np.uint64(others[shift])
                    length = min(stops[other], stop) - max(starts[other], start)
                    if length > 0 and (names[run] == names[other]) == same:
                        found[count, 0], found[count, 1], found[count, 2] = names[run], names[other], length
                        count += 1
                    if stops[other] > stop:
                        break
                    others[shift] += 1
    return found[:count]
