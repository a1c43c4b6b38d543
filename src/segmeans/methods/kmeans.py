"""Pillar-seeded k-means with a swap search: the default for colour."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from .._arguments import choice
from .._cluster.lloyd import Fit, means
from .._cluster.search import search
from .._kernels.cluster.centers import snap_to_grid
from .._kernels.label.nearest import error_uncertainty
from .._model import Classifier, Labelled, Source
from .._model.explained import explained_by_centers, nothing_explained
from .._model.rules.nearest import NearestCenter, NearestFeature, label_nearest
from .._pixels import Pixels, is_missing
from .._summaries.buckets import Buckets, add_summaries, pixel_points, standardised, sum_buckets
from .._summaries.levels import Levels
from .._summaries.points import Points, to_buckets
from .._summaries.rescaling import Rescaling
from .._summaries.survey import plain_recipe
from ..features.recipe import Recipe, check_space, colour_recipe
from .base import Method, dark_to_light
from .optimal import Optimal

_LEAST_SAMPLE = 12288
_OPTIMISM = 8  # On photographs, a sample understates the error by about this times k over its size.
_UNCERTAIN = 0.04  # How far a sample's error may be off by chance. Most photographs give under 0.02.
_FEW = 16  # A class with fewer points than this in the sample may be an accident.
_FAR_OUT = 1e25  # The mean of a trillion pixels passes this if one of them is at the float's limit.


class Solution(NamedTuple):
    """Classes, and the error and class weights of the points that they were fitted on."""

    classifier: Classifier
    error: float
    weights: list[float]


Solver = Callable[[Points, Recipe | None, int, Source], Solution]


def solve_points(points: Points, recipe: Recipe | None, k: int, source: Source) -> Solution:
    """The best classes of these points that the search finds, from dark to light. May reorder the points."""
    if not points.size:
        colours, features = np.empty((0, source.layout.depth)), np.empty((0, points.dims))
        return Solution(classifier_of(colours, features, recipe, k, source), 0, [])
    points, rescaling = points.rescaled()
    fit = search(points, k)
    colours, features, weights = describe(points, fit, rescaling, recipe, k, source)
    order = [at for at in dark_to_light(colours).tolist() if weights[at]]
    classifier = classifier_of(colours.take(order, axis=0), features.take(order, axis=0), recipe, k, source)
    return Solution(classifier, rescaling.original_error(fit.error), [weights[at] for at in order])


@dataclass(frozen=True)
class KMeans(Method):
    """Near-optimal k-means. On one channel it is `Optimal`, which is the best k-means there is.

    Parameters
    ----------
    space : "native", "hsv", "hsl", "lab", "hybrid" or "chroma"
        Where distances are measured. Centres are always reported in the image's own units.
    hue : "circular" or "linear"
        Whether hue is an angle, or a plain channel that splits red in two.
    max_value : float, optional
        The value of white, for spaces other than "native": by default 255 for uint8, 65,535 for uint16 and
        1 for floats.
    normalize : "zscore" or None
        "zscore" first gives every channel or feature the same spread, which suits bands in unlike units.
    """

    space: str = "native"
    hue: str = "circular"
    max_value: float | None = None
    normalize: str | None = None

    def __post_init__(self) -> None:
        check_space(self.space, self.hue, self.max_value)
        choice("normalize", self.normalize, ("zscore", None))

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Buckets | Levels:
        if pixels.depth == 1:
            return Optimal().summarise(pixels, k, source)
        recipe, moments = self._recipe(pixels, source)
        if self.normalize and moments is None:  # No pixel was kept, though by now some may be.
            return Buckets(to_buckets(pixel_points(pixels, 0, 0, recipe), 0), recipe, moments)
        return Buckets(sum_buckets(pixels, k, recipe), recipe, moments)

    def add(self, a: Buckets | Levels, b: Buckets | Levels, k: int) -> Buckets | Levels:
        if isinstance(a, Buckets) and isinstance(b, Buckets):
            return add_summaries(a, b, k)
        assert isinstance(a, Levels) and isinstance(b, Levels)
        return Optimal().add(a, b, k)

    def solve(self, summary: Buckets | Levels, k: int, source: Source) -> Classifier:
        if isinstance(summary, Levels):
            return Optimal().solve(summary, k, source)._replace(method="kmeans")
        points = summary.points._replace(planes=summary.points.planes.copy())  # The search reorders them.
        return solve_points(points, summary.recipe, k, source).classifier

    def explain(self, summary: Buckets | Levels, classifier: Classifier) -> Callable[[], float] | None:
        if isinstance(summary, Levels):
            return Optimal().explain(summary, classifier)
        return nothing_explained if classifier.k <= 1 else None  # Buckets forget their spread.

    def segment(
        self, pixels: Pixels, k: int, source: Source, labels: np.ndarray, solver: Solver = solve_points
    ) -> Labelled:
        if pixels.depth == 1 or k == 1:
            return super().segment(pixels, k, source, labels)
        recipe, _ = self._recipe(pixels, source)
        if pixels.dtype.kind == "f" and not pixels.whole:
            # Most images have no missing values, so first try without looking for any. Labelling notices NaN
            # and infinity, and a value at the float's limit draws a centre far out.
            hopeful = pixels.assumed_finite()
            if hopeful.whole and not recipe and _looks_finite(hopeful):
                labelled, error = _sample_and_label(hopeful, None, k, source, labels, solver)
                if error < math.inf and np.abs(labelled.classifier.centers).max(initial=0) < _FAR_OUT:
                    return labelled
            pixels.extent()  # One quick pass, after which the others need not look for NaN.
        return _sample_and_label(pixels, recipe, k, source, labels, solver)[0]

    def _recipe(self, pixels: Pixels, source: Source) -> tuple[Recipe | None, np.ndarray | None]:
        """How pixels become points, and the moments that it is normalised by, if any."""
        options = (source.dtype, self.space, self.hue, self.max_value)
        if self.normalize and (recipe := plain_recipe(pixels, *options)):
            return standardised(pixels, recipe)
        return colour_recipe(pixels, *options), None


def _looks_finite(pixels: Pixels) -> bool:
    return not is_missing(pixels.sample(min(pixels.size, 2048), pixels.size).array).any()


def _sample_and_label(
    pixels: Pixels, recipe: Recipe | None, k: int, source: Source, labels: np.ndarray, solver: Solver
) -> tuple[Labelled, float]:
    """Solve a sample and label the image. If that shows it missed something, solve every pixel.

    Also returns the pixels' squared error, which is NaN if a pixel that was taken to be finite is not.
    """
    kept = pixels.kept()
    sample = pixels.sample(min(_sample_size(k, pixels.depth), kept), kept)
    points = pixel_points(sample, 0, sample.size, recipe)
    found = solver(points, recipe, k, source)
    if not points.size:
        return Labelled(found.classifier, found.classifier.label(pixels, labels), nothing_explained), 0.0
    rule = cast(NearestCenter, found.classifier.rule)
    counts, error = label_nearest(pixels, rule.anchors, rule.recipe, labels)
    enough = sample.size == kept or math.isnan(error)
    enough = enough or _representative(points, found, rule.anchors, counts.tolist(), error, k)
    if not enough and (buckets := sum_buckets(pixels, k, recipe)).size:  # Empty if the image has changed.
        found = solver(buckets, recipe, k, source)
        rule = cast(NearestCenter, found.classifier.rule)
        counts, error = label_nearest(pixels, rule.anchors, rule.recipe, labels)
    explained = functools.partial(explained_by_centers, rule.anchors, counts, error)
    return Labelled(found.classifier, counts, explained if error < math.inf else None), error


def describe(
    points: Points, fit: Fit, rescaling: Rescaling, recipe: Recipe | None, k: int, source: Source
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """The colours, features and weights of a fit's classes. The points have been through `rescaling`."""
    rows, weights = fit.centers, fit.weights
    in_bytes = recipe is None and source.dtype.char == "B"
    if not in_bytes or points.weighted:  # Sums of bytes are exact already.
        rows, weights = means(points, fit)
        rows = rescaling.undo(rows)
    assert weights is not None
    listed, colours = weights.tolist(), rows[:, -source.layout.depth :]
    if in_bytes and k > 1 and fit.error > sum(listed) >= _LEAST_SAMPLE:
        colours = snap_to_grid(colours)
    return colours, rows[:, : points.dims], listed


