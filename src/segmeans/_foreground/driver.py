"""The steps from an image to its mask."""

from typing import Any

import numpy as np

from .._arguments import choice, real_number
from .._heap import keep_memory
from .._pixels import Pixels, check_out, is_dask, read_pixels
from .._rehearsal import Kind, StandIn, rehearse
from .contrast import count_strong, is_strong
from .drawn import drawn_value, ink_on_nothing, mark_value, two_values
from .pieces import PIXELS, cut_plane, is_sure, mean_confidence
from .strips import STRIP, ImagePlanes, check_sides, find_scale, in_memory, sorted_sample
from .survey import survey

_WORKING_BYTES = 8  # At most, for each pixel of a layer.


def foreground(
    image: Any,
    *,
    polarity: str = "auto",
    size: float | None = None,
    min_contrast: float | None = None,
    mask: Any = None,
    nodata: Any = None,
    channel_axis: Any = "auto",
    channels: str | None = None,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """Find what stands out from its own surroundings: ink, nuclei, parts on a belt.

    Parameters
    ----------
    image : array_like, Pillow image or Dask array
        Grey or colour, in any real dtype and range. It is never written. The planes of a volume share one
        polarity, and each is judged with its neighbours.
    polarity : "auto", "dark" or "bright"
        Whether the foreground is darker or brighter than its surroundings.
    size : float, optional
        About how many pixels wide the things are. It settles whether a cell or the specks in it are meant.
    min_contrast : float, optional
        In the image's units. A thing that differs less than this from its surroundings is background.
    mask, nodata, channel_axis, channels
        As in `segment`. Pixels left out are False, and their values sway nothing.
    out : ndarray of bool, optional
        Receives the result.

    Returns
    -------
    ndarray of bool
        In the image's shape without channels. All False for a blank image, or one of noise or shading alone.
        For a Dask array, which is read several times during the call, it is lazy.

    Examples
    --------
    >>> page = np.tile(np.linspace(60, 240, 200), (40, 1))
    >>> page[10:30, 20:23] /= 2
    >>> page[10:30, 170:173] /= 2
    >>> int(foreground(page).sum())
    120
    """
    choice("polarity", polarity, ("auto", "dark", "bright"))
    if size is not None:
        size = real_number("size", size, 1)
    least = 0.0 if min_contrast is None else real_number("min_contrast", min_contrast, 0)
    if is_dask(image):
        from .lazy import lazy_foreground

        return lazy_foreground(image, (mask, nodata, channel_axis, channels), out, polarity, size, least)
    pixels = read_pixels(image, mask, nodata, channel_axis, channels)
    check_sides(pixels.shape)
    if out is None:
        out = np.empty(pixels.shape, bool)
    else:
        check_out(out, pixels.shape, bool, *pixels.inputs)
    if pixels.size:
        rehearse(_rehearsal, Kind.of(pixels))
        _fill(np.asarray(out), pixels.shifted(pixels.find_origin()), polarity, size, least)
    return out


def _rehearsal(stand_in: StandIn) -> None:
    foreground(stand_in.image, **stand_in.reading)
    foreground(stand_in.image[:1, :1], **stand_in.reading)  # A flat image is searched for its range.


def _fill(out: np.ndarray, pixels: Pixels, polarity: str, size: float | None, least: float) -> None:
    sample, total = sorted_sample(pixels), in_memory(pixels)
    if pixels.layout.alpha and (colour := ink_on_nothing(sample, total)) is not None:
        mark_value(pixels, colour, out)
        return
    planes = ImagePlanes(pixels, find_scale(sample, total))
    keep_memory(_WORKING_BYTES * (planes.layers * planes.height * planes.width + 3 * STRIP))
    surveyed = survey(planes, polarity, size)
    if values := two_values(sample, total):
        mark_value(pixels, drawn_value(values, surveyed.verdict.bright, least), out)
        return
    masks, whole = np.atleast_2d(out.view(np.uint8)), (slice(0, planes.height), slice(0, planes.width))
    for plane, index in enumerate(np.ndindex(masks.shape[:-2])):
        pieces, sums = cut_plane(planes, plane, surveyed.rules(plane), *whole)
        kept = is_sure(sums, mean_confidence(sums))
        if least:
            kept &= is_strong(count_strong(pieces, planes, plane, least), sums[:, PIXELS])
        pieces.renamed(kept - 1).paint(masks[index].reshape(planes.height, planes.width))
