"""Passes that measure an image: its ranges, distinct values, noise, features and class means.

Where a function takes `own` beside `pixels`, it is the same image with more pixels left out: those serve as
neighbours in the Wiener filter, but are not measured.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.cluster.byte_sums import NO_CLASS, update_sums
from .._kernels.features.colour_spaces import blank
from .._kernels.pixels.planes import new_planes, to_planes
from .._kernels.summaries.class_sums import class_sums
from .._kernels.summaries.moments import HIGH, gather_columns, join_moments, note_distinct, row_moments
from .._pixels import Pixels
from .._threads import over_slices
from ..features.recipe import Recipe, colour_recipe


def channel_ranges(pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest value of each channel; inf and -inf when no pixel is kept."""
    if pixels.depth == 1:
        low, high = pixels.extent()
        return np.array([low]), np.array([high])
    lows, highs = np.full(pixels.depth, np.inf), np.full(pixels.depth, -np.inf)
    for start in range(0, pixels.size, _step(pixels)):
        planes, count, keep = _channels(pixels, start, np.float64)
        kept = planes[:, :count].compress(keep, axis=1) if keep.size else planes[:, :count]
        lows = np.minimum(lows, kept.min(axis=1, initial=np.inf))
        highs = np.maximum(highs, kept.max(axis=1, initial=-np.inf))
    return lows, highs


def plain_recipe(
    pixels: Pixels, dtype: np.dtype, space: str, hue: str, max_value: float | None
) -> Recipe | None:
    """The `colour_recipe`, or else a "native" recipe made from the channels' ranges.

    Returns None if there is no colour recipe and no pixel is kept.
    """
    if recipe := colour_recipe(pixels, dtype, space, hue, max_value):
        return recipe
    lows, highs = channel_ranges(pixels)
    recipe = Recipe("native", hue, None, tuple(lows.tolist()), tuple(highs.tolist()))
    return recipe if lows[0] <= highs[0] else None


def distinct_values(pixels: Pixels, most: int) -> np.ndarray:
    """The distinct pixel values, as (values, channels). The search stops once it has found `most`."""
    found, size = np.empty((most, pixels.depth)), 0
    start, step = 0, 256  # A small first block, since a photograph has enough values in it.
    while start < pixels.size and size < most:
        size = note_distinct(*_channels(pixels, start, np.float64, step=step), found, size)
        start, step = start + step, _step(pixels)
    return found[:size]


def values_at(pixels: Pixels, positions: np.ndarray) -> np.ndarray:
    """The float64 (positions, channels) of the pixels at these positions."""
    planes = new_planes(pixels.depth, positions.size, np.float64)
    to_planes(pixels.take(positions), pixels.bands, 1.0, planes)
    return planes[:, : positions.size].T


