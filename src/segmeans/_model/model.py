"""The public face of a classifier."""

import os
from typing import Any

import numpy as np

from .. import _drawing
from .._pixels import is_dask, read_pixels
from . import files, given
from .applying import apply, prepared
from .classifier import Classifier
from .scale import scale_check
from .segmentation import Segmentation, finish, new_labels
from .source import Source


class Model:
    """Classes, and the rule that decides between them.

    Get one from `fit`, `learn`, a result's `model`, `Model.load`, `Model.from_centers` or
    `Model.from_thresholds`. A model never changes, can be shared between threads, and pickles.
    """

    __slots__ = ("_classifier",)

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier

    @classmethod
    def from_centers(
        cls, centers: Any, *, space: str = "native", within: float | None = None, channels: str | None = None
    ) -> "Model":
        """A model that gives each pixel the nearest of your own centres. Labels follow their order.

        Parameters
        ----------
        centers : (k,) or (k, channels) numbers, or k strings like "#c8102e"
            In the units of the images to come. Strings are 8-bit.
        space : "native", "hsv", "hsl", "lab", "hybrid" or "chroma"
            Where distances are measured. For a colour space, white is 1 if the centres are floats up to 1,
            65,535 if they are uint16 or pass 255, and otherwise 255. "chroma" ignores brightness, so it holds
            a colour in shade. Its distances run from 0 to 1.
        within : float, optional
            A pixel farther than this from every centre, in the space's units, gets the label `ignored`. It
            still counts in the total, so `fractions` says how much of the image matched.
        channels : "rgb", "bgr", "rgba", "bgra", "la" or "bands", optional
            What the columns of `centers` hold, and by default the channels of the images to come. Unless it
            is given, three columns are RGB and any other number are bands. Alpha plays no part in a centre.

        Examples
        --------
        >>> pixels = np.uint8([[[200, 20, 40], [0, 90, 0]]])
        >>> result = Model.from_centers(["#c8102e"], within=30).segment(pixels)
        >>> result.labels.tolist(), result.fractions.tolist()
        ([[0, 255]], [0.5])
        """
        return cls(given.from_centers(centers, space, within, channels))

    @classmethod
    def from_thresholds(cls, thresholds: Any) -> "Model":
        """A model whose label is the number of these increasing thresholds below a pixel's grey value.

        It takes any image, and colour by its luma. A result's `centers` are the class means of its own image,
        and NaN for an empty class; the model's own are all NaN.

        Examples
        --------
        >>> result = Model.from_thresholds([-500, 200]).segment(np.int16([-1000, -900, 40]))
        >>> result.labels.tolist(), result.centers.tolist()
        ([0, 0, 1], [-950.0, 40.0, nan])
        """
        return cls(given.from_thresholds(thresholds))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Read a saved model. A damaged, foreign or newer file raises ValueError."""
        return cls(files.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON. An existing file is replaced whole, or not at all."""
        files.save(self._classifier, path)

    def __repr__(self) -> str:
        return f"<Model of {self.k} classes by {self.method!r}>"

    def _repr_html_(self) -> str:
        source = self._classifier.source
        return _drawing.show_classes(self, source.dtype, source.layout)

    @property
    def method(self) -> str:
        """The name of the method that fitted it, or "learned", "centers" or "thresholds"."""
        return self._classifier.method

    @property
    def k(self) -> int:
        """The number of classes."""
        return self._classifier.k

    @property
    def centers(self) -> np.ndarray:
        """float64 in the fitted image's units and channel order: (k,) for one channel, else (k, channels)."""
        source = self._classifier.source
        return source.shown(self._classifier.centers, source.layout)

    @property
    def thresholds(self) -> np.ndarray | None:
        """The k - 1 grey values between classes, when grey alone decides the label."""
        thresholds = self._classifier.rule.thresholds
        return None if thresholds is None else thresholds + float(self._classifier.source.origin)

    def segment(
        self,
        image: Any,
        *,
        mask: Any = None,
        nodata: Any = None,
        channel_axis: int | str | None = "auto",
        channels: str | None = None,
        out: np.ndarray | None = None,
    ) -> Segmentation:
        """Label an image without refitting or rescaling. The keywords are those of `segmeans.segment`.

        `nodata`, `channel_axis` and `channels` default to those of the fitted image. An image that is plainly
        on another scale raises ValueError.
        """
        classifier, source = self._classifier, source_of(self)
        options = (mask, nodata, channel_axis, channels, source and source.layout)
        if is_dask(image):
            from .lazy import apply_lazily

            return apply_lazily(self, classifier, image, options, out)
        pixels = read_pixels(image, *options)
        labels, flat = new_labels(pixels, classifier.asked, out)
        classifier = prepared(classifier, pixels)
        if (scale := scale_check(classifier, pixels.array.dtype)) and scale.suspects(pixels):
            scale.judge(scale.evidence(pixels))
        return finish(self, apply(classifier, pixels, flat), pixels, labels, flat)


def source_of(model: Model) -> Source | None:
    """The kind of image that a model is for; None if it takes any."""
    return model._classifier.source if model._classifier.rule.has_centers else None
