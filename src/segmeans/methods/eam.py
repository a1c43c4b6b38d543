"""Grey segmentation by extended associative memories."""

from dataclasses import dataclass

import numpy as np

from .._arguments import choice
from .._kernels.label.by_thresholds import FEW_FOR_INTEGERS
from .._kernels.label.eam_bytes import eam_of_bytes
from .._kernels.summaries.levels import train_memory
from .._model import Classifier, Labelled, Source
from .._model.rules import Thresholds
from .._pixels import Pixels
from .._summaries.levels import Levels, add_levels, levels_present
from .base import Method

_NAMES = {"prom": "eam", "med": "eam-med"}
_ONE_THREAD_UP_TO = 1 << 22  # Pixels.


@dataclass(frozen=True)
class EAM(Method):
    """Split the levels present into k runs of equal length, and give each pixel the nearest run's centre.

    How often a level occurs plays no part, so a class can end up empty.

    Parameters
    ----------
    operator : "prom" or "med"
        Whether a centre is the mean or the median of its levels.

    References
    ----------
    Guzmán Ramírez, Jiménez, Pérez and Pogrebnyak, "Grayscale Image Segmentation Based on Associative
    Memories", 2011.
    """

    operator: str = "prom"

    def __post_init__(self) -> None:
        choice("operator", self.operator, _NAMES)

    def summarise(self, pixels: Pixels, k: int, source: Source) -> Levels:
        return levels_present(source.grey(pixels), k)

    def add(self, a: Levels, b: Levels, k: int) -> Levels:
        return add_levels(a, b)

    def solve(self, summary: Levels, k: int, source: Source) -> Classifier:
        centers = train_memory(summary.values, k, self.operator == "med")
        return Classifier.of(_NAMES[self.operator], k, source, centers)

    def segment(self, pixels: Pixels, k: int, source: Source, labels: np.ndarray) -> Labelled:
        grey = source.grey(pixels, labels)
        block = grey.in_place() if grey.dtype.char == "B" and grey.size <= _ONE_THREAD_UP_TO else None
        if block is None or k > FEW_FOR_INTEGERS:
            return super().segment(grey, k, source, labels)
        centers, thresholds, counts = np.empty((k, 1)), np.empty(k - 1), np.zeros(k, np.int64)
        found = eam_of_bytes(*block, self.operator == "med", centers, thresholds, labels, counts)
        if found < k:
            centers, thresholds, counts = centers[:found], thresholds[: max(found - 1, 0)], counts[:found]
        return Labelled(Classifier(_NAMES[self.operator], k, source, centers, Thresholds(thresholds)), counts)
