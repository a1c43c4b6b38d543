"""From the arguments of a public call to `Pixels`."""

from typing import Any

import numpy as np

from .arrays import a_few, as_array, as_mask, from_pillow, is_dask, is_pillow
from .layout import GREY, RGB, Layout, find_layout
from .left_out import declared_nodata
from .pixels import Pixels


def read_pixels(
    image: Any,
    mask: Any = None,
    nodata: Any = None,
    channel_axis: Any = "auto",
    channels: Any = None,
    defaults: Layout | None = None,
) -> Pixels:
    """Check an image and its options. Options left unset come from `defaults` where those fit."""
    hidden: Any = None
    declared: tuple[int | float, ...] = ()
    if type(image) is not np.ndarray:
        if is_pillow(image):
            image, mode, transparent = from_pillow(image)
            channel_axis = None if image.ndim == 2 else -1
            channels = mode if channels is None else channels
            hidden = None if transparent is None else image == transparent
        else:
            hidden, declared = _masked_entries(image), declared_nodata(image)
    array = image if type(image) is np.ndarray and image.dtype.kind in "buif" else as_array("image", image)
    layout = None
    if type(channel_axis) is str and channel_axis == "auto" and nodata is channels is None:
        # A shortcut for the commonest cases, which saves microseconds.
        layout = GREY if array.ndim == 2 else RGB if array.shape[2:] == (3,) else None
    if layout is None or (defaults is not None and defaults != layout):
        layout = settle_layout(array, nodata, channel_axis, channels, defaults)
    if declared:
        layout = layout._replace(declared=declared)
    if layout.axis is None:
        shape = array.shape
    else:
        if layout.axis != -1:
            array = np.moveaxis(array, layout.axis, -1)
            hidden = None if hidden is None else np.moveaxis(hidden, layout.axis, -1)
        shape = array.shape[:-1]
    if mask is not None:
        if type(mask) is not np.ndarray and is_dask(mask):  # It is no larger than the image, which is loaded.
            check_mask_shape(mask.shape, shape)
            mask = mask.compute()
        mask = as_mask(mask)
        check_mask_shape(mask.shape, shape)
        mask = mask if mask.shape == shape else np.broadcast_to(mask, shape)
    return Pixels(array, shape, layout, mask, hidden)


def read_block(block: Any, mask: Any, layout: Layout) -> Pixels:
    """Part of a checked image whose `layout` is settled. The last axis of `block` always holds channels."""
    array, mask = np.asarray(block), None if mask is None else as_mask(mask)
    return Pixels(array, array.shape[:-1], layout._replace(axis=-1), mask, _masked_entries(block))


def _masked_entries(image: Any) -> Any:
    return image.mask if isinstance(image, np.ma.MaskedArray) and image.mask is not np.ma.nomask else None


def settle_layout(
    array: Any, nodata: Any, channel_axis: Any, channels: Any, defaults: Layout | None
) -> Layout:
    """The layout of a NumPy or Dask array."""

    def any_alpha(axis: int) -> bool:
        alpha = np.moveaxis(array, axis, 0)[3]
        return bool(a_few(alpha).any() or alpha.any())

    if defaults is None:
        return find_layout(array.shape, array.dtype, channel_axis, channels, nodata, any_alpha)

    if isinstance(channel_axis, str) and channel_axis == "auto":
        channel_axis = _default_axis(array.shape, defaults)
    if channels is None and defaults.channels is not None:
        count = find_layout(array.shape, array.dtype, channel_axis, "bands", None, any_alpha).count
        if count == defaults.count and not defaults.blank_alpha:
            channels = defaults.channels
        elif defaults.colour and count in (3, 4):  # Keep the model's RGB or BGR, but look for alpha anew.
            alpha = count == 4 and (
                (array.dtype == np.uint8 or defaults.count == 3)
                and find_layout(array.shape, array.dtype, channel_axis, None, None, any_alpha).alpha
            )
            channels = defaults.channels[:3] + "a" * alpha
    layout = find_layout(array.shape, array.dtype, channel_axis, channels, nodata, any_alpha)
    if layout.depth != defaults.depth:
        raise ValueError(
            f"image has shape {array.shape} and {layout.depth} channels to cluster, but the model's centers "
            f"are for {defaults.depth}; pass an image with as many, or set channel_axis and channels"
        )
    if nodata is None and defaults.nodata is not None:
        nodata = defaults.nodata
        flip = isinstance(nodata, tuple) and layout.reversed != defaults.reversed
        layout = layout._replace(nodata=nodata[::-1] if flip else nodata)
    return layout


def _default_axis(shape: tuple[int, ...], defaults: Layout) -> Any:
    """The model's channel axis if this image has its channels there, else "auto"."""
    axis = defaults.axis
    if axis is not None and -len(shape) <= axis < len(shape) and shape[axis] == defaults.count:
        return axis
    return None if defaults.volume else "auto"


def check_mask_shape(given: tuple[int, ...], shape: tuple[int, ...]) -> None:
    """A mask has the image's shape without channels, or is repeated over the leading axes of a stack."""
    leading = zip(given[-3::-1], shape[-3::-1], strict=False)
    if len(given) > len(shape) or given[-2:] != shape[-2:] or any(a not in (1, b) for a, b in leading):
        raise ValueError(f"mask has shape {given}; pass one of shape {shape}, the image's without channels")
