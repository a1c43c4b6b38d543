"""How a model turns pixels into the points that it clusters."""

import math
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._arguments import SPACES, choice, real_number
from .._kernels.features.colour_spaces import (
    CHROMA,
    CIRCULAR,
    HSL,
    HSV,
    LAB,
    blank,
    linear_light,
    load_channels,
    transform,
)
from .._kernels.features.wiener import filter_planes
from .._kernels.pixels.planes import new_planes
from .._kernels.summaries.moments import COUNT, HIGH, LOW, MEAN, SQUARES
from .._pixels import EVERY_PIXEL, Pixels, read_only
from .._threads import over_slices

_FLAGS = {"native": 0, "hsv": HSV, "hsl": HSL, "lab": LAB, "hybrid": HSL | LAB, "chroma": CHROMA}
HUES = ("circular", "linear")
NORMALIZATIONS = ("softmax", "zscore", None)
SPREAD = 10  # The paper's λ: the standard deviations over which softmax is about linear.
_WHITE = {"B": 255.0, "H": 65535.0}  # Of uint8 and uint16.
_OVERSHOOT = 0.25  # Resampling and sharpening leave values this far outside the range. They are clipped.
_SET_WHITE = (
    "the value of white, as in method=sm.methods.Pillar(max_value=255); "
    "KMeans and features.convert take max_value too"
)

Numbers = tuple[float, ...]


class _Tables(NamedTuple):
    """A recipe as the kernels take it."""

    loading: np.ndarray  # Each channel's scale, then each one's offset.
    noise: np.ndarray
    space: int  # The flags of `transform`.
    white: float
    scaling: np.ndarray  # Each feature's mean, then each one's gain.


