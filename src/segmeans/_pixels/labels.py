"""Labels of any type, as small whole numbers."""

import contextlib
from typing import Any

import numpy as np

from .arrays import as_array, is_dask


def as_labels(name: str, value: Any) -> np.ndarray:
    """A copy of `value` as a plain array of numbers, text or other hashable objects, with an axis or more.

    Labels are read several times, and must be the same each time.
    """
    if is_dask(value) or hasattr(value, "__cuda_array_interface__"):
        return as_array(name, value)  # This raises an error that explains the refusal.
    try:
        labels = np.asarray(value).copy()
    except ValueError as error:
        raise ValueError(f"{name} makes no array ({error}); pass an array of labels") from None
    if labels.ndim == 0:
        raise TypeError(f"{name} is a {type(value).__name__}; pass an array of labels")
    if labels.dtype.kind in "US" and isinstance(value, list | tuple):
        objects = np.array(value, object)
        if len(set(map(type, objects.flat))) > 1:  # NumPy has made 1 and "1" the same text.
            return objects
    return labels


def encode(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of 1-D labels, and each label's index among them.

    The values are sorted, or in order of appearance if they cannot be compared.
    """
    if labels.dtype.kind != "O":
        values = np.unique(labels)
        return values, np.searchsorted(values, labels)
    distinct = list(dict.fromkeys(labels))
    with contextlib.suppress(TypeError):
        distinct = sorted(distinct)
    index = {value: at for at, value in enumerate(distinct)}
    return np.fromiter(distinct, object), np.fromiter(map(index.__getitem__, labels), np.intp)


def number(labels: np.ndarray) -> tuple[np.ndarray, int]:
    """Number 1-D labels, so that equal labels get equal codes.

    Returns a new array of the codes, and a number that they are all below. Some codes may be unused.
    """
    if labels.dtype.kind in "iu":
        low, high = int(labels.min()), int(labels.max())
        if high - low < max(labels.size, 256) and high < 2**63:  # No sorting is needed.
            return np.subtract(labels, low, dtype=np.int64), high - low + 1
    values, codes = encode(labels)
    return codes, len(values)
