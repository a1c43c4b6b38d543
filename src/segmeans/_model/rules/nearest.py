"""Labels from the nearest centre, in the image's own channels or in a recipe's features."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import numpy as np

from ..._kernels.cluster.centers import on_grid
from ..._kernels.label.counts import count_labels
from ..._kernels.label.nearest import PRUNE_ABOVE, label_planes
from ..._kernels.label.nearest_chroma import label_chroma
from ..._kernels.label.nearest_rgb import MOST_CENTERS, label_rgb
from ..._kernels.label.nearest_rgb_grid import label_rgb_by_grid
from ..._kernels.label.nearest_values import label_values
from ..._kernels.pixels.planes import new_planes
from ..._pixels import Pixels, read_only
from ..._summaries.rescaling import UNSCALED, Rescaling
from ..._threads import over_slices, share_out
from ...features.recipe import Recipe
from ..source import Source
from .base import Rule, checked_within, stored_numbers

_CHROMA_OF_BYTES = Recipe("chroma", "circular", 255.0, (0.0,) * 3, (255.0,) * 3)

_Totals = tuple[np.ndarray, float]  # The size of each class, and the squared error.
_Spans = list[tuple[int, int]]  # The start and stop of each block.


class NearestCenter(Rule, name="nearest center"):
    """A pixel's label is the nearest of the (k, dims) `anchors`, which are the centres' coordinates."""

    recipe: Recipe | None = None

    def __init__(self, anchors: np.ndarray, within: float = math.inf) -> None:
        self.anchors, self.within = anchors, within

    def label(self, pixels: Pixels, source: Source, labels: np.ndarray) -> np.ndarray:
        return label_nearest(pixels, self.anchors, self.recipe, labels, self.within)[0]

    def renumbered(self, ids: np.ndarray, centers: np.ndarray) -> Rule | None:
        return type(self)(centers, self.within)

    def to_json(self) -> dict[str, Any]:
        return {"within": self.within if self.within < math.inf else None}

    @classmethod
    def from_json(cls, stored: dict[str, Any], centers: np.ndarray) -> Self:
        return cls(centers, checked_within(stored["within"]))


class NearestFeature(NearestCenter, name="nearest feature"):
    """A recipe turns each pixel into features, and its label is the nearest of the centres' features."""

    recipe: Recipe

    def __init__(self, anchors: np.ndarray, recipe: Recipe, within: float = math.inf) -> None:
        self.anchors, self.recipe, self.within, self.halo = anchors, recipe, within, recipe.halo

    def check(self, pixels: Pixels) -> None:
        self.recipe.check(pixels)

    def label(self, pixels: Pixels, source: Source, labels: np.ndarray) -> np.ndarray:
        in_bytes = pixels.dtype == labels.dtype == np.uint8
        if in_bytes and self.recipe == _CHROMA_OF_BYTES and len(self.anchors) <= PRUNE_ABOVE:
            return _label_bytes_by_chroma(pixels, self.anchors, labels, self.within)
        return super().label(pixels, source, labels)

    def renumbered(self, ids: np.ndarray, centers: np.ndarray) -> Rule | None:
        if len(centers) > len(ids):  # The features of the other classes are not known.
            return None
        return type(self)(self.anchors[np.argsort(ids)], self.recipe, self.within)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"recipe": self.recipe.to_json(), "features": self.anchors.tolist()}

    @classmethod
    def from_json(cls, stored: dict[str, Any], centers: np.ndarray) -> Self:
        recipe = Recipe.from_json(stored["recipe"], centers.shape[1])
        features = stored_numbers(stored, "features", (len(centers), recipe.dims))
        return cls(features, recipe, checked_within(stored["within"]))


def _label_bytes_by_chroma(
    pixels: Pixels, centers: np.ndarray, labels: np.ndarray, within: float
) -> np.ndarray:
    """The labels and counts of `label_nearest` for `_CHROMA_OF_BYTES`, sooner."""
    rounded = centers.astype(np.float32)
    cost = 0.3 + 0.1 * len(centers)

    def job(start: int, stop: int) -> np.ndarray:
        counts = np.zeros(len(centers), np.int64)
        for at, end, values, keep in pixels.blocks(start, stop):
            label_chroma(values, keep, pixels.layout.reversed, rounded, labels[at:end], within * within)
            count_labels(labels[at:end], counts)
        return counts

    return functools.reduce(np.add, share_out(job, pixels.size, cost, 1 << 22))


