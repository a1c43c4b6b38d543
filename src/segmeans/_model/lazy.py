"""Labels, counts and pictures of a Dask image, none of them computed."""

import functools
import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import dask
import dask.array as da
import numpy as np

from .._dask import Blocks, Place, on_demand, read_blocks, refuse_out
from .._dask.sums import one_each
from .._drawing.render import Canvas, render
from .._kernels.label.counts import count_labels
from .._pixels import Pixels
from .._summaries.survey import Tally, tally_classes
from .applying import class_means, prepared
from .classifier import Classifier, Labelled, label_dtype
from .scale import Evidence, ScaleCheck, scale_check
from .segmentation import Segmentation

if TYPE_CHECKING:
    from .model import Model


class LazySegmentation(Segmentation):
    """One whose labels are a Dask array."""

    _left_out: Any = None  # Where pixels were left out, if the labels do not tell.

    def _class_mask(self, label: int) -> Any:
        left_out = self.labels == self.ignored if self._left_out is None else self._left_out
        return da.ma.masked_array(self.labels == label, left_out)

    def render(self, *, fill: Any = None, out: np.ndarray | None = None) -> np.ndarray:
        refuse_out(out)
        labels: Any = self.labels
        canvas = Canvas(self._layout, self._dtype)
        mix = self._mixer(fill)
        palette = mix(self.model._classifier.centers)  # This also checks `fill` at once.
        if self._means is not None:
            palette = on_demand(dask.delayed(mix)(self._means))
        axis = None if canvas.layout.axis is None else canvas.layout.axis % (labels.ndim + 1)
        chunks = list(labels.chunks)
        if axis is not None:
            chunks.insert(axis, (canvas.layout.count,))
        paint, meta = functools.partial(_paint, canvas), np.empty((0,) * len(chunks), canvas.dtype)
        return da.map_blocks(paint, labels, palette=palette, new_axis=axis, chunks=tuple(chunks), meta=meta)


def apply_lazily(
    model: "Model", classifier: Classifier, image: Any, options: tuple[Any, ...], out: Any
) -> Segmentation:
    """`Model.segment` of a Dask image. The `options` are those of `read_blocks`."""
    refuse_out(out)
    blocks = read_blocks(image, *options)
    return label_lazily(model, classifier, blocks, scale_check(classifier, blocks.array.dtype))


def label_lazily(
    model: "Model",
    classifier: Classifier,
    blocks: Blocks,
    scale: ScaleCheck | None = None,
    explained: Callable[[], float] | None = None,
) -> Segmentation:
    k, rule = classifier.k, classifier.rule
    evidence = None
    if scale:  # No single block can tell: it may just be dark.
        evidence = on_demand(blocks.sum(scale.evidence, Evidence.joined))
    job, tiling = functools.partial(_label, classifier, scale), blocks.tiling(rule.halo, rule.grid)
    labels = blocks.map(job, label_dtype(classifier.asked), tiling, evidence)
    chunks, meta = (*one_each(labels.numblocks), (k,)), np.empty((0,) * (labels.ndim + 1), np.int64)
    each = labels.map_blocks(_count, k, chunks=chunks, new_axis=labels.ndim, meta=meta)
    total = means = None
    if rule.within < math.inf:
        total = da.from_delayed(blocks.sum(_kept, operator.add), (), np.int64)
    if not rule.has_centers:
        tally = blocks.sum(functools.partial(_tally, classifier), Tally.__add__, labels[..., None])
        means = da.from_delayed(dask.delayed(class_means)(tally), (k, 1), np.float64)
    labelled = Labelled(classifier, each.sum(axis=tuple(range(labels.ndim))), explained, total, means)
    result = LazySegmentation(labels, model, labelled, blocks.layout, blocks.array.dtype)
    if rule.within < math.inf:
        result._left_out = blocks.map(_left_out, bool, blocks.tiling())
    return result


def _label(
    classifier: Classifier, scale: ScaleCheck | None, place: Place, pixels: Pixels, evidence: Any
) -> np.ndarray:
    classifier = prepared(classifier, pixels)
    if scale and scale.suspects(pixels):
        scale.judge(evidence())
    labels = np.empty(pixels.size, label_dtype(classifier.asked))
    classifier.label(pixels, labels)
    return labels.reshape(pixels.shape)[place.inside]


def _paint(canvas: Canvas, labels: np.ndarray, palette: Any) -> np.ndarray:
    return render(labels, palette() if callable(palette) else palette, canvas, None)


def _left_out(place: Place, pixels: Pixels) -> np.ndarray:
    kept = pixels.where_kept()
    return np.zeros(pixels.shape, bool) if kept is None else ~kept


def _kept(pixels: Pixels) -> np.int64:
    return np.int64(pixels.kept())


def _tally(classifier: Classifier, pixels: Pixels, labels: np.ndarray) -> Tally:
    grey = prepared(classifier, pixels).source.grey(pixels)
    return tally_classes(grey, np.require(labels, None, ("C", "W")).reshape(-1), classifier.k)


def _count(labels: np.ndarray, k: int) -> np.ndarray:
    counts = np.zeros(k, np.int64)
    count_labels(np.require(labels, None, ("C", "W")).reshape(-1), counts)
    return counts.reshape((1,) * labels.ndim + (k,))
