"""Scaling an image's values to run from 0 to 1.

A few extreme values must not squeeze the rest together, nor be clipped until they all look the same.
"""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.regions.thumbnail import stretch
from .._pixels import Pixels

_SAMPLE = 2048
# The bulk of an image is its values from the 2% to the 98% point. A fence stands this many times the bulk's
# range beyond each end of it, and the values past a fence are a tail.
_FENCE = 4
_TAIL = 4  # The most room that a tail gets, in multiples of that distance.
_KNOTS = 32  # Points on the curve that shortens a tail.
_ROWS = 320  # Rows searched for tails: about two for each row of the thumbnail.
_HUGE = 1e300  # Differences of values up to this cannot overflow.


class Scale(NamedTuple):
    """A value becomes ``(value * factor - low) * gain``, or follows a tail's curve if it is past a fence."""

    factor: float
    low: float
    gain: float
    # For each tail: its side (-1 or 1), some values times side * factor, and what those become.
    tails: tuple[tuple[int, np.ndarray, np.ndarray], ...] = ()
    fences: tuple[float, float] = (-math.inf, math.inf)

    def apply(self, values: np.ndarray, keep: np.ndarray) -> np.ndarray:
        """A block as float32 from 0 to 1. Pixels left out give 0."""
        out = stretch(values, keep, self.factor, self.low, self.gain)
        flat = values.reshape(-1)
        for side, knots, shares in self.tails:
            far = np.flatnonzero(_beyond(flat, self.fences[side > 0], side))
            if keep.size:
                far = far[keep[far // values.shape[1]] != 0]
            # This second read of an image that is being overwritten may give NaN, which fmax makes 0.
            out.reshape(-1)[far] = np.fmax(np.interp(_times(flat[far], side * self.factor), knots, shares), 0)
        return out


def find_scale(pixels: Pixels, kept: int) -> Scale:
    """Map the image's own range to 0 to 1, so that its units do not matter. Tails are shortened."""
    least, most = pixels.extent()
    if least == most:
        return Scale(1.0, least, 0.0)
    sample = pixels.sample(min(_SAMPLE, kept), kept).array[:, : pixels.depth]
    sample = np.fmin(np.fmax(sample, least, dtype=np.float64), most)  # In case the image has changed since.
    dark, light = _bulk(np.sort(sample, axis=None), least, most)
    reach, pairs = _FENCE * (light - dark), None
    if not reach:  # On a flat background, the faintest object sets the scale.
        pairs = _pairs(pixels)
        reach = _FENCE * min(_nearest(pairs, dark, side) for side in (-1, 1))
    low, high = max(least, dark - reach), min(most, light + reach)
    # A power of two brings the range near 1, so that its differences and sums cannot overflow.
    factor = 2.0 ** -min(max(math.frexp(max(-low, high))[1], -1000), 1000)
    ends, tails = [low * factor, high * factor], []
    for side, fence, extreme in ((-1, low, least), (1, high, most)):
        if fence != extreme:
            pairs = pairs or _pairs(pixels)
            values = _times(_tail(pairs, fence, side), side * factor)
            if values.size and values[0] < values[-1]:  # Clipping does for a tail of one value.
                knots, lengths = _shorten(values, reach * factor)
                places = fence * factor + side * lengths
                ends[side > 0] = float(places[-1])
                tails.append((side, knots, places))
    gain = 1 / (ends[1] - ends[0])
    curves = tuple((side, knots, (places - ends[0]) * gain) for side, knots, places in tails)
    return Scale(factor, ends[0], gain, curves, (low, high))


def _bulk(values: np.ndarray, least: float, most: float) -> tuple[float, float]:
    """The 2% and 98% points of sorted values.

    The least or greatest value is left out if it lies far from the rest, however common it is, since it may
    stand for missing data.
    """
    first, last = int(values.searchsorted(least, "right")), int(values.searchsorted(most))
    for start, stop in ((first, last), (first, values.size), (0, last)):
        if start < stop:
            dark, light = _middle(values[start:stop])
            reach = _FENCE * (light - dark)
            if (start == 0 or least < dark - reach) and (stop == values.size or most > light + reach):
                return dark, light
    return _middle(values)


def _middle(values: np.ndarray) -> tuple[float, float]:
    return float(values[values.size // 50]), float(values[-1 - values.size // 50])


def _pairs(pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """The greater and the lesser value of each two successive kept pixels, in some of the rows.

    A single bright pixel never shows among the lesser values, nor a single dark one among the greater.
    """
    height, width = pixels.shape
    step = height // _ROWS
    spans = [(y * width, (y + 1) * width) for y in range(0, height, step)] if step > 1 else [(0, pixels.size)]
    rows = np.concatenate([pixels.kept_values(*span) for span in spans])
    return np.maximum(rows[1:], rows[:-1]).ravel(), np.minimum(rows[1:], rows[:-1]).ravel()


def _tail(pairs: tuple[np.ndarray, np.ndarray], fence: float, side: int) -> np.ndarray:
    """The distinct values that two successive pixels reach beyond a fence, from the nearest."""
    values = pairs[side > 0]
    return np.unique(values[_beyond(values, fence, side)])[::side]


def _nearest(pairs: tuple[np.ndarray, np.ndarray], level: float, side: int) -> float:
    """How far the first value of `_tail` is from a level; infinite when there is none."""
    values = pairs[side > 0]
    values = values.compress(_beyond(values, level, side))
    return abs(float(values.min() if side > 0 else values.max()) - level) if values.size else math.inf


def _beyond(values: np.ndarray, fence: float, side: int) -> np.ndarray:
    if values.dtype.kind != "f":  # Spares converting every value.
        fence = math.floor(fence) if side > 0 else math.ceil(fence)
    return values > fence if side > 0 else values < fence


def _times(values: np.ndarray, factor: float) -> np.ndarray:
    with np.errstate(over="ignore", under="ignore"):
        return np.clip(values.astype(np.float64) * factor, -_HUGE, _HUGE)


def _shorten(values: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Knots among a tail's rising values, and how far along it each lies once wide gaps are narrowed."""
    widest = np.argsort(np.diff(values), kind="stable")[-_KNOTS // 2 :]
    even = np.linspace(0, values.size - 1, _KNOTS).astype(np.int64)
    knots = np.unique(values[np.concatenate([even, widest, widest + 1])])
    steps = np.diff(knots)
    usual = np.sort(steps)[(steps.size - 1) // 4]
    lengths = np.append(0, np.minimum(steps, max(reach, usual * steps.size)).cumsum())
    return knots, lengths * min(_TAIL * reach / lengths[-1], 1)
