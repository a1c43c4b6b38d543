"""Checks of the masks, images and spacings that objects are found and measured in."""

from typing import Any

import numpy as np

from .._arguments import real_number, whole_number
from .._pixels import Pixels, as_array, read_pixels
from .._pixels.arrays import as_mask, from_pillow, is_pillow


def read_mask(name: str, given: Any, image: Any, channel_axis: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """The argument `name` as a 2-D or 3-D array, and where its masked entries are, if it has any."""
    mask = as_mask(np.asarray(given) if _is_label_map(given) else given, name)
    if mask.dtype.kind == "f":
        raise TypeError(
            f"{name} has dtype {mask.dtype}; pass booleans or integers, such as image > threshold, "
            f"or {name}.astype(int) if it holds labels"
        )
    # A last axis of length 1 is a channel, as it is to `segment`, unless the image has its own channels too.
    one_channel = mask.shape[2:][-1:] == (1,) and channel_axis is not None and np.ndim(image) <= mask.ndim
    if one_channel:
        mask = mask[..., 0]
    if mask.ndim not in (2, 3):
        raise ValueError(f"{name} has shape {mask.shape}; pass a 2-D image or a 3-D volume, without channels")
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
            f"{name} has shape {mask.shape}, like a colour picture; pass one value a pixel, such as "
            "segment(picture).labels == 0, or channel_axis=None if it is a volume"
        )
    return mask, given.mask.reshape(mask.shape) if np.ma.is_masked(given) else None


def _is_label_map(mask: Any) -> bool:
    """Whether it is a palette image in colour. Its indices are then labels, which the colours show."""
    if not (is_pillow(mask) and mask.mode == "P"):
        return False
    palette = mask.getpalette() or []
    return not palette or any(len(set(palette[3 * at : 3 * at + 3])) > 1 for _, at in mask.getcolors())


def read_image(image: Any, shape: tuple[int, ...], channel_axis: Any, left_out: np.ndarray | None) -> Pixels:
    """Every channel is measured as it is, whatever it means."""
    if is_pillow(image):
        image = from_pillow(image)[0]
    array = as_array("image", image)
    if isinstance(channel_axis, str) and channel_axis == "auto":
        channel_axis = -1 if array.ndim > len(shape) else None
    elif channel_axis is not None:
        whole_number("channel_axis", channel_axis, -array.ndim, array.ndim - 1)
    rest = array.shape if channel_axis is None else np.delete(array.shape, channel_axis)
    if tuple(rest) != shape:
        raise ValueError(
            f"image has shape {array.shape}; pass one of the mask's shape, {shape}, with any channels last "
            "or on the axis that channel_axis names"
        )
    kept = None if left_out is None else ~left_out
    return read_pixels(image, kept, channel_axis=channel_axis, channels="bands")


def read_spacing(spacing: Any, axes: int) -> tuple[float, ...] | None:
    if spacing is None:
        return None
    given = spacing.tolist() if isinstance(spacing, np.ndarray) else spacing
    steps = given if isinstance(given, list | tuple) else [given] * axes
    if len(steps) != axes:
        raise ValueError(f"spacing is {spacing!r}; pass a number, or one for each of the mask's {axes} axes")
    return tuple(real_number("spacing", step, 1e-50, 1e50) for step in steps)  # So that volumes stay finite.


def check_flag(name: str, flag: Any) -> None:
    if not isinstance(flag, bool | np.bool_):
        raise TypeError(f"{name} is {flag!r}; pass True or False")
