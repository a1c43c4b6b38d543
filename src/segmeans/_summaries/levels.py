"""One channel as its sorted levels and their counts."""

import functools
import math
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._kernels.pixels.sampling import spread_ranks
from .._kernels.pixels.value_range import value_range
from .._kernels.summaries.bins import MOST_BINNED, bin_means, count_bins, new_bins, spill_bins
from .._kernels.summaries.histogram import (
    count_bytes,
    count_words,
    fold_words,
    new_pair_table,
    new_word_tables,
    occupied,
)
from .._kernels.summaries.levels import join_levels, quantile_spreads
from .._kernels.summaries.levels_present import mark_levels
from .._pixels import Pixels, read_only
from .._threads import even_step, over_slices

_BINS = 1 << 16  # The grid has at least this many bins, and at most a sixteenth more.
_MOST_LEVELS = 1 << 18
_MOST_OUTLIERS = 1 << 17  # These and the bins together stay under `_MOST_LEVELS`, so none are joined.
_SORT_UP_TO = 1 << 14  # Sorting this few values is quicker than clearing and scanning a table.
_GRID_ERROR = 1e-4  # The share of the optimum that binning may cost.


class Levels(NamedTuple):
    """Increasing float64 values and their int64 counts. A value is a level, or the mean of close levels."""

    values: np.ndarray
    counts: np.ndarray

    def error(self, centers: np.ndarray) -> float:
        """The pixels' summed squared distance from their centres. `centers` has an entry for each level."""
        with np.errstate(over="ignore", under="ignore"):
            return float((np.square(self.values - centers) * self.counts).sum())


NO_LEVELS = Levels(np.empty(0), np.empty(0, np.int64))
_ONES = np.ones(256, np.int64)


def count_levels(pixels: Pixels, k: int) -> Levels:
    """Levels that are exact for whole numbers spanning at most 65,536, else fine enough for k classes."""
    char = pixels.dtype.char
    if char == "B":
        return _count_bytes(pixels)
    if char in "Hh":
        return _count_words(pixels)
    if pixels.size > _SORT_UP_TO and k > 1:
        for low, high in _ranges_to_bin(pixels):
            if binned := _on_grid(pixels, k, low, high):
                return binned
    parts = over_slices(functools.partial(distinct_levels, pixels), pixels.size, 1 << 18, 10.0)
    return functools.reduce(add_levels, parts)


def levels_present(pixels: Pixels, k: int) -> Levels:
    """As `count_levels`, but the counts mean nothing. For 8 bits, not counting is several times faster."""
    if pixels.dtype.char != "B":
        return count_levels(pixels, k)
    present = np.zeros(256, np.uint8)
    for _, _, values, keep in pixels.blocks(0, pixels.size):
        mark_levels(values, keep, present)
    levels = present.nonzero()[0].astype(np.float64)
    return Levels(levels, _ONES[: levels.size])


def distinct_levels(pixels: Pixels, start: int, stop: int) -> Levels:
    """Every distinct value of a range of pixels, by sorting."""
    return _distinct(pixels.kept_values(start, stop))


def _distinct(values: np.ndarray) -> Levels:
    levels, counts = np.unique(values, return_counts=True)
    if levels.size and not -math.inf < levels[0] <= levels[-1] < math.inf:
        # Another thread has changed the pixels since they were checked.
        levels, counts = levels[finite := np.isfinite(levels)], counts[finite]
    return Levels(levels.astype(np.float64) + 0.0, counts.astype(np.int64, copy=False))