@dataclass(frozen=True)
class Recipe:
    """Plain data that maps pixels to float32 features, in four steps.

    Attributes
    ----------
    lows, highs : each channel's range, which is shifted to start at 0, then scaled to end near 1
    noise : the variance of each scaled channel's noise, for a 3 × 3 Wiener filter; or None for no filter
    space, hue, max_value : the colour space; for any but "native", the range runs from black to white
    means, gains, squash : a feature becomes ``(feature - mean) * gain``, or the logistic function of that
    fingerprint : statistics by which the image that it was fitted on can be recognised; not saved
    """

    space: str
    hue: str
    max_value: float | None
    lows: Numbers
    highs: Numbers
    noise: Numbers | None = None
    means: Numbers = ()
    gains: Numbers = ()
    squash: bool = False
    fingerprint: tuple[Any, ...] = field(default=(), compare=False, repr=False)

    @property
    def dims(self) -> int:
        return 6 if self.space == "hybrid" else len(self.lows)

    @property
    def halo(self) -> int:
        """How far a pixel's features depend on its neighbours."""
        return int(self.noise is not None)

    @property
    def step(self) -> int:
        """Pixels in a block, whose features take under a megabyte."""
        return max((3 << 16) // max(self.dims, 6) // 64, 16) * 64

    @cached_property
    def scales(self) -> np.ndarray:
        """Each channel's factor. It is a power of two, so that whole numbers stay exact."""
        spans = (high - low for low, high in zip(self.lows, self.highs, strict=True))
        return np.array([2.0 ** min(-math.frexp(s)[1] if s < math.inf else -1025, 1023) for s in spans])

    @cached_property
    def _tables(self) -> _Tables:
        scales = self.scales.tolist()
        offsets = [low * scale for low, scale in zip(self.lows, scales, strict=True)]
        flags = _FLAGS[self.space] | (CIRCULAR if self.hue == "circular" else 0)
        white = (self.max_value or 0.0) * scales[0]
        scaling = np.array([self.means, self.gains])
        return _Tables(np.array([scales, offsets]), np.array(self.noise or ()), flags, white, scaling)

    @cached_property
    def light(self) -> np.ndarray | None:
        """The `linear_light` of the 256 levels of a byte, if the features are just Lab. Otherwise None."""
        alike = len(set(self.lows)) == len(set(self.highs)) == 1
        if self.space != "lab" or self.noise is not None or self.means or not alike:
            return None
        levels = read_only(np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 3))
        planes = new_planes(3, 256, np.float32)
        load_channels(levels, np.arange(3), self._tables.loading, planes, 0)
        linear_light(planes, 256, self._tables.white)
        return planes[0, :256].copy()

    def fill(self, pixels: Pixels, start: int, stop: int, planes: np.ndarray) -> np.ndarray:
        """Write features of pixels `start` to `stop` to the first `dims` rows, and return their `keep`."""
        tables = self._tables
        if self.noise is None or not has_neighbours(pixels):
            values, keep = pixels.block(start, stop)
            load_channels(values, pixels.bands, tables.loading, planes, 0)
        else:
            keep, _ = self._filter(pixels, start, stop, tables.noise, planes)
        transform(planes, stop - start, tables.space, tables.white, tables.scaling, self.squash)
        return keep

    def features_of(self, colours: Pixels) -> np.ndarray:
        """float64 (colours, dims) of a list of colours: finite, even for those far outside the range."""
        planes = new_planes(self.dims, colours.size, np.float32)
        self.fill(colours, 0, colours.size, planes)
        features = planes[:, : colours.size].T.astype(np.float64, order="C")
        return np.clip(np.nan_to_num(features), -(2.0**30), 2.0**30)

    def windows(self, pixels: Pixels, start: int, stop: int, planes: np.ndarray) -> np.ndarray:
        """Like `fill`, but write each scaled channel's local variance, then its local mean less itself."""
        return self._filter(pixels, start, stop, np.empty(0), planes)[0]

    def denoising(self, pixels: Pixels, kept: int) -> "Recipe":
        """This recipe with a Wiener filter, whose noise is the mean local variance of the `kept` pixels."""

        def job(start: int, stop: int) -> np.ndarray:
            return self._filter(pixels, start, stop, np.empty(0), np.empty((0, 0), np.float32))[1]

        sums = np.zeros(pixels.depth)
        for part in over_slices(job, pixels.size, 2 * self.step, 0.3 * pixels.depth):
            sums += part
        return replace(self, noise=tuple((sums / kept).tolist()))

    def _filter(
        self, pixels: Pixels, start: int, stop: int, noise: np.ndarray, planes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The pixels' `keep`, and what `filter_planes` returns."""
        height, width = (1, *pixels.shape)[-2:]
        count, depth, bands = stop - start, pixels.depth, pixels.bands
        if not count:
            return EVERY_PIXEL, np.zeros(depth)
        # The filter needs the pixels above and below the range too. If a row is much longer than the range,
        # those are loaded as separate pieces. A piece is its first pixel, its size, and its place in `raw`.
        stride = 0 if height == 1 else min(width, count + 2)
        if stride in (0, width):
            pieces = [(start - stride - 1, count + 2 * stride + 2, 0)]
        else:
            pieces = [(start - 1 + (line - 1) * width, stride, line * stride) for line in (0, 2, 1)]
        raw, holes = new_planes(depth, count + 2 * stride + 2, np.float32), False
        for first, size, place in pieces:
            low, high = max(first, 0), min(first + size, pixels.size)
            if low < high:
                values, keep = pixels.block(low, high)
                load_channels(values, bands, self._tables.loading, raw, place + low - first)
                if keep.size:
                    blank(raw, depth, place + low - first, keep)
                    holes = True
        sums = filter_planes(raw, stride, (height, width), start, count, holes, noise, planes)
        return keep[start - low : stop - low], sums

    def normalised(self, moments: np.ndarray, normalize: str | None) -> "Recipe":
        """This recipe with a normalisation added, given the `moments` of its features without one."""
        if normalize is None:  # Only undo the channels' different scales.
            varied = np.not_equal(self.lows, self.highs)
            with np.errstate(under="ignore"):
                gains = np.where(varied, self.scales[varied].min(initial=2.0**1023), 0) / self.scales
            return replace(self, means=(0.0,) * self.dims, gains=tuple(np.resize(gains, self.dims).tolist()))
        # A feature that varies by rounding alone is constant. Those that measure colour are differences,
        # so they carry the rounding of the larger numbers that they come from.
        sizes = np.maximum(np.abs(moments[LOW]), np.abs(moments[HIGH])) * 2.0**-20
        for at in range(0, self.dims if self.space != "native" else 0, 3):
            chromatic = at + 1 if self.space == "lab" or at else at
            sizes[chromatic : chromatic + 2] = 8 * sizes[at : at + 3].max()
        if self.space == "chroma":  # All three are differences of shares, which run up to 1.
            sizes[:] = 2.0**-20
        deviations = np.sqrt(moments[SQUARES] / np.maximum(moments[COUNT], 1))
        varied = (moments[HIGH] - moments[LOW] > sizes) & (deviations > 0)
        gains = (
            varied * (2 * math.pi / SPREAD if normalize == "softmax" else 1) / np.where(varied, deviations, 1)
        )
        means = tuple(moments[MEAN].astype(np.float32).tolist())
        return replace(self, means=means, gains=tuple(gains.tolist()), squash=normalize == "softmax")

    def normalise(self, planes: np.ndarray, count: int) -> None:
        """Normalise, in place, features that have been through the other steps."""
        transform(planes, count, 0, 0.0, np.array([self.means, self.gains]), self.squash)

    def adopt(self, other: "Recipe", features: np.ndarray) -> np.ndarray:
        """Convert (points, dims) `features` from another recipe's normalisation of the same space to ours."""
        if other.squash:
            features = np.clip(features, 1e-18, 1 - 1e-16)
            features = np.log(features / (1 - features))
        with np.errstate(all="ignore"):
            plain = np.where(other.gains, features / other.gains, 0) + other.means
            if self.space == "native":
                plain = self._rescaled(other, plain)
            features = np.clip(np.nan_to_num((plain - self.means) * self.gains), -(2.0**30), 2.0**30)
            return 1 / (1 + np.exp(-features)) if self.squash else features

    def values_of(self, features: np.ndarray) -> np.ndarray:
        """The (points, channels) values that have these `features`, in the native space."""
        plain = replace(self, means=(0.0,) * self.dims, gains=(1.0,) * self.dims, squash=False)
        scales, offsets = self._tables.loading
        with np.errstate(over="ignore", under="ignore"):
            return (plain.adopt(self, features) + offsets) / scales

    def convert_moments(self, other: "Recipe", moments: np.ndarray) -> np.ndarray:
        """Convert the `moments` of unnormalised features from another recipe's ranges to ours."""
        if self.space != "native":
            return moments
        with np.errstate(all="ignore"):
            converted = moments.copy()
            for row in (MEAN, LOW, HIGH):
                converted[row] = self._rescaled(other, moments[row])
            factors = self.scales / other.scales
            converted[SQUARES] = np.nan_to_num(moments[SQUARES] * factors * factors)
        return converted

    def _rescaled(self, other: "Recipe", channels: np.ndarray) -> np.ndarray:
        """Channels that were scaled by another recipe's ranges, as this one would have scaled them."""
        (scales, offsets), (other_scales, other_offsets) = self._tables.loading, other._tables.loading
        return (channels + other_offsets) * (scales / other_scales) - offsets

    def covering(self, other: "Recipe") -> "Recipe":
        """This recipe with its ranges widened to cover another's."""
        lows, highs = tuple(map(min, self.lows, other.lows)), tuple(map(max, self.highs, other.highs))
        return replace(self, lows=lows, highs=highs)

    def check(self, pixels: Pixels) -> None:
        """Raise if the image is not one that this recipe can take."""
        if self.max_value is None:
            return
        slack = _OVERSHOOT * self.max_value
        if pixels.array.dtype.kind == "u" and np.iinfo(pixels.array.dtype).max <= self.max_value + slack:
            return
        low, high = (value + pixels.origin for value in pixels.extent())
        if low < -slack or high > self.max_value + slack:
            raise ValueError(
                f"image runs from {low:g} to {high:g}, but space={self.space!r} takes sRGB from 0 to "
                f"max_value, which is {self.max_value:g}; pass the image on that scale, "
                f"give from_centers colours on the image's scale, or fit with {_SET_WHITE}"
            )

    def to_json(self) -> dict[str, Any]:
        saved = {name: value for name, value in asdict(self).items() if name != "fingerprint"}
        return {name: list(value) if type(value) is tuple else value for name, value in saved.items()}

    @classmethod
    def from_json(cls, stored: Any, depth: int) -> "Recipe":
        """Rebuild a recipe for `depth` channels. Raises TypeError or ValueError unless it is sound."""

        def numbers(name: str, count: int, low: float = -math.inf) -> Numbers:
            if not isinstance(stored[name], list) or len(stored[name]) != count:
                raise ValueError(f"the recipe's {name} is not a list of {count} numbers")
            return tuple(real_number(name, value, low) for value in stored[name])

        space, hue = choice("space", stored["space"], SPACES), choice("hue", stored["hue"], HUES)
        if space != "native" and depth != 3:
            raise ValueError(f"the space {space!r} does not suit {depth} channels")
        white = None if space == "native" else real_number("max_value", stored["max_value"], 0, above=True)
        noise = None if stored["noise"] is None else numbers("noise", depth, 0)
        recipe = cls(space, hue, white, numbers("lows", depth), numbers("highs", depth), noise)
        count = recipe.dims if stored["means"] else 0
        return replace(
            recipe,
            means=numbers("means", count),
            gains=numbers("gains", count, 0),
            squash=bool(stored["squash"]),
        )


def has_neighbours(pixels: Pixels) -> bool:
    """False for a list of colours, whose order means nothing."""
    return len(pixels.shape) > 1 or pixels.layout.axis is None


def check_space(space: str, hue: str, max_value: float | None) -> None:
    """Check the options that choose a colour space."""
    choice("space", space, SPACES)
    choice("hue", hue, HUES)
    if max_value is not None:
        real_number("max_value", max_value, 0, above=True)


def colour_recipe(
    pixels: Pixels, dtype: np.dtype, space: str, hue: str, max_value: float | None
) -> Recipe | None:
    """The checked recipe of a colour space, or None for the channels as they are. `dtype` sets white."""
    if space == "native" or pixels.depth == 1 or (space == "hybrid" and not pixels.layout.colour):
        return None
    if not pixels.layout.colour:
        raise ValueError(
            f"space is {space!r}, which needs red, green and blue, but the image has {pixels.depth} bands; "
            "pass space='native', or channels='rgb' or 'bgr' if it is colour"
        )
    if max_value is None and dtype.kind != "f" and dtype.char not in _WHITE:
        raise ValueError(
            f"max_value is not set, and an image of dtype {dtype.name} has no usual white, which "
            f"space={space!r} needs; pass space='native', or {_SET_WHITE}"
        )
    white, black = float(max_value or _WHITE.get(dtype.char, 1)), float(-pixels.origin)
    recipe = Recipe(space, hue, white, (black,) * 3, (black + white,) * 3)
    recipe.check(pixels)
    return recipe
