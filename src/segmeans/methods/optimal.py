"""Otsu's and multi-Otsu thresholds, exactly."""

from dataclasses import dataclass

import numpy as np

from .._cluster.exact import optimal_centers
from .._cluster.tracking import STILL
from .._model import Model, Source
from .._pixels import Pixels
from .._summaries.levels import Levels, add_levels, count_levels
from .base import Method, keep_grey_ids


@dataclass(frozen=True)
class Optimal(Method):
    """The classes of one channel with the least within-class variance.

    Exact for whole numbers that span at most 65,536, in any dtype; otherwise within 0.01% of the least.
    """

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Levels:
        return count_levels(source.grey(pixels), k)

    def add(self, a: Levels, b: Levels, k: int) -> Levels:
        return add_levels(a, b)

    def solve(self, summary: Levels, k: int, source: Source, previous: Model | None = None) -> Model:
        model = Model._grey("optimal", k, source, keep_grey_ids(optimal_centers(summary, k), previous))
        if (
            previous
            and previous.k == model.k
            and _error(summary, previous) <= STILL * _error(summary, model) < np.inf
        ):
            return Model._grey("optimal", k, source, previous._centers)
        return model


def _error(levels: Levels, model: Model) -> float:
    assert model._thresholds is not None
    with np.errstate(over="ignore", under="ignore"):
        gaps = levels.values - model._centers[np.searchsorted(model._thresholds, levels.values), 0]
        return float((gaps * gaps * levels.counts).sum())
