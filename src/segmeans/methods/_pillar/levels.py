"""Pillar k-means of one channel that is not denoised: its levels stand for its pixels."""

import math

import numpy as np

from ..._cluster.lloyd import Fit, lloyd
from ..._cluster.pillars import find_pillars
from ..._cluster.refining import LLOYD_TOLERANCE, MOST_ITERATIONS
from ..._kernels.pixels.sampling import spread_ranks
from ..._kernels.summaries.levels import run_means
from ..._model import Classifier, Source
from ..._model.rules import Thresholds
from ..._summaries.levels import Levels
from ..._summaries.points import make_points
from ...features.recipe import SPREAD


class LevelFit:
    """The steps of `Pillar` on more than k levels, each weighted by its count.

    Attributes
    ----------
    features : the levels, normalised
    fit : their classes
    """

    def __init__(
        self, levels: Levels, k: int, normalize: str | None, reduced_size: int, alpha: float, beta: float
    ) -> None:
        values, counts = self.levels = levels
        self._k, self._squash = k, normalize == "softmax"
        with np.errstate(all="ignore"):
            self._exponent = math.frexp(max(-values[0], values[-1]))[1]
            scaled = np.ldexp(values, -self._exponent)
            self._least, places = scaled[0], scaled - scaled[0]
            self._mean = mean = np.average(places, weights=counts)
            self._gain = 2 * math.pi / SPREAD / math.sqrt(np.average((places - mean) ** 2, weights=counts))
            # On one channel a z-score changes no class. The logistic function is a shifted tanh.
            self.features = np.tanh((places - mean) * self._gain / 2) if self._squash else places

        ranks = spread_ranks(reduced_size, int(counts.sum()))
        sampled, repeats = np.unique(np.cumsum(counts).searchsorted(ranks, "right"), return_counts=True)
        rows, weights = self.features[sampled, None], repeats.astype(np.float64)
        start = rows[find_pillars(rows, k, weights, alpha, beta).indices]
        start = lloyd(make_points(rows, weights), start, MOST_ITERATIONS, LLOYD_TOLERANCE).centers
        self.fit = self.refine(np.resize(start, (k, 1)))

    def refine(self, start: np.ndarray) -> Fit:
        """k-means of every level, from these centres among the features."""
        points = make_points(self.features[:, None], self.levels.counts.astype(np.float64))
        return lloyd(points, start, MOST_ITERATIONS, 0.0)

    def thresholds(self, fit: Fit) -> np.ndarray:
        """The points halfway between a fit's centres, in the image's units."""
        values, centers = self.levels.values, np.unique(fit.centers)
        middles = (centers[:-1] + centers[1:]) / 2
        cuts, firsts = np.unique(self.features.searchsorted(middles, "right"), return_index=True)
        inner = (cuts > 0) & (cuts < values.size)
        cuts, middles = cuts[inner], middles[firsts[inner]]
        with np.errstate(all="ignore"):
            middles = 2 * np.arctanh(middles) / self._gain + self._mean if self._squash else middles
            middles = np.ldexp(middles + self._least, self._exponent)
            return np.clip(middles, values[cuts - 1], np.nextafter(values[cuts], -np.inf))

    def edges(self, thresholds: np.ndarray) -> np.ndarray:
        """Class i holds the levels from ``edges[i]`` up to ``edges[i + 1]``."""
        values = self.levels.values
        return np.concatenate(([0], values.searchsorted(thresholds, "right"), [values.size]))

    def classifier(self, source: Source, thresholds: np.ndarray | None = None) -> Classifier:
        """The classes between thresholds that leave none empty: by default, those of `fit`."""
        thresholds = self.thresholds(self.fit) if thresholds is None else thresholds
        centers = run_means(*self.levels, self.edges(thresholds))
        return Classifier("pillar", self._k, source, centers, Thresholds(thresholds))
