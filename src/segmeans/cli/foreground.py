"""--foreground: a mask in black and white, as two classes that the command treats like any others."""

from argparse import Namespace
from typing import Any

import numpy as np

import segmeans as sm

from .._pixels.dtypes import white
from .formats.picture import Page

FOREGROUND = 1  # The foreground's label. The background's is 0.


def find_foreground(
    options: Namespace, keywords: dict[str, Any], pages: list[Page], keeps: list[np.ndarray | None]
) -> list[sm.Segmentation]:
    """A result for one page, or for each plane of one volume. `keywords` tell the library their layout."""
    pixels = np.stack([page.pixels for page in pages])
    # In the library's mask, pixels left out are False like the background. Our labels tell the two apart.
    keep = np.stack([page.has_data(keywords["nodata"]) for page in pages])
    for plane, kept in zip(keep, keeps, strict=True):
        if kept is not None:
            plane &= kept
    image, seen = (pixels, keep) if len(pages) > 1 else (pixels[0], keep[0])
    polarity = options.polarity or "auto"
    mask = sm.foreground(image, polarity=polarity, mask=None if seen.all() else seen, **keywords)
    mask = mask.reshape(keep.shape)
    bright = _is_bright(pixels, mask, keep) if polarity == "auto" else polarity == "bright"
    model = sm.Model.from_centers(np.array([0, 255] if bright else [255, 0], np.uint8))
    shades = (mask == bright) * np.uint8(255)
    return [model.segment(plane, mask=kept) for plane, kept in zip(shades, keep, strict=True)]


def two_tone(result: sm.Segmentation) -> np.ndarray:
    """0 and 255, with the pixels left out as background."""
    return result.render(fill=int(result.centers[0]))


def _is_bright(pixels: np.ndarray, mask: np.ndarray, keep: np.ndarray) -> bool:
    """Whether the foreground is brighter than the pixels just beside it, which share its light."""
    lead = 0.0
    for before, after in (np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:, :, :-1], np.s_[:, :, 1:]):
        edges = (mask[before] != mask[after]) & keep[before] & keep[after]
        rises = pixels[after][edges].astype(float) - pixels[before][edges]
        lead += (np.where(mask[after][edges], 1, -1) @ rises).sum()
    if lead:
        return bool(lead > 0)
    # Blank paper stays white, and an empty dark field black.
    return bool(not keep.any() or pixels[keep].mean(dtype=float) < white(pixels.dtype) / 2)