def label_nearest(
    pixels: Pixels, centers: np.ndarray, recipe: Recipe | None, labels: np.ndarray, within: float = math.inf
) -> _Totals:
    """Fill flat `labels` with each pixel's nearest centre. Returns the counts and the squared error.

    A pixel farther than `within` from every centre is labelled as if it were left out. The error is NaN if
    the pixels are `assumed_finite` but are not finite.
    """
    k, dims = centers.shape
    if not k:  # As when every pixel came to be left out during a fit.
        labels.fill(np.iinfo(labels.dtype).max)
        return np.zeros(0, np.int64), 0.0
    exact = recipe is None and pixels.dtype.char == "B" and on_grid(centers)
    if exact and dims == 3:
        return _label_in_integers(pixels, centers, labels, within)
    if recipe and (pixels.dtype.char != "B" or recipe.light is None):
        return _label_features(pixels, centers, recipe, labels, within)
    # float32 is exact for bytes and centres on the grid, at distances under 256.
    dtype = np.float32 if recipe or exact else np.float64
    rescaling = UNSCALED if recipe or exact else Rescaling.of(np.array(centers), dims)
    scaled, reach = np.array(rescaling.apply(centers), dtype), rescaling.distance(within)
    bands, light = pixels.bands, recipe.light if recipe else None

    def job(spans: _Spans, counts: np.ndarray) -> Iterator[float]:
        for start, stop in spans:
            values, keep = pixels.block(start, stop)
            if rescaling is not UNSCALED:
                values = read_only(rescaling.apply(values.astype(np.float64)))
            error, finite = label_values(
                values, keep, bands, light, scaled, labels[start:stop], counts, reach * reach
            )
            yield error if finite or not pixels.whole else math.nan

    counts, error = _over_blocks(job, pixels.size, centers)
    return counts, rescaling.original_error(error)


def _label_in_integers(pixels: Pixels, centers: np.ndarray, labels: np.ndarray, within: float) -> _Totals:
    """`label_nearest` for 8-bit colours, and centres that are `on_grid`."""
    k = len(centers)
    stored = np.ascontiguousarray(centers[:, ::-1]) if pixels.layout.reversed else centers
    kernel = label_rgb if k <= MOST_CENTERS else label_rgb_by_grid

    def job(start: int, stop: int) -> _Totals:
        counts, error = np.zeros(k, np.int64), 0.0
        for at, end, values, keep in pixels.blocks(start, stop):
            error += kernel(values, keep, stored, labels[at:end], counts, within * within)
        return counts, error

    # With many centres each slice builds a grid of its own, so a thread gets just one slice.
    turns = 4 if k <= MOST_CENTERS else 1
    return _add_up(share_out(job, pixels.size, 0.1 + 0.025 * min(k, 64), 1 << 22, turns))


def _label_features(
    pixels: Pixels, centers: np.ndarray, recipe: Recipe, labels: np.ndarray, within: float
) -> _Totals:
    """`label_nearest` for any recipe."""
    centers, dims = np.array(centers), recipe.dims

    def job(spans: _Spans, counts: np.ndarray) -> Iterator[float]:
        planes = new_planes(dims, min(_block_size(dims), pixels.size), np.float32)
        for start, stop in spans:
            keep = recipe.fill(pixels, start, stop, planes)
            yield label_planes(planes, keep, centers, labels[start:stop], counts, within * within)

    return _over_blocks(job, pixels.size, centers)


def _block_size(dims: int) -> int:
    return max((3 << 15) // dims // 64, 1) * 64


def _over_blocks(
    job: Callable[[_Spans, np.ndarray], Iterator[float]], size: int, centers: np.ndarray
) -> _Totals:
    """Share out a job that labels some blocks, adds to the counts, and gives each block's error.

    The blocks and slices do not depend on the threads, so neither does the sum of the errors.
    """
    k, dims = centers.shape
    block = _block_size(dims)

    def of_slice(start: int, stop: int) -> _Totals:
        counts, error = np.zeros(k, np.int64), 0.0
        for part in job([(at, min(at + block, stop)) for at in range(start, stop, block)], counts):
            error += part
        return counts, error

    step = block * min(max(size // (8 * block), 1), 8)
    return _add_up(over_slices(of_slice, size, step, 0.5 + 0.03 * dims * min(k, 48)))


def _add_up(parts: Iterable[_Totals]) -> _Totals:
    return functools.reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), parts)