def classifier_of(
    colours: np.ndarray, features: np.ndarray, recipe: Recipe | None, k: int, source: Source
) -> Classifier:
    """A k-means classifier from its C-contiguous mean colours and, with a recipe, its centres as features."""
    rule = NearestFeature(features, recipe) if recipe else NearestCenter(colours)
    return Classifier("kmeans", k, source, colours, rule)


def _sample_size(k: int, depth: int) -> int:
    """Pixels to sample: more for more classes, but no more than fit in a few megabytes."""
    wanted = max(_LEAST_SAMPLE if k <= 5 else 1 << 15, min(2048 * k, 1 << 16), 256 * k)
    return max(min(wanted, (1 << 19) // depth), 16 * k, 4096)


def _representative(
    sample: Points, guess: Solution, anchors: np.ndarray, counts: list[int], error: float, k: int
) -> bool:
    """Whether all the pixels bear out what the sample predicted, so that clustering them would gain under 3%.

    Whatever the sample missed shows as extra error, but some extra error is allowed for two reasons. To win
    it back, the missed pixels would need a centre of their own, and taking one from the other classes costs
    about 0.6 / (k · dims) of the error or more. And centres always fit their own sample a little better than
    they fit the image, which clustering every pixel would only half make up.
    """
    if error == 0:
        return True
    expansion = sum(counts) / sample.size
    slack = 0.02 + 0.6 / (k * sample.dims) + min(_OPTIMISM * k / sample.size, 0.05)
    if not abs(error - guess.error * expansion) <= slack * guess.error * expansion < math.inf:
        return False
    # Too many of one speck and too few of another can agree with the total by luck.
    if not error_uncertainty(sample.planes, sample.size, anchors, guess.error) <= _UNCERTAIN:
        return False
    # A class that few points stand for, or that a lucky draw made look large, may not deserve its centre.
    pairs = zip(guess.weights, counts, strict=True)
    return sum(0 < drawn < _FEW or drawn * expansion > 1.5 * count for drawn, count in pairs) <= k * k // 512
