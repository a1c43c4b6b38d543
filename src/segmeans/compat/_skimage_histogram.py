"""scikit-image's histogram, of an image or as its `hist` argument."""

import functools
import math
import numbers
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._arguments import whole_number
from .._kernels.compat.thresholds import count_between
from .._pixels import as_array, is_dask, read_only, read_pixels
from .._summaries.levels import Levels, count_levels
from .._threads import share_out

Part = TypeVar("Part")
Tally = tuple[np.ndarray, np.ndarray]  # Distinct integers in order, and how often each occurs.


class Histogram(NamedTuple):
    """Bins in increasing order. Integers have one for each level present; floats may have empty ones too."""

    centers: np.ndarray  # As they are reported.
    counts: np.ndarray
    places: np.ndarray  # The centres as float64, shifted and scaled so that rounding loses nothing.
    constant: bool = False  # Whether the image holds one value, which is then the only centre.

    def occupied(self) -> "Histogram":
        """Without the empty bins."""
        if np.count_nonzero(self.counts) == self.counts.size:
            return self
        kept = np.flatnonzero(self.counts)
        return Histogram(self.centers[kept], self.counts[kept], self.places[kept], self.constant)

    @property
    def levels(self) -> Levels:
        return Levels(self.places, self.counts)


def flat_values(image: Any) -> np.ndarray:
    """The pixels that are not masked."""
    array = as_array("image", image)
    return array[~image.mask] if np.ma.is_masked(image) else array.ravel("K")


def count_image(image: Any, nbins: Any, fewest: int = 1) -> Histogram:
    """The histogram of a NumPy or Dask array. It has `fewest` occupied bins if the image allows."""
    histogram = _count(image, nbins)
    if np.count_nonzero(histogram.counts) < fewest and not is_dask(image):
        # The bins may have been chosen for a frame that another thread has since replaced.
        histogram = _count(image.copy(), nbins)
    if not np.count_nonzero(histogram.counts):
        raise ValueError(f"image has shape {image.shape} and no pixel to count; pass at least one")
    return histogram


def with_neighbours(histogram: Histogram) -> Histogram:
    """An integer image's histogram with the empty bins that lie next to an occupied one."""
    present = histogram.centers
    beside = np.concatenate((present[1:] - 1, present[:-1] + 1))
    return _from_tally(*_add_tallies((present, histogram.counts), (beside, np.zeros(beside.size, np.int64))))


def _sum(image: Any, job: Callable[[np.ndarray], Part], add: Callable[[Part, Part], Part]) -> Part:
    """``job(values)`` of the image, or the sum of that over a Dask image's blocks."""
    if is_dask(image):
        from .._dask.dropins import sum_blocks

        return sum_blocks(image, lambda block: job(flat_values(block)), add)
    return job(flat_values(image))


def _count(image: Any, nbins: Any) -> Histogram:
    if image.dtype.kind in "ui" and image.dtype.itemsize <= 2 and type(image) is np.ndarray:
        # The commonest case, where microseconds show.
        levels, counts = count_levels(read_pixels(image.ravel("K")), 1)
        return Histogram(levels.astype(np.int64), counts, levels, levels.size == 1)
    if image.dtype.kind in "ui":
        return _from_tally(*_sum(image, _tally, _add_tallies))
    return _count_floats(image, nbins)


def _tally(values: np.ndarray) -> Tally:
    """Every level, exactly, in memory that does not grow with their range."""
    wide = np.uint64 if values.dtype.kind == "u" and values.itemsize == 8 else np.int64
    if values.itemsize <= 2:
        levels, counts = count_levels(read_pixels(values), 1)
        return levels.astype(wide), counts
    if values.size and int(values.max()) - (low := int(values.min())) < 1 << 16:
        # Differences from the least value fit 16 bits, where wrapping round makes them exact.
        offsets, counts = count_levels(read_pixels(values.astype(np.uint16) - np.uint16(low % 2**16)), 1)
        return offsets.astype(wide) + wide(low), counts
    levels, counts = np.unique(values, return_counts=True)
    return levels.astype(wide), counts


def _add_tallies(a: Tally, b: Tally) -> Tally:
    levels, where = np.unique(np.concatenate((a[0], b[0])), return_inverse=True)
    counts = np.zeros(levels.size, np.int64)
    np.add.at(counts, where, np.concatenate((a[1], b[1])))
    return levels, counts


