"""Which images a TIFF holds, whether it is whole, and their samples, through tifffile."""

import math
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import tifffile

from .maps import declared_nodata
from .picture import Picture, Refused, Stack, alike, check_size
from .tiff_colours import as_page


def read_tiff(file: BinaryIO, max_pixels: int) -> Picture:
    # Microscopy formats can name further files. Only the file that the user named is opened.
    with tifffile.TiffFile(file, _multifile=False, is_mmstack=False, is_ndtiff=False) as tiff:
        stored = [page.aspage() for page in tiff.pages]
        for page in stored:
            sizes = (*page.shaped, page.tilewidth, page.tilelength, *page.dataoffsets, *page.databytecounts)
            if not all(isinstance(size, int | np.integer) for size in sizes):
                raise Refused("it is damaged: the sizes that it declares are not numbers")
        full = [page for page in stored if not (page.is_reduced or page.is_mask)]
        check_size(sum(map(_declared, full)), max_pixels)
        _check_whole(tiff, stored)
        if not full:
            raise Refused("it holds only previews, as camera raw files do; export it as an image first")
        # Beside a scanned slide are its thumbnail and its label.
        if full[0].description.startswith("Aperio ") or tiff.is_ndpi or tiff.is_qpi:
            full = [page for page in full if page.shape == full[0].shape]
        blocks = full if _is_excerpt(tiff, stored) else _series(tiff, full) or full
        check_size(sum(map(_declared, blocks)), max_pixels)

        pages, masks = [], _masks(stored)
        for block in blocks:
            tags = block.keyframe
            for samples in _planes(block):
                page = as_page(samples, block)
                if (mask := masks.get(tags.index)) is not None and mask.shape == page.size:
                    page = page.with_alpha(mask.asarray() != 0)
                pages.append(page.upright(tags.tags.valueof("Orientation")))
        stacks = tuple(map(_stack, blocks))
        dialect = None if pages[0].geotags else _dialect(tiff, blocks)
        return Picture(alike(pages), stacks=stacks if any(stacks) else (), dialect=dialect)


def _dialect(tiff: Any, blocks: list[Any]) -> str | None:
    """The file's own dialect, or ImageJ's if other metadata name axes of time, depth or channels."""
    if getattr(blocks[0], "kind", None) == "ome":
        return "ome"
    return "imagej" if tiff.is_imagej or any(set(block.axes) & set("TZC") for block in blocks) else None


def _check_whole(tiff: Any, pages: list[Any]) -> None:
    """tifffile reads on past lost pages, tags and strips, and fills what is missing with zeros."""
    size = tiff.filehandle.size
    ends = (sum(part) for page in pages for part in zip(page.dataoffsets, page.databytecounts, strict=False))
    if not pages or max(ends, default=0) > size:
        raise Refused("it is truncated: the TIFF points past its own end")
    for page in pages:
        tags, link = _directory(tiff, page.offset)
        if len(page.tags) < tags or (page is pages[-1] and link != bytes(tiff.tiff.offsetsize)):
            raise Refused("it is truncated or damaged: some of its pages or tags are missing")
        if len(page.dataoffsets) < math.prod(page.chunked) and not page.is_contiguous:
            raise Refused("it is truncated or damaged: some of its strips or tiles are missing")
    first, images = pages[0], _imagej_images(tiff)
    unlisted = len(pages) == 1 < images and not _is_excerpt(tiff, pages)
    if unlisted and first.dataoffsets[0] + images * first.nbytes > size:
        raise Refused("it is truncated: the ImageJ stack lacks some of its pages")


def _directory(tiff: Any, offset: int) -> tuple[int, bytes]:
    """How many tags a page lists, and its link to the next. Viewers pass over tags of unknown types."""
    file, layout = tiff.filehandle, tiff.tiff
    file.seek(offset)
    (count,) = struct.unpack(layout.tagnoformat, file.read(layout.tagnosize))
    types = [struct.unpack_from(layout.tagformat1, file.read(layout.tagsize))[1] for _ in range(count)]
    return sum(kind in tifffile.TIFF.DATA_FORMATS for kind in types), file.read(layout.offsetsize)


def _imagej_images(tiff: Any) -> int:
    images = (tiff.imagej_metadata or {}).get("images")
    return images if isinstance(images, int) else 1


def _is_excerpt(tiff: Any, pages: list[Any]) -> bool:
    """Whether pages were copied out of an ImageJ stack along with its description, which counts them all.

    A very large stack also lists one page only, but the others follow that page's pixels.
    """
    first = pages[0]
    followed = (
        first.is_contiguous and first.offset < first.dataoffsets[0] < tiff.filehandle.size - first.nbytes
    )
    return _imagej_images(tiff) > len(pages) and (len(pages) > 1 or not followed)


