"""Compile options and the on-disk cache."""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import compiler, serialize
from numba.core.caching import NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.misc.appdirs import AppDirs

Function = TypeVar("Function", bound=Callable[..., Any])

_HERE = Path(__file__).parent
# No fastmath: it breaks tests for NaN. No parallel=True: its thread pools are not safe under fork.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# A child forked in the middle of a compilation would inherit a lock that nobody will release.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(OSError):  # Without its source, a kernel could not be told from a stale one.
        dispatcher._cache = _Cache(function)
    return dispatcher


def helper(function: Function) -> Function:
    """Inline into kernels. A helper counts no references, so it can neither allocate nor return an array."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)


def routine(function: Function) -> Function:
    """Like `helper`, but called rather than inlined, which compiles faster when the body is large."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)


@functools.cache
def _source_digest(module: str) -> bytes:
    """Digest a module of this folder with everything that it imports from here."""
    source = (_HERE / f"{module}.py").read_bytes()
    imported = re.findall(rb"^from \.(\w+) import", source, re.MULTILINE)
    return hashlib.sha256(source + b"".join(_source_digest(name.decode()) for name in imported)).digest()


def _cache_folders() -> list[Path]:
    """Where compiled code is looked for; the first that is writable receives it."""
    install = "segmeans-" + hashlib.sha256(os.fsencode(_HERE)).hexdigest()[:12]
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, install)]
    own = Path(AppDirs("numba", appauthor=False).user_cache_dir, install)
    # For a user with no home, that is a relative path, which would litter the working folder.
    return [_HERE / "__pycache__", own] if own.is_absolute() else [_HERE / "__pycache__"]


class _Cache(NullCache):
    """One self-checking file for each signature.

    Numba's own cache misses edits to helpers in other files, shares an index that concurrent processes can
    poison, trusts damaged files, and raises when no folder is writable.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        module = function.__module__.rpartition(".")[2]
        self._name = f"{module}.{function.__name__}"
        self._source = _source_digest(module)

    def _file_name(self, arguments: tuple[Any, ...], codegen: Any) -> str:
        versions = (numba.__version__, sys.implementation.cache_tag)
        key = repr((arguments, codegen.magic_tuple(), versions, numba.config.BOUNDSCHECK))
        return f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}.nbc"

    def _seal(self, name: str, payload: bytes) -> bytes:
        return hashlib.sha256(self._source + name.encode() + payload).digest()

    def load_overload(self, sig: tuple[Any, ...], target_context: Any) -> Any:
        rtsys.initialize(target_context)  # All that loading needs; a refresh imports the whole compiler.
        name = self._file_name(tuple(sig), target_context.codegen())
        for folder in _cache_folders():
            try:
                stored = (folder / name).read_bytes()
            except OSError:
                continue
            seal, payload = stored[:32], stored[32:]
            if seal == self._seal(name, payload):
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, sig: tuple[Any, ...], cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # It holds addresses that are valid in this process alone.
            return
        name = self._file_name(tuple(sig), cres.codegen)
        payload = serialize.dumps(cres._reduce())
        for folder in _cache_folders():
            draft = folder / f"{uuid.uuid4().hex}.tmp"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(self._seal(name, payload) + payload)
                draft.replace(folder / name)
                return
            except OSError:
                with contextlib.suppress(OSError):
                    draft.unlink()
