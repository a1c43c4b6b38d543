"""Summing or gathering one object for each block. Dask reduces only arrays, so each is boxed in one."""

import functools
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np


def one_each(counts: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    """The chunks of an array with one element for each block."""
    return tuple((1,) * count for count in counts)


def boxed(job: Callable[..., Any], axes: int, *arguments: Any) -> np.ndarray:
    """``job(*arguments)`` as an array of one element."""
    box = np.empty(1, object)
    box[0] = job(*arguments)
    return box.reshape((1,) * axes)


def tree_sum(boxes: Any, add: Callable[[Any, Any], Any]) -> Any:
    """The lazy sum of what a Dask array of boxes holds."""
    fold = functools.partial(_fold, add)
    whole = da.reduction(boxes, fold, fold, keepdims=True, dtype=object, split_every=8, meta=boxes._meta)
    return dask.delayed(np.ndarray.item)(whole)


def _fold(add: Callable[[Any, Any], Any], boxes: np.ndarray, axis: Any, keepdims: bool) -> np.ndarray:
    return boxed(functools.reduce, boxes.ndim, add, boxes.flat) if boxes.size else boxes


def cluster_client() -> Any:
    """The client that computations go to by default, or None if they run on this machine's own scheduler."""
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    return client if hasattr(client, "futures_of") else None


def gather(boxes: Any) -> list[Any]:
    """What a Dask array of boxes holds, in C order."""
    client = cluster_client()
    if client is None:
        return list(boxes.compute().flat)
    from distributed import as_completed

    # Fetch each as it is finished. Left for the end, they would all have to fit in the workers at once.
    gathered = np.empty(boxes.numblocks, object)
    for future in as_completed(client.futures_of(client.persist(boxes))):
        gathered[future.key[1:]] = future.result().item()
        future.release()
    return list(gathered.flat)
