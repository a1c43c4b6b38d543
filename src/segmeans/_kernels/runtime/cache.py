"""Compiled code on disk. This rests on private parts of Numba: if one changes, kernels compile afresh."""

import contextlib
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, serialize
from numba.core.caching import NullCache
from numba.core.runtime import rtsys
from numba.misc.appdirs import AppDirs

from ... import __version__
from .digests import bytecode_digest, source_digest

_KERNELS = Path(__file__).parents[1]
_DIGEST = 32  # Bytes.

# The folder of the kernels that `make wheel` compiles, and the processor that it compiles them for.
PRECOMPILED = _KERNELS / "precompiled"
WHEEL_CPU = "x86-64-v3"
WHEEL_FEATURES = (
    "+crc32,+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3,"  # Those of x86-64-v2.
    "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"
)

Target = tuple[str, str, str]  # As Numba names it: the system, the processor's model, and its features.


def _folders() -> list[Path]:
    """Where code compiled on this machine is looked for; the first that is writable receives it."""
    release = f"segmeans-{__version__}"
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, release)]
    folders = []
    if not getattr(sys, "frozen", False):  # A frozen app may be unpacked anew at each launch.
        folders.append(_KERNELS / "__pycache__")
    users = Path(AppDirs("numba", appauthor=False).user_cache_dir, release)
    if users.is_absolute():  # For a user with no home it is relative, and would litter the working folder.
        folders.append(users)
    return folders


def _checksum(name: str, contents: bytes) -> bytes:
    return hashlib.sha256(name.encode() + contents).digest()


class Cache(NullCache):
    """One self-checking file for each signature of a kernel.

    A file holds a checksum, the digests of the kernel's source and of its bytecode, then the compiled code.

    Numba's own cache misses edits to helpers in other files, shares an index that concurrent processes can
    poison, trusts damaged files, and raises when no folder is writable.
    """

    unsaved = 0  # How many compiled kernels could not be stored.
    use_precompiled = True

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._name = f"{self._module.partition('._kernels.')[2]}.{function.__name__}"
        self._digest = source_digest(self._module) or bytecode_digest(self._module)

    def load_overload(self, *arguments: Any, **named: Any) -> Any:
        with contextlib.suppress(Exception):
            return self._load(*arguments, **named)
        return None

    def save_overload(self, *arguments: Any, **named: Any) -> None:
        Cache.unsaved += 1
        with contextlib.suppress(Exception):
            self._save(*arguments, **named)

    def _file_name(self, signature: Any, target: Target) -> str:
        versions = (numba.__version__, EXTENSION_SUFFIXES[0])  # The suffix names Python's binary interface.
        key = repr((tuple(signature), target, versions, numba.config.BOUNDSCHECK))
        return f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}.nbc"

    def _candidates(self, signature: Any, target: Target) -> Iterator[Path]:
        """The files that would do: this machine's own, then the wheel's if the processor can run that."""
        name = self._file_name(signature, target)
        for folder in _folders():
            yield folder / name
        system, _, features = target
        if self.use_precompiled and set(WHEEL_FEATURES.split(",")) <= set(features.split(",")):
            yield PRECOMPILED / self._file_name(signature, (system, WHEEL_CPU, WHEEL_FEATURES))

    def _load(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # All that loading needs; a refresh imports the whole compiler.
        for path in self._candidates(signature, context.codegen().magic_tuple()):
            try:
                stored = path.read_bytes()
            except OSError:
                continue
            checksum, contents = stored[:_DIGEST], stored[_DIGEST:]
            digests = contents[:_DIGEST], contents[_DIGEST : 2 * _DIGEST]
            if self._digest in digests and checksum == _checksum(path.name, contents):
                return compiler.CompileResult._rebuild(context, *pickle.loads(contents[2 * _DIGEST :]))
        return None

    def _save(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # It holds addresses that are valid in this process alone.
            return
        name = self._file_name(signature, compiled.codegen.magic_tuple())
        contents = self._digest + bytecode_digest(self._module) + serialize.dumps(compiled._reduce())
        for folder in _folders():
            draft = folder / f"{uuid.uuid4().hex}.tmp"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(_checksum(name, contents) + contents)
                draft.replace(folder / name)
                Cache.unsaved -= 1
                return
            except OSError:
                with contextlib.suppress(OSError):
                    draft.unlink()
