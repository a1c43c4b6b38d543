"""What the scikit-image drop-ins do with a Dask array. Unlike `Blocks`, its blocks may be of unknown size."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import dask.array as da
import numpy as np

from .._pixels import as_array
from .sums import boxed, one_each, tree_sum

Part = TypeVar("Part")


def lazy_array(image: Any) -> Any:
    """A Dask array of real numbers, perhaps out of an xarray or a Dask series."""
    array = da.asanyarray(image)
    as_array("image", array._meta)  # Refuses other dtypes, and blocks on a GPU.
    return array


def sum_blocks(array: Any, job: Callable[[np.ndarray], Part], add: Callable[[Part, Part], Part]) -> Part:
    """The sum of ``job(block)`` over all blocks, whose sizes need not be known."""
    array = da.atleast_1d(array)
    part, meta = functools.partial(boxed, job, array.ndim), np.empty((0,) * array.ndim, object)
    return tree_sum(array.map_blocks(part, chunks=one_each(array.numblocks), meta=meta), add).compute()


def map_windows(
    array: Any, job: Callable[[np.ndarray], np.ndarray], sides: tuple[int, ...], dtype: Any
) -> Any:
    """The lazy ``job(array)``, for a job that looks at a window with these sides around each pixel."""
    if np.isnan(array.shape).any():
        raise ValueError("image has blocks of unknown size; pass image.compute_chunk_sizes()")
    narrow = [axis for axis, side in enumerate(sides) if array.shape[axis] <= side]
    array = array.rechunk(dict.fromkeys(narrow, -1))
    depth = {axis: 0 if axis in narrow else side // 2 for axis, side in enumerate(sides)}
    return array.map_overlap(job, depth=depth, boundary="none", meta=np.empty((0,) * array.ndim, dtype))
