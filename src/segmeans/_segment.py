"""The main entry points."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._arguments import MAX_CLASSES, whole_number
from ._model import Model, Segmentation, Source
from ._model.scale import OneScale
from ._model.segmentation import finish, new_labels
from ._pixels import Pixels, is_dask, read_block, read_pixels
from ._pixels.arrays import is_pillow
from ._summaries.levels import count_levels
from .methods import Method, find_method


def segment(
    image: Any,
    k: int = 2,
    *,
    method: str | Method = "auto",
    mask: Any = None,
    nodata: Any = None,
    channel_axis: int | str | None = "auto",
    channels: str | None = None,
    out: np.ndarray | None = None,
) -> Segmentation:
    """Split an image's pixels into k classes of similar value.

    Parameters
    ----------
    image : array_like, Pillow image or Dask array
        Any real dtype and number of axes. It is never written.
    k : int
        Classes wanted, from 1 to 1,024.
    method : str or an instance from `segmeans.methods`
        "optimal", "eam", "eam-med", "kmeans" or "pillar". "auto" is "optimal" for one channel and "kmeans"
        for more.
    mask : array_like, optional
        Zero or NaN where pixels are left out; the image's shape without channels, or one plane of a stack.
    nodata : number, or one for each channel, optional
        A pixel is left out if all its channels equal this. One channel is enough if the value is negative,
        or is 65,535 in an image of bands. Pixels are also left out if they are NaN, infinite, at the limit
        of float32 or float64, masked, nearly transparent, or an xarray's `_FillValue`.
    channel_axis : "auto", int or None
        "auto" reads 1-D and 2-D arrays as one channel, and otherwise a last axis of 1 to 4 as channels.
        None reads any array as one channel.
    channels : "rgb", "bgr", "rgba", "bgra", "la" or "bands", optional
        By default three channels are RGB, and four of uint8 are RGBA. Four of any other dtype need this
        keyword. Any other number of channels are bands.
    out : array, optional
        Receives the labels: uint8, or uint16 when k is over 255.

    Examples
    --------
    >>> result = segment(np.array([[10, 12], [200, 204]], np.uint8))
    >>> result.labels.tolist(), result.centers.tolist(), result.thresholds.tolist()
    ([[0, 0], [1, 1]], [11.0, 202.0], [106.5])
    """
    k = whole_number("k", k, 1, MAX_CLASSES)
    if type(image) is not np.ndarray and is_dask(image):
        from ._lazy_fit import segment_blocks

        return segment_blocks(image, k, method, (mask, nodata, channel_axis, channels), out)
    pixels = read_pixels(image, mask, nodata, channel_axis, channels)
    chosen = find_method(method, pixels.depth)
    labels, flat = new_labels(pixels, k, out)
    source = Source.of(pixels)
    labelled = chosen.segment(pixels.shifted(source.origin), k, source, flat)
    return finish(Model(labelled.classifier), labelled, pixels, labels, flat)


def fit(
    images: Any,
    k: int = 2,
    *,
    method: str | Method = "auto",
    mask: Any = None,
    nodata: Any = None,
    channel_axis: int | str | None = "auto",
    channels: str | None = None,
) -> Model:
    """Fit one model to an image or to many, in bounded memory. The keywords are those of `segment`.

    Parameters
    ----------
    images : an image, or an iterable of images
        An iterable is read once. Its images may differ in size, but share their channels and scale, and
        `mask` applies to each. Images that are plainly on two scales raise ValueError.

    Examples
    --------
    >>> fit(np.full((4, 4), level, np.uint8) for level in (10, 20, 200)).centers
    array([ 15., 200.])
    """
    k = whole_number("k", k, 1, MAX_CLASSES)
    chosen, source, summary = find_method(method, 1), None, None
    all_blank = True  # So far, every image has had a fourth channel of zeros.
    one_scale = OneScale()
    for number, image in enumerate(_each(images)):
        options = (mask, nodata, channel_axis, channels, source and source.layout)
        if is_dask(image):
            from ._dask import read_blocks
            from ._lazy_fit import find_source, fit_blocks, summarise_blocks

            blocks = read_blocks(image, *options).settled()
            layout = blocks.layout
            chosen = find_method(method, layout.depth)
            if image is images:
                return Model(fit_blocks(blocks, chosen, k)[0])
            source = source or find_source(blocks)
            source.check_kind(blocks.array.dtype)
            one_scale.check(number, _middle_block(blocks))
            part = summarise_blocks(blocks, chosen, k, source)
        else:
            pixels = read_pixels(image, *options)
            layout = pixels.layout
            chosen = find_method(method, layout.depth)
            source = source or Source.of(pixels)
            if image is images:
                return Model(chosen.fit(pixels.shifted(source.origin), k, source))
            source.check_kind(pixels.array.dtype)
            one_scale.check(number, pixels)
            part = chosen.summarise(pixels.shifted(source.origin), k, source)
        if all_blank and source.layout.blank_alpha and layout.alpha:
            # The fourth channel is alpha after all, so the earlier images were transparent. Forget them.
            source, summary = source._replace(layout=layout), None
        all_blank = all_blank and layout.count == 4 and not layout.alpha
        summary = part if summary is None else chosen.add(summary, part, k)
    if source is None:
        raise ValueError("images is empty; pass an image, or an iterable of at least one")
    return Model(chosen.solve(summary, k, source))


def _middle_block(blocks: Any) -> Pixels:
    """One block of a Dask image, as a sample of the whole."""
    middle = tuple(count // 2 for count in blocks.array.numblocks)
    mask = None if blocks.mask is None else blocks.mask.blocks[middle].compute()[..., 0]
    return read_block(blocks.array.blocks[middle].compute(), mask, blocks.layout)


def _each(images: Any) -> Iterable[Any]:
    """The images of an iterable. Sequences of numbers, nested or not, are one image, as they are to NumPy."""
    first = images
    while isinstance(first, list | tuple | range | array | bytearray) and first:
        first = first[0]
    protocols = ("__array__", "__array_interface__", "__cuda_array_interface__", "__dlpack__")
    single = np.isscalar(first) or is_pillow(images) or any(hasattr(images, name) for name in protocols)
    return [images] if single or not isinstance(images, Iterable) else images


def histogram(
    image: Any,
    *,
    mask: Any = None,
    nodata: Any = None,
    channel_axis: int | str | None = "auto",
    channels: str | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The levels present in an image, increasing, and how many pixels have each.

    Colour is counted by its luma. The keywords are those of `segment`, but by default an array whose last
    axis is longer than 4 is a volume. Nothing is binned: floats give each distinct value.

    Examples
    --------
    >>> histogram(np.array([7, 3, 7], np.uint8))
    (array([3, 7], dtype=uint8), array([1, 2]))
    """
    shape: Any = getattr(image, "shape", ())
    if isinstance(channel_axis, str) and channel_axis == "auto" and len(shape) > 2 and shape[-1] > 4:
        channel_axis = None if channels is None else -1
    pixels = read_pixels(image, mask, nodata, channel_axis, channels)
    dtype = pixels.array.dtype.newbyteorder("=")
    grey = Source(pixels.layout, dtype, 0).grey(pixels)
    if grey.dtype.kind != "f":
        levels, counts = count_levels(grey, 1)
        return levels.astype(dtype), counts.copy()
    values, keep = grey.block(0, grey.size)
    if pixels.depth == 1:  # float64 cannot hold every int64.
        values = pixels.array.reshape(-1, pixels.layout.count)[:, :1].astype(dtype, copy=False)
    levels, counts = np.unique(values[keep != 0] if keep.size else values, return_counts=True)
    finite = np.isfinite(levels)  # They all are, unless another thread is changing the pixels.
    return levels[finite], counts[finite]
