"""Labels from the nearest of a user's centres on one channel, which may come in any order."""

import math
from fractions import Fraction

import numpy as np

from ..._pixels import Pixels
from ..source import Source
from .nearest import NearestCenter
from .thresholds import label_grey


class NearestLevel(NearestCenter, name="nearest level"):
    """On one channel each class is an interval, so the far faster kernels for thresholds can label it."""

    grey = True

    def __init__(self, anchors: np.ndarray, within: float = math.inf) -> None:
        super().__init__(anchors, within)
        self._cuts, self._names = _intervals(anchors[:, 0], within)
        if self._names.tolist() == list(range(len(anchors))):
            self.thresholds = self._cuts

    def label(self, pixels: Pixels, source: Source, labels: np.ndarray) -> np.ndarray:
        names = self._names.astype(labels.dtype) if self.thresholds is None else None
        found = label_grey(source.grey(pixels), self._cuts, labels, names)
        counts = np.zeros(len(self.anchors) + 1, np.int64)
        counts[self._names] = found
        return counts[:-1]


def _intervals(centers: np.ndarray, within: float) -> tuple[np.ndarray, np.ndarray]:
    """Thresholds, and the label of each interval between them: -1 for those out of every centre's reach."""
    values, owners = np.unique(centers, return_index=True)
    places = list(map(Fraction, values.tolist()))  # Exact fractions, so that rounding cannot decide a tie.
    labels = owners.tolist()
    reach = Fraction(within) if within < math.inf else None
    cuts = []
    names = [] if reach is None else [-1]
    for at, (place, label) in enumerate(zip(places, labels, strict=True)):
        if reach is not None and names[-1] == -1:
            cuts.append(_float_below(place - reach, or_equal=False))
        names.append(label)
        middle = (place + places[at + 1]) / 2 if at + 1 < len(places) else None
        if reach is not None and (middle is None or place + reach < middle):
            cuts.append(_float_below(place + reach, or_equal=True))
            names.append(-1)
        elif middle is not None:
            cuts.append(_float_below(middle, or_equal=label < labels[at + 1]))
    return np.array(cuts, np.float64), np.array(names, np.int64)


def _float_below(bound: Fraction, or_equal: bool) -> float:
    """The greatest float below `bound`, or equal to it if allowed. As a threshold, it cuts exactly there."""
    top = Fraction(np.finfo(np.float64).max)
    near = float(min(max(bound, -top), top))
    return near if near < bound or (or_equal and near == bound) else math.nextafter(near, -math.inf)
