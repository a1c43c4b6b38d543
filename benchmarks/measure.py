"""How time, memory and error are measured."""

import contextlib
import functools
import gc
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import segmeans as sm

from .settings import quick

Call = Callable[[], Any]
_PATIENCE = 5  # Seconds after which a race starts no more rounds.


@contextlib.contextmanager
def threads(count: int) -> Iterator[None]:
    """Limit segmeans, and every peer that has been imported, to this many threads."""
    with contextlib.ExitStack() as stack:
        stack.callback(sm.set_threads, sm.set_threads(count))
        stack.enter_context(threadpool_limits(count))
        if cv2 := sys.modules.get("cv2"):
            stack.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(count)
        yield


def seconds(call: Call) -> float:
    """The time of one call."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def race(*calls: Call, rounds: int = 3, budget: float = 0.4) -> list[float]:
    """The median time of each call. They take turns for at least `rounds` rounds and `budget` seconds.

    Make each call once beforehand, so that it is warm.
    """
    laps: list[list[float]] = []
    start = time.perf_counter()
    while True:
        laps.append([seconds(call) for call in calls])
        if quick() or time.perf_counter() - start >= (_PATIENCE if len(laps) < rounds else budget):
            return [statistics.median(times) for times in zip(*laps, strict=True)]


@functools.lru_cache(1)
def _target(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    return np.empty(shape, dtype)


def copy(array: np.ndarray) -> None:
    """Copy into a buffer that is reused, which is the least that reading and writing the array can cost."""
    np.copyto(_target(array.shape, array.dtype), array)


def working_bytes(call: Call) -> int:
    """The peak memory of a warm call, including kernels' arrays but not the labels that it returns.

    The call returns either the labels or a result that has them.
    """
    call()
    tracemalloc.start()
    try:
        result = call()
        return tracemalloc.get_traced_memory()[1] - getattr(result, "labels", result).nbytes
    finally:
        tracemalloc.stop()


def memory_gained(call: Call, count: int) -> int:
    """The bytes still held after so many calls, once a hundred have been made."""
    for _ in range(100):
        call()
    tracemalloc.start()
    try:
        for _ in range(count):
            call()
        gc.collect()  # Python keeps up to 2,000 spare tuples of each length, and this frees them.
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def squared_error(values: np.ndarray, labels: np.ndarray, centers: np.ndarray | None = None) -> float:
    """The mean squared distance of a pixel from its centre; without `centers`, from its class's mean."""
    labels = labels.reshape(-1).astype(np.intp)
    counts = np.maximum(np.bincount(labels), 1)
    total = 0.0
    for index, channel in enumerate(values.reshape(labels.size, -1).T):
        if centers is None:
            middles = np.bincount(labels, channel) / counts
        else:
            middles = centers.reshape(len(centers), -1)[:, index]
        total += float(np.square(channel - middles[labels]).sum())
    return total / labels.size
