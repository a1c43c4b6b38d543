"""Pillar k-means: denoise, change colour space, normalise, cluster a reduced image, then refine."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .._arguments import choice, real_number
from .._cluster.lloyd import Fit, lloyd
from .._cluster.pillars import find_pillars
from .._cluster.refining import LLOYD_TOLERANCE, MOST_ITERATIONS
from .._kernels.cluster.pillar_points import ALPHA, BETA
from .._model import Classifier, Labelled, Source, label_dtype
from .._pixels import Pixels
from .._summaries.points import Points
from .._summaries.reservoir import Reservoir, add_reservoirs, fill_reservoir
from .._summaries.survey import distinct_values, measure_features, plain_recipe
from ..features.recipe import NORMALIZATIONS, Recipe, check_space, has_neighbours
from ._pillar.classes import Classes, Scene, class_for_each, refine_classes
from ._pillar.sample import solve_sample
from .base import Method

Refine = Callable[[Scene, Fit], Classes]

_FEWEST, _MOST = 4096, 32768  # Pixels in the reduced image.


@dataclass(frozen=True)
class Pillar(Method):
    """k-means of denoised, normalised colour, started from Pillar seeds on a reduced image.

    Parameters
    ----------
    space : "hybrid", "native", "hsv", "hsl", "lab" or "chroma"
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
        # Step 2, the colour space, comes first in the recipe, as the filter works on its scale.
        recipe = plain_recipe(pixels, source.dtype, self.space, self.hue, self.max_value)
        values = distinct_values(pixels, k + 1)
        kept = pixels.kept()
        positions = pixels.spread(self.reduced_size(kept), kept)  # Step 4, the reduced image.
        if recipe is None or not positions.size or len(values) <= k:
            classifier = class_for_each(values[:k], k, source)
            return Labelled(classifier, classifier.label(pixels, labels))
        # Step 1, the Wiener filter, which needs a pass to measure the noise.
        filtering = recipe.denoising(pixels, kept) if self.denoise and has_neighbours(pixels) else recipe
        classes = refine(*self.cluster(pixels, pixels, filtering, positions, k, labels))
        if classes.spoilt_by_filter(k):
            plain = refine(*self.cluster(pixels, pixels, recipe, positions, k, labels))
            # Keep the first fingerprint, which is the one that a repeat of this frame will be known by.
            classes = plain._replace(recipe=replace(plain.recipe, fingerprint=classes.recipe.fingerprint))
        if self.gives_thresholds(source):
            classifier = classes.between_thresholds(k, source)
            return Labelled(classifier, classifier.label(pixels, labels))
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
        """Steps 3, 5 and the first half of 6. The arguments are as in `Scene`."""
        # Step 3, normalising by every pixel. The same pass gathers the reduced image.
        moments, planes = measure_features(pixels, pixels, recipe, positions)
        recipe = recipe.normalised(moments, self.normalize)
        recipe.normalise(planes, positions.size)
        reduced = Points(planes, positions.size, recipe.dims, False)
        rows = planes[:, : positions.size].T
        # Step 5, the pillars.
        pillars = find_pillars(rows, k, None, self.alpha, self.beta).indices
        # Step 6, k-means: here on the reduced image, and then in `refine` on every pixel.
        fit = lloyd(reduced, rows[pillars], MOST_ITERATIONS, LLOYD_TOLERANCE)
        seen = recipe.lows, recipe.highs, recipe.noise, moments.tobytes(), fit.centers.tobytes(), fit.error
        return Scene(pixels, replace(recipe, fingerprint=seen), originals, reduced, positions, k, labels), fit

    def fit(self, pixels: Pixels, k: int, source: Source) -> Classifier:
        """The classes that `segment` finds. Fitted on a sample, k-means could settle on different ones."""
        return self.segment(pixels, k, source, np.empty(pixels.size, label_dtype(k))).classifier

    def reduced_size(self, kept: int) -> int:
        return min(max(round(kept * self.fraction), _FEWEST), _MOST, kept)

    def gives_thresholds(self, source: Source) -> bool:
        """Whether a pixel's grey value alone decides its label."""
        return source.layout.depth == 1 and not self.denoise

    # Many images, or the parts of one, are read once: the steps then run on a sample of their pixels.

    @property
    def halo(self) -> int:
        return int(self.denoise)

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Reservoir:
        return self.summarise_part(pixels, pixels, k, source)

    def summarise_part(self, pixels: Pixels, own: Pixels, k: int, source: Source) -> Reservoir:
        recipe = plain_recipe(pixels, source.dtype, self.space, self.hue, self.max_value)
        return fill_reservoir(pixels, own, recipe, k, self.denoise)

    def add(self, a: Reservoir, b: Reservoir, k: int) -> Reservoir:
        return add_reservoirs(a, b, k)

    def solve(self, summary: Reservoir, k: int, source: Source) -> Classifier:
        if len(summary.distinct) <= k:
            return class_for_each(summary.distinct, k, source)
        size = self.reduced_size(summary.population)
        classes = solve_sample(summary, k, summary.windows > 0, size, self.cluster)
        if classes.spoilt_by_filter(k):
            classes = solve_sample(summary, k, False, size, self.cluster)
        if self.gives_thresholds(source):
            return classes.between_thresholds(k, source)
        return classes.classifier(k, source)
