"""The mask and the image as Dask arrays, and how a block of them is read."""

from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from ..._dask import Box, Place
from ..._dask.blocks import known_array
from ..._pixels import Layout, Pixels, declared_nodata, is_dask, read_block
from ..inputs import read_image, read_mask
from ..runs import MOST, Runs
from .job import Settings
from .scattered import box_shape


class LazyImage(NamedTuple):
    array: Any  # With a last axis of channels.
    layout: Layout


def lazy_mask(mask: Any, image: Any, channel_axis: Any) -> Any:
    """A checked mask of two or three axes. Its blocks may be masked arrays. One in memory is one block."""
    if is_dask(mask):
        mask = known_array("mask", mask)
        checked, _ = read_mask("mask", _stand_in(mask), image, channel_axis)
        mask = mask if mask.ndim == checked.ndim else mask[..., 0]
    else:
        mask = _in_one_block(*read_mask("mask", mask, image, channel_axis))
    if mask.shape[-1] > MOST:
        raise ValueError(f"mask has shape {mask.shape}; pass rows of at most {MOST:,} pixels")
    return mask


def lazy_image(image: Any, shape: tuple[int, ...], channel_axis: Any) -> LazyImage:
    """A checked image for a mask of this shape."""
    if is_dask(image):
        array = known_array("image", image)
        layout = read_image(_stand_in(array), shape, channel_axis, None).layout
        layout = layout._replace(declared=declared_nodata(image))
        array = array if layout.axis is None else da.moveaxis(array, layout.axis, -1)
    else:
        pixels = read_image(image, shape, channel_axis, None)
        array, layout = _in_one_block(pixels.array, pixels.hidden), pixels.layout
    return LazyImage(array[..., None] if layout.axis is None else array, layout)


def _stand_in(array: Any) -> np.ndarray:
    """An array of the same shape and dtype that takes no memory."""
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)


def _in_one_block(array: np.ndarray, hidden: np.ndarray | None) -> Any:
    return da.from_array(array if hidden is None else np.ma.array(array, mask=hidden), -1, name=False)


def own_runs(mask: np.ndarray, place: Place, settings: Settings) -> Runs:
    """The runs of a block's own pixels, opened and closed with the help of its halo."""
    runs = settings.options.runs(_checked_block(mask, settings))
    shape = box_shape(place.inside)
    if shape == runs.shape:
        return runs
    *spans, columns = place.inside
    own_rows = np.zeros(runs.shape[:-1], bool)
    own_rows[tuple(spans)] = True
    inside = own_rows.ravel()[runs.rows] & (runs.stops > columns.start) & (runs.starts < columns.stop)
    runs = runs.take(np.flatnonzero(inside))
    firsts = np.append(runs.firsts[:-1][own_rows.ravel()], runs.firsts[-1:])
    starts, stops = ((ends - columns.start).clip(0, shape[-1]) for ends in (runs.starts, runs.stops))
    return Runs(shape, firsts, starts, stops, runs.values)


def _checked_block(mask: np.ndarray, settings: Settings) -> np.ndarray:
    """A block of the mask in the stated dtype, with 0 for its masked entries.

    Dask does not hold blocks to the dtype that `map_blocks` or `from_delayed` was told.
    """
    block = np.ma.filled(mask, 0)
    if block.dtype == settings.dtype:
        return block
    converted = block.astype(settings.dtype)
    if not np.array_equal(converted, block):
        raise TypeError(
            f"mask has dtype {settings.dtype}, but a block of it holds {block.dtype} values that do not fit; "
            "pass an array that states its blocks' dtype, as with map_blocks(..., dtype=...)"
        )
    return converted


def masked_entries(mask: Any, inside: Box) -> np.ndarray | None:
    """Which of a block's own pixels are left out, or None if none is."""
    return mask.mask[inside] if np.ma.is_masked(mask) and mask.mask[inside].any() else None


def block_pixels(block: Any, layout: Layout | None, masked: np.ndarray | None) -> Pixels | None:
    """Of a block of the image, if there is an image."""
    if layout is None:
        return None
    return read_block(block, None if masked is None else ~masked, layout)
