"""Which 8-bit levels an image holds, without counting them."""

import numpy as np

from ..runtime.compile import helper, kernel
from ..runtime.vector import (
    Vector,
    bits,
    cast,
    has_byte_lookup,
    iota,
    load,
    lookup_bytes,
    lowest_bit,
    maximum,
    splat,
    view,
)

_TILE = 256  # Pixels that can be skipped at once.


@helper
def _unseen(present: np.ndarray, first: int) -> Vector:
    """A bit for each of the 128 levels from `first`, set if it is not yet `present`.

    A level's bit is number ``level // 16 % 8`` of byte ``level % 16``.
    """
    table = splat(0, np.uint8, 16)
    for row in range(8):
        table = table | (load(present, first + 16 * row, 16) ^ 1) << row
    return table


@helper
def _run_around(present: np.ndarray, low: int, high: int) -> tuple[int, int]:
    """Extend `low` to `high` as far as the levels present have no gap."""
    while low > 0 and present[np.uint64(low - 1)]:
        low -= 1
    while high < 255 and present[np.uint64(high + 1)]:
        high += 1
    return low, high


@helper
def _all_within(values: np.ndarray, at: int, low: int, high: int) -> bool:
    """Whether a tile's values are from `low` to `high`. Subtracting `low` wraps smaller ones to the top."""
    front = maximum(load(values, at, 64) - low, load(values, at + 64, 64) - low)
    back = maximum(load(values, at + 128, 64) - low, load(values, at + 192, 64) - low)
    return not bits(maximum(front, back) > high - low)


@kernel
def mark_levels(values: np.ndarray, keep: np.ndarray, present: np.ndarray) -> None:
    """Set uint8 ``present[level]`` from 0 to 1 for each kept value of a (pixels, 1) uint8 block."""
    count = values.shape[0]
    head = count % _TILE if has_byte_lookup() else count
    for at in range(np.uint64(head)):
        if keep.size == 0 or keep[at]:
            present[values[at, 0]] = 1
    if not has_byte_lookup():
        return
    # Byte look-ups test 64 pixels at once against the levels not yet seen.
    dark, light = _unseen(present, 0), _unseen(present, 128)
    flags = cast(splat(1, np.int32, 16) << (iota(16) & 7), np.uint8)
    # Every level from `low` to `high` has been seen. Most tiles lie in that range, which is quicker to test.
    low, high = 0, -1
    # Backwards, so that the next pass finds the first pixels still in the cache.
    for start in range(count - _TILE, head - 1, -_TILE):
        if low <= high and _all_within(values, start, low, high):
            continue
        level = -1
        for at in range(start, start + _TILE, 64):
            some = load(values, at, 64)
            row = lookup_bytes(dark, some) | lookup_bytes(light, some ^ 128)
            flag = lookup_bytes(flags, view(view(some, np.uint16) >> 4, np.uint8) & 15)
            new = bits(row & flag != 0)
            if new and keep.size:
                new &= bits(load(keep, at, 64) != 0)
            while new:
                level = np.int64(values[np.uint64(at + lowest_bit(new)), 0])
                present[np.uint64(level)] = 1
                new &= new - 1
        if level >= 0:
            dark, light = _unseen(present, 0), _unseen(present, 128)
            if low <= high:
                low, high = _run_around(present, low, high)
            if not low <= level <= high:
                first, last = _run_around(present, level, level)
                low, high = (first, last) if last - first > high - low else (low, high)
            if high - low == 255:
                return
