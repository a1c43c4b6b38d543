"""How each method goes on from the last frame. A method that is not listed is refitted, then `keep_ids`.

When centres stay put, and when a fresh fit takes over, is decided in `keep_or_move.py`.
"""

import functools
from collections.abc import Callable

import numpy as np

from .._cluster.search import search
from .._model import Classifier, Labelled, Source
from .._model.rules import NearestCenter
from .._pixels import Pixels
from .._summaries.levels import Levels, distinct_levels
from .._summaries.points import Points
from ..features.recipe import Recipe
from ..methods import KMeans, Method, Optimal, Pillar
from ..methods.kmeans import Solution, classifier_of, describe
from .ids import keep_ids
from .keep_or_move import stays, track
from .pillar import follow_pillar


def follow(
    method: Method, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Classifier
) -> Labelled:
    """Like `method.segment`, but keep the ids of the `previous` frame, which had two classes or more."""
    follower = next((each for kind, each in _FOLLOWERS.items() if isinstance(method, kind)), _refit)
    pixels = source.grey(pixels, labels) if previous.rule.grey else pixels
    return follower(method, pixels, k, source, labels, previous)


def _refit(
    method: Method, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Classifier
) -> Labelled:
    classifier = keep_ids(method.fit(pixels, k, source), previous)
    return Labelled(classifier, classifier.label(pixels, labels))


def _follow_levels(
    method: Method, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Classifier
) -> Labelled:
    levels = method.summarise(pixels, k, source)
    chosen = _steadier(levels, method.solve(levels, k, source), previous)
    return Labelled(chosen, chosen.label(pixels, labels), method.explain(levels, chosen))


def _follow_pillar(
    method: Pillar, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Classifier
) -> Labelled:
    if not method.gives_thresholds(source):
        return follow_pillar(method, pixels, k, source, labels, previous)
    fresh = method.segment(pixels, k, source, labels).classifier
    kept = pixels.kept()
    sample = pixels.sample(method.reduced_size(kept), kept)
    chosen = _steadier(distinct_levels(sample, 0, sample.size), fresh, previous)
    return Labelled(chosen, chosen.label(pixels, labels))


def _steadier(levels: Levels, fresh: Classifier, previous: Classifier) -> Classifier:
    """The `previous` thresholds, unless the `fresh` ones are clearly better for these levels."""
    fresh = keep_ids(fresh, previous)
    if previous.k == fresh.k and stays(_error(levels, previous), _error(levels, fresh)):
        return previous._replace(source=fresh.source)
    return fresh


def _error(levels: Levels, classifier: Classifier) -> float:
    thresholds = classifier.rule.thresholds
    assert thresholds is not None
    return levels.error(classifier.centers[thresholds.searchsorted(levels.values), 0])


def _follow_kmeans(
    method: KMeans, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Classifier
) -> Labelled:
    if pixels.depth == 1:
        return _follow_levels(method, pixels, k, source, labels, previous)
    return method.segment(pixels, k, source, labels, functools.partial(_track_points, previous))


def _track_points(
    previous: Classifier, points: Points, recipe: Recipe | None, k: int, source: Source
) -> Solution:
    rule = previous.rule
    assert isinstance(rule, NearestCenter)
    if not points.size:
        return Solution(previous, 0, [])
    anchors = rule.anchors
    if recipe and recipe.gains and rule.recipe:  # Each frame is normalised anew.
        anchors = recipe.adopt(rule.recipe, anchors)
    points, rescaling = points.rescaled(anchors)
    fit = track(points, rescaling.apply(anchors), search(points, k))
    error = rescaling.original_error(fit.error)
    assert fit.weights is not None
    if not fit.iterations:
        return Solution(previous, error, fit.weights.tolist())
    colours, features, weights = describe(points, fit, rescaling, recipe, k, source)
    colours, absent = colours.copy(), [at for at in range(previous.k) if not weights[at]]
    colours[absent] = previous.centers[absent]
    return Solution(classifier_of(colours, features.copy(), recipe, k, source), error, weights)


_FOLLOWERS: dict[type[Method], Callable[..., Labelled]] = {
    Optimal: _follow_levels,
    KMeans: _follow_kmeans,
    Pillar: _follow_pillar,
}
