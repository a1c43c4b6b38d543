"""Which pixels an image's own values leave out: no-data, missing floats and faint alpha."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._kernels.pixels.channel_flags import any_channel, keep_colours
from .._kernels.pixels.missing import flag_missing
from .arrays import a_few, read_only
from .dtypes import convert, whole_range
from .layout import Layout

Test = Callable[[np.ndarray], np.ndarray]  # From a (pixels, channels) block to whether each pixel is kept.

# The names of the no-data value in the CF conventions, GDAL's Python readers and rioxarray.
_NODATA_NAMES = ("_FillValue", "missing_value", "nodata", "nodatavals")


def declared_nodata(image: Any) -> tuple[int | float, ...]:
    """The no-data values in the `attrs` of an xarray, or of an HDF5 or Zarr array."""
    attrs = getattr(image, "attrs", None)
    if not isinstance(attrs, Mapping):
        return ()
    given = [value for name in _NODATA_NAMES if name in attrs for value in np.ravel(attrs[name])]
    plain = [value.item() if isinstance(value, np.generic) else value for value in given]
    return tuple(dict.fromkeys(v for v in plain if type(v) in (int, float) and math.isfinite(v)))


def is_missing(values: np.ndarray) -> np.ndarray:
    """Which values of any array are NaN, infinite or at the limit of float32 or float64."""
    flags = missing_floats(convert(values.reshape(-1, 1), 0)[0]) if values.dtype.kind == "f" else None
    return np.zeros(values.shape, bool) if flags is None else flags.reshape(values.shape)


def opaque_alpha(alpha: np.ndarray) -> float:
    """The alpha that means opaque in an image with this alpha channel."""
    return 255 if plainly_8_bit(alpha) else opaque_for(greatest_alpha(alpha), alpha.dtype)


def plainly_8_bit(alpha: np.ndarray) -> bool:
    """Whether a small sample shows that uint8 alpha runs to 255, and is not a mask of 0 and 1."""
    return alpha.dtype.char == "B" and bool(a_few(alpha).max(initial=0) > 1)


def greatest_alpha(alpha: np.ndarray) -> float:
    """The greatest alpha, or 0 if none is positive. Floats past 16 bits are fill values, and are skipped."""
    if alpha.dtype.kind != "f":
        return int(alpha.max(initial=0))
    greatest = float(np.fmax.reduce(alpha, axis=None, initial=0))
    return greatest if greatest <= 65535 else float(alpha.max(where=alpha < np.float32(65536), initial=0))


def opaque_for(greatest: float, dtype: np.dtype) -> float:
    """The alpha that means opaque in an image with this `greatest` alpha.

    That is the greatest alpha, raised to at least 1 in floats and masks of 0 and 1, and otherwise to 255.
    The dtype alone cannot tell, as 16-bit and float images often have alpha from 0 to 255.
    """
    if dtype.kind == "f" or greatest <= 1:
        return max(greatest, 1)
    return max(int(greatest), min(np.iinfo(dtype).max, 255))


def value_tests(layout: Layout, dtype: np.dtype) -> list[Test]:
    """The tests that a pixel must pass to be kept, for an image that is stored as `dtype`."""
    markers = [layout.nodata, *layout.declared] if layout.nodata is not None else layout.declared
    pixels = [pixel for marker in markers if (pixel := _as_stored(marker, dtype)) is not None]
    least: float = 0  # The least alpha that is kept: a sixteenth of opaque.
    if layout.alpha:
        assert layout.opaque is not None
        least = layout.opaque / 16 if dtype.kind == "f" else -(-layout.opaque // 16)
    if dtype.char == "B" and layout.depth == 3 and (pixels or least):
        colours = [int.from_bytes(np.resize(pixel, 3).tobytes(), "little") for pixel in pixels]
        return [functools.partial(_keep_colours, colour, int(least)) for colour in colours or [-1]]
    tests: list[Test] = [functools.partial(_has_data, layout, pixel) for pixel in pixels]
    return [*tests, functools.partial(_is_visible, least)] if least else tests


def missing_floats(values: np.ndarray) -> np.ndarray | None:
    """Which of a block's floats are NaN, infinite or at the limit of float32 or float64. None if none is."""
    flags = np.empty(values.size, np.uint8)
    return flags.view(bool).reshape(values.shape) if flag_missing(values, flags) else None


def any_flag(flags: np.ndarray, depth: int, negate: bool = False) -> np.ndarray:
    """For each row of C-contiguous booleans, whether any of the first `depth` is set. `negate` inverts it."""
    if flags.shape[1] == 1:
        return ~flags[:, 0] if negate else flags[:, 0]
    out = np.empty(len(flags), np.uint8)
    any_channel(read_only(flags.view(np.uint8)), depth, negate, out)
    return out.view(bool)


def _as_stored(nodata: float | tuple[float, ...], dtype: np.dtype) -> np.ndarray | None:
    """One value, or one for each channel, as the image would hold it; None if it cannot."""
    values = nodata if isinstance(nodata, tuple) else (nodata,)
    if dtype.kind != "f":
        low, high = whole_range(dtype)
        if not all(low <= value <= high and value == math.floor(value) for value in values):
            return None
    with np.errstate(over="ignore", under="ignore"):  # A tag of -3.4e38 means the float32 nearest to it.
        pixel = np.array(values[:1] if len(set(values)) == 1 else values, dtype.newbyteorder("="))
        return pixel.astype(np.float64) if pixel.itemsize > 8 else pixel


def _has_data(layout: Layout, pixel: np.ndarray, values: np.ndarray) -> np.ndarray:
    # A negative marker, or 65,535 in bands, is never a real value, so one channel with it leaves a pixel out.
    # Any other marker, such as 0, may be part of a real colour, so every channel must have it.
    gap = all(value < 0 or (value == 65535 and layout.channels == "bands") for value in pixel.tolist())
    if pixel.size > 1:  # Broadcasting over so short a row is many times slower than building every row.
        row = np.resize(pixel, values.shape[1]).astype(values.dtype).tobytes()
        pixel = np.frombuffer(row * len(values), values.dtype).reshape(values.shape)
    if gap and layout.depth > 1:
        return any_flag(values == pixel, layout.depth, negate=True)
    return any_flag(values != pixel, layout.depth)


def _is_visible(least: float, values: np.ndarray) -> np.ndarray:
    return values[:, -1] >= least


def _keep_colours(colour: int, least_alpha: int, values: np.ndarray) -> np.ndarray:
    keep = np.empty(len(values), np.uint8)
    keep_colours(values, colour, least_alpha, keep)
    return keep.view(bool)
