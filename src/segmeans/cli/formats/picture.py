"""A file's content, as a viewer shows it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..._pixels import read_pixels
from ..._pixels.dtypes import white
from ..._pixels.left_out import opaque_alpha
from .units import Scale

Stack = tuple[tuple[str, int], ...]  # The letter and the length of each axis of a stack, such as T and Z.


class Density(NamedTuple):
    """Pixels to the inch or, when not `absolute`, only their ratio."""

    x: float
    y: float
    absolute: bool


class Place(NamedTuple):
    """Where a map lies."""

    transform: np.ndarray  # (2, 3), from a point's (x, y, 1), counted from the image's corner, to the map's.
    system: int | None  # EPSG's code for the map's coordinates, if they have one.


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
    place: Place | None = None  # What those say.
    duration: float | None = None  # Milliseconds on screen, in an animation.
    scale: Scale | None = None
    names: tuple[str, ...] = ()  # Of each channel, if the file names any.
    gdal_notes: str = ""  # GDAL's XML for what the values mean: each band's name, unit, scale and offset.
    palette: np.ndarray | None = None  # Only for writing: the RGBA rows that the pixels are indices into.
    whole: "Page | None" = None  # The page with all its channels, if this is one of them.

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

    def has_data(self, nodata: Any) -> np.ndarray:
        """Where the library keeps pixels if it is given this `nodata`. So NaN is left out too."""
        channels = None if self.grey else "rgb" if self.colour else "bands"
        pixels = read_pixels(self.pixels, None, nodata, None if self.grey else -1, channels)
        kept = np.ones(pixels.size, bool)
        for start, stop, _, keep in pixels.blocks(0, pixels.size):
            if keep.size:
                kept[start:stop] = keep
        return kept.reshape(self.size)

    def present(self) -> np.ndarray | None:
        """Where pixels are neither transparent nor declared missing; None when that is everywhere."""
        keep = None if self.nodata is None else self.has_data(self.nodata)
        if self.alpha is not None:
            keep = both(keep, self.alpha >= opaque_alpha(self.alpha) / 16)
        return None if keep is None or keep.all() else keep

    def masked(self, keep: np.ndarray) -> np.ndarray:
        """The pixels as an array that is masked outside `keep`."""
        hidden = ~keep if self.grey else ~keep[..., None]
        return np.ma.MaskedArray(self.pixels, np.broadcast_to(hidden, self.pixels.shape))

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
        return replace(
            self, pixels=turn(self.pixels), alpha=alpha, density=density, scale=scale, geotags=(), place=None
        )


@dataclass(frozen=True)
class Picture:
    """All the pages of a file. They share a dtype and their channels, but not always a size."""

    pages: list[Page]
    plays: int = 0  # How often an animation runs; 0 is for ever.
    stacks: tuple[Stack, ...] = ()  # One for each array that the pages make up, if the file says.
    chunks: tuple[tuple[bytes, bytes], ...] = ()  # PNG's other ways to describe colour.
    dialect: str | None = None  # The kind of TIFF that suits a microscope's picture: "imagej" or "ome".

    def arrays(self) -> Iterator[tuple[Stack, range]]:
        """Each stack, with the indices of its pages."""
        stop = 0
        for stack in self.stacks or [plain_stack(len(self.pages))]:
            start, stop = stop, stop + math.prod(length for _, length in stack)
            yield stack, range(start, stop)

    def volumes(self) -> Iterator["Volume"]:
        """Pages are grouped only along a Z axis. Any other page is a volume of one plane."""
        position = 0
        for stack, pages in self.arrays():
            lengths = dict(stack)
            axes = [axis for axis, _ in stack]
            grid = np.reshape(pages, [length for _, length in stack])
            last = [axes.index(axis) for axis in "TZ" if axis in axes]
            grid = np.moveaxis(grid, last, range(-len(last), 0))
            for frames in grid.reshape(-1, lengths.get("T", 1), lengths.get("Z", 1)).tolist():
                yield from (Volume(planes, position, frame) for frame, planes in enumerate(frames))
                position += 1

    def map_volumes(self, work: Callable[["Volume"], Any]) -> list[Any]:
        """One result for each page, in the file's order. `work` returns the results for a volume's pages."""
        made: dict[int, Any] = {}
        for volume in sorted(self.volumes()):
            made.update(zip(volume.pages, work(volume), strict=True))
        return [made[at] for at in range(len(self.pages))]


class Volume(NamedTuple):
    """The planes that show one place at one time."""

    pages: list[int]  # Indices into `Picture.pages`.
    position: int  # Counts the file's series, and the steps along every axis but T and Z.
    frame: int  # Counts along T.

    def pick(self, items: list[Any]) -> list[Any]:
        """This volume's items, from a list that has one for each page of the file."""
        return [items[at] for at in self.pages]


def plain_stack(pages: int) -> Stack:
    """The stack of pages that have no known meaning."""
    return (("I", pages),) if pages > 1 else ()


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
