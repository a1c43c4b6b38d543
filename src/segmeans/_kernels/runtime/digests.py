"""Digests of a kernel's code, which tell whether compiled code on disk was made from it.

Each covers a module and every kernel module that it imports, directly or not. Neither depends on where the
package is installed.
"""

import dis
import functools
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

_KERNELS = __name__.rsplit(".", 2)[0]


@functools.cache
def source_digest(module: str) -> bytes | None:
    """None where the source is absent, as in a frozen app."""
    source = _loader(module).get_source(module)
    if source is None:
        return None
    names = re.findall(r"^from \.+([\w.]+) import", source, re.MULTILINE)
    digest = hashlib.sha256(source.encode())
    for imported in _kernel_modules(module, names):
        if (part := source_digest(imported)) is None:
            return None
        digest.update(part)
    return digest.digest()


@functools.cache
def bytecode_digest(module: str) -> bytes:
    """This needs no source, but it changes with `python -OO` and with some patch releases of Python."""
    code = _loader(module).get_code(module)
    names = [step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"]
    digest = hashlib.sha256(repr(_contents(code)).encode())
    for imported in _kernel_modules(module, names):
        digest.update(bytecode_digest(imported))
    return digest.digest()


def _loader(module: str) -> Any:
    return sys.modules[module].__spec__.loader  # type: ignore[union-attr]


def _kernel_modules(importer: str, names: Iterable[str]) -> Iterator[str]:
    """The full names of those imports that are ours, given as ``name`` or ``stage.name``."""
    for name in names:
        package = _KERNELS if "." in name else importer.rpartition(".")[0]
        if f"{package}.{name}" in sys.modules:
            yield f"{package}.{name}"


def _contents(code: CodeType) -> tuple[Any, ...]:
    """What some code does, without its file name and line numbers."""
    constants = [_contents(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, constants
