"""An even sample of many images' pixels, with what it takes to denoise them once the noise is known."""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.summaries.moments import MEAN
from .._pixels import Pixels
from .._pixels.layout import GREY
from ..features.recipe import Recipe, has_neighbours
from .survey import Tally, distinct_values, measure_windows, tally_classes, values_at


class Reservoir(NamedTuple):
    """A sample in which each of `population` pixels is equally likely. Values are in the images' units.

    Attributes
    ----------
    rows : (pixels, 1 or 3, channels); values, and if denoising their local means and standard deviations
    recipe : the colour space, or the channels' ranges; None when there is no pixel
    noise : for each channel, the root of the mean local variance
    windows : how many pixels `noise` was averaged over
    distinct : up to k + 1 different values, which the sample may have missed
    whole : when k is 1, the mean of every pixel
    """

    rows: np.ndarray
    population: int
    recipe: Recipe | None
    noise: np.ndarray
    windows: int
    distinct: np.ndarray
    whole: Tally | None

    def denoised(self) -> np.ndarray:
        """The sample after the Wiener filter, as (pixels, channels)."""
        values, means, deviations = self.rows.transpose(1, 0, 2)
        with np.errstate(all="ignore"):
            share = np.fmin((self.noise / deviations) ** 2, 1)
            moved = values * (1 - share) + means * share
        return np.clip(moved, np.minimum(values, means), np.maximum(values, means))

    def missed(self) -> np.ndarray:
        """The values of `distinct` that the sample lacks, unless the sample has as many distinct values."""
        seen = _distinct(self.rows[:, 0], len(self.distinct))
        if len(seen) == len(self.distinct):
            return seen[:0]
        return self.distinct[[not (seen == row).all(axis=1).any() for row in self.distinct]]


def as_pixels(rows: np.ndarray) -> Pixels:
    """Finite float64 (pixels, channels) as an image."""
    layout = GREY._replace(axis=-1, channels="bands" if rows.shape[1] > 1 else None, count=rows.shape[1])
    return Pixels(rows, rows.shape[:1], layout).like(np.ascontiguousarray(rows))


def fill_reservoir(pixels: Pixels, own: Pixels, recipe: Recipe | None, k: int, denoise: bool) -> Reservoir:
    """The sample of one image. `recipe` is None if it has no pixel; for `own`, see `survey`."""
    depth, kept = pixels.depth, own.kept()
    positions, distinct = own.spread(min(_capacity(k, depth), kept), kept), distinct_values(own, k + 1)
    if recipe is None or not positions.size or not len(distinct):
        return Reservoir(np.empty((0, 1, depth)), 0, None, np.zeros(depth), 0, np.empty((0, depth)), None)
    values, noise = values_at(pixels, positions), np.zeros(depth)
    rows, measured = values[:, None], kept if denoise and has_neighbours(pixels) else 0
    if measured:
        moments, windows = measure_windows(pixels, own, recipe, positions)
        variances, shifts = windows[:depth, : len(values)].T, windows[depth:, : len(values)].T
        with np.errstate(over="ignore", under="ignore"):
            means = np.where(shifts == 0, values, (values * recipe.scales + shifts) / recipe.scales)
            rows = np.nan_to_num(np.stack([values, means, np.sqrt(variances) / recipe.scales], axis=1))
            noise = np.nan_to_num(np.sqrt(moments[MEAN]) / recipe.scales)
    elif denoise:  # A list of colours has no windows. Its rows take the same form, to be added to others.
        rows = np.stack([values, values, np.zeros_like(values)], axis=1)
    whole = _whole(own) if k == 1 else None
    return Reservoir(rows, kept, recipe, noise, measured, distinct, whole)


def add_reservoirs(a: Reservoir, b: Reservoir, k: int) -> Reservoir:
    """The sample of both, each in proportion to its population."""
    if a.recipe is None or b.recipe is None:
        return b if a.recipe is None else a
    population = a.population + b.population
    size = min(_capacity(k, a.rows.shape[2]), population)
    # Rounding at random gives even the last of a million frames its chance.
    random = np.random.default_rng([a.population, b.population])
    from_b = (size * b.population + int(random.integers(population))) // population
    parts = [
        rows[np.sort(random.choice(len(rows), min(count, len(rows)), replace=False, shuffle=False))]
        for rows, count in ((a.rows, size - from_b), (b.rows, from_b))
    ]
    windows = a.windows + b.windows
    with np.errstate(under="ignore"):
        noise = np.hypot(*(part.noise * math.sqrt(part.windows / max(windows, 1)) for part in (a, b)))
    return Reservoir(
        np.concatenate(parts),
        population,
        a.recipe.covering(b.recipe),
        noise,
        windows,
        _distinct(np.concatenate((a.distinct, b.distinct)), k + 1),
        a.whole and b.whole and a.whole + b.whole,
    )


def _capacity(k: int, depth: int) -> int:
    return max(min(32768, (1 << 19) // depth), 4 * k)


def _distinct(rows: np.ndarray, most: int) -> np.ndarray:
    return distinct_values(as_pixels(rows), most)


def _whole(pixels: Pixels) -> Tally:
    labels = np.zeros(pixels.size, np.uint8)
    for start, stop, _, keep in pixels.blocks(0, pixels.size):
        if keep.size:
            labels[start:stop] = keep == 0
    return tally_classes(pixels, labels, 1)
