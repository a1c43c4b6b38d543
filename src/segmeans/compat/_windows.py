"""The peers' conventions for a window round each pixel: its weights, and what lies beyond the edges."""

import math
from typing import Any

import numpy as np

from .._kernels.compat import windows
from .._pixels import read_only
from .._threads import over_slices, share_out

WIDEST = 65535  # A window's side. Time and memory grow with it, even past the image's size.
# OpenCV's weights for the smallest windows, in 256ths, from the edge to the middle.
_SMALL_GAUSSIANS = {3: (64, 128), 5: (16, 64, 96), 7: (8, 28, 56, 72), 9: (4, 13, 30, 51, 60)}


def adaptive_threshold(image: np.ndarray, side: int, gaussian: bool, rule: tuple, out: np.ndarray) -> None:
    """Write `above` where a byte plus `offset` exceeds its window's rounded mean, else `below`.

    `rule` is (offset, above, below). Both arrays are C-contiguous and 2-D, and they do not overlap.
    Edge pixels repeat outwards.
    """
    height, width = image.shape
    if width < windows.NARROWEST:
        wide = image.take(np.arange(windows.NARROWEST), axis=1, mode="clip")
        result = np.empty_like(wide)
        adaptive_threshold(wide, side, gaussian, rule, result)
        out[...] = result[:, :width]
        return
    image, half = read_only(image), side // 2
    rows, columns = (np.minimum(np.maximum(np.arange(-half, n + half), 0), n - 1) for n in image.shape)

    def job(start: int, stop: int) -> None:
        if gaussian:
            windows.above_blur(image, (rows, columns), start, stop, rule, _gaussian_weights(side), out)
        else:
            sums = np.zeros((2, columns.size + 8), np.int32 if 512 * side**2 < 2**31 else np.int64)
            windows.above_mean(image, (rows, columns), start, stop, rule, sums, out)

    cost = (0.3 + 0.04 * side * gaussian) * columns.size
    share_out(job, height, cost, math.ceil(1e8 / cost))


def _gaussian_weights(side: int) -> np.ndarray:
    """Those of ``cv2.getGaussianKernel(side, 0)``, in the form that the kernel takes."""
    sigma = 0.15 * side + 0.35
    weights = np.array(_SMALL_GAUSSIANS.get(side) or np.exp(-0.5 * (np.arange(-(side // 2), 1) / sigma) ** 2))
    weights[-1] /= 2
    return (weights / (2 * weights.sum())).astype(np.float32)


def sauvola_dtype(dtype: np.dtype) -> Any:
    """That of the thresholds of an image of this dtype."""
    return np.float32 if dtype.char in "ef" else np.float64


def sauvola(image: np.ndarray, sides: tuple[int, ...], k: float, r: float) -> np.ndarray:
    """Sauvola's threshold of each pixel. The image is mirrored about its edge pixels."""
    image, out = np.asarray(image), np.empty(image.shape, sauvola_dtype(image.dtype))
    if not image.size:
        return out
    if image.ndim > 2 and (order := np.argsort(image.shape, kind="stable"))[-2:].min() < image.ndim - 2:
        # The kernel slides along the last two axes, so those had better be the longest.
        out.transpose(order)[...] = sauvola(image.transpose(order), tuple(np.take(sides, order)), k, r)
        return out
    char = {"?": "B", "B": "B", "H": "H", "e": "f", "f": "f"}.get(image.dtype.char, "d")
    values = np.require(image, char, ("C", "A"))
    if not _slide(values, sides, k, r, out):
        # A running sum never recovers from NaN or infinity. Leave those out, then mark their windows.
        values, near = values.copy(), np.empty_like(out)
        spoilt = ~(np.abs(values, dtype=np.float64) < 1e140)  # Squares and their sums must be finite too.
        values[spoilt] = 0
        _slide(values, sides, k, r, out)
        _slide(spoilt.astype(char), sides, 0.0, 1.0, near)
        out[near > 0] = np.nan
    return out


def _slide(values: np.ndarray, sides: tuple[int, ...], k: float, r: float, out: np.ndarray) -> bool:
    """Fill `out`. Returns whether every sum was finite."""
    shape, sides = (1, 1, *values.shape), (1, 1, *sides)
    *stack, rows, columns = (_mirrored(length, side) for length, side in zip(shape, sides, strict=True))
    planes, target = read_only(values.reshape(-1, *shape[-2:])), out.reshape(-1, *shape[-2:])
    height = shape[-2]
    step = max((1 << 18) // columns.size, 4 * sides[-2])  # Fixed, so that floats round alike on any threads.
    bands = -(-height // step)

    def job(item: int, _: int) -> bool:
        plane, top = item // bands, item % bands * step
        members = np.zeros(1, np.intp)
        for axis, at in enumerate(np.unravel_index(plane, shape[:-2])):
            members = np.add.outer(members * shape[axis], stack[axis][at : at + sides[axis]]).ravel()
        bottom = min(top + step, height)
        return windows.sauvola(planes, members, (rows, columns), top, bottom, k, r, target[plane])

    cost = (2 + math.prod(sides[:-2])) * min(step, height) * columns.size
    return all(list(over_slices(job, len(planes) * bands, 1, cost)))


def _mirrored(length: int, side: int) -> np.ndarray:
    """For each place along an axis padded by half a window, the place to read."""
    period = max(2 * length - 2, 1)
    places = np.arange(-(side // 2), length + side // 2) % period
    return np.minimum(places, period - places)