def _from_tally(levels: np.ndarray, counts: np.ndarray) -> Histogram:
    places = (levels - levels[:1]).view(np.uint64).astype(np.float64)
    signed = levels.size and levels[-1] < 2**63
    return Histogram(levels.view(np.int64) if signed else levels, counts, places, levels.size == 1)


def _count_floats(image: Any, nbins: Any) -> Histogram:
    even = not (isinstance(nbins, str) or np.ndim(nbins))  # `nbins` may be a NumPy rule, or edges.
    if even:
        nbins = whole_number("nbins", nbins, 1, 2**31 - 1)
    elif isinstance(nbins, str):
        image = flat_values(image).copy()  # A rule makes several passes, which must see the same values.
    ends = _sum(image, _ends, lambda a, b: _ends(np.concatenate((a, b))))
    if not np.isfinite(ends).all():
        raise ValueError(
            f"image runs from {ends[0]} to {ends[1]}, which is not finite; pass image[np.isfinite(image)]"
        )
    if not ends.size or ends[0] == ends[1]:
        return Histogram(ends[:1], np.ones(ends.size // 2, np.int64), np.zeros(ends.size // 2), True)
    if even:
        unit = 4 if np.abs(ends).max() > np.finfo(ends.dtype).max / 4 else 1  # The range must not overflow.
        edges = np.linspace(ends[0] / unit, ends[1] / unit, nbins + 1, dtype=ends.dtype) * unit
        edges[0], edges[-1] = min(edges[0], ends[0]), max(edges[-1], ends[1])
    else:
        edges = np.histogram_bin_edges(_as_floats(image) if isinstance(nbins, str) else ends, nbins)
    counts = _sum(image, lambda values: _count_between(_as_floats(values), edges, even), lambda a, b: a + b)
    centers = edges[:-1] / 2 + edges[1:] / 2
    return Histogram(centers, counts, (np.arange(counts.size) if even else centers).astype(np.float64))


def _as_floats(values: np.ndarray) -> np.ndarray:
    return np.require(values, values.dtype.char if values.dtype.kind == "f" else np.float64, ("C", "A"))


def _ends(values: np.ndarray) -> np.ndarray:
    """The least and the greatest; empty if there are no values."""
    return _as_floats(np.sort([values.min(), values.max()]) if values.size else values)


def _count_between(values: np.ndarray, edges: np.ndarray, even: bool) -> np.ndarray:
    if not even or values.dtype.char not in "fd":
        return np.histogram(values, edges)[0]
    parts = share_out(
        lambda start, stop: count_between(read_only(values[start:stop]), edges), values.size, 1.0
    )
    return functools.reduce(np.add, parts)


def read_histogram(hist: Any) -> Histogram:
    """The occupied bins of counts, or of (counts, centres)."""
    paired = isinstance(hist, tuple | list) and len(hist) == 2 and not isinstance(hist[0], numbers.Real)
    counts = _loaded(hist[0] if paired else hist)
    centers = _loaded(hist[1]) if paired else np.arange(counts.size)
    # scikit-image accepts NumPy's (counts, edges) too, and then reports a bin by its left edge.
    if counts.ndim != 1 or centers.shape not in ((counts.size,), (counts.size + 1,)):
        raise ValueError(
            f"hist has counts of shape {counts.shape} and centres of shape {centers.shape}; "
            "pass 1-D counts, or (counts, bin centres) of one length"
        )
    weights = counts.astype(np.float64)
    if not (weights.size and weights.min() >= 0 and 0 < weights.max() < np.inf):
        raise ValueError("hist has counts that are negative, not finite or all 0; pass those of an image")
    if not (np.isfinite(centers).all() and (centers[1:] > centers[:-1]).all()):
        raise ValueError("hist has bin centres that are not finite and increasing; pass them in order")
    occupied = np.flatnonzero(weights)
    weights, centers = weights[occupied], centers[occupied]
    # The solver takes whole counts, with a total that float64 holds exactly. Powers of two change no ratio.
    with np.errstate(under="ignore"):
        weights = np.ldexp(weights, -math.frexp(weights.max())[1])
        weights = np.ldexp(weights, 52 - math.frexp(weights.sum())[1])
    return Histogram(centers, np.maximum(np.rint(weights), 1).astype(np.int64), centers.astype(np.float64))


def _loaded(part: Any) -> np.ndarray:
    """A copy of our own. A histogram is small, so a lazy one is computed."""
    return as_array("hist", part.compute() if is_dask(part) else part).copy()
