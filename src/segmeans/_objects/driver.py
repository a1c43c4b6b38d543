"""The steps from a mask to its objects."""

from typing import Any

import numpy as np

from .._pixels import check_out, is_dask
from .._rehearsal import Kind, StandIn, rehearse
from .inputs import read_image, read_mask
from .options import read_options
from .result import Objects
from .runs import read_runs


def objects(
    mask: Any,
    image: Any = None,
    *,
    connectivity: int | None = None,
    min_area: int = 1,
    opening: int = 0,
    closing: int = 0,
    fill_holes: bool = False,
    split: bool = False,
    neck: float | None = None,
    spacing: Any = None,
    channel_axis: int | str | None = "auto",
    out: np.ndarray | None = None,
) -> Objects:
    """Find, number and measure the connected objects of a mask.

    The mask is opened and then closed. Then holes are filled, objects are split, and small ones are dropped.
    A Dask array is read block by block. The measures are then computed at once, and the labels are lazy.

    Parameters
    ----------
    mask : array_like or Dask array
        2-D or 3-D booleans or integers. Neighbours of equal, non-zero value are one object. The masked
        entries of a `numpy.ma` array are left out: they are not measured, and an object beside them is
        `on_edge`.
    image : array_like, Pillow image or Dask array, optional
        The mask's shape, with or without channels. Its values in each object are measured,
        leaving out pixels that are NaN, infinite, at a float's limit, masked or declared no-data.
    connectivity : int, optional
        Along how many axes neighbours may differ: from 1 (faces only) to the number of axes, the default.
    min_area : int
        Objects of fewer pixels become background.
    opening : int
        Removes whatever a disc or ball of this radius, in pixels, does not fit in: specks, hairs and bridges.
    closing : int
        Fills the background that a disc or ball of this radius, in pixels, does not fit in: cracks and pits.
    fill_holes : bool
        Whether background that an object encloses becomes part of it. With `split`, a gap between round
        things that touch does not.
    split : bool
        Whether to part objects that touch, where they narrow. Every pixel stays in some object.
    neck : float, optional
        How much narrower than the smaller of two parts their neck must be for `split` to cut it, as a share
        of that part's width. The default is 0.06. Larger values cut less, and 1 cuts nothing.
    spacing : float or sequence of float, optional
        A pixel's size along each axis. It sets the units of `Objects.table`, and shapes the split.
    channel_axis : "auto", None or int
        The axis of `image` that holds channels; by default any extra one is the last. Unless this is None, a
        mask of shape (height, width, 1) is 2-D, and one of (height, width, 3 or 4) is refused as a colour
        picture.
    out : int32 array, optional
        Receives the labels.

    Examples
    --------
    >>> found = objects([[1, 1, 0, 0], [1, 1, 0, 7]])
    >>> found.labels.tolist(), found.areas.tolist(), found.boxes.tolist()
    ([[1, 1, 0, 0], [1, 1, 0, 2]], [4, 1], [[0, 0, 2, 2], [1, 3, 2, 4]])
    """
    given = connectivity, min_area, opening, closing, fill_holes, split, neck, spacing
    if is_dask(mask) or is_dask(image):
        from .lazy import lazy_objects

        return lazy_objects(mask, image, given, channel_axis, out)
    mask, left_out = read_mask("mask", mask, image, channel_axis)
    pixels = None if image is None else read_image(image, mask.shape, channel_axis, left_out)
    options = read_options(mask.ndim, *given)
    if out is not None:
        check_out(out, mask.shape, np.int32, mask, *(pixels.inputs if pixels else ()))
    if fill_holes or split or opening or closing:
        rehearse(_rehearsal, Kind(mask.dtype), bool(opening or closing), fill_holes, split)
    pieces = options.pieces(options.runs(mask))
    left_out_runs = None if left_out is None else read_runs(left_out)
    return Objects(pieces, mask.dtype, options.spacing, left_out_runs, pixels, out=out)


def _rehearsal(stand_in: StandIn, smooth: bool, fill_holes: bool, split: bool) -> None:
    objects(stand_in.image, opening=int(smooth), fill_holes=fill_holes, split=split)
