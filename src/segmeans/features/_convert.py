"""`convert`: an image in a colour space. The spaces themselves are in `recipe`."""

from typing import Any

import numpy as np

from .._kernels.pixels.planes import new_planes
from .._pixels import read_pixels
from .._pixels.arrays import is_pillow
from .._threads import over_slices
from .recipe import check_space, colour_recipe


def convert(
    image: Any,
    space: str,
    *,
    hue: str = "circular",
    max_value: float | None = None,
    channel_axis: int | str | None = "auto",
    channels: str | None = None,
) -> np.ndarray:
    """An sRGB image in another colour space: the very features that the methods cluster.

    Parameters
    ----------
    image : array_like or Pillow image
    space : "native", "hsv", "hsl", "lab", "hybrid" or "chroma"
        "lab" is CIELAB under D65, "hybrid" is "hsl" followed by "lab", and "native" is the channels as they
        are. So is any space of a single channel, and "hybrid" of bands that are not colour. "chroma" has no
        brightness: it is each channel's share of their sum, less a third, over √2.
    hue : "circular" or "linear"
        "linear" gives hue, saturation and lightness or value, each from 0 to 1. "circular" replaces the first
        two by chroma times the cosine and the sine of the hue, so that similar colours are always close.
    max_value : float, optional
        The value of white: by default 255 for uint8, 65,535 for uint16 and 1 for floats.
    channel_axis, channels
        As in `segmeans.segment`, except that a 1-D or 2-D array whose last axis is 3 or 4 long needs
        `channel_axis`: -1 for colours, or None for a grey image.

    Returns
    -------
    array
        Features along the image's channel axis, NaN for a pixel that is left out. They are float32, except
        that channels kept as they are come as float64, without alpha, colour in the order red, green, blue.

    Examples
    --------
    >>> convert(np.array([[[0, 255, 255]]], np.uint8), "hsl", hue="linear").tolist()
    [[[0.5, 1.0, 0.5]]]
    """
    check_space(space, hue, max_value)
    pixels = read_pixels(image, None, None, channel_axis, channels)
    guessed_grey = channel_axis == "auto" and pixels.layout.axis is None and not is_pillow(image)
    if guessed_grey and space != "native" and pixels.shape[-1] in (3, 4):
        raise ValueError(
            f"channel_axis is 'auto', but an array of shape {pixels.shape} can be read two ways; "
            "pass channel_axis=-1 for colours, or None for a grey image"
        )
    recipe = colour_recipe(pixels, pixels.array.dtype, space, hue, max_value)
    dims = recipe.dims if recipe else pixels.depth
    out = np.empty((pixels.size, dims), np.float32 if recipe else np.float64)

    def job(start: int, stop: int) -> None:
        if recipe:
            planes = new_planes(dims, stop - start, np.float32)
            keep = recipe.fill(pixels, start, stop, planes)
            for axis in range(dims):  # NumPy is slow when its innermost loop is short.
                out[start:stop, axis] = planes[axis, : stop - start]
        else:
            values, keep = pixels.block(start, stop)
            out[start:stop] = values[:, pixels.bands]
        if keep.size:
            out[start:stop][keep == 0] = np.nan

    list(over_slices(job, pixels.size, recipe.step if recipe else pixels.step, dims))
    axis = pixels.layout.axis
    return (
        out.reshape(pixels.shape) if axis is None else np.moveaxis(out.reshape(*pixels.shape, dims), -1, axis)
    )
