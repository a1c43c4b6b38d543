"""What the scikit-image drop-ins do with a Dask array. Unlike `Blocks`, its blocks may be of unknown size."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import dask.array as da
import numpy as np

from .._pixels import as_array
from .blocks import known_array
from .tiling import Place, Tiling

Part = TypeVar("Part")


def lazy_array(image: Any) -> Any:
    """A Dask array of real numbers, perhaps out of an xarray or a Dask series."""
    array = da.asanyarray(image)
    as_array("image", array._meta)  # Refuses other dtypes, and blocks on a GPU.
    return array


def sum_blocks(array: Any, job: Callable[[np.ndarray], Part], add: Callable[[Part, Part], Part]) -> Part:
    """The sum of ``job(block)`` over all blocks, whose sizes need not be known."""
    array = da.atleast_1d(array)
    tiling = Tiling(array.chunks, (0,) * array.ndim)
    return tiling.sum(functools.partial(_on_whole, job), add, array).compute()


def map_windows(
    array: Any, job: Callable[[np.ndarray], np.ndarray], sides: tuple[int, ...], dtype: Any
) -> Any:
    """The lazy ``job(array)``, for a job that looks at a window with these sides around each pixel."""
    array = known_array("image", array)
    tiling = Tiling.near(array.chunks, [side // 2 for side in sides])
    return tiling.map(functools.partial(_on_windows, job), dtype, tiling.cut(array))


def _on_whole(job: Callable[[np.ndarray], Part], place: Place, block: np.ndarray) -> Part:
    return job(block)


def _on_windows(job: Callable[[np.ndarray], np.ndarray], place: Place, block: np.ndarray) -> np.ndarray:
    return job(block)[place.inside]
