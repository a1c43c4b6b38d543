"""A file's content, as a viewer shows it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..._pixels.dtypes import white
from ..._pixels.left_out import opaque_alpha

Stack = tuple[tuple[str, int], ...]  # The axes of a hyperstack, such as time and depth, with lengths.


class Density(NamedTuple):
    """Pixels to the inch or, when not `absolute`, only their ratio."""

    x: float
    y: float
    absolute: bool


class Scale(NamedTuple):
    """The size of a pixel in the world, and the time from one frame to the next."""

    source: str  # Whose metadata gave it: "imagej", "ome" or "map".
    unit: str
    x: float
    y: float
    z: float | None = None
    interval: float | None = None
    time_unit: str = "s"


@dataclass(frozen=True)
class Page:
    """One still image, page of a stack, or frame."""

    pixels: np.ndarray  # (height, width) for grey, else (height, width, channels). Never includes alpha.
    alpha: np.ndarray | None = None  # In the pixels' dtype, and not premultiplied.
    bands: bool = False  # Whether the channels are measurements rather than red, green and blue.
    profile: bytes | None = None  # The ICC profile of these pixels.
    nodata: float | None = None  # The value that the file declares to be missing.
    density: Density | None = None
    geotags: tuple[tuple[Any, ...], ...] = ()  # As tifffile's `extratags`.
    duration: float | None = None  # Milliseconds on screen, in an animation.
    scale: Scale | None = None
    names: tuple[str, ...] = ()  # Of each channel, if the file names any.
    gdal_notes: str = ""  # GDAL's XML for what the values mean: each band's name, unit, scale and offset.
    palette: np.ndarray | None = None  # Only for writing: the RGBA rows that the pixels are indices into.

    @property
    def size(self) -> tuple[int, ...]:
        return self.pixels.shape[:2]

    @property
    def channels(self) -> int:
        return 1 if self.grey else self.pixels.shape[2]

    @property
    def grey(self) -> bool:
        return self.pixels.ndim == 2

    @property
    def colour(self) -> bool:
        return not self.grey and not self.bands

    @property
    def ordinary(self) -> bool:
        """Whether the pixels are of a kind that any viewer shows."""
        return not self.bands and self.pixels.dtype in (np.uint8, np.uint16)

    def samples(self) -> np.ndarray:
        """The pixels with their alpha, as encoders take them."""
        return np.ascontiguousarray(
            self.pixels if self.alpha is None else np.dstack((self.pixels, self.alpha))
        )

    def equals(self, nodata: Any) -> np.ndarray:
        """Where pixels have this no-data value, by the library's rule.

        That is in every channel, or in any one if no measurement would have the value.
        """
        anywhere = np.ndim(nodata) == 0 and (nodata < 0 or (self.bands and nodata == 65_535))
        with np.errstate(over="ignore"):
            value = np.asarray(nodata, self.pixels.dtype if self.pixels.dtype.kind == "f" else None)
        return (np.any if anywhere else np.all)(np.atleast_3d(self.pixels) == value, axis=2)

    def present(self) -> np.ndarray | None:
        """Where pixels are neither clear nor declared missing; None when that is everywhere."""
        keep = None if self.nodata is None else ~self.equals(self.nodata)
        if self.alpha is not None:
            keep = both(keep, self.alpha >= opaque_alpha(self.alpha) / 16)
        return None if keep is None or keep.all() else keep

    def hiding(self, pixels: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        """This page's pixels, or a stack of such, as a masked array."""
        return np.ma.MaskedArray(
            pixels, np.broadcast_to(hidden if self.grey else hidden[..., None], pixels.shape)
        )

    def in_colour(self) -> "Page":
        """Grey as three equal channels."""
        if not self.grey:
            return self
        return replace(self, pixels=np.dstack([self.pixels] * 3), profile=None, names=(), gdal_notes="")

    def with_alpha(self, keep: np.ndarray | None = None) -> "Page":
        """With an alpha channel, which is 0 outside `keep`."""
        dtype = self.pixels.dtype
        alpha = np.full(self.size, white(dtype), dtype) if self.alpha is None else self.alpha
        return replace(self, alpha=alpha if keep is None else np.where(keep, alpha, alpha.dtype.type(0)))

    def upright(self, orientation: Any) -> "Page":
        """Turned as an Exif or TIFF orientation asks."""
        if orientation not in range(2, 9):
            return self

        def turn(array: np.ndarray) -> np.ndarray:
            array = array.swapaxes(0, 1) if orientation >= 5 else array
            array = array[:, ::-1] if orientation in (2, 3, 6, 7) else array
            return np.ascontiguousarray(array[::-1] if orientation in (3, 4, 7, 8) else array)

        density, scale = self.density, self.scale
        if orientation >= 5:
            density = density and density._replace(x=density.y, y=density.x)
            scale = scale and scale._replace(x=scale.y, y=scale.x)
        alpha = None if self.alpha is None else turn(self.alpha)
        return replace(self, pixels=turn(self.pixels), alpha=alpha, density=density, scale=scale, geotags=())


