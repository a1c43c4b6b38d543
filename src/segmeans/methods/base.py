"""What every method provides: summarise, add, solve."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .._model import Model, Source
from .._pixels import Pixels


class Method(ABC):
    """A way to fit a `Model`. Pixels arrive already shifted to `source.origin`."""

    @abstractmethod
    def summarise(self, pixels: Pixels, k: int, source: Source) -> Any:
        """A summary of bounded size. `source` is that of the first image, when there are several."""

    @abstractmethod
    def add(self, a: Any, b: Any, k: int) -> Any:
        """The summary of two images, or two blocks of one, from theirs."""

    @abstractmethod
    def solve(self, summary: Any, k: int, source: Source, previous: Model | None = None) -> Model:
        """Fit at most k classes, from dark to light, or else with the ids of the `previous` frame's."""

    def segment(
        self, pixels: Pixels, k: int, source: Source, labels: np.ndarray, previous: Model | None = None
    ) -> tuple[Model, np.ndarray]:
        """Fit one image and fill its flat `labels`. Returns the model and the counts."""
        model = self.solve(self.summarise(pixels, k, source), k, source, previous)
        return model, model._label(pixels, labels)


def dark_to_light(centers: np.ndarray) -> np.ndarray:
    """The order of (k, channels) centres by their mean, then by each channel."""
    return np.lexsort((*centers.T[::-1], (centers / 1024).sum(axis=1)))


def keep_grey_ids(centers: np.ndarray, previous: Model | None) -> np.ndarray:
    """Increasing (k, 1) centres, with those of the previous frame for classes that this one lacks."""
    if previous is None or len(centers) >= previous.k:
        return centers
    from scipy.optimize import linear_sum_assignment

    _, ids = linear_sum_assignment(np.abs(centers / 2 - previous._centers.T / 2))
    kept = previous._centers.copy()
    kept[ids] = centers
    return np.unique(kept)[:, None]
