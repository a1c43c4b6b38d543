"""Several channels to one."""

import numpy as np

from ..runtime.compile import helper, kernel
from ..runtime.vector import Vector, cast, dot_pairs, every, floor, load, store, view
from .planes import three_channels

_LANES = 16


@helper
def _luma_of_shorts(red: Vector, green: Vector, blue: Vector) -> Vector:
    """(299 red + 587 green + 114 blue + 500) // 1000. Dividing by 8 first keeps every step within 16 bits."""
    return (red * 37 + green * 73 + blue * 14 + ((red + green) * 3 + blue * 2 + 500 >> 3)) // 125


@helper
def _luma_of_planes(red: Vector, green: Vector, blue: Vector) -> Vector:
    """The luma of vectors of bytes. Even and odd bytes are widened separately, which needs no shuffle."""
    r, g, b = view(red, np.uint16), view(green, np.uint16), view(blue, np.uint16)
    return view(
        _luma_of_shorts(r & 255, g & 255, b & 255) | _luma_of_shorts(r >> 8, g >> 8, b >> 8) << 8, np.uint8
    )


@kernel
def luma_of_bytes(values: np.ndarray, bgr: bool, out: np.ndarray) -> None:
    """Rec. 601 luma of (pixels, 3 or 4) uint8 values, as uint8. Halves round up."""
    count = values.shape[0]
    first, last = (114, 299) if bgr else (299, 114)  # The weights of the first and third channels.
    body = count - count % 32
    if values.shape[1] == 3:
        for at in range(0, body, 32):
            some = load(values, 3 * at, 96)
            a, green, c = every(some, 0, 3), every(some, 1, 3), every(some, 2, 3)
            store(out, at, _luma_of_planes(c if bgr else a, green, a if bgr else c))
    else:
        for at in range(0, body, 32):
            shorts = view(load(values, 4 * at, 128), np.uint16)
            outer, inner = view(shorts & 255, np.int32), view(shorts >> 8, np.int32)
            mix = dot_pairs(outer, first | last << 16) + dot_pairs(inner, 587) + 500
            store(out, at, cast(mix >> 3 & 0x7FFF, np.uint16) // 125)
    for at in range(body, count):
        out[at] = (first * values[at, 0] + 587 * values[at, 1] + last * values[at, 2] + 500) // 1000


@helper
def _store_luma(red: Vector, green: Vector, blue: Vector, rounded: bool, out: np.ndarray, at: int) -> None:
    # Dividing the weights by 1,024 is exact. So the sum cannot overflow, and exact halves stay exact.
    exact = cast(red, np.float64) * (299 / 1024) + cast(green, np.float64) * (587 / 1024)
    grey = (exact + cast(blue, np.float64) * (114 / 1024)) / (1000 / 1024)
    store(out, at, floor(grey + 0.5) if rounded else grey)


@kernel
def luma(values: np.ndarray, bgr: bool, rounded: bool, out: np.ndarray) -> None:
    """Rec. 601 luma of (pixels, 3 or 4) values. Halves round up; `out` is float64 unless `rounded`."""
    count = values.shape[0]
    body = count - count % _LANES
    for at in range(0, body, _LANES):
        first, green, last = three_channels(values, at)
        _store_luma(last if bgr else first, green, first if bgr else last, rounded, out, at)
    for at in range(body, count):
        exact = np.float64(values[at, 2 * bgr]) * (299 / 1024) + np.float64(values[at, 1]) * (587 / 1024)
        grey = (exact + np.float64(values[at, 2 - 2 * bgr]) * (114 / 1024)) / (1000 / 1024)
        out[at] = np.floor(grey + 0.5) if rounded else grey


@kernel
def band_mean(values: np.ndarray, rounded: bool, out: np.ndarray) -> None:
    """The mean of each row of at most 512 values. Halves round up; `out` is float64 unless `rounded`."""
    count, columns = values.shape
    for at in range(count):
        part = 0.0
        for column in range(columns):
            part += np.float64(values[at, column]) * (1 / 512)
        mean = part / (columns / 512)
        out[at] = np.floor(mean + 0.5) if rounded else mean
