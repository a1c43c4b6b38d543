"""Labels from a grey value and the thresholds between classes."""

from typing import Any, Self

import numpy as np

from ..._kernels.label.by_thresholds import FEW_FOR_INTEGERS, classify, classify_by_table
from ..._kernels.summaries.levels import midpoints
from ..._pixels import Pixels
from ..._threads import share_out
from ..source import Source
from .base import Rule, stored_numbers

_FLOAT32, _FLOAT64 = float(np.finfo(np.float32).max), float(np.finfo(np.float64).max)
_RANGES = {
    "B": (0.0, 255.0),
    "H": (0.0, 65535.0),
    "h": (-32768.0, 32767.0),
    "f": (-_FLOAT32, _FLOAT32),
    "d": (-_FLOAT64, _FLOAT64),
}


class Thresholds(Rule, name="thresholds"):
    """A pixel's label is the number of thresholds below its grey value."""

    grey = True
    thresholds: np.ndarray

    def __init__(self, thresholds: np.ndarray) -> None:
        self.thresholds = thresholds

    def label(self, pixels: Pixels, source: Source, labels: np.ndarray) -> np.ndarray:
        return label_grey(source.grey(pixels), self.thresholds, labels)

    def renumbered(self, ids: np.ndarray, centers: np.ndarray) -> Rule | None:
        return Thresholds(midpoints(centers))

    def to_json(self) -> dict[str, Any]:
        return {"thresholds": self.thresholds.tolist()}

    @classmethod
    def from_json(cls, stored: dict[str, Any], centers: np.ndarray) -> Self:
        thresholds = stored_numbers(stored, "thresholds", (max(len(centers) - 1, 0),))
        if (thresholds[1:] < thresholds[:-1]).any():
            raise ValueError("the thresholds do not increase")
        return cls(thresholds)


class GivenThresholds(Thresholds, name="given thresholds"):
    """Thresholds that a user gave. They have no centres, layout or scale, so each image supplies those."""

    has_centers = False


def label_grey(
    pixels: Pixels, thresholds: np.ndarray, labels: np.ndarray, names: np.ndarray | None = None
) -> np.ndarray:
    """Fill flat `labels` from one channel, and return how many pixels each interval between thresholds has.

    An interval's label is its number, or else its entry in `names`, which has the labels' dtype.
    """
    size, cuts, dtype = pixels.size, thresholds.size, pixels.dtype
    lowest, highest = _RANGES[dtype.char]
    kernel = classify_by_table if cuts > FEW_FOR_INTEGERS and highest < 2**16 else classify
    cost = 0.025 * dtype.itemsize + 0.01 * (cuts if cuts < 64 else 64)
    counts = np.zeros(cuts + 1, np.int64)
    if block := pixels.one_block(cost):
        values, keep = block
        kernel(values, keep, thresholds, names, lowest, highest, labels, counts)
        return counts

    def job(start: int, stop: int) -> np.ndarray:
        counts = np.zeros(cuts + 1, np.int64)
        for at, end, values, keep in pixels.blocks(start, stop):
            kernel(values, keep, thresholds, names, lowest, highest, labels[at:end], counts)
        return counts

    return sum(share_out(job, size, cost), counts)
