"""Watch the compiled kernels at work inside ordinary calls, on the arguments that they really get."""

import contextlib
import functools
import importlib
import inspect
import pkgutil
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from numba.core.registry import CPUDispatcher


class Visit(NamedTuple):
    """One call of a kernel from Python, by its function's name. Kernels that it calls are part of it."""

    kernel: str
    arguments: dict[str, Any]
    result: Any
    seconds: float


@functools.cache
def kernels() -> set[CPUDispatcher]:
    """Every kernel that Python can call."""
    package = importlib.import_module("segmeans._kernels")
    return {
        value
        for info in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for value in vars(importlib.import_module(info.name)).values()
        if isinstance(value, CPUDispatcher) and not value.targetoptions.get("no_cpython_wrapper")
    }


@contextlib.contextmanager
def watching() -> Iterator[list[Visit]]:
    """Give a list that receives a `Visit` for each call of a kernel.

    Each kernel's class is swapped for one that records calls, so modules that imported it are watched too.
    """
    visits: list[Visit] = []

    class Watched(CPUDispatcher):
        def __call__(self, *values: Any, **named: Any) -> Any:
            start = time.perf_counter()
            result = CPUDispatcher.__call__(self, *values, **named)
            seconds = time.perf_counter() - start
            arguments = dict(zip(inspect.getargs(self.__code__).args, values, strict=False), **named)
            visits.append(Visit(self.__name__, arguments, result, seconds))
            return result

    classes = {kernel: type(kernel) for kernel in kernels()}
    for kernel in classes:
        kernel.__class__ = Watched
    try:
        yield visits
    finally:
        for kernel, own in classes.items():
            kernel.__class__ = own
