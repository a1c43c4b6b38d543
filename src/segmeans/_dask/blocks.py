"""Sum something over a Dask image, or map something over it, block by block."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import dask.array as da
import numpy as np
from dask.layers import ArrayChunkShapeDep

from .._pixels import Layout, Pixels, as_array, declared_nodata, is_dask, read_block
from .._pixels.arrays import allowed_by, as_mask, check_dtype
from .._pixels.left_out import opaque_for
from .._pixels.reading import check_mask_shape, settle_layout
from .on_demand import on_demand
from .tiling import Place, Tiling, new_name

Part = TypeVar("Part")


class Blocks(NamedTuple):
    """A checked Dask image. Both arrays have the same blocks, and a last axis of channels in one piece."""

    array: Any
    mask: Any
    layout: Layout
    alpha: Any = None  # The image's greatest alpha, not yet computed, if the layout needs it.
    guessed: bool = False  # Whether a fourth channel is alpha only if it is ever set.

    def settled(self) -> "Blocks":
        """The same blocks, once it is known whether a fourth channel is alpha. That can take a pass."""
        if not self.guessed:
            return self
        layout = _with_alpha(self.layout, True, self.alpha.compute(), self.array.dtype)
        return Blocks(self.array, self.mask, layout)

    def find_origin(self) -> int:
        """`Pixels.find_origin` of the whole image. For 64-bit integers this takes a pass."""
        dtype = self.array.dtype
        wide = dtype.kind in "ui" and dtype.itemsize == 8
        return (self.sum(_origin, _nearer_zero).compute() or 0) if wide else 0

    def tiling(self, halo: int = 0, grid: int = 1) -> Tiling:
        """The image's blocks. In the last two axes, they have a halo and start at multiples of `grid`."""
        chunks = self.array.chunks[:-1]
        in_plane = np.arange(len(chunks)) >= len(chunks) - 2
        return Tiling.near(chunks, halo * in_plane, np.where(in_plane, grid, 1))

    def reading(self, tiling: Tiling) -> tuple[Any, ...]:
        """The arguments from which `with_pixels` reads each block of a tiling."""
        mask = None if self.mask is None else tiling.cut(self.mask)
        alpha = None if self.alpha is None else on_demand(self.alpha)
        return tiling.cut(self.array), mask, alpha, self.layout, self.guessed

    def sum(self, job: Callable[..., Part], add: Callable[[Part, Part], Part], *shared: Any) -> Any:
        """The lazy sum of ``job(pixels, *shared)`` over the blocks. `shared` are arguments as in `Tiling`."""
        tiling, on_block = self.tiling(), functools.partial(_on_block, job)
        return tiling.sum(with_pixels(on_block), add, *self.reading(tiling), *shared)

    def sum_with_halo(
        self, job: Callable[[Pixels, Pixels], Part], add: Callable[[Part, Part], Part], halo: int
    ) -> Any:
        """The lazy sum of ``job(pixels, own)`` over the blocks.

        `pixels` has `halo` more from beyond each edge of the block. `own` is the same with those left out.
        """
        tiling, on_part = self.tiling(halo), functools.partial(_on_part, job)
        return tiling.sum(with_pixels(on_part), add, *self.reading(tiling))

    def map(self, job: Callable[..., np.ndarray], dtype: Any, tiling: Tiling, *shared: Any) -> Any:
        """The lazy array, in the image's chunks, of ``job(place, pixels, *shared)`` on a tiling's blocks."""
        mapped = tiling.map(with_pixels(job), dtype, *self.reading(tiling), *shared)
        return mapped.rechunk(self.array.chunks[:-1])


def with_pixels(job: Callable[..., Part]) -> Callable[..., Part]:
    """For a `Tiling`: takes `Blocks.reading` and `shared`, and calls ``job(place, pixels, *shared)``."""
    return functools.partial(_read_and_run, job)


def read_blocks(
    image: Any, mask: Any, nodata: Any, channel_axis: Any, channels: Any, defaults: Layout | None = None
) -> Blocks:
    """Check a Dask image and its options, as `read_pixels` does, without reading any of it."""
    array = known_array("image", image)
    stand_in = np.broadcast_to(np.ones((), array.dtype), array.shape)
    layout = settle_layout(stand_in, nodata, channel_axis, channels, defaults)
    layout = layout._replace(declared=declared_nodata(image))
    array = array[..., None] if layout.axis is None else da.moveaxis(array, layout.axis, -1)
    chunks = [tuple(filter(None, sizes)) or (0,) for sizes in array.chunks[:-1]]
    array = array.rechunk((*chunks, -1))
    if mask is not None:
        mask = _lazy_mask(mask)
        check_mask_shape(mask.shape, array.shape[:-1])
        mask = da.broadcast_to(mask, array.shape[:-1]).rechunk(tuple(chunks))[..., None]
    if not layout.alpha:
        return Blocks(array, mask, layout)
    alpha = Blocks(array, mask, layout._replace(opaque=0)).sum(_greatest_alpha, max)
    return Blocks(array, mask, layout, alpha, channels is None and not (defaults and defaults.alpha))


