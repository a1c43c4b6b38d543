"""Labels from the nearest centre, in the image's own channels or in a recipe's features."""

import functools
import math
from typing import Any, Self

import numpy as np

from ..._kernels.cluster.centers import on_grid
from ..._kernels.label.counts import count_labels
from ..._kernels.label.nearest import PRUNE_ABOVE, label_planes
from ..._kernels.label.nearest_chroma import label_chroma
from ..._kernels.label.nearest_rgb import MOST_CENTERS, label_rgb
from ..._kernels.label.nearest_rgb_grid import label_rgb_by_grid
from ..._kernels.pixels.planes import new_planes, to_planes
from ..._pixels import Pixels
from ..._summaries.rescaling import UNSCALED, Rescaling
from ..._threads import even_step, over_slices, share_out
from ...features.recipe import Recipe
from ..source import Source
from .base import Rule, checked_within, stored_numbers

_CHROMA_OF_BYTES = Recipe("chroma", "circular", 255.0, (0.0,) * 3, (255.0,) * 3)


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
    rounded, cost = centers.astype(np.float32), 0.3 + 0.1 * len(centers)

    def job(start: int, stop: int) -> np.ndarray:
        counts = np.zeros(len(centers), np.int64)
        for at, end, values, keep in pixels.blocks(start, stop):
            label_chroma(values, keep, pixels.layout.reversed, rounded, labels[at:end], within * within)
            count_labels(labels[at:end], counts)
        return counts

    return functools.reduce(np.add, share_out(job, pixels.size, cost, 1 << 22))


def label_nearest(
    pixels: Pixels, centers: np.ndarray, recipe: Recipe | None, labels: np.ndarray, within: float = math.inf
) -> tuple[np.ndarray, float]:
    """Fill flat `labels` with each pixel's nearest centre. Returns the counts and the squared error.

    A pixel farther than `within` from every centre is labelled as if it were left out. The error is NaN if
    the pixels are `assumed_finite` but are not finite.
    """
    k, dims = centers.shape
    if not k:  # As when every pixel came to be left out during a fit.
        labels.fill(np.iinfo(labels.dtype).max)
        return np.zeros(0, np.int64), 0.0
    cost, rescaling = 0.5 + 0.03 * dims * min(k, 48), UNSCALED
    exact = recipe is None and pixels.dtype.char == "B" and on_grid(centers)
    if exact and dims == 3:
        stored = np.ascontiguousarray(centers[:, ::-1]) if pixels.layout.reversed else centers
        kernel = label_rgb if k <= MOST_CENTERS else label_rgb_by_grid
        cost = 0.1 + 0.025 * min(k, 64)
        # With many centres each slice builds a grid of its own, so a thread gets just one slice.
        step = even_step(pixels.size, cost, 1 << 22, 4 if k <= MOST_CENTERS else 1)

        def job(start: int, stop: int) -> tuple[np.ndarray, float]:
            counts, error = np.zeros(k, np.int64), 0.0
            for at, end, values, keep in pixels.blocks(start, stop):
                error += kernel(values, keep, stored, labels[at:end], counts, within * within)
            return counts, error
    else:
        # float32 is exact for bytes and centres on the grid, at distances under 256.
        dtype = np.float32 if recipe or exact else np.float64
        rescaling = UNSCALED if recipe or exact else Rescaling.of(np.array(centers), dims)
        scaled = np.array(rescaling.apply(centers))
        reach = rescaling.distance(within)
        bands = pixels.bands
        block = max((3 << 15) // dims // 64, 1) * 64
        step = block * min(max(pixels.size // (8 * block), 1), 8)

        def job(start: int, stop: int) -> tuple[np.ndarray, float]:
            planes = new_planes(dims, min(block, stop - start), dtype)
            counts, error = np.zeros(k, np.int64), 0.0
            for at in range(start, stop, block):
                end = min(at + block, stop)
                if recipe:
                    keep = recipe.fill(pixels, at, end, planes)
                else:
                    values, keep = pixels.block(at, end)
                    if not to_planes(values, bands, 1.0, planes) and pixels.whole:
                        error = math.nan
                error += label_planes(
                    rescaling.apply(planes), keep, scaled, labels[at:end], counts, reach * reach
                )
            return counts, error

    parts = iter(over_slices(job, pixels.size, step, cost))
    counts, error = next(parts)
    for some, part in parts:
        counts, error = counts + some, error + part
    return counts, rescaling.original_error(error)