@dataclass(frozen=True)
class Picture:
    """All the pages of a file. They share a dtype and their channels, but not always a size."""

    pages: list[Page]
    plays: int = 0  # How often an animation runs; 0 is for ever.
    stacks: tuple[Stack, ...] = ()  # One for each array that the pages make up, if the file says.
    chunks: tuple[tuple[bytes, bytes], ...] = ()  # PNG's other ways to describe colour.

    def arrays(self) -> Iterator[tuple[Stack, range]]:
        """Each stack, with the indices of its pages."""
        stop = 0
        for stack in self.stacks or [(("I", len(self.pages)),) * (len(self.pages) > 1)]:
            start, stop = stop, stop + math.prod(length for _, length in stack)
            yield stack, range(start, stop)

    def volumes(self) -> Iterator[list[int]]:
        """The indices of the pages, grouped along the axis of depth where the file declares one."""
        for stack, pages in self.arrays():
            axes = "".join(axis for axis, _ in stack)
            grid = np.reshape(pages, [*(length for _, length in stack), 1])
            grid = np.moveaxis(grid, axes.find("Z"), -1)
            yield from grid.reshape(-1, grid.shape[-1]).tolist()

    def map_volumes(self, work: Callable[[list[Page], list[Any]], Any], items: list[Any]) -> list[Any]:
        """What `work` makes of each page, when it is given a whole volume's pages and their `items`."""
        made: dict[int, Any] = {}
        for group in self.volumes():
            found = work([self.pages[at] for at in group], [items[at] for at in group])
            made.update(zip(group, found, strict=True))
        return [made[at] for at in range(len(items))]


def both(a: np.ndarray | None, b: np.ndarray | None) -> np.ndarray | None:
    """Two masks together, where None keeps everything."""
    return b if a is None else a if b is None else a & b


def split_alpha(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The pixels and the alpha of a grey, grey and alpha, RGB or RGBA array."""
    if samples.ndim == 2 or samples.shape[2] == 3:
        return samples, None
    pixels = samples[..., 0] if samples.shape[2] == 2 else samples[..., :3]
    return np.ascontiguousarray(pixels), samples[..., -1]


def alike(pages: list[Page]) -> list[Page]:
    """Pages brought to one dtype and one set of channels, so that one model suits them all."""
    if any(page.colour for page in pages):
        pages = [page.in_colour() for page in pages]
    dtypes = {page.pixels.dtype for page in pages}
    if len({(page.pixels.shape[2:], page.bands) for page in pages}) > 1:
        raise Refused("its pages have different bands, so one model cannot fit them")
    if len(dtypes) == 1:
        return pages
    if not all(page.ordinary and page.nodata is None for page in pages):
        names = " and ".join(sorted(dtype.name for dtype in dtypes))
        raise Refused(f"its pages mix {names}, so one model cannot fit them")

    def widen(array: Any) -> Any:
        return array if array is None or array.dtype == np.uint16 else array * np.uint16(257)

    return [replace(page, pixels=widen(page.pixels), alpha=widen(page.alpha)) for page in pages]


def check_size(declared: int, most: int) -> None:
    if declared > most:
        raise Refused(f"it declares {declared:,} pixels, more than --max-pixels ({most:,})")


class Refused(ValueError):
    """A reader's own verdict on a file, as opposed to an error from a decoder."""
