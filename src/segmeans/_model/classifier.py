"""What a `Model` holds, as the rest of the package sees it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.summaries.levels import midpoints
from .._pixels import Pixels
from .rules import NearestCenter, Rule, Thresholds
from .source import Source

_UINT8, _UINT16 = np.dtype(np.uint8), np.dtype(np.uint16)


class Classifier(NamedTuple):
    """Classes, and the one rule that decides between them.

    Attributes
    ----------
    method, asked : the name of the method that fitted it, and the k that it was given
    centers : C-contiguous float64 (k, channels), measured from `source.origin`, with colour as RGB
    """

    method: str
    asked: int
    source: Source
    centers: np.ndarray
    rule: Rule

    @classmethod
    def of(cls, method: str, asked: int, source: Source, centers: np.ndarray) -> "Classifier":
        """One that gives each pixel its nearest centre. On one channel the centres must increase."""
        rule = Thresholds(midpoints(centers)) if centers.shape[1] == 1 else NearestCenter(centers)
        return cls(method, asked, source, centers, rule)

    @property
    def k(self) -> int:
        return len(self.centers)

    def label(self, pixels: Pixels, labels: np.ndarray) -> np.ndarray:
        """Fill flat `labels` and return the counts."""
        if not len(self.centers):
            labels.fill(np.iinfo(labels.dtype).max)
            return np.zeros(0, np.int64)
        return self.rule.label(pixels.shifted(self.source.origin), self.source, labels)


class Labelled(NamedTuple):
    """What is known of an image once its labels are filled.

    Attributes
    ----------
    explained : gives `Segmentation.explained`, where that needs no other pass; it must pickle
    total : the pixels not left out, if that is more than the counts add up to
    means : (k, 1) class means, if the classifier has no centres
    kept_bits : `Pixels.kept_bits`, to tell pixels left out from those beyond `within`, as both get `ignored`
    """

    classifier: Classifier
    counts: np.ndarray
    explained: Callable[[], float] | None = None
    total: int | None = None
    means: np.ndarray | None = None
    kept_bits: np.ndarray | None = None


def label_dtype(asked: int) -> np.dtype:
    return _UINT8 if asked <= 255 else _UINT16