def _on_block(job: Callable[..., Part], place: Place, pixels: Pixels, *shared: Any) -> Part:
    return job(pixels, *shared)


def _on_part(job: Callable[..., Part], place: Place, pixels: Pixels) -> Part:
    inside = place.inside
    if all(span == slice(0, length) for span, length in zip(inside, pixels.shape, strict=False)):
        return job(pixels, pixels)
    mask = np.zeros(pixels.shape, bool)
    mask[inside] = True if pixels.mask is None else allowed_by(pixels.mask[inside])
    return job(pixels, Pixels(pixels.array, pixels.shape, pixels.layout, mask, pixels.hidden))


def check_unchanged(name: str, same: bool) -> None:
    """For a block that a later pass finds to be unlike what an earlier one saw."""
    if not same:
        raise RuntimeError(f"{name} has changed since it was first read; pass one that stays the same")


def refuse_out(out: Any) -> None:
    if out is not None:
        raise TypeError("out is set, but a Dask image gives a lazy result; store that, as with .to_zarr()")


def known_array(name: str, value: Any) -> Any:
    """A Dask array of real numbers whose blocks have known sizes, and are held to them when they are read."""
    array = value if isinstance(value, da.Array) else getattr(value, "data", value)  # Out of an xarray.
    if not isinstance(array, da.Array):
        raise TypeError(f"{name} is a {type(value).__name__}; pass an array")
    check_dtype(name, array.dtype)
    as_array(name, array._meta)  # Refuses blocks on a GPU.
    if np.isnan(array.shape).any():
        raise ValueError(f"{name} has blocks of unknown size; pass {name}.compute_chunk_sizes()")
    axes, shapes = tuple(range(array.ndim)), ArrayChunkShapeDep(array.chunks)
    check = functools.partial(_as_stated, name)
    options = {"name": new_name(), "meta": array._meta, "align_arrays": False}
    return da.blockwise(check, axes, array, axes, shapes, axes, **options)


def _as_stated(name: str, block: Any, stated: tuple[int, ...]) -> Any:
    """Dask does not hold blocks to the chunks that `map_blocks` or `from_delayed` was told."""
    if np.shape(block) != stated:
        raise ValueError(
            f"{name} has a block of shape {np.shape(block)} where its chunks give {stated}; "
            "pass an array that states its blocks' shapes, as with map_blocks(..., chunks=...)"
        )
    return block


def _lazy_mask(mask: Any) -> Any:
    """With plain blocks, since broadcasting would uncover the masked entries of a `numpy.ma` one."""
    if is_dask(mask):
        return da.ma.filled(known_array("mask", mask), 0)
    return da.from_array(as_mask(mask))


def _origin(pixels: Pixels) -> int | None:
    return pixels.find_origin() if pixels.kept() else None


def _nearer_zero(a: int | None, b: int | None) -> int | None:
    """The origin of two parts together. None stands for a part with no pixels."""
    if a is None or b is None:
        return b if a is None else a
    return min(a, b, key=abs) if a * b > 0 else 0


def _greatest_alpha(pixels: Pixels) -> float:
    """A block's greatest alpha. It is 0 only if none is set, even where pixels are left out."""
    return pixels.greatest_alpha() or 1e-9 * bool(pixels.array[..., -1].any())


def _tells_alpha(block: np.ndarray, greatest: float, guessed: bool) -> bool:
    """Whether a block's greatest alpha can stand for the whole image's."""
    if not greatest:
        return not guessed
    opaque = opaque_for(greatest, block.dtype)
    if block.dtype.kind == "b" or (block.dtype.kind != "f" and opaque == np.iinfo(block.dtype).max):
        return True
    # Otherwise it must be a usual white, and the colours must be on the same scale.
    usual = greatest == 255 or (greatest == 1 and block.dtype.kind == "f")
    return usual and 0 < block[..., :-1].max() <= greatest


def _with_alpha(layout: Layout, guessed: bool, greatest: float, dtype: np.dtype) -> Layout:
    if guessed and not greatest:
        return layout._replace(channels="bgr" if layout.reversed else "rgb", blank_alpha=True)
    return layout._replace(opaque=opaque_for(greatest, dtype))


def _read_and_run(job: Callable[..., Part], place: Place, *arguments: Any) -> Part:
    block, mask, alpha, layout, guessed, *shared = arguments
    mask = None if mask is None else mask[..., 0]
    if alpha is not None:
        greatest = _greatest_alpha(read_block(block, mask, layout._replace(opaque=0)))
        greatest = greatest if _tells_alpha(np.asarray(block), greatest, guessed) else float(alpha())
        layout = _with_alpha(layout, guessed, greatest, block.dtype)
    return job(place, read_block(block, mask, layout), *shared)
