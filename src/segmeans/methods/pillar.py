"""Pillar k-means: denoise, change colour space, normalise, cluster a reduced image, then refine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arguments import choice, real_number
from .._cluster.lloyd import Fit, lloyd
from .._cluster.pillars import find_pillars
from .._cluster.refining import LLOYD_TOLERANCE, MOST_ITERATIONS
from .._kernels.cluster.pillar_points import ALPHA, BETA
from .._model import Classifier, Labelled, Source, label_dtype
from .._pixels import Pixels
from .._summaries.levels import Levels, add_levels, count_levels
from .._summaries.points import Points
from .._summaries.reservoir import Reservoir, add_reservoirs, fill_reservoir
from .._summaries.survey import distinct_values, measure_features, plain_recipe
from ..features.recipe import NORMALIZATIONS, Recipe, check_space, has_neighbours
from ._pillar.classes import Classes, Scene, class_for_each, refine_classes
from ._pillar.levels import LevelFit
from ._pillar.sample import solve_sample
from .base import Method

Refine = Callable[[Scene, Fit], Classes]

_FEWEST, _MOST = 4096, 32768  # Pixels in the reduced image.


@dataclass(frozen=True)
class Pillar(Method):
    """k-means of denoised, normalised colour, started from Pillar seeds on a reduced image.

    Parameters
    ----------
    space : "hybrid", "native", "hsv", "hsl" or "lab"
        Where distances are measured; "hybrid" is HSL and CIELAB together. One channel is always taken as it
        is, and so are bands that are not colour under "hybrid".
    hue : "circular" or "linear"
        Whether hue is an angle, or a plain channel that splits red in two.
    max_value : float, optional
        The value of white, for spaces other than "native": by default 255 for uint8, 65,535 for uint16 and
        1 for floats.
    normalize : "softmax", "zscore" or None
        How each feature is brought to a common scale.
    denoise : bool
        Whether to apply a 3 × 3 adaptive Wiener filter first. A list of colours is never filtered.
    alpha, beta : float
        What makes a point an outlier; see `segmeans.pillar`.
    fraction : float
        The share of the pixels in the reduced image, which has from 4,096 to 32,768 of them.

    References
    ----------
    Barakbah and Kiyoki, "A New Approach for Image Segmentation using Pillar-Kmeans Algorithm", 2009.
    """

    space: str = "hybrid"
    hue: str = "circular"
    max_value: float | None = None
    normalize: str | None = "softmax"
    denoise: bool = True
    alpha: float = ALPHA
    beta: float = BETA
    fraction: float = 0.05

    def __post_init__(self) -> None:
        check_space(self.space, self.hue, self.max_value)
        choice("normalize", self.normalize, NORMALIZATIONS)
        if not isinstance(self.denoise, bool | np.bool_):
            raise TypeError(f"denoise is {self.denoise!r}; pass True or False")
        for name in ("alpha", "beta"):
            object.__setattr__(self, name, real_number(name, getattr(self, name), 0))
        real_number("fraction", self.fraction, 0, 1, above=True)

    def segment(
        self, pixels: Pixels, k: int, source: Source, labels: np.ndarray, refine: Refine = refine_classes
    ) -> Labelled:
        """The paper's six steps. Features are never stored: a `Recipe` computes them anew in each pass."""
        if self.by_levels(source):
            return super().segment(pixels, k, source, labels)
        # Step 2, the colour space, comes first in the recipe, as the filter works on its scale.
        recipe = plain_recipe(pixels, source.dtype, self.space, self.hue, self.max_value)
        values, kept = distinct_values(pixels, k + 1), pixels.kept()
        positions = pixels.spread(self.reduced_size(kept), kept)  # Step 4, the reduced image.
        if recipe is None or not positions.size or len(values) <= k:
            classifier = class_for_each(values[:k], k, source)
            return Labelled(classifier, classifier.label(pixels, labels))
        # Step 1, the Wiener filter, which needs a pass to measure the noise.
        filtering = recipe.denoising(pixels, kept) if self.denoise and has_neighbours(pixels) else recipe
        classes = refine(*self.cluster(pixels, pixels, filtering, positions, k, labels))
        if classes.spoilt_by_filter(k):
            plain = refine(*self.cluster(pixels, pixels, recipe, positions, k, labels))
            classes = plain._replace(recipe=replace(plain.recipe, fingerprint=classes.recipe.fingerprint))
        return Labelled(classes.classifier(k, source), classes.counts)

    def cluster(
        self,
        pixels: Pixels,
        originals: Pixels,
        recipe: Recipe,
        positions: np.ndarray,
        k: int,
        labels: np.ndarray,
    ) -> tuple[Scene, Fit]:
        """Cluster the reduced image, which leaves only refining. The arguments are as in `Scene`."""
        # Step 3, normalising by every pixel. The same pass gathers the reduced image.
        moments, planes = measure_features(pixels, pixels, recipe, positions)
        recipe = recipe.normalised(moments, self.normalize)
        recipe.normalise(planes, positions.size)
        reduced, rows = Points(planes, positions.size, recipe.dims, False), planes[:, : positions.size].T
        # Step 5, the pillars.
        pillars = find_pillars(rows, k, None, self.alpha, self.beta).indices
        # Step 6, k-means: here on the reduced image, and then in `refine` on every pixel.
        fit = lloyd(reduced, rows[pillars], MOST_ITERATIONS, LLOYD_TOLERANCE)
        seen = recipe.lows, recipe.highs, recipe.noise, moments.tobytes(), fit.centers.tobytes(), fit.error
        return Scene(pixels, replace(recipe, fingerprint=seen), originals, reduced, positions, k, labels), fit

    def fit(self, pixels: Pixels, k: int, source: Source) -> Classifier:
        """As `segment` does: from a sample, k-means could settle on other classes."""
        return self.segment(pixels, k, source, np.empty(pixels.size, label_dtype(k))).classifier

    def reduced_size(self, kept: int) -> int:
        return min(max(round(kept * self.fraction), _FEWEST), _MOST, kept)

    def by_levels(self, source: Source) -> bool:
        """Whether a grey value alone decides the label, so that the levels can stand for the pixels."""
        return source.layout.depth == 1 and not self.denoise

    # Many images, or the parts of one, are read once: the steps then run on a sample of their pixels.

    @property
    def halo(self) -> int:
        return int(self.denoise)

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Reservoir | Levels:
        return self.summarise_part(pixels, pixels, k, source)

    def summarise_part(self, pixels: Pixels, own: Pixels, k: int, source: Source) -> Reservoir | Levels:
        if self.by_levels(source):
            return count_levels(own, k)
        recipe = plain_recipe(pixels, source.dtype, self.space, self.hue, self.max_value)
        return fill_reservoir(pixels, own, recipe, k, self.denoise)

    def add(self, a: Any, b: Any, k: int) -> Reservoir | Levels:
        return add_levels(a, b) if isinstance(a, Levels) else add_reservoirs(a, b, k)

    def solve(self, summary: Reservoir | Levels, k: int, source: Source) -> Classifier:
        if len(values := summary.values[:, None] if isinstance(summary, Levels) else summary.distinct) <= k:
            return class_for_each(values, k, source)
        if isinstance(summary, Levels):
            return self.fit_levels(summary, k).classifier(source)
        classes = self.fit_sample(summary, k, summary.windows > 0)
        if classes.spoilt_by_filter(k):
            classes = self.fit_sample(summary, k, False)
        return classes.classifier(k, source)

    def fit_levels(self, levels: Levels, k: int) -> LevelFit:
        size = self.reduced_size(int(levels.counts.sum()))
        return LevelFit(levels, k, self.normalize, size, self.alpha, self.beta)

    def fit_sample(self, sample: Reservoir, k: int, denoise: bool) -> Classes:
        return solve_sample(sample, k, denoise, self.reduced_size(sample.population), self.cluster)
