"""Fitting a Dask image: a summary of each block, a tree sum, and one fit."""

import functools
from collections.abc import Callable
from typing import Any

from .._dask import Blocks, read_blocks, refuse_out
from .._model import Classifier, Model, Segmentation, Source
from .._model.lazy import label_lazily
from .._pixels import Pixels
from ..methods import Method, Pillar, find_method
from .pillar import with_true_means


def segment_blocks(image: Any, k: int, method: Any, options: tuple[Any, ...], out: Any) -> Segmentation:
    """`segment` of a Dask image. The `options` are those of `read_blocks`."""
    refuse_out(out)
    find_method(method, 1)
    blocks = read_blocks(image, *options).settled()
    chosen = find_method(method, blocks.layout.depth)
    classifier, summary = fit_blocks(blocks, chosen, k)
    return label_lazily(Model(classifier), classifier, blocks, explained=chosen.explain(summary, classifier))


def find_source(blocks: Blocks) -> Source:
    """The `Source` of settled blocks. For 64-bit integers this takes a pass."""
    return Source(blocks.layout, blocks.array.dtype, blocks.find_origin())


def summarise_blocks(blocks: Blocks, method: Method, k: int, source: Source) -> Any:
    summarise = functools.partial(method.summarise_part, k=k, source=source)
    return _total(blocks, method.halo, source.origin, summarise, functools.partial(method.add, k=k))


def fit_blocks(blocks: Blocks, method: Method, k: int) -> tuple[Classifier, Any]:
    """The classes, and the summary that they come from."""
    source = find_source(blocks)
    summary = summarise_blocks(blocks, method, k, source)
    classifier = method.solve(summary, k, source)
    # With one class, or with a class for each value, the centres are exact already.
    if isinstance(method, Pillar) and 1 < k < len(summary.distinct):
        total = functools.partial(_total, blocks, method.halo, source.origin)
        classifier = with_true_means(total, classifier)
    return classifier, summary


def _total(blocks: Blocks, halo: int, origin: int, job: Callable[..., Any], add: Callable[..., Any]) -> Any:
    """One pass: the sum of ``job(pixels, own)`` over the blocks, as for `Method.summarise_part`."""
    return blocks.sum_with_halo(functools.partial(_shifted, job, origin), add, halo).compute()


def _shifted(job: Callable[..., Any], origin: int, pixels: Pixels, own: Pixels) -> Any:
    shifted = pixels.shifted(origin)
    return job(shifted, shifted if own is pixels else own.shifted(origin))
