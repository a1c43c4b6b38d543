"""Compiled code on disk. This rests on private parts of Numba: if one changes, kernels compile afresh."""

import contextlib
import functools
import hashlib
import inspect
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, serialize
from numba.core.caching import NullCache
from numba.core.runtime import rtsys
from numba.misc.appdirs import AppDirs

_KERNELS = Path(__file__).parents[1]


@functools.cache
def _source_digest(path: Path) -> bytes:
    """Digest a file with every kernel file that it imports, directly or not."""
    source = path.read_bytes()
    imports = re.findall(r"^from (\.+)([\w.]+) import", source.decode(), re.MULTILINE)
    files = (path.parents[len(dots) - 1] / f"{name.replace('.', '/')}.py" for dots, name in imports)
    return hashlib.sha256(source + b"".join(map(_source_digest, files))).digest()


def _folders() -> list[Path]:
    """Where compiled code is looked for; the first that is writable receives it."""
    install = "segmeans-" + hashlib.sha256(os.fsencode(_KERNELS)).hexdigest()[:12]
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, install)]
    beside, own = _KERNELS / "__pycache__", Path(AppDirs("numba", appauthor=False).user_cache_dir, install)
    # For a user with no home, that is a relative path, which would litter the working folder.
    return [beside, own] if own.is_absolute() else [beside]


class Cache(NullCache):
    """One self-checking file for each signature of a kernel.

    Numba's own cache misses edits to helpers in other files, shares an index that concurrent processes can
    poison, trusts damaged files, and raises when no folder is writable.
    """

    unsaved = 0  # How many compiled kernels could not be stored.

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.partition('._kernels.')[2]}.{function.__name__}"
        self._source = _source_digest(Path(inspect.getfile(function)))

    def load_overload(self, *arguments: Any, **named: Any) -> Any:
        with contextlib.suppress(Exception):
            return self._load(*arguments, **named)
        return None

    def save_overload(self, *arguments: Any, **named: Any) -> None:
        Cache.unsaved += 1
        with contextlib.suppress(Exception):
            self._save(*arguments, **named)

    def _file_name(self, signature: Any, codegen: Any) -> str:
        versions = (numba.__version__, sys.implementation.cache_tag)
        key = repr((tuple(signature), codegen.magic_tuple(), versions, numba.config.BOUNDSCHECK))
        return f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}.nbc"

    def _seal(self, name: str, payload: bytes) -> bytes:
        return hashlib.sha256(self._source + name.encode() + payload).digest()

    def _load(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # All that loading needs; a refresh imports the whole compiler.
        name = self._file_name(signature, context.codegen())
        for folder in _folders():
            try:
                stored = (folder / name).read_bytes()
            except OSError:
                continue
            seal, payload = stored[:32], stored[32:]
            if seal == self._seal(name, payload):
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def _save(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # It holds addresses that are valid in this process alone.
            return
        name = self._file_name(signature, compiled.codegen)
        payload = serialize.dumps(compiled._reduce())
        for folder in _folders():
            draft = folder / f"{uuid.uuid4().hex}.tmp"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(self._seal(name, payload) + payload)
                draft.replace(folder / name)
                Cache.unsaved -= 1
                return
            except OSError:
                with contextlib.suppress(OSError):
                    draft.unlink()
