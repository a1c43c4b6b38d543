"""From whatever a user passes to a NumPy array of real numbers."""

import sys
from typing import Any

import numpy as np

_HOST_DEVICES = (1, 3, 11)  # DLPack's CPU, pinned CUDA host and pinned ROCm host memory.
_PILLOW_CHANNELS = {"RGB": "rgb", "RGBX": "rgb", "RGBA": "rgba", "LA": "la"}


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that cannot be written. Kernels always get these, so each compiles for one kind of array."""
    array = array.view()
    array.setflags(write=False)
    return array


def a_few(array: np.ndarray) -> np.ndarray:
    """At most 16 values along each axis. Testing these first often saves a test of the whole array."""
    return array[tuple(slice(None, None, side // 16 + 1) for side in array.shape)]


def is_dask(value: Any) -> bool:
    """Whether `value` is lazy, so that converting it would load all of it."""
    return hasattr(value, "__dask_graph__") and value.__dask_graph__() is not None


def is_pillow(value: Any) -> bool:
    """Whether `value` is a Pillow image, without importing Pillow."""
    return isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def from_pillow(image: Any) -> tuple[np.ndarray, str | None, int | None]:
    """A Pillow image as it is shown: its array, its channels and its transparent grey level."""
    if image.mode == "1" and image.has_transparency_data:
        image = image.convert("LA")
    if image.mode.startswith(("1", "I", "F")):
        return np.asarray(image), None, image.info.get("transparency")
    grey = image.mode in ("L", "LA", "La")
    mode = ("L" if grey else "RGB") + ("A" if image.has_transparency_data else "")
    return np.asarray(image if image.mode == mode else image.convert(mode)), _PILLOW_CHANNELS.get(mode), None


def as_array(name: str, value: Any) -> np.ndarray:
    """`value` as a plain array of real numbers in main memory, copied only if it has to be."""
    if type(value) is not np.ndarray:
        device = value.__dlpack_device__()[0] if hasattr(value, "__dlpack_device__") else 1
        if device not in _HOST_DEVICES or hasattr(value, "__cuda_array_interface__"):
            raise TypeError(f"{name} is on a GPU; pass a copy in main memory, such as .get() or .cpu()")
        if is_dask(value):
            raise TypeError(f"{name} is a Dask array, which would be loaded whole; pass {name}.compute()")
        given = type(value).__name__
        try:
            value = np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{name} is a {given} that makes no array ({error}); pass an array") from None
        if value.ndim == 0 and value.dtype.kind not in "buifc":
            raise TypeError(f"{name} is a {given}; pass an array of real numbers")
    check_dtype(name, value.dtype)
    return value


def as_mask(mask: Any, name: str = "mask") -> np.ndarray:
    """A mask as it is shown: a palette image by its colours, and masked entries as zero."""
    if is_pillow(mask) and mask.mode == "P":
        mask = mask.convert("L")
    return as_array(name, mask.filled(0) if isinstance(mask, np.ma.MaskedArray) else mask)


def allowed_by(mask: np.ndarray) -> np.ndarray:
    """Where a mask, or a part of one, is neither zero nor NaN."""
    if mask.dtype.kind == "f":
        return (mask != 0) & ~np.isnan(mask)
    return (mask.view(np.uint8) if mask.itemsize == 1 else mask) != 0


def check_dtype(name: str, dtype: np.dtype) -> None:
    """Refuse all but real numbers."""
    if dtype.kind not in "buif":
        raise TypeError(f"{name} has dtype {dtype}; pass booleans, integers or floats")


def as_points(name: str, value: Any) -> np.ndarray:
    """A finite (points, dimensions) array, in the dtype and layout given. A 1-D array is one dimension."""
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; pass only the rows that are whole")
    points = as_array(name, value)
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2 or points.size == 0:
        raise ValueError(
            f"{name} has shape {points.shape}; pass (points, dimensions) with one or more of each"
        )
    if points.dtype.kind == "f" and not (np.isfinite(points.min()) and np.isfinite(points.max())):
        raise ValueError(f"{name} holds NaN or infinity; pass only the finite rows")
    return points


def as_weights(value: Any, count: int, name: str = "weights") -> np.ndarray | None:
    """One float64 weight for each of `count` points, or None."""
    if value is None:
        return None
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; pass {name}.filled(0) to leave those points out")
    weights = np.array(as_array(name, value), np.float64, ndmin=1)  # A copy cannot change after the check.
    if weights.shape != (count,):
        raise ValueError(f"{name} has shape {weights.shape}; pass one weight a point, shape {(count,)}")
    if not (weights.min() >= 0 and 0 < weights.max() < np.inf):
        raise ValueError(
            f"{name} runs from {weights.min()} to {weights.max()}; "
            "pass finite weights that are not negative and not all zero"
        )
    return weights


def check_out(out: Any, shape: tuple[int, ...], dtype: Any, *inputs: np.ndarray) -> None:
    """Refuse an `out` that cannot take a result of this shape and dtype, or that overlaps an input."""
    error: type[Exception] = ValueError
    fault = None
    if not isinstance(out, np.ndarray) or isinstance(out, np.ma.MaskedArray):
        error, fault = TypeError, f"is a {type(out).__name__}"
    elif out.dtype != dtype:
        error, fault = TypeError, f"has dtype {out.dtype}"
    elif out.shape != shape:
        fault = f"has shape {out.shape}"
    elif not out.flags.writeable:
        fault = "is read-only"
    elif out.size and any(step == 0 and length > 1 for step, length in zip(out.strides, shape, strict=True)):
        fault = "is broadcast, so its elements overlap"
    if fault:
        raise error(f"out {fault}; pass a writable NumPy array of shape {shape} and dtype {np.dtype(dtype)}")
    if any(np.may_share_memory(out, array) and _overlap(out, array) for array in inputs):
        raise ValueError("out overlaps an input, which is never written; pass a separate array")


def _overlap(a: np.ndarray, b: np.ndarray) -> bool:
    try:
        return np.shares_memory(a, b, max_work=100_000)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True