def add_levels(a: Levels, b: Levels) -> Levels:
    """The summary of both. Past a fixed size, the neighbours that cost least to join are joined."""
    values = np.concatenate((a.values, b.values))
    if not values.size:
        return NO_LEVELS
    order = np.argsort(values, kind="stable")
    values = values[order]
    firsts = np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1])))
    values, counts = values[firsts], np.add.reduceat(np.concatenate((a.counts, b.counts))[order], firsts)
    while values.size > _MOST_LEVELS:
        with np.errstate(over="ignore", under="ignore"):
            costs = np.diff(values / 2) * np.sqrt(counts[1:] / (counts[1:] + counts[:-1]) * counts[:-1])
        costs.partition(costs.size // 2)
        size = join_levels(values, counts, costs[costs.size // 2])
        values, counts = values[:size], counts[:size]
    return Levels(values, counts)


class _Scratch(threading.local):
    """Each thread keeps its table of pairs, since clearing a new one is a tenth of a small frame's time."""

    def __init__(self) -> None:
        self.pair_table = new_pair_table()


_scratch = _Scratch()


def _count_block(values: np.ndarray, keep: np.ndarray) -> Levels:
    levels, counts = np.empty(256), np.empty(256, np.int64)
    size = count_bytes(values, keep, _scratch.pair_table, levels, counts)
    return Levels(levels[:size], counts[:size])


def _count_bytes(pixels: Pixels) -> Levels:
    parts = pixels.map_blocks(_count_block, 0.3)
    if len(parts) == 1:
        return parts[0]
    histogram = np.zeros(256, np.int64)
    for values, counts in parts:
        histogram[values.astype(np.intp)] += counts
    present = np.flatnonzero(histogram)
    return Levels(present.astype(np.float64), histogram[present])


def _count_words(pixels: Pixels) -> Levels:
    lowest = 0 if pixels.dtype.char == "H" else -32768

    def job(start: int, stop: int) -> tuple[np.ndarray, int]:
        tables = new_word_tables(stop - start)
        for _, _, values, keep in pixels.blocks(start, stop):
            count_words(values.view(np.uint16), keep, tables)
        return fold_words(tables, lowest)

    parts = over_slices(job, pixels.size, even_step(pixels.size, 0.4, turns=1), 0.4)
    histogram, low = functools.reduce(_add_histograms, parts)
    levels, counts = np.empty(histogram.size), np.empty_like(histogram)
    size = occupied(histogram, low, levels, counts)
    return Levels(levels[:size], counts[:size])


def _add_histograms(*parts: tuple[np.ndarray, int]) -> tuple[np.ndarray, int]:
    """Add histograms. Each is given as the counts of consecutive levels, and the first of those levels."""
    low = min(first for _, first in parts)
    both = np.zeros(max(first + counts.size for counts, first in parts) - low, np.int64)
    for counts, first in parts:
        both[first - low :][: counts.size] += counts
    return both, low


def _ranges_to_bin(pixels: Pixels) -> Iterator[tuple[float, float]]:
    """The ranges to try binning over: first all values, then the bulk of a sample with a margin each side."""
    low, high = whole = pixels.extent()
    yield whole
    # Each value counts once, so that a marker for missing data is an outlier however common it is.
    sample = distinct_levels(pixels.at(spread_ranks(512, pixels.size)), 0, 512).values
    trim = (sample.size + 29) // 32
    first, last = sample[[trim, -1 - trim]].tolist() if sample.size else whole
    width = last - first
    if 0 < 6 * width < high - low and width < 2.0**900:
        unit = 2.0 ** math.frexp(width)[1] / 4  # Round ends keep whole numbers exact.
        yield max((first - width) // unit * unit, low), min((last + width) // unit * unit, high)


def _on_grid(pixels: Pixels, k: int, low: float, high: float) -> Levels | None:
    """Count pixels in bins of equal width, each with its values' mean. None if the bins are too coarse.

    Outliers, which lie beyond `low` or `high`, are kept as they are.
    """
    if not 2.0**-900 < high - low < 2.0**900:
        return None
    # `density` is bins per unit. It has only five significant bits, so that whole numbers are binned exactly.
    fraction, exponent = math.frexp(_BINS / (high - low))
    density = math.ldexp(math.ceil(fraction * 32), exponent - 5)

    def job(start: int, stop: int) -> tuple[np.ndarray, Levels]:
        table, outliers = new_bins(int((high - low) * density) + 2), NO_LEVELS
        if (low, high) == pixels.extent():
            for _, _, values, keep in pixels.blocks(start, stop):
                count_bins(values, keep, low, density, table)
            return table, outliers
        for at in range(start, stop, pixels.step):
            values, keep = pixels.block(at, min(at + pixels.step, stop))
            keep, found = _without_outliers(values, keep, low, high)
            count_bins(values, keep, low, density, table)
            outliers = add_levels(outliers, found) if found.values.size else outliers
            if outliers.values.size > _MOST_OUTLIERS:
                break
        return table, outliers

    parts = iter(over_slices(job, pixels.size, even_step(pixels.size, 0.7, MOST_BINNED, turns=1), 0.7))
    (first, outliers), spilled = next(parts), np.empty((2, 0), np.int64)
    for table, found in parts:
        spilled = spilled if spilled.size else np.zeros((2, first.size), np.int64)
        spill_bins(table, spilled)
        outliers = add_levels(outliers, found) if outliers.values.size <= _MOST_OUTLIERS else outliers
    if outliers.values.size > _MOST_OUTLIERS:
        return None
    levels = Levels(*bin_means(first, spilled, low, density))
    levels = add_levels(levels, outliers) if outliers.values.size else levels
    # Cutting only between bins adds at most n·width²/4 to the least error. To compare that with the least
    # error itself, divide the levels into 4k runs. The k − 1 thresholds split at most k − 1 of the runs, so
    # the least error is at least the sum of squares within the 3k + 1 tightest runs.
    spreads = np.sort(quantile_spreads(*levels, 4 * k, 1 / density))
    return levels if levels.counts.sum() / 4 <= _GRID_ERROR * spreads[: 3 * k + 1].sum() else None


def _without_outliers(
    values: np.ndarray, keep: np.ndarray, low: float, high: float
) -> tuple[np.ndarray, Levels]:
    """The `keep` of a block's values from `low` to `high`, and the levels of the rest."""
    least, greatest, _ = value_range(values, keep, 1)
    if low <= least and greatest <= high:
        return keep, NO_LEVELS
    inside = (values[:, 0] >= np.float64(low)) & (values[:, 0] <= np.float64(high))
    kept = keep != 0 if keep.size else np.ones(inside.size, bool)
    return read_only((kept & inside).view(np.uint8)), _distinct(values[:, 0][kept & ~inside])
