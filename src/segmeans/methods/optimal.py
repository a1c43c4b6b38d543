"""Otsu's and multi-Otsu thresholds, exactly."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._cluster.exact import optimal_centers
from .._kernels.summaries.levels import midpoints
from .._model import Classifier, Labelled, Source
from .._model.explained import explained_by_thresholds
from .._model.rules.thresholds import Thresholds, label_grey
from .._pixels import Pixels
from .._summaries.levels import Levels, add_levels, count_levels
from .base import Method


@dataclass(frozen=True)
class Optimal(Method):
    """The classes of one channel with the least within-class variance.

    Exact for whole numbers that span at most 65,536, in any dtype; otherwise within 0.01% of the least.
    Both hold while a class's standard deviation is at least 1e-13 of its values, as centres are float64.
    """

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Levels:
        return count_levels(source.grey(pixels), k)

    def add(self, a: Levels, b: Levels, k: int) -> Levels:
        return add_levels(a, b)

    def solve(self, summary: Levels, k: int, source: Source) -> Classifier:
        return Classifier.of("optimal", k, source, optimal_centers(summary, k))

    def segment(self, pixels: Pixels, k: int, source: Source, labels: np.ndarray) -> Labelled:
        grey = source.grey(pixels, labels)
        levels = count_levels(grey, k)
        centers = optimal_centers(levels, k)
        if not centers.size:
            return super().segment(grey, k, source, labels)
        thresholds = midpoints(centers)
        classifier = Classifier("optimal", k, source, centers, Thresholds(thresholds))
        explained = functools.partial(explained_by_thresholds, levels, thresholds)
        return Labelled(classifier, label_grey(grey, thresholds, labels), explained)

    def explain(self, summary: Levels, classifier: Classifier) -> Callable[[], float] | None:
        thresholds = classifier.rule.thresholds
        return None if thresholds is None else functools.partial(explained_by_thresholds, summary, thresholds)
