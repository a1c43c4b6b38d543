"""From a TIFF's samples, as they are stored, to grey, RGB or bands."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from ..._pixels.dtypes import white
from .calibration import calibration
from .colour import from_cmyk, from_lab, from_ycbcr, profile_for, stretch, unpremultiply
from .maps import declared_nodata
from .picture import Page, Refused
from .tags import ratios

_JPEG = (6, 7, 33007, 34892)  # Compressions whose decoder turns YCbCr into RGB.
_GREYS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_COLOUR_SAMPLES = {
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.ICCLAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


def as_page(samples: np.ndarray, block: Any) -> Page:
    """One (height, width, samples) image of a page or series of tifffile's."""
    tags, count = block.keyframe, samples.shape[2]
    if samples.dtype == bool:
        samples = samples.astype(np.uint8)
    plain_rgba = (tags.photometric, count, tags.samplesperpixel) == (PHOTOMETRIC.RGB, 4, 4)
    extras = tags.extrasamples or (EXTRASAMPLE.UNASSALPHA,) * plain_rgba
    extras = extras if count == tags.samplesperpixel else ()
    alphas = [count - len(extras) + i for i, extra in enumerate(extras) if extra != EXTRASAMPLE.UNSPECIFIED]
    alphas = alphas if len(alphas) == 1 else []  # Some writers call every further band alpha.
    kind = _meaning(tags, count, count - len(alphas))
    if kind in _GREYS:
        stored = np.delete(samples, alphas, axis=2) if alphas else samples
    elif count >= _COLOUR_SAMPLES.get(kind, math.inf):
        stored = samples[..., : _COLOUR_SAMPLES[kind]]
    else:
        name = getattr(kind, "name", kind)
        raise Refused(f"its colours are stored as {count}-sample {name}, which is not supported")

    # tifffile widens unequal depths, such as 5-6-5, itself.
    bits = tags.bitspersample if isinstance(tags.bitspersample, int) and samples.dtype.kind == "u" else 64
    alpha = stretch(samples[..., alphas[0]], bits) if alphas else None
    pixels = _colours(stored, kind, bits, tags, alpha if EXTRASAMPLE.ASSOCALPHA in extras else None)
    if alpha is not None and alpha.dtype != pixels.dtype:
        alpha = np.rint(alpha * (white(pixels.dtype) / white(alpha.dtype))).astype(pixels.dtype)
    converted, bands = pixels is not stored, kind in _GREYS and stored.shape[2] > 1
    known = calibration(block, pixels.shape[2])
    pixels = np.ascontiguousarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    page = Page(pixels, alpha, bands, None if bands else profile_for(pixels, tags.iccprofile), **known)
    nodata = declared_nodata(tags)
    if not converted:
        return replace(page, nodata=nodata)
    # The bands' names, the notes and the no-data value describe the stored samples, not the converted ones.
    page = replace(page, names=(), gdal_notes="")
    if nodata is None:
        return page
    return page.with_alpha(Page(stored, bands=stored.shape[2] != 3).has_data(nodata))


def _meaning(tags: Any, count: int, without_alpha: int) -> Any:
    """The photometric interpretation. Measurements count as min-is-black, however they are displayed."""
    kind, tiff = tags.photometric, tags.parent
    microscopy = tiff.is_imagej or tiff.is_ome or tiff.is_lsm
    if kind == PHOTOMETRIC.PALETTE:
        if np.ndim(tags.colormap) != 2:
            raise Refused("it is damaged: its palette is missing")
        # A microscope's display table is a gradient. An indexed picture's colours jump about.
        table = tags.colormap.astype(float)
        measured = microscopy and np.diff(table).std(axis=1).max() <= table.max() / 12
    elif kind == PHOTOMETRIC.MINISWHITE:
        measured = tags.dtype.kind in "fi" or (microscopy and tags.bitspersample >= 8)
    else:  # Bands beyond RGB, or planes of a stack that were stored as if they were colours.
        measured = kind == PHOTOMETRIC.RGB and (without_alpha > 3 or count < tags.samplesperpixel)
    return PHOTOMETRIC.MINISBLACK if measured else kind


def _colours(
    samples: np.ndarray, kind: Any, bits: int, tags: Any, multiplier: np.ndarray | None
) -> np.ndarray:
    """Grey, RGB or bands: `samples` itself when they need no conversion."""
    if kind == PHOTOMETRIC.PALETTE:
        palette = tags.colormap.T
        high, low = np.divmod(palette, 256)
        if not high.any():  # Old writers stored 8 bits as they were; others shift or repeat them.
            palette = low.astype(np.uint8)
        elif not low.any() or (low == high).all():
            palette = high.astype(np.uint8)
        return palette[samples[..., 0]]
    if bits < 8 or kind not in _GREYS or multiplier is not None:  # Deeper grey is a measurement, and stays.
        samples, bits = stretch(samples, bits), 64
    if multiplier is not None:
        samples = unpremultiply(samples, multiplier)
    if kind == PHOTOMETRIC.MINISWHITE:
        return min(white(samples.dtype), 2**bits - 1) - samples
    if kind == PHOTOMETRIC.SEPARATED:
        return from_cmyk(samples, tags.iccprofile)
    if kind in (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB):
        return from_lab(samples, signed=kind == PHOTOMETRIC.CIELAB)
    if kind == PHOTOMETRIC.YCBCR and (tags.compression not in _JPEG or tags.planarconfig != 1):
        top = white(samples.dtype)
        weights = ratios(tags, "YCbCrCoefficients", [0.299, 0.587, 0.114])
        return from_ycbcr(
            samples, weights, ratios(tags, "ReferenceBlackWhite", [0, top, *[top // 2 + 1, top] * 2])
        )
    return samples
