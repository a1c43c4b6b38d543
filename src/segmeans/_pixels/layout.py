"""Which axis of an array holds its channels, and what they mean."""

import numbers
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._arguments import choice, is_finite, whole_number

MAX_CHANNELS = 512
MAX_AXES = 64  # NumPy's limit.
# For each value of `channels`, how many channels the array may have. None means any number.
COUNTS = {"rgb": (3, 4), "bgr": (3, 4), "rgba": (4,), "bgra": (4,), "la": (2,), "bands": None}

Nodata = int | float | tuple[int | float, ...] | None


class Layout(NamedTuple):
    """How an array was read. A model keeps this as its defaults."""

    axis: int | None  # The channel axis, -1 when it is last, or None without one.
    channels: str | None  # A key of COUNTS, or None for a single channel.
    count: int  # type: ignore[assignment]  # Channels in the array.
    nodata: Nodata
    volume: bool = False  # Three or more axes, none of them channels.
    blank_alpha: bool = False  # A fourth channel is skipped only because it is all zero.
    # These last two describe one image, and a model does not apply them to the next.
    declared: tuple[int | float, ...] = ()  # No-data values that the array itself names.
    opaque: float | None = None  # The alpha that means opaque: None until it is known, or 0 to ignore alpha.

    @property
    def colour(self) -> bool:
        return self.channels in ("rgb", "bgr", "rgba", "bgra")

    @property
    def reversed(self) -> bool:
        return self.channels in ("bgr", "bgra")

    @property
    def alpha(self) -> bool:
        return self.channels in ("rgba", "bgra", "la")

    @property
    def depth(self) -> int:
        """Channels that are clustered. They come first in the array."""
        return 3 if self.colour else self.count - self.alpha


GREY = Layout(None, None, 1, None)
RGB = Layout(-1, "rgb", 3, None)


def check_options(nodata: Any, channel_axis: Any, channels: Any) -> None:
    """Refuse options that no image could satisfy, for callers whose image comes later."""
    if channels is not None:
        choice("channels", channels, COUNTS)
    if isinstance(channel_axis, str):
        _check_auto(channel_axis)
    elif channel_axis is not None:
        whole_number("channel_axis", channel_axis, -MAX_AXES, MAX_AXES - 1)
    elif COUNTS.get(channels):
        raise ValueError(
            f"channels is {channels!r}, but channel_axis=None reads an image as one channel; "
            "pass the axis that holds the channels, or no channels"
        )
    if nodata is not None:
        depth = 1 if channel_axis is None or channels == "la" else 3 if COUNTS.get(channels) else None
        _check_nodata(nodata, depth)


def find_layout(
    shape: tuple[int, ...],
    dtype: np.dtype,
    channel_axis: Any,
    channels: Any,
    nodata: Any,
    any_alpha: Callable[[int], bool],
) -> Layout:
    """Settle the layout of an image. `any_alpha(axis)` tells whether its fourth channel is ever set."""
    if not shape:
        raise ValueError("image is a single number; pass an array with at least one axis")
    if channels is not None:
        choice("channels", channels, COUNTS)
    axis = _find_axis(shape, channel_axis)
    count = 1 if axis is None else shape[axis]
    if not 1 <= count <= MAX_CHANNELS:
        raise ValueError(
            f"channel_axis is {channel_axis!r}, which gives an image of shape {shape} {count} channels; "
            f"pass an axis of 1 to {MAX_CHANNELS} channels"
        )
    blank_alpha = False
    if channels is None:
        if count == 4 and dtype != np.uint8:
            raise ValueError(
                f"channels is not set, and four {dtype.name} channels can mean several things; "
                "pass channels='rgba', 'bgra', 'rgb' or 'bgr' (which skip the fourth), or 'bands'"
            )
        blank_alpha = count == 4 and axis is not None and not any_alpha(axis)
        channels = "rgb" if count == 3 or blank_alpha else "rgba" if count == 4 else "bands"
    elif (allowed := COUNTS[channels]) and count not in allowed:
        raise ValueError(
            f"channels is {channels!r}, but an image of shape {shape} with channel_axis={channel_axis!r} has "
            f"{count}; pass an image with {' or '.join(map(str, allowed))}, another channel_axis, or 'bands'"
        )
    layout = Layout(
        axis, channels if count > 1 else None, count, None, axis is None and len(shape) > 2, blank_alpha
    )
    return layout if nodata is None else layout._replace(nodata=_check_nodata(nodata, layout.depth))


def _find_axis(shape: tuple[int, ...], channel_axis: Any) -> int | None:
    if channel_axis is None:
        return None
    if isinstance(channel_axis, str):
        _check_auto(channel_axis)
        if len(shape) <= 2:
            return None
        if 1 <= shape[-1] <= 4:
            return -1
        raise ValueError(
            f"channel_axis is 'auto', but an image of shape {shape} can be read several ways; "
            "pass channel_axis=None for a volume, or the axis that holds the channels"
        )
    axis = whole_number("channel_axis", channel_axis, -len(shape), len(shape) - 1)
    return -1 if axis == len(shape) - 1 else axis


def _check_auto(channel_axis: str) -> None:
    if channel_axis != "auto":
        raise ValueError(f"channel_axis is {channel_axis!r}; pass 'auto', None or the number of an axis")


def _check_nodata(nodata: Any, depth: int | None) -> Nodata:
    """`nodata` as plain numbers. `depth` is None when the number of channels is not yet known."""
    given = nodata.tolist() if isinstance(nodata, np.ndarray | np.generic) else nodata
    several = isinstance(given, list | tuple)
    values = given if several else [given]
    each = "channel" if depth is None else f"of the {depth} channels"
    wanted = f"nodata is {nodata!r}; pass a number, or one for each {each}"
    if not all(isinstance(value, numbers.Real) for value in values):
        raise TypeError(wanted)
    fits = 1 <= len(values) <= MAX_CHANNELS if depth is None else not several or len(values) == depth
    if not fits or any(type(v) is int and not is_finite(v) for v in values):
        raise ValueError(wanted)
    plain = tuple(int(value) if isinstance(value, numbers.Integral) else float(value) for value in values)
    return plain if len(plain) > 1 else plain[0]
