"""An image's noise, from the ranges of its finest tiles."""

from collections.abc import Callable

import numpy as np

from .._kernels.foreground.tiles import COUNT, DEEP, HIGH

Histogram = tuple[np.ndarray, np.ndarray]  # Rising values, and their counts.

DRAWN_NOISE = 0.025  # The most noise of a drawing, as a share of its span.
_DRAWN_RANGES = 64  # The tiles of a drawing have at most so many different ranges, and some are flat.
_FLAT = 2.0**-15  # A tile is flat if its range is under this share of the image's span.
_QUIET = 0.25  # The noise is measured at this quantile of the other tiles' ranges.
_ENOUGH_TILES = 1 << 14  # About so many tiles are enough to measure it,
_ENOUGH_ROWS = 8  # if they lie in about so many rows, spread over the image.
_EXACT_TILES = 1 << 18  # Among more tiles than this, a range loses
_DROPPED_BITS = 11  # so many of its 24 bits.


def find_noise(
    in_a_row: int, rows: int, ranges_of: Callable[[int], Histogram], drawn_noise: float = DRAWN_NOISE
) -> float:
    """Half the range of a quiet tile, in an image with so many tiles in a row of all its planes.

    ``ranges_of(step)`` gives the `count_ranges` of every so many rows. Flat tiles do not count as quiet, so
    padding cannot make the noise stand out. But a drawing's other tiles are the edges of its things, which
    must not pass for noise.
    """
    step = min(in_a_row * rows // _ENOUGH_TILES, rows // _ENOUGH_ROWS) + 1
    ranges, counts = ranges_of(step)
    if step > 1 and counts[ranges > 0].sum() < _ENOUGH_TILES // 16:  # The rows chosen are nearly all flat.
        ranges, counts = ranges_of(1)
    flat, others = counts[ranges == 0].sum(), counts[ranges > 0].sum()
    if not others:
        return 1.0
    noise = float(ranges[counts.cumsum().searchsorted(flat + int(others * _QUIET), "right")]) / 2
    is_drawing = flat > 0 and ranges.size <= _DRAWN_RANGES
    return min(noise, drawn_noise) if is_drawing else noise


def count_ranges(summary: np.ndarray, looked_at: int) -> Histogram:
    """Of some of the tiles that are `looked_at`. Flat ones count as 0, and empty ones not at all.

    Among very many tiles the ranges are rounded, so that their histogram is small enough to add up over the
    blocks of a Dask array.
    """
    ranges = (summary[:, :, HIGH] + summary[:, :, DEEP]).max(axis=1)[summary[:, 0, COUNT] > 0]
    ranges[ranges <= _FLAT] = 0
    if looked_at > _EXACT_TILES:
        ranges.view(np.int32)[:] &= -1 << _DROPPED_BITS
    return np.unique(ranges, return_counts=True)
