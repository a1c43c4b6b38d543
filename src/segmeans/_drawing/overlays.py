"""Labels drawn over their image. A picture is C-contiguous uint8 RGB, in the labels' shape."""

from typing import Any

import numpy as np

from .._pixels import Layout, Pixels, as_array, check_options, is_dask, read_pixels
from .._pixels.arrays import is_pillow
from .shades import find_window
from .tints import object_tints, tints

OUTLINE = (255, 0, 200)  # Of regions. Few images hold this colour.
_RUNS, _RUN_LENGTH = 256, 251  # The pixels that are sampled to find an image's scale.


def shown_image(image: Any, shape: tuple[int, ...], layout: Layout | None, channels: Any) -> np.ndarray:
    """A new uint8 RGB copy of a user's image, for labels of this shape that came from one with `layout`."""
    pixels = _read(image, shape, layout, channels)
    size, depth = pixels.size, min(pixels.depth, 3)
    order = slice(2, None, -1) if pixels.layout.reversed else slice(depth)
    starts = range(0, size, max(size // _RUNS, _RUN_LENGTH))
    samples = [np.empty((0, depth)), *(pixels.kept_values(at, at + _RUN_LENGTH)[:, order] for at in starts)]
    bands = pixels.depth > 1 and not pixels.layout.colour
    window = find_window(np.concatenate(samples), pixels.array.dtype, bands, 0.1)
    shown = np.empty((size, 3), np.uint8)
    for start in range(0, size, pixels.step):
        stop = min(start + pixels.step, size)
        shown[start:stop] = window.shade(pixels.block(start, stop)[0][:, order])
    return shown.reshape(*shape, 3)


def _read(image: Any, shape: tuple[int, ...], layout: Layout | None, channels: Any) -> Pixels:
    check_options(None, "auto", channels)
    if is_pillow(image):
        pixels = read_pixels(image, channels=channels)
        given = pixels.shape
        if given == shape:
            return pixels
    elif (given := as_array("image", image).shape) == shape:
        return read_pixels(image, None, layout.nodata if layout and layout.count == 1 else None, None)
    elif len(given) == len(shape) + 1:
        for axis in (layout.axis if layout else None), -1, 0:
            if axis is None or tuple(np.delete(given, axis)) != shape:
                continue
            if layout and given[axis] == layout.count:
                return read_pixels(image, None, layout.nodata, axis, channels or layout.channels)
            bgr = layout and layout.reversed and given[axis] in (3, 4)
            return read_pixels(image, channel_axis=axis, channels=channels or ("bgr" if bgr else None))
    raise ValueError(
        f"image has shape {given}; pass one of the labels' shape, {shape}, with or without channels"
    )


def in_memory(labels: Any) -> np.ndarray:
    """Labels to draw. Lazy ones are refused, since drawing would compute them all."""
    if is_dask(labels):
        raise TypeError(
            "the labels are a Dask array, which would be loaded whole; "
            "draw result.model.segment(part.compute()) for a part of the image"
        )
    return np.asarray(labels)


def tint_classes(picture: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Mix each of k classes half and half with its tint, in place. Other labels stay as they are."""
    halves, flat, colours = tints(k + 1) // 2, labels.reshape(-1), picture.reshape(-1, 3)
    for start in range(0, flat.size, 1 << 16):
        some, part = flat[start : start + (1 << 16)], colours[start : start + (1 << 16)]
        others = np.flatnonzero(some >= k)
        mixed = (part >> 1) + halves.take(some, axis=0, mode="clip")
        mixed[others] = part[others]
        part[...] = mixed
    return picture


def outline_regions(picture: np.ndarray, labels: np.ndarray, colour: Any = OUTLINE) -> np.ndarray:
    """Draw a line one pixel wide between different labels, in place."""
    picture.reshape(-1, picture.shape[-1])[np.flatnonzero(_borders(labels, both_sides=False))] = colour
    return picture


def outline_objects(picture: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Give each object's outermost pixels its tint, in place. Label 0 is the background."""
    edges = np.flatnonzero(_borders(labels, both_sides=True) & (labels != 0))
    picture.reshape(-1, 3)[edges] = object_tints(labels.take(edges))
    return picture


def _borders(labels: np.ndarray, both_sides: bool) -> np.ndarray:
    """Where a label differs from the one above or to its left, within each slice of a volume."""
    borders = np.zeros(labels.shape, bool)
    for before, after in (np.s_[..., :-1], np.s_[..., 1:]), (np.s_[..., :-1, :], np.s_[..., 1:, :]):
        differs = labels[before] != labels[after]
        borders[after] |= differs
        if both_sides:
            borders[before] |= differs
    return borders
