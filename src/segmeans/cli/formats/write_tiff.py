"""Writing TIFF, with the axes and the calibration that the input had."""

from itertools import groupby
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import tifffile

from .maps import GDAL_METADATA, GDAL_NODATA
from .microscopes import write_imagej, write_ome
from .picture import Page, Picture, Stack, plain_stack

_MOST_BYTES = 2**32 - 2**25  # Of pixels in a classic TIFF, which leaves room for the tags.


class _Run(NamedTuple):
    """Consecutive pages that are alike. They are written as one array, so they are read back as a stack."""

    pages: list[Page]
    stack: Stack


def write_tiff(file: BinaryIO, picture: Picture) -> None:
    runs = _runs(picture)
    big = 2 * sum(page.pixels.nbytes for page in picture.pages) > _MOST_BYTES  # Alpha can double them.
    dialect = _dialect(picture, runs, big)
    compression = "zlib" if _imagej_inflates(picture) else None
    with tifffile.TiffWriter(file, bigtiff=big, ome=dialect == "ome") as tiff:
        for run in runs:
            page = run.pages[0]
            planes, stack, options = _samples(run, channels_as_pages=bool(picture.dialect))
            axes = "".join(axis for axis, _ in stack) + "YXS"[: len(options["shape"]) - len(stack)]
            options |= _tags(page)
            if dialect == "imagej":
                options |= write_imagej(page.scale, stack)
            elif dialect == "ome":
                options |= write_ome(page, axes, from_ome=picture.dialect == "ome")
            else:
                options["metadata"] = {"axes": axes}
            tiff.write(planes, compression=compression, **options)


def _runs(picture: Picture) -> list[_Run]:
    def likeness(page: Page) -> tuple[Any, ...]:
        if page.size[1] == 1:  # In a stack, tifffile would take this axis for the samples.
            return (id(page),)
        return page.size, page.profile, page.density, page.geotags, page.scale, str(page.nodata)

    runs = []
    for stack, indices in picture.arrays():
        for _, group in groupby((picture.pages[at] for at in indices), likeness):
            pages = list(group)
            runs.append(_Run(pages, stack if len(pages) == len(indices) else plain_stack(len(pages))))
    return runs


def _dialect(picture: Picture, runs: list[_Run], big: bool) -> str | None:
    """A microscope's picture is written for ImageJ, unless OME keeps more of what the input said."""
    if not picture.dialect:
        return None
    page, axes = picture.pages[0], "".join(axis for axis, _ in runs[0].stack)
    if picture.dialect == "ome" and (page.scale or page.names):
        return "ome"
    axes_suit_imagej = axes in ("", "T", "Z", "TZ") or (axes == "I" and not page.bands)
    if len(runs) == 1 and axes_suit_imagej and not big:
        return "imagej"
    return "ome" if page.scale else None


def _imagej_inflates(picture: Picture) -> bool:
    """Whether ImageJ could read these pixels if they were compressed.

    It never inflates 1-bit data. Of 16-bit pixels with three or four samples, it inflates only a single
    page of three.
    """
    page = picture.pages[0]
    samples = (1 if page.bands and picture.dialect else page.channels) + (page.alpha is not None)
    if page.pixels.itemsize == 2 and samples in (3, 4):
        return samples == 3 and len(picture.pages) == 1
    return page.pixels.dtype != bool


def _samples(run: _Run, channels_as_pages: bool) -> tuple[Any, Stack, dict[str, Any]]:
    """The planes to store, the stack that they make, and the options of tifffile that describe them."""
    page, stack = run.pages[0], run.stack
    extras = ["unspecified"] * (page.channels - 1) if page.bands else []
    can_stack = page.alpha is None and "C" not in dict(stack) and page.size[1] > 1
    if channels_as_pages and page.bands and can_stack:
        stack, shape, extras = (*stack, ("C", page.channels)), page.size, []
        bands = range(page.channels)
        planes = (np.ascontiguousarray(one.pixels[..., band]) for one in run.pages for band in bands)
    else:
        shape, planes = page.samples().shape, (one.samples() for one in run.pages)
    table = None if page.palette is None else page.palette[:, :3].T * np.uint16(257)
    options = {
        "shape": (*(length for _, length in stack), *shape),
        "dtype": page.pixels.dtype,
        "photometric": "palette" if table is not None else "rgb" if page.colour else "minisblack",
        "colormap": table,
        "planarconfig": "contig" if len(shape) == 3 else None,
        "extrasamples": extras + ["unassalpha"] * (page.alpha is not None) or None,
    }
    return planes, stack, options


def _tags(page: Page) -> dict[str, Any]:
    """The options of tifffile for the tags that are copied from the input."""
    texts = {GDAL_NODATA: "" if page.nodata is None else repr(page.nodata), GDAL_METADATA: page.gdal_notes}
    gdal_tags = [(code, "s", 0, text.encode(), False) for code, text in texts.items() if text]
    return {
        "resolution": page.density and page.density[:2],
        "resolutionunit": "inch" if page.density and page.density.absolute else "none",
        "iccprofile": page.profile,
        "extratags": [*page.geotags, *gdal_tags],
    }
