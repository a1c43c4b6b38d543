"""Runs of pixels, in C order, out of arrays with any strides."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .._kernels.pixels.interleave import copy_triples


def flat_slice(array: np.ndarray, axes: int, start: int, stop: int) -> np.ndarray:
    """Items `start` to `stop` as a contiguous array, as if the first `axes` axes were flattened into one.

    No other items are copied.
    """
    item = array.shape[axes:]
    if array.flags.c_contiguous:
        return array.reshape(-1, *item)[start:stop]
    out = np.empty((stop - start, *item), array.dtype)
    if axes == 2 and item == (3,) and array.strides[1:] != out.strides and _copy_colours(array, start, out):
        return out
    at = 0
    for piece in rectangles(array, axes, start, stop):
        count = piece.size // math.prod(item)
        target = out[at : at + count].reshape(piece.shape)
        if item and item[0] <= 4 and piece.strides[-2:] != target.strides[-2:]:
            for channel in range(item[0]):  # NumPy is slow when its innermost loop is this short.
                target[..., channel] = piece[..., channel]
        else:
            target[...] = piece
        at += count
    return out


def _copy_colours(image: np.ndarray, start: int, out: np.ndarray) -> bool:
    """Fill `out` from a view of a colour picture, if our kernel beats NumPy on it. Returns whether it did."""
    size = image.itemsize
    if size > 8 or not out.size or not image.flags.aligned or any(stride % size for stride in image.strides):
        return False
    steps = tuple(stride // size for stride in image.strides)
    if min(abs(steps[1]), abs(steps[2])) > 4:
        return False  # As in Fortran order, where copying a channel at a time stays in cache.
    # The kernel takes all the memory that the view spans, from its lowest address, as one flat array.
    reaches = [step * (length - 1) for step, length in zip(steps, image.shape, strict=True)]
    lowest = image[tuple(slice(-1, None) if reach < 0 else slice(1) for reach in reaches)].view(f"u{size}")
    source = as_strided(lowest, (sum(map(abs, reaches)) + 1,), (size,), writeable=False)
    origin = -sum(min(reach, 0) for reach in reaches)
    copy_triples(source, origin, steps, image.shape[1], start, out.view(source.dtype))  # type: ignore[arg-type]
    return True


def rectangles(array: np.ndarray, axes: int, start: int, stop: int) -> Iterable[np.ndarray]:
    """The few views that cover items `start` to `stop`, counting over the first `axes` axes, in order."""
    if start >= stop:
        return
    if axes == 0:
        yield array[None]
        return
    if axes == 1:
        yield array[start:stop]
        return
    row = math.prod(array.shape[1:axes])
    (first, head), (last, tail) = divmod(start, row), divmod(stop, row)
    if first == last:
        yield from rectangles(array[first], axes - 1, head, tail)
        return
    if head:
        yield from rectangles(array[first], axes - 1, head, row)
        first += 1
    if first < last:
        yield array[first:last]
    if tail:
        yield from rectangles(array[last], axes - 1, 0, tail)


def write_flat(array: np.ndarray, axes: int, start: int, stop: int, values: np.ndarray) -> None:
    """Write `values` to pixels `start` to `stop` of an array of any layout, as `flat_slice` reads them."""
    flat, at = values.reshape(-1), 0
    for piece in rectangles(array, axes, start, stop):
        piece[...] = flat[at : at + piece.size].reshape(piece.shape)
        at += piece.size
