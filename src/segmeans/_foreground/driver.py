"""The steps from an image to its mask."""

from typing import Any

import numpy as np

from .._arguments import choice, real_number
from .._objects.runs import MOST
from .._pixels import check_out, read_pixels
from .._rehearsal import Kind, StandIn, rehearse
from .contrast import strong_pieces
from .drawn import ink_on_nothing, mark_value, two_values
from .pieces import cut_plane
from .strips import ImagePlanes
from .survey import survey
from .tiles import summarise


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
    image : array_like or Pillow image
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
    pixels = read_pixels(image, mask, nodata, channel_axis, channels)
    if max(pixels.shape[-2:]) > MOST // 2:
        raise ValueError(f"image has shape {pixels.shape}; pass sides of at most {MOST // 2:,} pixels")
    if out is None:
        out = np.empty(pixels.shape, bool)
    else:
        check_out(out, pixels.shape, bool, *pixels.inputs)
    if pixels.size:
        rehearse(_rehearsal, Kind.of(pixels))
        _fill(np.asarray(out), ImagePlanes(pixels.shifted(pixels.find_origin())), polarity, size, least)
    return out


def _rehearsal(stand_in: StandIn) -> None:
    foreground(stand_in.image, **stand_in.reading)
    foreground(stand_in.image[:1, :1], **stand_in.reading)  # A flat image is searched for its range.


def _fill(out: np.ndarray, planes: ImagePlanes, polarity: str, size: float | None, least: float) -> None:
    if (colour := ink_on_nothing(planes)) is not None:
        mark_value(planes.pixels, colour, out)
        return
    surveyed = survey(summarise(planes), polarity, size)
    if values := two_values(planes):
        low, high = values
        wanted = high if surveyed.bright else low
        mark_value(planes.pixels, wanted if high - low >= least else np.nan, out)
        return
    masks = np.atleast_2d(out.view(np.uint8))
    for plane, index in enumerate(np.ndindex(masks.shape[:-2])):
        pieces, kept = cut_plane(planes, plane, surveyed.rules(plane))
        if least:
            kept &= strong_pieces(pieces, planes, plane, least)
        pieces.renamed(kept - 1).paint(masks[index].reshape(planes.height, planes.width))
