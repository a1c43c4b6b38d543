"""Segmenting video, frame by frame."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from .._arguments import MAX_CLASSES, whole_number
from .._model import Classifier, Model, Segmentation, Source
from .._model.segmentation import finish, new_labels
from .._pixels import Pixels, check_options, is_dask, read_pixels
from .._pixels.arrays import as_mask
from ..methods import Method, find_method
from .first_frame import rehearse_stream
from .following import follow


class Segmenter:
    """Segment frames so that a class keeps its id, and a still scene does not flicker.

    Colour k-means and Pillar start from the last frame's centres. A fresh search runs beside that, and takes
    over when it is 3% better, so a scene cut is recovered from in the same frame. Optimal thresholds stay put
    until new ones would gain 1%, and EAM's are found anew in each frame.

    A frame with too few distinct values leaves some classes empty, and a blank one is then forgotten. A
    change of size keeps the ids; a change of dtype or in the number of channels starts afresh.

    The first frame compiles or loads all that a later one of its dtype and layout could need.

    The parameters are those of `segment`. Use one `Segmenter` for each stream.

    Examples
    --------
    >>> segmenter = Segmenter(2)
    >>> segmenter(np.array([[10, 200]], np.uint8)).labels.tolist()
    [[0, 1]]
    >>> segmenter(np.array([[190, 190]], np.uint8)).labels.tolist()
    [[1, 1]]
    """

    def __init__(
        self,
        k: int = 2,
        *,
        method: str | Method = "auto",
        mask: Any = None,
        nodata: Any = None,
        channel_axis: int | str | None = "auto",
        channels: str | None = None,
    ) -> None:
        self._k = whole_number("k", k, 1, MAX_CLASSES)
        find_method(method, 1)
        check_options(nodata, channel_axis, channels)
        if mask is not None and not is_dask(mask):
            as_mask(mask)
        import_module("scipy.optimize")  # Matching ids needs it. Now is a better time than the first cut.
        self._method, self._mask, self._options = method, mask, (nodata, channel_axis, channels)
        self._ready: tuple[np.dtype, int] | None = None  # The dtype and channels of the last frame.
        self.reset()

    @property
    def model(self) -> Model | None:
        """The model of the last frame; None before the first."""
        return self._model

    def reset(self) -> None:
        """Forget every frame so far."""
        self._model: Model | None = None
        self._previous: Classifier | None = None
        self._has_alpha = False

    def __call__(self, frame: Any, *, mask: Any = None, out: np.ndarray | None = None) -> Segmentation:
        """Segment the next frame. A `mask` replaces the constructor's, for this frame.

        With a contiguous `out`, nothing the size of a frame is allocated.
        """
        mask = self._mask if mask is None else mask
        pixels = read_pixels(frame, mask, *self._options)
        if self._has_alpha and pixels.layout.blank_alpha:  # In this stream, that is a transparent frame.
            pixels = read_pixels(frame, mask, *self._options[:2], "rgba")
        result = self._follow(pixels, out)
        if self._ready != (pixels.array.dtype, pixels.layout.count):
            rehearse_stream(_start, find_method(self._method, pixels.depth), pixels, self._k)
            self._ready = pixels.array.dtype, pixels.layout.count
        return result

    def _follow(self, pixels: Pixels, out: np.ndarray | None = None) -> Segmentation:
        """Segment a checked frame, going on from the last if there was one like it."""
        labels, flat = new_labels(pixels, self._k, out)
        source, method = Source.of(pixels), find_method(self._method, pixels.depth)
        if (previous := self._previous) and _continues(previous.source, source):
            source = source._replace(origin=previous.source.origin)
            labelled = follow(method, pixels.shifted(source.origin), self._k, source, flat, previous)
        else:
            labelled = method.segment(pixels.shifted(source.origin), self._k, source, flat)
        self._model, self._has_alpha = Model(labelled.classifier), self._has_alpha or pixels.layout.alpha
        if np.count_nonzero(labelled.counts) > 1:
            self._previous = labelled.classifier
        return finish(self._model, labelled, pixels, labels, flat)


def _start(method: Method, k: int) -> Callable[[Pixels], Segmentation]:
    """A new stream, which does not rehearse."""
    return Segmenter(k, method=method)._follow


def _continues(before: Source, now: Source) -> bool:
    """Whether two frames are alike enough to share centres. 64-bit integers must share an origin too."""
    alike = before.layout.depth == now.layout.depth and before.dtype == now.dtype
    return alike and abs(now.origin - before.origin) <= 2**40