def _series(tiff: Any, pages: list[Any]) -> list[Any]:
    """The arrays that the file's metadata describe, or an empty list if they do not cover `pages`."""
    wanted = {page.offset for page in pages}
    series = [one for one in tiff.series if one.keyframe.offset in wanted]
    for one in series:
        if one.kind in ("generic", "uniform") or any(page is None for page in one.pages):
            return []
        if one.kind == "shaped" and not one.axes.rstrip("S").endswith("YX") and not one.is_truncated:
            named = '"axes"' in one.keyframe.description and {"Y", "X"} <= set(one.axes)
            if not named:  # Then the axes are tifffile's guess.
                return []
    if pyramids := [one for one in series if one.is_pyramidal]:
        return pyramids  # A slide, without the pictures of its label.
    return series if sum(one.size // max(one.keyframe.size, 1) for one in series) >= len(pages) else []


def _masks(pages: list[Any]) -> dict[int, Any]:
    """The mask page for each image's index. Reduced copies of the image may stand between the two."""
    masks, image = {}, -1
    for page in pages:
        if page.is_mask and not page.is_reduced:
            masks[image] = page
        elif not page.is_reduced:
            image = page.index
    return masks


def _channel_axis(block: Any) -> str:
    samples = block.shape[block.axes.find("S")] if "S" in block.axes else 1
    return "S" if samples > 1 or "C" not in block.axes else "C"


def _stack(block: Any) -> Stack:
    within_page = "YXS" + _channel_axis(block)
    return tuple(axis for axis in zip(block.axes, block.shape, strict=True) if axis[0] not in within_page)


def _declared(block: Any) -> int:
    """Pixels to decode. Every four bands count as one, and a tile may be declared larger than its image."""
    axis = block.axes.find(_channel_axis(block))
    channels = block.shape[axis] if axis >= 0 else 1
    pixels = max(math.prod(block.shape) // max(channels, 1), math.prod(block.keyframe.tile or (0,)))
    return pixels * max(channels // 4, 1)


def _planes(block: Any) -> Iterator[np.ndarray]:
    """Each (height, width, samples) image of a page or a series."""
    array, axes, channel = _samples(block), block.axes, _channel_axis(block)
    if not array.size:
        raise Refused("it has a page with no pixels")
    for axis in "YX" + channel:
        if axis not in axes:
            array, axes = array[..., None], axes + axis
    array = np.moveaxis(array, [axes.index(axis) for axis in "YX" + channel], (-3, -2, -1))
    return (array[index] for index in np.ndindex(array.shape[:-3]))


def _samples(block: Any) -> np.ndarray:
    """A page or series as it is stored, with its holes as GDAL reads them."""
    tags = block.keyframe
    if tags.dtype is None or tags.dtype.kind == "c":
        raise Refused(f"its {tags.bitspersample}-bit samples are complex numbers, or of an unsupported kind")
    nodata = declared_nodata(tags)
    tags.nodata = nodata or 0  # What fills the tiles that a sparse file omits.
    if tags.compression == tifffile.COMPRESSION.LERC:
        pages = [block] if block is tags else block.pages
        array = np.reshape([_lerc_samples(page) for page in pages], block.shape)
    else:
        array = block.asarray()
    if nodata and array.dtype.kind == "f":
        extreme = math.copysign(np.finfo(array.dtype).max, nodata)
        if math.isclose(nodata, extreme, rel_tol=1e-5):  # The tag often has too few digits.
            array[array == extreme] = nodata
    return array


def _lerc_samples(page: Any) -> np.ndarray:
    """LERC stores NaN, or an alpha of 0 and 255, as a mask beside each tile, which tifffile ignores."""
    tags = page.keyframe
    array = np.full(tags.shaped, tags.nodata, tags.dtype)
    for content, index in page.parent.filehandle.read_segments(page.dataoffsets, page.databytecounts):
        if not content:
            continue
        _, (plane, depth, top, left, _), (_, _, width, count) = tags.decode(None, index)
        values, valid = imagecodecs.lerc_decode(content, masks=True)
        valid = np.ones(values.shape[:2], bool) if valid is None else valid
        if valid.ndim == 3:  # Bands whose holes differ are stored one after another.
            values, valid = np.moveaxis(values, 0, -1), np.moveaxis(valid, 0, -1)
        values, valid = np.atleast_3d(values, valid)
        if values.shape[2] == count - 1:
            values = np.dstack((values, valid * 255))
        elif values.dtype.kind == "f":
            values = np.where(valid, values, np.nan)
        part = array[plane, depth, top : top + len(values), left : left + width]
        part[...] = values[: part.shape[0], : part.shape[1]]
    return array
