"""Fitting a Dask image: a summary of each block, a tree sum, and one fit."""

import functools
from collections.abc import Callable
from typing import Any

from ._blocks import Blocks, Inside
from ._model import Model, Source
from ._pixels import Pixels
from .methods import Method


def source_of(blocks: Blocks) -> Source:
    """The `Source` of settled blocks. For 64-bit integers this takes a pass."""
    dtype, origin = blocks.array.dtype, None
    if dtype.kind in "ui" and dtype.itemsize == 8:
        origin = blocks.sum(_origin, _nearer_zero).compute()
    return Source(blocks.layout, dtype, origin or 0)


def summarise_blocks(blocks: Blocks, method: Method, k: int, source: Source) -> Any:
    return method.summarise_blocks(functools.partial(_total, blocks, method.halo, source.origin), k, source)


def fit_blocks(blocks: Blocks, method: Method, k: int) -> Model:
    source = source_of(blocks)
    return method.fit_blocks(functools.partial(_total, blocks, method.halo, source.origin), k, source)


def _total(blocks: Blocks, halo: int, origin: int, job: Callable[..., Any], add: Callable[..., Any]) -> Any:
    return blocks.sum(functools.partial(_shifted, job, origin), add, halo).compute()


def _shifted(job: Callable[..., Any], origin: int, pixels: Pixels, inside: Inside) -> Any:
    return job(pixels.shifted(origin), inside)


def _origin(pixels: Pixels, _: Inside) -> int | None:
    return pixels.find_origin() if pixels.kept() else None


def _nearer_zero(a: int | None, b: int | None) -> int | None:
    if a is None or b is None:
        return b if a is None else a
    return min(a, b, key=abs) if a * b > 0 else 0
