"""The steps from a mask to its objects."""

from typing import Any

import numpy as np

from .._arguments import real_number, whole_number
from .._pixels import Pixels, as_array, check_out, read_pixels
from .._pixels.arrays import as_mask, from_pillow, is_pillow
from .._pixels.layout import RGB
from . import holes
from .measures import find_intensities
from .pieces import Pieces, find_pieces
from .result import Objects
from .runs import Runs, read_runs
from .splitting import split_pieces


def objects(
    mask: Any,
    image: Any = None,
    *,
    connectivity: int | None = None,
    min_area: int = 1,
    fill_holes: bool = False,
    split: bool = False,
    spacing: Any = None,
    channel_axis: int | str | None = "auto",
    out: np.ndarray | None = None,
) -> Objects:
    """Find, number and measure the connected objects of a mask.

    Holes are filled first, then objects are split, then small ones are dropped.

    Parameters
    ----------
    mask : array_like
        2-D or 3-D booleans or integers. Neighbours of equal, non-zero value are one object. The masked
        entries of a `numpy.ma` array are left out: they are not measured, and an object beside them is
        `on_edge`.
    image : array_like or Pillow image, optional
        The mask's shape, with or without channels. Its mean, least and greatest value in each object are
        measured, leaving out pixels that are NaN, infinite, at a float's limit, masked or declared no-data.
    connectivity : int, optional
        Along how many axes neighbours may differ: from 1 (faces only) to the number of axes, the default.
    min_area : int
        Objects of fewer pixels become background.
    fill_holes : bool
        Whether background that an object encloses becomes part of it. With `split`, a gap between round
        things that touch does not.
    split : bool
        Whether to part objects that touch, where they narrow. Every pixel stays in some object.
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
    given, mask = mask, _read_mask(mask, image, channel_axis)
    left_out = given.mask.reshape(mask.shape) if np.ma.is_masked(given) else None
    pixels = None if image is None else _read_image(image, mask.shape, channel_axis, left_out)
    axes = mask.ndim
    connectivity = axes if connectivity is None else whole_number("connectivity", connectivity, 1, axes)
    min_area = whole_number("min_area", min_area, 0)
    for name, flag in ("fill_holes", fill_holes), ("split", split):
        if not isinstance(flag, bool | np.bool_):
            raise TypeError(f"{name} is {flag!r}; pass True or False")
    steps = None if spacing is None else _read_spacing(spacing, axes)
    if out is not None:
        check_out(out, mask.shape, np.int32, mask, *(pixels.inputs if pixels else ()))

    def find_parts(runs: Runs) -> Pieces:
        return split_pieces(find_pieces(runs, connectivity), connectivity, steps or (1.0,) * axes)

    runs = read_runs(mask)
    if fill_holes:
        runs = holes.fill_holes(runs, find_parts if split else None)
    pieces = find_parts(runs) if split else find_pieces(runs, connectivity)
    if min_area > 1:
        pieces = pieces.only(pieces.sizes() >= min_area)
    intensities = None if pixels is None else find_intensities(pieces, pixels)
    layout = RGB._replace(axis=pixels.layout.axis) if pixels else None
    left_out_runs = None if left_out is None else read_runs(left_out)
    labels = None if out is None else pieces.paint(out)
    return Objects(pieces, mask.dtype, steps, intensities, layout, labels, left_out_runs)


def _read_mask(given: Any, image: Any, channel_axis: Any) -> np.ndarray:
    mask = as_mask(np.asarray(given) if _is_label_map(given) else given)
    if mask.dtype.kind == "f":
        raise TypeError(
            f"mask has dtype {mask.dtype}; pass booleans or integers, such as image > threshold, "
            "or mask.astype(int) if it holds labels"
        )
    # A last axis of length 1 is a channel, as it is to `segment`, unless the image has its own channels too.
    one_channel = mask.shape[2:][-1:] == (1,) and channel_axis is not None and np.ndim(image) <= mask.ndim
    if one_channel:
        mask = mask[..., 0]
    if mask.ndim not in (2, 3):
        raise ValueError(f"mask has shape {mask.shape}; pass a 2-D image or a 3-D volume, without channels")
    auto = isinstance(channel_axis, str) and channel_axis == "auto"
    if not auto and channel_axis is not None:
        whole_number("channel_axis", channel_axis, -mask.ndim - 1, mask.ndim)
        if np.ndim(image) != mask.ndim + 1:
            raise ValueError(
                f"channel_axis is {channel_axis!r}, but only an image can have channels, on an axis that the "
                "mask lacks; pass such an image, or channel_axis=None"
            )
    if mask.ndim == 3 and not one_channel and (is_pillow(given) or (auto and mask.shape[2] in (3, 4))):
        raise ValueError(
            f"mask has shape {mask.shape}, like a colour picture; pass one value a pixel, such as "
            "segment(picture).labels == 0, or channel_axis=None if it is a volume"
        )
    return mask


def _is_label_map(mask: Any) -> bool:
    """Whether it is a palette image in colour. Its indices are then labels, which the colours show."""
    if not (is_pillow(mask) and mask.mode == "P"):
        return False
    palette = mask.getpalette() or []
    return not palette or any(len(set(palette[3 * at : 3 * at + 3])) > 1 for _, at in mask.getcolors())


def _read_image(image: Any, shape: tuple[int, ...], channel_axis: Any, left_out: np.ndarray | None) -> Pixels:
    """Every channel is measured as it is, whatever it means."""
    if is_pillow(image):
        image = from_pillow(image)[0]
    array = as_array("image", image)
    if isinstance(channel_axis, str):
        channel_axis = -1 if array.ndim > len(shape) else None
    rest = array.shape if channel_axis is None else np.delete(array.shape, channel_axis)
    if tuple(rest) != shape:
        raise ValueError(
            f"image has shape {array.shape}; pass one of the mask's shape, {shape}, with any channels last "
            "or on the axis that channel_axis names"
        )
    kept = None if left_out is None else ~left_out
    return read_pixels(image, kept, channel_axis=channel_axis, channels="bands")


def _read_spacing(spacing: Any, axes: int) -> tuple[float, ...]:
    given = spacing.tolist() if isinstance(spacing, np.ndarray) else spacing
    steps = given if isinstance(given, list | tuple) else [given] * axes
    if len(steps) != axes:
        raise ValueError(f"spacing is {spacing!r}; pass a number, or one for each of the mask's {axes} axes")
    return tuple(real_number("spacing", step, 1e-50, 1e50) for step in steps)  # So that volumes stay finite.
