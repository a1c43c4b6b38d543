"""--foreground: a mask in black and white, as two classes that the rest of the command treats like any."""

from argparse import Namespace
from typing import Any

import numpy as np

import segmeans as sm

from .._pixels.dtypes import white
from .formats.picture import Page

FOREGROUND = 1  # Its label. The background is 0.


def find_foreground(
    options: Namespace, keywords: dict[str, Any], pages: list[Page], keeps: list[np.ndarray | None]
) -> list[sm.Segmentation]:
    """For one page, or each slice of one volume. `keywords` say how the library is to read them."""
    pixels = np.stack([page.pixels for page in pages])
    keep = np.stack([_kept(page, kept, options.nodata) for page, kept in zip(pages, keeps, strict=True)])
    one, polarity = 0 if len(pages) == 1 else ..., options.polarity or "auto"
    mask = sm.foreground(pixels[one], polarity=polarity, mask=None if keep.all() else keep[one], **keywords)
    mask = mask.reshape(keep.shape)
    bright = _is_bright(pixels, mask, keep) if polarity == "auto" else polarity == "bright"
    model = sm.Model.from_centers(np.array([0, 255] if bright else [255, 0], np.uint8))
    shades = (mask == bright) * np.uint8(255)
    return [model.segment(plane, mask=kept) for plane, kept in zip(shades, keep, strict=True)]


def two_tone(result: sm.Segmentation) -> np.ndarray:
    """0 and 255, with the pixels left out as background."""
    return result.render(fill=int(result.centers[0]))


def _kept(page: Page, keep: np.ndarray | None, nodata: Any) -> np.ndarray:
    """The library leaves these pixels False, like the background, but the labels tell the two apart."""
    kept = np.ones(page.size, bool) if keep is None else keep
    if page.pixels.dtype.kind == "f":
        kept = kept & np.isfinite(np.atleast_3d(page.pixels)).all(axis=2)
    return kept if nodata is None else kept & ~page.equals(nodata)


def _is_bright(pixels: np.ndarray, mask: np.ndarray, keep: np.ndarray) -> bool:
    """Whether the foreground is brighter than the pixels just beside it, and so however they are lit."""
    lead = 0.0
    for before, after in (np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:, :, :-1], np.s_[:, :, 1:]):
        edges = (mask[before] != mask[after]) & keep[before] & keep[after]
        rises = pixels[after][edges].astype(float) - pixels[before][edges]
        lead += (np.where(mask[after][edges], 1, -1) @ rises).sum()
    if lead:
        return bool(lead > 0)
    # Blank paper stays white, and an empty dark field black.
    return bool(not keep.any() or pixels[keep].mean(dtype=float) < white(pixels.dtype) / 2)
