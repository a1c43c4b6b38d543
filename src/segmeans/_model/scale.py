"""Whether an image is on another scale than a model's: 0 to 1, 8 bits, or deeper.

A model never rescales, so such an image would land in one class. Only clear evidence counts, since a frame
may simply be dark, or hold a few wild values.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from .._pixels import Pixels
from .._pixels.dtypes import white
from .._pixels.pixels import ORDINARY
from .classifier import Classifier
from .rules import NearestFeature

_OVERSHOOT = 1.25  # Resampling and sharpening take values a little past white.
_WELL_BEYOND_ONE = 4  # Centres past this were not fitted on a scale of 0 to 1.
_WELL_BEYOND_BYTES = 640  # Centres past this were not fitted on 8 bits.
_BRIGHTEST_FLOAT = 16  # On a scale of 0 to 1, even a high dynamic range has few values past this.
_GLANCE = 1021  # The pixels in a quick sample. A prime, so that they seldom all fall in one column.


class Evidence(NamedTuple):
    """What the kept values of an image, or of a part of one, say of its scale."""

    low: float = math.inf
    high: float = -math.inf
    size: int = 0  # How many values there are.
    positive: int = 0  # How many are above zero.
    too_large: int = 0  # How many are past the model's scale.
    in_255ths: bool = True  # Every value is a whole number over 255.
    fractional: bool = False  # Some value lies between 0 and 1.

    @property
    def many_too_large(self) -> bool:
        return self.too_large > max(self.positive / 4, self.size / 1000)

    def joined(self, other: "Evidence") -> "Evidence":
        return Evidence(
            min(self.low, other.low),
            max(self.high, other.high),
            self.size + other.size,
            self.positive + other.positive,
            self.too_large + other.too_large,
            self.in_255ths and other.in_255ths,
            self.fractional or other.fractional,
        )


def _find_evidence(pixels: Pixels, limit: float) -> Evidence:
    """Read the evidence from every kept pixel. Values past `limit` count as too large."""
    found = [Evidence()]
    for start in range(0, pixels.size, pixels.step):
        values = pixels.kept_values(start, start + pixels.step).copy()  # A copy cannot change meanwhile.
        if values.size:
            low, high = float(values.min()), float(values.max())
            levels = np.clip(values, 0, 1) * 255.0
            positive, too_large = (int(np.count_nonzero(values > least)) for least in (0, limit))
            in_255ths = bool(np.abs(levels - np.rint(levels)).max() < 1e-3)
            fractional = bool(((values > 0) & (values < 1)).any())
            found.append(Evidence(low, high, values.size, positive, too_large, in_255ths, fractional))
    return functools.reduce(Evidence.joined, found)


def scale_check(classifier: Classifier, dtype: np.dtype) -> "ScaleCheck | None":
    """The check for images of this dtype, or None if none of them could be on another scale.

    Raises if the dtype alone shows that the scale is wrong.
    """
    fitted, rule = classifier.source.dtype, classifier.rule
    if fitted.kind == dtype.kind != "f" and fitted.itemsize == dtype.itemsize:
        return None
    if not rule.has_centers or classifier.k < (2 if rule.within == math.inf else 1):
        return None
    check = ScaleCheck(classifier, dtype)
    return check if check.may_be_small or check.limit < math.inf else None


class ScaleCheck:
    """The check of images of one dtype against one model: are their values too large, or too small?"""

    def __init__(self, classifier: Classifier, dtype: np.dtype) -> None:
        self._classifier, self._dtype = classifier, dtype
        self._floats = classifier.source.dtype.kind == dtype.kind == "f"
        sizes = _sizes(classifier)
        # One class may be of wild values, such as no-data that was never declared.
        wild = len(sizes) > 2 and sizes[-1] > max(16 * sizes[-2], _WELL_BEYOND_BYTES)
        scale = sizes[-1 - wild]  # The model's scale runs at least this far.
        self.limit = _limit(classifier, sizes[-1], dtype)  # Values past this are too large.
        self.may_be_small = dtype.kind == "f" and scale > _WELL_BEYOND_ONE
        if dtype.kind == "b" and scale > _WELL_BEYOND_ONE:
            self._refuse("can hold at most 1")
        if dtype.itemsize == 1 and scale > _WELL_BEYOND_BYTES:
            self._refuse(f"can hold at most {np.iinfo(dtype).max}")

    def suspects(self, pixels: Pixels) -> bool:
        """A quick look: False if these pixels are plainly on the model's scale."""
        if self._floats and pixels.size > _GLANCE and self._passes_at_a_glance(pixels):
            return False
        low, high = pixels.extent()
        return high > self.limit or (self.may_be_small and low >= 0 and 0 < high <= 1)

    def _passes_at_a_glance(self, pixels: Pixels) -> bool:
        """Whether a few pixels show the right scale. That saves a pass when image and model are floats."""
        rows = pixels.take(np.arange(_GLANCE) * (pixels.size // _GLANCE))
        high, layout = np.fmax.reduce(rows[:, : pixels.depth], axis=None), pixels.layout
        if layout.nodata is not None or layout.declared:  # `take` gives the pixels left out too.
            with np.errstate(over="ignore"):
                if high in np.hstack((layout.nodata or 0, *layout.declared)).astype(rows.dtype):
                    return False
        return bool(1 < high < ORDINARY if self.may_be_small else 0 < high <= self.limit)

    def evidence(self, pixels: Pixels) -> Evidence:
        return _find_evidence(pixels, self.limit)

    def judge(self, seen: Evidence) -> None:
        """Raise if the evidence of a whole image shows another scale."""
        small = self.may_be_small and seen.low >= 0 and 0 < seen.high <= 1
        layout, fitted, _ = self._classifier.source
        # Small floats may be real measurements, unless they are bytes over 255 or the model is of a picture.
        if self._floats or (_is_own(self._classifier) and fitted.itemsize > 2 and not layout.colour):
            small = small and seen.in_255ths and seen.fractional
        if small or seen.many_too_large:
            self._refuse(f"runs from {seen.low:g} to {seen.high:g}")

    def _refuse(self, image: str) -> None:
        source, centers = self._classifier.source, self._classifier.centers
        other_way = ", or centers in the image's dtype and units" if _is_own(self._classifier) else ""
        top = np.nanmax(np.abs(centers + float(source.origin)))
        raise ValueError(
            f"image is {self._dtype.name} and {image}, but the model is for {source.dtype.name} and has "
            f"centres up to {top:g}; a model never rescales, so "
            f"pass the image on that scale{other_way}"
        )


class OneScale:
    """The check that the images of one fit share a scale, by a sample of each.

    An image is on a small scale if it is of booleans, of 8 bits, or of bytes divided by 255. No other image
    may then have many values past that scale.
    """

    def __init__(self) -> None:
        # For each small scale's limit, a description of the first image on it, and of the first past it.
        self._on: dict[float, str] = {}
        self._past: dict[float, str] = {}

    def check(self, number: int, pixels: Pixels) -> None:
        """Raise if this image and an earlier one are plainly on two scales."""
        if not pixels.size:
            return
        dtype, count = pixels.array.dtype, min(pixels.size, _GLANCE)
        for limit in (_BRIGHTEST_FLOAT,) if dtype.kind == "f" else (_WELL_BEYOND_ONE, _OVERSHOOT * 255):
            if dtype.kind != "f" and limit in (self._on if white(dtype) <= limit else self._past):
                continue  # An image of this dtype could show nothing new.
            seen = _find_evidence(pixels.at(np.arange(count) * pixels.size // count), limit)
            words = f"image {number} is {dtype.name} with values up to about {seen.high:g}"
            if seen.many_too_large:
                self._past.setdefault(limit, words)
            elif seen.size and _stays_within(limit, dtype, seen):
                self._on.setdefault(limit, words)
            if limit in self._on and limit in self._past:
                raise ValueError(
                    f"images are on two scales: {self._on[limit]}, but {self._past[limit]}; a model never "
                    "rescales, so pass images on one scale and of one dtype"
                )


def _stays_within(limit: float, dtype: np.dtype, seen: Evidence) -> bool:
    """Whether it is an image's scale that keeps it below `limit`, rather than that it is dark."""
    if dtype.kind == "f":
        return seen.low >= 0 and seen.high <= 1 and seen.in_255ths and seen.fractional
    return white(dtype) <= limit


def _is_own(classifier: Classifier) -> bool:
    """Whether a user gave the centres, so that no image has shown their scale."""
    return classifier.method == "centers"


def _sizes(classifier: Classifier) -> list[float]:
    """Each centre's largest magnitude, in increasing order. If the model's white is known, only that."""
    source, rule = classifier.source, classifier.rule
    if isinstance(rule, NearestFeature):
        if _is_own(classifier) and rule.recipe.max_value:
            return [rule.recipe.max_value]
    elif _is_own(classifier) and source.layout.colour and source.dtype == np.uint8:
        return [255]
    least = rule.within if rule.within < math.inf else 0
    sizes = np.abs(classifier.centers + float(source.origin)).max(axis=1, initial=least)
    return sorted(sizes[~np.isnan(sizes)].tolist())


def _limit(classifier: Classifier, top: float, dtype: np.dtype) -> float:
    """The value past which an image of this dtype is too large for a model whose centres reach `top`."""
    layout, fitted, _ = classifier.source
    # Small centres suggest a scale of 0 to 1. That does not follow for a measurement with `within`: a centre
    # at sea level says nothing of how high the land is.
    if fitted.kind in "fb" and top <= _OVERSHOOT and (layout.colour or classifier.rule.within == math.inf):
        return _BRIGHTEST_FLOAT if dtype.kind == "f" else _OVERSHOOT
    # Colours in floats or in Python's integers have no scale of their own, and are taken for bytes.
    like_bytes = layout.colour and top <= 255 and fitted.itemsize > 2 and not fitted.kind == dtype.kind == "f"
    return _OVERSHOOT * 255 if dtype.itemsize > 1 and (fitted.itemsize == 1 or like_bytes) else math.inf
