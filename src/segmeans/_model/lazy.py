"""Labels, counts and pictures of a Dask image, none of them computed."""

import functools
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np

from .._blocks import Blocks, Inside, refuse_out, separately
from .._pixels import Pixels, read_pixels
from .._summaries.levels import count_levels
from .render import Canvas, render
from .segmentation import Segmentation

if TYPE_CHECKING:
    from .model import Model


def segment_lazily(model: "Model", blocks: Blocks) -> Segmentation:
    checked = None
    if model._may_be_rescaled(blocks.array.dtype):  # No single block can tell: it may just be dark.
        checked = separately(functools.partial(_check_scale, model), blocks.sum(_extent, _widest))
    dtype, halo = model._label_dtype, model._recipe.halo if model._recipe else 0
    labels = blocks.map(functools.partial(_label, model), dtype, halo, checked)
    each = labels.map_blocks(
        _count,
        model.k,
        chunks=(*((1,) * count for count in labels.numblocks), (model.k,)),
        new_axis=labels.ndim,
        meta=np.empty((0,) * (labels.ndim + 1), np.int64),
    )
    return Segmentation(
        labels, each.sum(axis=tuple(range(labels.ndim))), model, blocks.layout, blocks.array.dtype
    )


def render_lazily(labels: Any, palette: np.ndarray, canvas: Canvas, out: Any) -> Any:
    refuse_out(out)
    axis = None if canvas.layout.axis is None else canvas.layout.axis % (labels.ndim + 1)
    chunks = list(labels.chunks)
    if axis is not None:
        chunks.insert(axis, (canvas.layout.count,))
    paint = functools.partial(render, palette=palette, canvas=canvas, out=None)
    meta = np.empty((0,) * len(chunks), canvas.dtype)
    return da.map_blocks(paint, labels, new_axis=axis, chunks=tuple(chunks), meta=meta)


def _extent(pixels: Pixels, _: Inside) -> tuple[float, float]:
    return pixels.extent()


def _widest(a: tuple[float, float], b: tuple[float, float]) -> tuple[float, float]:
    return min(a[0], b[0]), max(a[1], b[1])


def _check_scale(model: "Model", extent: tuple[float, float]) -> None:
    model._check_scale(*extent)


def _label(model: "Model", pixels: Pixels, inside: Inside) -> np.ndarray:
    if model._recipe:
        model._recipe.check(pixels)
    labels = np.empty(pixels.size, model._label_dtype)
    model._label(pixels, labels)
    return labels.reshape(pixels.shape)[inside]


def _count(labels: np.ndarray, k: int) -> np.ndarray:
    present, counts = count_levels(read_pixels(labels, channel_axis=None), 1)
    found = np.zeros(k, np.int64)
    found[present[present < k].astype(np.intp)] = counts[present < k]
    return found.reshape((1,) * labels.ndim + (k,))
