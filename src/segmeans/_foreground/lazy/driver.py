"""The steps from a lazy image to its lazy mask."""

import functools
import math
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ..._dask import Blocks, Place, Tiling, read_blocks, refuse_out
from ..._pixels import Pixels
from ..drawn import drawn_value, ink_on_nothing, mark_value, two_values
from ..strips import check_sides, find_scale
from .pieces import cut_lazily
from .sample import lazy_sample
from .sizes import Size, even_chunks
from .survey import hand_down, survey_sizes


def lazy_foreground(
    image: Any, options: tuple[Any, ...], out: Any, polarity: str, size: float | None, least: float
) -> Any:
    """`foreground` of a Dask image. The `options` are those of `read_blocks`."""
    refuse_out(out)
    blocks = read_blocks(image, *options)
    shape, chunks = blocks.array.shape[:-1], blocks.array.chunks[:-1]
    check_sides(shape)
    if 0 in shape:
        return da.zeros(shape, dtype=bool, chunks=chunks)
    mask = _of_planes(_as_planes(blocks.settled()), polarity, size, least)
    return mask.reshape(shape).rechunk(chunks, method="tasks")


def _as_planes(blocks: Blocks) -> Blocks:
    """With the axes that `ImagePlanes` reads: planes, rows and columns."""
    *leading, height, width = [1, *blocks.array.shape][:-1]
    shape = (math.prod(leading), 1, height) if width == 1 else (math.prod(leading), height, width)

    def reshaped(array: Any) -> Any:
        return array.reshape((*shape, array.shape[-1]), merge_chunks=len(leading) < 3)

    return blocks._replace(
        array=reshaped(blocks.array), mask=None if blocks.mask is None else reshaped(blocks.mask)
    )


def _of_planes(blocks: Blocks, polarity: str, size: float | None, least: float) -> Any:
    chunks, origin = even_chunks(blocks.array.chunks[:-1]), blocks.find_origin()

    def total(job: Callable[[Pixels], Any], add: Callable[[Any, Any], Any]) -> Any:
        return blocks.sum(functools.partial(_shifted, job, origin), add).compute()

    def marked(value: float | np.ndarray) -> Any:
        return blocks.map(_mark, bool, blocks.tiling(), origin, value)

    sample = lazy_sample(blocks, Tiling.near(chunks), origin)
    if blocks.layout.alpha and (colour := ink_on_nothing(sample, total)) is not None:
        return marked(colour)
    image = Size(chunks, blocks, origin, find_scale(sample, total))
    verdict, sizes, noises = survey_sizes(image, polarity, size)
    if values := two_values(sample, total):
        return marked(drawn_value(values, verdict.bright, least))
    return cut_lazily(image, *hand_down(verdict, sizes, noises), least)


def _shifted(job: Callable[[Pixels], Any], origin: int, pixels: Pixels) -> Any:
    return job(pixels.shifted(origin))


def _mark(place: Place, pixels: Pixels, origin: int, value: float | np.ndarray) -> np.ndarray:
    marks = np.empty(pixels.shape, bool)
    mark_value(pixels.shifted(origin), value, marks)
    return marks