def measure_features(
    pixels: Pixels, own: Pixels, recipe: Recipe, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The moments of the features, and planes of the features of the pixels at these increasing positions."""
    return _measure(pixels, own, recipe.fill, recipe.step, recipe.dims, recipe.dims, positions)


def measure_windows(
    pixels: Pixels, own: Pixels, recipe: Recipe, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The moments of the local variances, whose means are the noise, and a sample of `Recipe.windows`."""
    return _measure(pixels, own, recipe.windows, recipe.step, 2 * pixels.depth, pixels.depth, positions)


def _measure(
    pixels: Pixels,
    own: Pixels,
    fill: Callable[[Pixels, int, int, np.ndarray], np.ndarray],
    step: int,
    rows: int,
    measured: int,
    positions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    sample = new_planes(rows, positions.size, np.float32)
    firsts = positions.searchsorted(np.arange(0, pixels.size + 2 * step, step)).tolist()

    def job(start: int, stop: int) -> np.ndarray:
        planes, moments = new_planes(rows, stop - start, np.float32), np.empty((HIGH + 1, measured))
        keep = fill(pixels, start, stop, planes)
        first, last = firsts[start // step], firsts[start // step + 1]
        gather_columns(planes, start, positions[first:last], sample, first)
        keep = keep if own is pixels else own.block(start, stop)[1]
        if keep.size:
            blank(planes, measured, 0, keep)
        row_moments(planes, stop - start, moments)
        return moments

    return functools.reduce(join_moments, over_slices(job, pixels.size, step, 0.3 * rows)), sample


class Tally(NamedTuple):
    """Each class's size and (k, channels) mean. If `summed`, `values` holds sums, which stay exact."""

    counts: np.ndarray
    values: np.ndarray
    summed: bool

    @property
    def means(self) -> np.ndarray:
        """0 for an empty class."""
        return self.values / np.maximum(self.counts, 1)[:, None] if self.summed else self.values

    def __add__(self, other: "Tally") -> "Tally":  # type: ignore[override]
        counts = self.counts + other.counts
        if self.summed and other.summed:
            return Tally(counts, self.values + other.values, True)
        a, b, share = self.means, other.means, (other.counts / np.maximum(counts, 1))[:, None]
        with np.errstate(under="ignore", over="ignore"):
            means = np.clip(a * (1 - share) + b * share, np.minimum(a, b), np.maximum(a, b))
        return Tally(counts, means, False)


def tally_classes(pixels: Pixels, labels: np.ndarray, k: int) -> Tally:
    """The mean of each class in the image's own units: exactly its value, if it has only one."""
    if pixels.dtype == labels.dtype == np.uint8 and pixels.depth == pixels.layout.count == 3:
        return _tally_colours(pixels, labels, k)
    whole, step = pixels.dtype.kind != "f", _step(pixels)
    dtype = np.float32 if pixels.dtype.itemsize == 1 else np.float64

    def job(start: int, stop: int) -> Tally:
        for scale in (1.0, 2.0**-32):  # The second scale is tried only if the sums overflow.
            pivots = np.full((k, pixels.depth), 0.0 if whole else np.nan, dtype)
            sums = class_sums(_channels(pixels, start, dtype, scale)[0], labels[start:stop], pivots)
            if whole or np.isfinite(sums).all():
                break
        counts = sums[:, -1].astype(np.int64)
        if whole:
            return Tally(counts, sums[:, :-1], True)
        with np.errstate(under="ignore"):
            return Tally(
                counts, (np.nan_to_num(pivots) + sums[:, :-1] / np.maximum(sums[:, -1:], 1)) / scale, False
            )

    return functools.reduce(Tally.__add__, over_slices(job, pixels.size, step, 0.2 * pixels.depth))


def _tally_colours(pixels: Pixels, labels: np.ndarray, k: int) -> Tally:
    """The same for 8-bit colours, which are added up in integers in a third of the time."""

    def job(start: int, stop: int) -> np.ndarray:
        sums = np.zeros((256, 4), np.int64)  # Every label has a row, whatever another thread may write.
        nowhere = np.full(stop - start, NO_CLASS, np.uint8)
        update_sums(pixels.block(start, stop)[0], nowhere, labels[start:stop], sums)
        return sums[:k]

    sums = functools.reduce(np.add, over_slices(job, pixels.size, pixels.step, 0.5))
    return Tally(sums[:, -1].copy(), sums.take(pixels.bands, axis=1).astype(np.float64), True)


def _step(pixels: Pixels) -> int:
    return max((3 << 15) // pixels.depth, 1024)


def _channels(
    pixels: Pixels, start: int, dtype: type, scale: float = 1.0, step: int | None = None
) -> tuple[np.ndarray, int, np.ndarray]:
    """The planes, size and `keep` of the block at `start`."""
    values, keep = pixels.block(start, min(start + (step or _step(pixels)), pixels.size))
    planes = new_planes(pixels.depth, len(values), dtype)
    to_planes(values, pixels.bands, scale, planes)
    return planes, len(values), keep
