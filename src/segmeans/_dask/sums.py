"""Summing or gathering one object for each block. Dask reduces only arrays, so each is boxed in one."""

import functools
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np

_USUAL_TASK_MEMORY = 4 * 10**9  # Where no worker states a limit.


def one_each(counts: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    """The chunks of an array with one element for each block."""
    return tuple((1,) * count for count in counts)


def boxed(job: Callable[..., Any], *arguments: Any) -> np.ndarray:
    """``job(*arguments)`` as an array of one element."""
    box = np.empty(1, object)
    box[0] = job(*arguments)
    return box


def tree_sum(boxes: Any, add: Callable[[Any, Any], Any]) -> Any:
    """The lazy sum of what a Dask array of boxes holds."""
    fold = functools.partial(_fold, add)
    whole = da.reduction(boxes, fold, fold, keepdims=True, dtype=object, split_every=8, meta=boxes._meta)
    return dask.delayed(np.ndarray.item)(whole)


def _fold(add: Callable[[Any, Any], Any], boxes: np.ndarray, axis: Any, keepdims: bool) -> np.ndarray:
    return boxed(functools.reduce, add, boxes) if boxes.size else boxes


def cluster_client() -> Any:
    """The client that computations go to by default, or None if they run on this machine's own scheduler."""
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    return client if hasattr(client, "futures_of") else None


def task_memory() -> int:
    """The bytes that one task may take: half of a thread's share of the smallest worker."""
    client = cluster_client()
    workers = client.scheduler_info(n_workers=-1)["workers"].values() if client else ()
    shares = [worker["memory_limit"] // worker["nthreads"] for worker in workers if worker["memory_limit"]]
    return min(shares) // 2 if shares else _USUAL_TASK_MEMORY


def computed(array: Any) -> Any:
    """The same Dask array with its blocks computed now. On a cluster they stay with the workers."""
    array = array.persist()
    if cluster_client():
        from distributed import wait

        wait(array)
    return array


def gather(boxes: Any) -> list[Any]:
    """What a Dask array of boxes holds."""
    client = cluster_client()
    if client is None:
        return list(boxes.compute())
    from distributed import as_completed

    # Fetch each as it is finished. Left for the end, they would all have to fit in the workers at once.
    gathered = np.empty(boxes.size, object)
    for future in as_completed(client.futures_of(client.persist(boxes))):
        gathered[future.key[1]] = future.result().item()
        future.release()
    return list(gathered)
