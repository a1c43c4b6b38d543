"""How OpenCV reads its arguments: numbers, images, points, arrays to receive results, and `UMat`."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from .._pixels import as_array, read_only

_REALS = float, int, numbers.Real  # The first two are many times quicker to test for.


def or_zero(value: Any) -> Any:
    """OpenCV reads None as 0."""
    return 0 if value is None else value


def number(name: str, value: Any) -> float:
    if not isinstance(value, _REALS) or math.isnan(value):
        raise ValueError(f"{name} is {value!r}; pass a number")
    return float(value)


def output(name: str, given: Any, dtype: Any, shapes: tuple[tuple[int, ...], ...]) -> np.ndarray:
    """`given` if it has this dtype and one of these shapes. OpenCV replaces anything else by a new array."""
    if not isinstance(given, np.ndarray) or given.dtype != dtype or given.shape not in shapes:
        return np.empty(shapes[0], dtype)
    if not given.flags.writeable:
        raise ValueError(f"{name} is read-only; pass a writable array, or None")
    return given


def image_output(dst: Any, src: Any, image: np.ndarray) -> np.ndarray:
    if dst is None:
        return np.empty(image.shape, image.dtype)
    return output("dst", dst, image.dtype, (image.shape, np.shape(src), (*image.shape, 1)))


def read_mask(mask: np.ndarray, image: np.ndarray) -> np.ndarray:
    """A byte for each of the image's values: 1 to use it, 0 to leave it."""
    planes = np.atleast_3d(mask.reshape(1, -1) if mask.ndim < 2 else mask)
    depth = image[:1, :1].size
    if planes.shape[:2] != image.shape[:2] or planes[0, 0].size not in (1, depth):
        raise ValueError(f"mask has shape {mask.shape}; pass one of shape {image.shape[:2]}, or None")
    keep = (planes != 0).reshape(-1).view(np.uint8)
    return read_only(keep if keep.size == image.size else keep.repeat(depth))


def read_image(src: Any) -> np.ndarray:
    """A contiguous array in native byte order, in the shape that OpenCV gives back."""
    image = as_array("src", src)
    dtype = image.dtype
    if dtype.char not in "BHhfd":
        raise TypeError(f"src has dtype {dtype}; pass uint8, uint16, int16, float32 or float64")
    if image.ndim < 2:
        image = image.reshape(1, -1)
    elif image.ndim == 3 and image.shape[2] == 1:
        image = image[..., 0]
    flags = image.flags
    if flags.c_contiguous and flags.aligned and dtype.isnative:
        return image
    return image.astype(dtype.char, order="C")


def read_rows(data: Any) -> np.ndarray:
    """(points, dimensions), as OpenCV reads a matrix with channels."""
    array = as_array("data", data)
    shape = array.shape
    if array.dtype.char != "f":
        raise TypeError(f"data has dtype {array.dtype}; pass np.float32(data)")
    if not 1 <= array.ndim <= 3 or not array.size:
        raise ValueError(f"data has shape {shape}; pass (points, dimensions) with one or more of each")
    if np.ma.is_masked(data):
        raise ValueError("data has masked entries; pass only the rows that are whole")
    if array.ndim == 3 and min(shape[:2]) > 1 and shape[2] in (3, 4):
        raise ValueError(
            f"data has shape {shape}, like a colour image; pass data.reshape(-1, {shape[2]}) to cluster its "
            f"pixels, or data.reshape({shape[0]}, -1) to cluster its rows as OpenCV would"
        )
    return array.reshape(shape[1] if array.ndim > 1 and shape[0] == 1 else shape[0], -1)


def read_labels(labels: Any, shapes: tuple[tuple[int, ...], ...], k: int) -> np.ndarray:
    wanted = f"with KMEANS_USE_INITIAL_LABELS, pass int32 labels of shape {shapes[0]} from 0 to {k - 1}"
    if not isinstance(labels, np.ndarray):
        raise TypeError(f"bestLabels is a {type(labels).__name__}; {wanted}")
    if labels.dtype != np.int32 or labels.shape not in shapes:
        raise ValueError(f"bestLabels has dtype {labels.dtype} and shape {labels.shape}; {wanted}")
    flat = np.array(labels).reshape(-1)
    if flat.min() < 0 or flat.max() >= k:
        raise ValueError(f"bestLabels runs from {flat.min()} to {flat.max()}; {wanted}")
    return flat


def call_with_umats(opencv: Any, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Work on copies in main memory. Results are `UMat` too, and fill any that was passed to receive them."""
    given = {id(each): (each, each.get()) for each in (*args, *kwargs.values()) if type(each) is opencv.UMat}

    def to_array(value: Any) -> Any:
        return given[id(value)][1] if id(value) in given else value

    def to_umat(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        for umat, array in given.values():
            if array is value:
                return opencv.copyTo(value, None, umat)
        return opencv.UMat(value)

    result = function(*map(to_array, args), **{name: to_array(value) for name, value in kwargs.items()})
    return tuple(map(to_umat, result)) if isinstance(result, tuple) else to_umat(result)
