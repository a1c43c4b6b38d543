"""How kernels are compiled.

Each private part of Numba that is used here is optional: without it, the results are the same.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import llvmlite.binding
import numba

try:
    from numba.core.compiler_lock import global_compiler_lock as _compiler_lock
except ImportError:
    _compiler_lock = threading.RLock()
try:
    from numba.core.cpu import CPUTargetOptions as _KnownOptions
except ImportError:
    _KnownOptions = object
try:
    from .cache import Cache
except Exception:
    Cache = None  # type: ignore[misc]

Function = TypeVar("Function", bound=Callable[..., Any])
_uncached: list[Callable[..., Any]] = []

# A child forked in the middle of a compilation would inherit a lock that nobody will release.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiler_lock.acquire,
        after_in_parent=_compiler_lock.release,
        after_in_child=_compiler_lock.release,
    )


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache on disk."""
    dispatcher = _dispatcher(function)
    if str(function.__annotations__.get("return")).startswith("tuple"):
        dispatcher.__class__ = _interruptible(type(dispatcher))
    dispatcher.compile = _jit_enabled()(dispatcher.compile)
    try:
        dispatcher._cache = Cache(function)
    except Exception:  # Numba has changed, or the kernel's module can give neither source nor bytecode.
        _uncached.append(function)
    return dispatcher


def helper(function: Function) -> Function:
    """Inline into kernels. A helper counts no references, so it can neither allocate nor return an array."""
    return _dispatcher(function, forceinline=True, no_cpython_wrapper=True, _nrt=False)


def routine(function: Function) -> Function:
    """Like `helper`, but called rather than inlined, which compiles faster when the body is large.

    Pass it only arrays and scalars. A caller that was compiled for wider vectors may share its code.
    """
    return _dispatcher(function, no_cpython_wrapper=True, _nrt=False)


def pasted(other: Function) -> Function:
    """A copy of a kernel for another kernel to call. It is compiled as part of that caller, and not alone."""
    return _dispatcher(other.py_func, inline="always", no_cpython_wrapper=True)  # type: ignore[attr-defined]


def all_cached() -> bool:
    """Whether later processes will find on disk all that this one has compiled."""
    return not (_uncached or Cache.unsaved)


def ignore_precompiled() -> None:
    """From now on, compile for this very processor rather than load the kernels that came with the wheel."""
    if Cache is not None:
        Cache.use_precompiled = False


@functools.cache
def target_has(feature: str) -> bool:
    """Whether the processor that we compile for has a feature. `NUMBA_CPU_NAME` can make that another one."""
    features = numba.config.CPU_FEATURES
    if features is None:
        if feature.startswith("avx") and not numba.config.ENABLE_AVX:
            return False
        with contextlib.suppress(RuntimeError):  # LLVM cannot tell on every system.
            features = llvmlite.binding.get_host_cpu_features().flatten()
    return f"+{feature}" in (features or "").split(",")


def _dispatcher(function: Callable[..., Any], **savings: bool | str) -> Any:
    """`savings` are options that only save time, so any that Numba no longer knows is dropped."""
    savings["no_cfunc_wrapper"] = True
    known = {name: value for name, value in savings.items() if hasattr(_KnownOptions, name)}
    # No fastmath: it breaks tests for NaN. No parallel=True: its thread pools are not safe under fork.
    with _jit_enabled():
        dispatcher = numba.njit(nogil=True, error_model="numpy", **known)(function)
    # Numba would compile a function again for each constant that it is passed, which inlining makes needless.
    with contextlib.suppress(AttributeError):
        resolve = dispatcher.get_call_template
        dispatcher.get_call_template = lambda kinds, named: resolve(
            [*map(numba.types.unliteral, kinds)], named
        )
    return dispatcher


@functools.cache
def _interruptible(dispatcher: Any) -> type:
    """A subclass for kernels that return a tuple, which may hold arrays.

    Python handles a signal as the first array is handed over. If that raises an error, as Ctrl-C does, Numba
    goes on, and the error ends up wrapped in SystemErrors.
    """

    plain_call = dispatcher.__call__

    def call(self: Any, *arguments: Any, **named: Any) -> Any:
        try:
            return plain_call(self, *arguments, **named)
        except SystemError as error:
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    return type(dispatcher.__name__, (dispatcher,), {"__call__": call})


@contextlib.contextmanager
def _jit_enabled() -> Iterator[None]:
    """Suspend `NUMBA_DISABLE_JIT`, which is meant for the user's own code: vectors exist only compiled."""
    with _compiler_lock:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled
